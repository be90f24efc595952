"""Turns AI-chat history into a cited wiki. The command line is the public interface."""
