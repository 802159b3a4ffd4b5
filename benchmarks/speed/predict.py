"""Time `saccadia predict` beside bare decoding, and watch its memory as the video grows.

    python -m benchmarks.speed.predict VIDEO

VIDEO is re-encoded at several sizes, at 25 frames a second so that no frame is passed over, and
looped to several lengths. Times are CPU time on one core.
"""

import argparse
import itertools
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import av
import cv2

from saccadia.hal.cameras.video import Video
from saccadia.scenarios.viewing.predict import saved, watch

FPS, FRAMES = 25, 125
SIZES = ((160, 120), (640, 480), (1080, 1920), (1920, 1080), (3840, 2160))


def encode(source, path, size, frames):
    """Write `frames` frames of `source`, looped."""
    with av.open(str(path), "w") as file:
        stream = file.add_stream("libx264", FPS, {"preset": "ultrafast"})
        stream.width, stream.height = size
        loop = itertools.chain.from_iterable(source.frames(size) for _ in itertools.count())
        for frame in itertools.islice(loop, frames):
            file.mux(stream.encode(av.VideoFrame.from_ndarray(frame.image, "rgb24")))
        file.mux(stream.encode())
    return path


def ms_a_frame(frames):
    """Return the cost of each of `frames`."""
    started = time.process_time()
    count = sum(1 for _ in frames)
    return 1000 * (time.process_time() - started) / count


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("video", type=Video)
    parser.add_argument("--seconds", type=int, nargs="*", default=[5, 60, 600])
    arguments = parser.parse_args()
    cv2.setNumThreads(1)
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        next(watch(arguments.video))  # Loads what is loaded once.
        print("     size  decoding ms  beyond it ms")
        for size in SIZES:
            path = encode(arguments.video, folder / "sized.mp4", size, FRAMES)
            with av.open(str(path)) as file:
                decoding = ms_a_frame(file.decode(video=0))
            whole = ms_a_frame(_predictions(path, folder))
            print(
                f"{size[0]:4}×{size[1]:<4}  {decoding:11.2f}  {whole - decoding:12.2f}", flush=True
            )

        print("\nseconds  whole command, ms a frame  peak MB")
        for seconds in arguments.seconds:
            path = encode(arguments.video, folder / "long.mp4", (320, 240), seconds * FPS)
            options = "--maps", "--overwrite", "--out", folder
            command = [sys.executable, "-m", "saccadia", "predict", path, *options]
            with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
                peak_kb = _peak_kb(process.pid)
                _, status, usage = os.wait4(process.pid, 0)
            assert status == 0
            each_ms = 1000 * (usage.ru_utime + usage.ru_stime) / (seconds * FPS)
            print(f"{seconds:7}  {each_ms:25.2f}  {peak_kb / 1024:7.0f}", flush=True)


def _predictions(path, folder):
    """Put off the first frames, which `watch` makes at once, until the clock runs."""
    yield from saved(watch(Video(path)), folder, maps=True, overwrite=True)


def _peak_kb(pid):
    """Follow a process to its end. Its `ru_maxrss` would include what this one held at the fork."""
    peak = 0
    while "VmHWM" in (status := Path(f"/proc/{pid}/status").read_text()):
        peak = int(status.split("VmHWM:")[1].split()[0])
        time.sleep(0.05)
    return peak


if __name__ == "__main__":
    main()
