"""Computes the pages from the claims, the decisions and the policy, and from nothing else."""
