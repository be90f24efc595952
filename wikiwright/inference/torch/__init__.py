"""The engine for Linux, on transformers."""
