"""The part of the librarian that needs no model."""
