"""Saccadia makes a pan-tilt camera decide where to look."""
