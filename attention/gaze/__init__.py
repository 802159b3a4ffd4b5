"""The IMM over fixation, saccade and pursuit, and the three ways that it is fed."""
