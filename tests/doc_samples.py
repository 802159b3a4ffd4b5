"""The small files that the snippets in the docs expect to find."""

from made_up_gaze import made_up_gaze
from made_up_video import rolling_ball, write_video
from search_scenes import save, shifted_pair, table


def write_samples(folder):
    write_video(folder / "video.mp4", rolling_ball(60))
    gaze = made_up_gaze()
    gaze.assign(x=gaze.x / 3 - 50, y=gaze.y / 3).round(5).to_csv(folder / "gaze.csv", index=False)
    pictures = (*table()[:2], *shifted_pair(12))
    for name, picture in zip(("rgb", "depth", "left", "right"), pictures, strict=True):
        save(folder / f"{name}.png", picture)
