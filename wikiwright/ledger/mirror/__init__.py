"""The ledger's copy of the vault, which only the committer writes."""
