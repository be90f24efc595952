"""Starting processes, and keeping them and their machine alive."""
