"""Real video as a world to look around in, with its ground truth."""
