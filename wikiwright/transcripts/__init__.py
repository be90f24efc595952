"""Reads chat exports into conversations."""
