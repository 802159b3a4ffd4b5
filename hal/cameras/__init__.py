"""Real cameras, video files and pictures."""
