"""Make the README's picture, docs/demo.webp, from a run of `bus-stop` with the defaults."""

import argparse
from pathlib import Path

from matplotlib.font_manager import findfont
from PIL import Image, ImageDraw, ImageFont

import saccadia
from saccadia.robot.live.theme import INK, MODE_COLOURS
from saccadia.robot.loop import closed_loop
from saccadia.scenarios.runs.report_buffer import ReportBuffer
from saccadia.scenarios.runs.report_video import pictures

WIDTH, BAR, EVERY = 800, 30, 2
FONT = ImageFont.truetype(findfont("DejaVu Sans"), 13)


def captioned(shot, picture) -> Image.Image:
    """Return the picture at the README's width, over a bar with the mode and the reason."""
    height = round(picture.shape[0] * WIDTH / picture.shape[1])
    frame = Image.new("RGB", (WIDTH, height + BAR), INK)
    frame.paste(Image.fromarray(picture).resize((WIDTH, height), Image.Resampling.LANCZOS))
    pen, middle, mode = ImageDraw.Draw(frame), height + BAR // 2, shot.overlay.mode
    pen.rounded_rectangle((8, middle - 10, 84, middle + 10), 10, MODE_COLOURS[mode])
    pen.text((46, middle), mode.label, "white", FONT, "mm")
    pen.text((94, middle), shot.reason, "white", FONT, "lm")
    return frame


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=3)
    parser.add_argument("--seconds", type=float, default=7.2)
    parser.add_argument("--out", type=Path, default=Path(__file__).parents[2] / "docs/demo.webp")
    options = parser.parse_args()
    with saccadia.make_env("bus-stop", seconds=options.seconds) as env:
        policy = saccadia.make_policy("attention", env)
        history = ReportBuffer(env.rig.spec.camera.pinhole)
        for index, step in enumerate(closed_loop(env, policy, options.seed)):
            if index % EVERY == 0:
                history.add(step)
        first, *rest = (
            captioned(*pair) for pair in pictures(history, env.rig.backend.outside_view)
        )
        duration = round(1000 * EVERY / env.rig.spec.camera.fps)
    first.save(
        options.out,
        save_all=True,
        append_images=rest,
        duration=duration,
        quality=45,
        method=5,
        kmax=0,
    )
    print(f"{options.out}: {options.out.stat().st_size / 1e6:.2f} MB")


if __name__ == "__main__":
    main()
