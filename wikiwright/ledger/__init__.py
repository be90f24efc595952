"""Postgres: transcripts, indexes and work. The only layer that holds SQL."""
