"""The model of human eye movements: fitted on recorded gaze, it labels gaze and tunes the IMM."""
