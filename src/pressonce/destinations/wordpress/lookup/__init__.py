"""Finding the posts that carry a key, and telling what kind of copy each is."""
