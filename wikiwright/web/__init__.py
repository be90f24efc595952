"""The web page: progress, failures, drafts and articles."""
