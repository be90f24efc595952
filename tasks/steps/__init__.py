"""The steps. Each reads the ledger, may ask the model, and returns its effect."""
