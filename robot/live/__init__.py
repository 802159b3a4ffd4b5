"""The live page, and the drawing that it shares with reports."""
