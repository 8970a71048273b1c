"""Work on what was published before. Nothing here creates or promotes."""
