"""Scores a finished run against gold answers."""
