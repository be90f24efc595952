"""The engine for Apple Silicon."""
