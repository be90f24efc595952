"""The index that reading uses in place of a server."""
