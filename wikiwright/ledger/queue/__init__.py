"""Work that waits: imports, jobs, edits and requests."""
