"""Simulated worlds and the cameras that see them."""
