"""Pages as text. It knows nothing of records."""
