"""From an article to the requests that save it."""
