"""Open Knowledge Format bundles, to and from a vault."""
