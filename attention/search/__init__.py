"""Depth-aware visual search (Belardinelli and Pirri, 2006)."""
