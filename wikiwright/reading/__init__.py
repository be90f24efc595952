"""The read side: articles, search, queries and context packs, from the vault alone."""
