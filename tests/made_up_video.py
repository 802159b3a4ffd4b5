"""Small videos whose right answer is known."""

import struct
from fractions import Fraction

import av
import cv2
import numpy as np

WIDTH, HEIGHT, FPS = 320, 240, 25


def scenery(seed=0, size=(WIDTH, HEIGHT)):
    """Return a mottled picture with features at two scales."""
    rng = np.random.default_rng(seed)
    coarse, fine = (
        cv2.resize(rng.uniform(0, 1, (size[1] // n, size[0] // n, 3)), size, None, 0, 0, 2)
        for n in (60, 6)
    )
    return (50 + 100 * coarse + 30 * fine).astype(np.uint8)


def ball_at(time):
    """Return the pixel of a ball that rolls to the right, well off the centre."""
    return 40 + 80 * time, 60


def rolling_ball(frames):
    """Yield pictures of that ball at `FPS`."""
    ground = scenery()
    for frame in range(frames):
        x, y = ball_at(frame / FPS)
        yield cv2.circle(ground.copy(), (round(x * 16), y * 16), 160, (240, 40, 40), -1, 16, 4)


def write_video(
    path, images, times=None, codec="mpeg4", pixels="yuv420p", turn_deg=0, fps=FPS, pixel_aspect=1
):
    """Encode RGB pictures, at `fps` or else at the given seconds."""
    with av.open(str(path), "w") as file:
        stream = file.add_stream(codec, fps)
        encoder = stream.codec_context
        encoder.bit_rate, encoder.pix_fmt = 2_000_000, pixels
        encoder.time_base = 1 / Fraction(fps if times is None else 1000)
        if pixel_aspect != 1:
            encoder.sample_aspect_ratio = Fraction(pixel_aspect)
        for number, image in enumerate(images):
            if number == 0:
                encoder.height, encoder.width = image.shape[:2]
            frame = av.VideoFrame.from_ndarray(image, "rgb24")
            frame.pts = number if times is None else round(times[number] * 1000)
            file.mux(stream.encode(frame))
        file.mux(stream.encode())
    if turn_deg:
        _turn(path, np.radians(turn_deg))
    return path


def with_beeps(path, video, beeps, seconds, codec="aac", rate=48_000, layout="stereo", begin=0.0):
    """Copy a video, and add sound from `begin` to `seconds` that beeps at the times `beeps`."""
    times = np.arange(round(begin * rate), round(seconds * rate)) / rate
    loud = sum((beep <= times) & (times < beep + 0.05) for beep in beeps)
    wave = (0.5 * loud * np.cos(2 * np.pi * 1000 * times)).astype(np.float32)
    with av.open(str(video)) as source, av.open(str(path), "w") as file:
        pictures = file.add_stream_from_template(source.streams.video[0])
        sound = file.add_stream(codec, rate, layout=layout)
        for packet in source.demux(video=0):
            if packet.size:
                packet.stream = pictures
                file.mux(packet)
        for first in range(0, len(wave), 1000):
            block = np.tile(wave[first : first + 1000], (sound.codec_context.channels, 1))
            frame = av.AudioFrame.from_ndarray(block, "fltp", layout)
            frame.sample_rate, frame.time_base = rate, Fraction(1, rate)
            frame.pts = round(begin * rate) + first
            file.mux(sound.encode(frame))
        file.mux(sound.encode())
    return path


def onsets(samples, rate):
    """Return the time at which each beep begins."""
    loud = np.flatnonzero(np.abs(samples) > 0.15)
    return (loud[np.diff(loud, prepend=-rate) > rate / 50] / rate).tolist()


def _turn(path, angle):
    """Set the display matrix in an MP4's track header, which PyAV 17 cannot write."""
    content = bytearray(path.read_bytes())
    cos, sin = round(np.cos(angle) * 2**16), round(np.sin(angle) * 2**16)
    struct.pack_into(">5i", content, content.rindex(b"tkhd") + 44, cos, -sin, 0, sin, cos)
    path.write_bytes(content)


def write_squeezed(path, images):
    """Encode pictures at half their width, in pixels that are twice as wide as high."""
    halves = (cv2.resize(image, None, None, 0.5, 1, cv2.INTER_AREA) for image in images)
    return write_video(path, halves, codec="libx264", pixels="yuv444p", pixel_aspect=2)


def write_gaze(path, frames, where):
    """Write the gaze of observers who look at the pixels `where(time)`, one each."""
    rows = [
        f"P{observer},{frame / FPS:.4f},{x},{y}\n"
        for frame in range(frames)
        for observer, (x, y) in enumerate(where(frame / FPS))
    ]
    path.write_text("observer,t,x,y\n" + "".join(rows))
    return path
