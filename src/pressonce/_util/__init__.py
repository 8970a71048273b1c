"""Plumbing that knows nothing of publishing."""
