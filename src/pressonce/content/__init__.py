"""Reading and marking the text of a post."""
