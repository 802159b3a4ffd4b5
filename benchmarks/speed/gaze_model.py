"""Times `saccadia label` and `saccadia fit` on ever longer files, reading and writing included.

The yardstick, run alongside, is pandas reading the same file and writing it out again.

    python -m benchmarks.speed.gaze_model [--largest 10000000]
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import click

COPY = "import pandas; pandas.read_csv('gaze.csv').to_csv('copy.csv', index=False)"
MAKE = """
import sys
sys.path.append(sys.argv[1])
from made_up_gaze import made_up_gaze
samples, rate = map(int, sys.argv[2:])
piece = made_up_gaze(10_000 / rate, rate)
with open('gaze.csv', 'w') as file:
    for n in range(samples // len(piece)):
        later = piece.assign(t=(piece.t + n * len(piece) / rate).round(4))
        later.to_csv(file, header=n == 0, index=False)
"""


def measure(folder: str, *arguments: str) -> tuple[float, float, float]:
    """Run Python, and return its wall seconds, CPU seconds and peak megabytes."""
    start = time.perf_counter()
    process = subprocess.Popen([sys.executable, *arguments], cwd=folder, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"failed: {arguments}")
    return time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


@click.command(help=__doc__)
@click.option("--largest", default=10_000_000, help="The most samples in a file.")
def main(largest: int) -> None:
    tests = str(Path(__file__).resolve().parents[2] / "tests")
    cases = [(10**power, 250) for power in range(4, 8)] + [(10**6, 30), (10**6, 1000)]
    print("| Samples | Hz | Command | Wall s | CPU s | Peak MB | CPU ÷ pandas copy |")
    print("|---|---|---|---|---|---|---|")
    for samples, rate in cases:
        if samples > largest:
            continue
        with tempfile.TemporaryDirectory() as folder:
            # In a child, so that this process stays small: children inherit its peak memory.
            measure(folder, "-c", MAKE, tests, str(samples), str(rate))
            copy = measure(folder, "-c", COPY)[1]
            for command in ["label", "fit --no-labels", "fit"] if rate == 250 else ["label"]:
                options = "gaze.csv --px-per-deg 30 --out result --overwrite"
                wall, cpu, peak = measure(folder, *f"-m saccadia {command} {options}".split())
                figures = f"{wall:.1f} | {cpu:.1f} | {peak:.0f} | {cpu / copy:.1f}"
                print(f"| {samples:,} | {rate} | `{command}` | {figures} |", flush=True)


if __name__ == "__main__":
    main()
