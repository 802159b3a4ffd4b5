"""Gaze policies, and what they share."""
