"""Training the adapter that ships with wikiwright."""
