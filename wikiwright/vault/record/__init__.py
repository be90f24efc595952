"""What each page rests on, and what that says."""
