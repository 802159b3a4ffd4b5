"""Worlds that a seed draws, each kind in a development split and a test split."""
