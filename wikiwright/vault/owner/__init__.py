"""What the owner does in the folder, and taking in a folder of theirs."""
