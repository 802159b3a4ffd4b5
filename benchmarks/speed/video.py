"""Time `run --video` against the length of its footage, and watch its memory.

    python -m benchmarks.speed.video VIDEO [--seconds 3600]

The first seconds of VIDEO are scaled to 1080p at 30 frames a second, given sound, and looped to the
length asked for. Three commands then run on that in turn: the run with a 1080p video, the same run
with none, and a plain transcoding by the same reader and writer. The last two take a shorter loop.
"""

import argparse
import itertools
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import av
import numpy as np
import psutil

from saccadia.hal.cameras.soundtrack import open_soundtrack
from saccadia.hal.cameras.video import Video
from saccadia.robot.recording.mp4 import Mp4Writer

FPS, SIZE, RATE, PIECE_S, SHORT_S = 30, (1920, 1080), 48_000, 8, 16


def write_piece(source, path):
    """Encode `PIECE_S` seconds at a camera's bit rate, with noise for sound."""
    with av.open(str(path), "w") as file:
        video = file.add_stream("libx264", FPS, {"preset": "superfast", "bf": "0"})
        (video.width, video.height), video.bit_rate = SIZE, 12_000_000
        audio = file.add_stream("aac", RATE)
        pictures = itertools.chain.from_iterable(source.frames(SIZE) for _ in itertools.count())
        for frame in itertools.islice(pictures, PIECE_S * FPS):
            file.mux(video.encode(av.VideoFrame.from_ndarray(frame.image, "rgb24")))
        noise = np.random.default_rng(0).normal(0, 0.05, (2, PIECE_S * RATE)).astype(np.float32)
        sound = av.AudioFrame.from_ndarray(noise, "fltp", "stereo")
        sound.sample_rate, sound.pts = RATE, 0
        file.mux([*video.encode(), *audio.encode(sound), *audio.encode()])


def write_looped(piece, path, seconds):
    """Repeat the piece without encoding it again."""
    with av.open(str(path), "w") as file:
        with av.open(str(piece)) as source:
            streams = [file.add_stream_from_template(stream) for stream in source.streams]
        for start in range(0, seconds, PIECE_S):
            with av.open(str(piece)) as source:
                for packet in source.demux():
                    if packet.size and 0 <= packet.pts * packet.time_base < seconds - start:
                        packet.pts = packet.dts = packet.pts + round(start / packet.time_base)
                        packet.stream = streams[packet.stream.index]
                        file.mux(packet)
    return path


def transcode(source, path):
    """Decode and encode, with no head in between."""
    video = Video(source)
    writer = Mp4Writer(Path(path), SIZE, FPS, open_soundtrack(video))
    for frame in video.decoded():
        writer.write(*frame)
    writer.close()


def measure(label, seconds, *arguments):
    """Print a Python command's times as shares of `seconds`, and return its memory as it went."""
    started, resident_mb = time.perf_counter(), []
    process = psutil.Popen([sys.executable, *map(str, arguments)], stdout=subprocess.DEVNULL)
    while process.status() != psutil.STATUS_ZOMBIE:
        resident_mb.append(process.memory_info().rss / 1e6)
        time.sleep(0.1)
    wall, cpu = time.perf_counter() - started, sum(process.cpu_times()[:2])
    assert process.wait() == 0
    print(f"{label:<22}{seconds:7}  {wall / seconds:13.2f}  {cpu / seconds:12.2f}", flush=True)
    return resident_mb


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("video", type=Video)
    parser.add_argument("--seconds", type=int, default=96)
    parser.add_argument("--footage-fov", default="60")
    parser.add_argument("--fov", default="30")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder, seconds = Path(scratch), arguments.seconds
        write_piece(arguments.video, piece := folder / "piece.mp4")
        long = write_looped(piece, folder / "long.mp4", seconds)
        short = write_looped(piece, folder / "short.mp4", SHORT_S)
        run = "-m", "saccadia", "run", "--no-report", "--out", folder / "out", "--overwrite"
        run += "--footage-fov", arguments.footage_fov, "--fov", arguments.fov
        cut = folder / "cut.mp4"
        plain = f"from benchmarks.speed.video import *; transcode({str(short)!r}, {str(cut)!r})"
        print(f"{'':22}seconds  wall / length  CPU / length")
        filmed = "--footage", long, "--size", "1920x1080", "--video", cut
        memory = measure("run with --video", seconds, *run, *filmed)
        assert Video(cut).frame_count == seconds * FPS
        megabits = 8e-6 * cut.stat().st_size / seconds
        measure("run without", SHORT_S, *run, "--footage", short, "--size", "320x180")
        measure("plain transcoding", SHORT_S, "-c", plain)
        sixths = (f"{np.median(part):.0f}" for part in np.array_split(memory, 6))
        print("Median MB in each sixth of the run with --video:", *sixths)
        print(f"Its video has {megabits:.1f} Mbit/s.")


if __name__ == "__main__":
    main()
