"""Object detectors, and the timing with which their results reach a policy."""
