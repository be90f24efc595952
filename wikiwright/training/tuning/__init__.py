"""Training an adapter from the owner's own ledger."""
