"""The optional plugin, and its client."""
