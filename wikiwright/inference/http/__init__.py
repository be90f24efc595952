"""The engine for a model server."""
