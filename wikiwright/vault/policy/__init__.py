"""The owner's rules, from `Meta/`."""
