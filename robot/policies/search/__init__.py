"""Visual search on the head, and its baselines."""
