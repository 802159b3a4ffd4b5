"""Scenarios, runs, evaluation, scoring against human gaze, and their reports."""
