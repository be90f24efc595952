"""The wiki on disk. Knows nothing of Postgres or models."""
