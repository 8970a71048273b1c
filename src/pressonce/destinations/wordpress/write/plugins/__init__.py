"""The fields that only a plugin gives a place: SEO and language."""
