"""Short digests that are safe to store in a post."""

import base64
import hashlib


def digest(text: str, length: int = 16) -> str:
    """Lower-case base32 of SHA-256, which no search, sanitizer or typographer splits."""
    raw = hashlib.sha256(text.encode("utf-8", "surrogatepass")).digest()
    bytes_needed = length * 5 // 8 + 1  # a base32 character holds five bits
    encoded = base64.b32encode(raw[:bytes_needed]).decode()
    return encoded.lower()[:length]
