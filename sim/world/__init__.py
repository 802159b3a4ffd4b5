"""Synthetic worlds: their scenery, their actors and how those move."""
