"""One run of the closed loop: its settings, its results and its replay."""
