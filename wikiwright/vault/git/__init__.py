"""The repository and its past."""
