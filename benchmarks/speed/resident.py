"""For the benchmarks that watch memory over a long run. Linux only."""

import mmap
from pathlib import Path


def resident_mb():
    """Return this process's resident size now, where `ru_maxrss` would give its peak."""
    return int(Path("/proc/self/statm").read_text().split()[1]) * mmap.PAGESIZE / 1e6
