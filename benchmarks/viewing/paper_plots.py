"""For paper_figures.py: the drawings."""

import numpy as np
from matplotlib.patches import Ellipse
from sklearn.metrics import roc_curve

from benchmarks.viewing.paper_paths import CENTRE, PATHS, PEOPLE, overlaps, roc_samples
from saccadia.attention.modes import Mode
from saccadia.attention.saliency.maps import resize, unit_range
from saccadia.robot.live.theme import MODE_COLOURS
from saccadia.scenarios.viewing.gaze_metrics import peak_place, score_places
from saccadia.scenarios.viewing.score import maxima_places

STILLS = ("PeopleOnStreet", "BasketballDrill", "Keiba")
EXAMPLE = "BasketballDrill"
COLOURS = {
    "paper": "#12b5cb",
    "viewer": "#d94f6a",
    "peak": "#2f4fe0",
    "random": "#b9a25c",
    "static": "#a05fd0",
    CENTRE: "#7a8594",
    PEOPLE: "#5cc85c",
}


def draw_all(page, files, studies, table, hmm):
    """Add the figures to `page`, and save each in one of `files`."""
    example = studies.get(EXAMPLE, next(iter(studies.values())))
    stills = [studies[name] for name in STILLS if name in studies] or [example]
    figures = (
        (overlay, [stills], "1. Rare speed is red and rare direction is cyan."),
        (roc, [example, studies], "2. Static and dynamic saliency, and the ROC over their maxima."),
        (paths, [example], "3, left. Scan-paths, with one observer's in green."),
        (mixture, [hmm], "3, right. The paper's HMM, fitted on gazecom without its labels."),
        (across, [example], "4. The x of the ten highest maxima, of the IMM and of the observers."),
        (errors, [example, table], "5. Squared error to the observers' gaze, in frame widths."),
        (windows, [example, table], "6. Pixels shared by 10×10 windows, in a frame 320 wide."),
    )
    for (draw, arguments, caption), file in zip(figures, files, strict=True):
        height = 4.4 if draw is overlay else 3.3
        with page.plot(f"Figure {caption}", wide=True, height=height, copy_to=file) as figure:
            draw(figure, *arguments)


def overlay(figure, stills):
    for (top, bottom), found in zip(
        figure.subplots(2, len(stills), squeeze=False).T, stills, strict=True
    ):
        image, (direction, speed), _ = found.still
        colours = resize(unit_range(np.dstack((speed, direction, direction))), image.shape[1::-1])
        _picture(top, image, found.clip.name)
        _picture(bottom, (0.75 * colours + 0.25 * image / 255).clip(0, 1), "")


def roc(figure, example, studies):
    left, middle, curves = figure.subplots(1, 3)
    image, conspicuity, static = example.still
    for axes, values, title in ((left, static, "Static"), (middle, conspicuity.mean(0), "Dynamic")):
        _picture(axes, image, title)
        axes.imshow(
            values, cmap="inferno", alpha=0.7, extent=(0, 1, 1, 0), aspect=axes.get_aspect()
        )
        axes.plot(*maxima_places(values).T, "w+")
    for name in ("static", "paper", "viewer"):
        truth, heights, weight = roc_samples(np.vstack([s.maxima[name] for s in studies.values()]))
        curve = roc_curve(truth, heights, sample_weight=weight)
        curves.plot(*curve[:2], color=COLOURS[name], label=name)
    curves.plot((0, 1), (0, 1), ":", color=COLOURS[CENTRE])
    curves.set(title="All clips", xlabel="False positive rate", ylabel="True positive rate")
    curves.legend()


def paths(figure, example):
    tracks = _paths(example) | {PEOPLE: _observers(example)[0][:, 1:]}
    for axes, names in zip(figure.subplots(1, 2), (("peak", "paper"), ("viewer",)), strict=True):
        _picture(axes, 128 + example.still[0] // 2, example.clip.name)
        for name in (*names, PEOPLE):
            axes.plot(*tracks[name].T, ".-", color=COLOURS[name], lw=1, ms=2, label=name)
        axes.legend(loc="lower left", frameon=True)


def mixture(figure, fit):
    both = figure.subplots(1, 2, sharex=True, sharey=True)
    for axes, modes, title in zip(both, (fit.modes, fit.labels), ("HMM", "Experts"), strict=True):
        for mode, colour in zip(Mode, MODE_COLOURS, strict=True):
            axes.plot(
                *fit.features[modes == mode][::6].T, ".", ms=1.5, color=colour, label=mode.label
            )
        axes.set(title=title, xlabel="log₁₀ speed (°/s)", ylabel="log₁₀ acceleration (°/s²)")
    both[1].legend(markerscale=6)
    means, covariances = (
        np.reshape(fit.hmm.means, (-1, 2)),
        np.reshape(fit.hmm.covariances, (-1, 2, 2)),
    )
    for mean, covariance in zip(means, covariances, strict=True):
        variances, axes_of = np.linalg.eigh(covariance)
        angle = np.degrees(np.arctan2(axes_of[1, 0], axes_of[0, 0]))
        both[0].add_patch(Ellipse(mean, *2 * np.sqrt(variances), angle=angle, fill=False, zorder=3))


def across(figure, example):
    axes, times = figure.subplots(), _times(example)
    for prediction in example.predictions["paper"]:
        x = maxima_places(prediction.saliency)[:, 0]
        axes.plot(np.full_like(x, prediction.time), x, ".", ms=2, color=COLOURS["peak"])
    for number, rows in enumerate(_observers(example)[:6]):
        label = None if number else "six observers"
        axes.plot(*rows[:, :2].T, color=COLOURS[PEOPLE], lw=0.8, label=label)
    for name in ("paper", "viewer"):
        axes.plot(times, _paths(example)[name][:, 0], color=COLOURS[name], lw=2, label=name)
    axes.set(title=example.clip.name, xlabel="Time (s)", ylabel="x (frame widths)", ylim=(0, 1))
    axes.legend(ncols=3, loc="lower right", bbox_to_anchor=(1, 1))


def errors(figure, example, table):
    left, right = figure.subplots(1, 2)
    clip, times = example.clip, _times(example)
    places = {name: path[:, None] for name, path in _paths(example).items()}
    places["random"] = [maxima_places(p.saliency) for p in example.predictions["paper"]]
    columns = {name: table["paper"][f"{name}_squared_error"] for name in ("random", "peak")}
    columns |= {name: table[name]["squared_error"] for name in PATHS}
    for name in columns:
        by_frame = zip(places[name], times, strict=True)
        error = [score_places(at, clip.gaze_at(time)[0], clip.aspect)[1] for at, time in by_frame]
        left.plot(times, error, color=COLOURS[name], lw=1)
    left.set(title=clip.name, xlabel="Time (s)")
    _by_clip(right, columns)


def windows(figure, example, table):
    left, right = figure.subplots(1, 2)
    for name in ("paper", "viewer"):
        shared = overlaps(example.clip, example.predictions[name])
        left.plot(_times(example), shared, color=COLOURS[name], lw=1)
    left.set(title=example.clip.name, xlabel="Time (s)", ylabel="Pixels, mean of the observers")
    _by_clip(right, {name: table[name]["overlap"] for name in (*PATHS, PEOPLE)})


def _by_clip(axes, columns):
    for name, values in columns.items():
        axes.bar(name, values.mean(), color=COLOURS[name])
        axes.plot([name] * len(values), values, "k.", ms=3)
    axes.set_title("The mean, and each clip")


def _picture(axes, image, title):
    axes.imshow(image, extent=(0, 1, 1, 0), aspect=image.shape[0] / image.shape[1])
    axes.set_title(title)
    axes.set_axis_off()


def _times(found):
    return [prediction.time for prediction in found.predictions["paper"]]


def _paths(found):
    by_name = {n: [found.clip.place_of(p.x, p.y) for p in found.predictions[n]] for n in PATHS}
    by_name["peak"] = [peak_place(p.saliency) for p in found.predictions["paper"]]
    return {name: np.array(path) for name, path in by_name.items()}


def _observers(found):
    """Return each observer's rows of time, x and y."""
    rows = {}
    for time in _times(found):
        for place, observer in zip(*found.clip.gaze_at(time), strict=True):
            rows.setdefault(observer, []).append((time, *place))
    return [np.array(rows[observer]) for observer in sorted(rows)]
