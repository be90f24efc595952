"""The disposable SQLite indexes that reading uses in place of a server."""
