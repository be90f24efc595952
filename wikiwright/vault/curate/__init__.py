"""Taking claims from one page to another."""
