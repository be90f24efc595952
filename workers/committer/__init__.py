"""The one process that writes the vault."""
