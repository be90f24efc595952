"""Making adapters from the ledger, and measuring them against their base model."""
