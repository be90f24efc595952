"""What the pipeline has found, on its way into the vault."""
