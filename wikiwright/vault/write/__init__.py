"""From edits to a gated page, and from pages to a commit."""
