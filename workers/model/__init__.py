"""A machine that lends its model."""
