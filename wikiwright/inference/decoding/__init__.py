"""What the engines share in turning text into tokens, and scores into answers."""
