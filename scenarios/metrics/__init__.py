"""How an episode is scored from ground truth, for `run` and `eval` alike."""
