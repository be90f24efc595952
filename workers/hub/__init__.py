"""The machine that keeps the vault and hands out the work."""
