"""Which track is attended, and where to look when there is none."""
