"""Policies compared over scenarios and seeds."""
