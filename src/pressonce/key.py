"""The publication key: one word that stands for a job id on every destination."""

import base64
import hashlib
import re
import unicodedata

from pressonce.errors import InvalidInput

PREFIX = "pk1"
KEY = re.compile(rf"{PREFIX}[a-z2-7]{{26}}")
MAX_JOB_ID = 1000


def digest(text: str, length: int = 16) -> str:
    """Lower-case base32 of SHA-256, which no search, sanitizer or typographer splits."""
    raw = hashlib.sha256(text.encode("utf-8", "surrogatepass")).digest()
    return base64.b32encode(raw[: length * 5 // 8 + 1]).decode().lower()[:length]


def field_digest(value: str) -> str:
    """Of a custom field's value, less what XML-RPC changes on the way: line ends, and blank space around it."""
    return digest(re.sub("\r\n?", "\n", value).strip())


def key_for(job_id: str) -> str:
    if not isinstance(job_id, str) or not job_id.strip():
        raise InvalidInput(
            f"The job id must be text that is not empty, not {job_id!r}. "
            "Use your own lasting name for the work, such as an order number."
        )
    if len(job_id) > MAX_JOB_ID:
        raise InvalidInput(f"The job id has {len(job_id):,} characters; the limit is {MAX_JOB_ID:,}.")
    if re.search("[\0\ud800-\udfff]", job_id):
        raise InvalidInput(f"The job id {job_id!r} holds a character that is not text.")
    return PREFIX + digest(unicodedata.normalize("NFC", job_id), 26)


def identify(job_id_or_key: str) -> tuple[str | None, str]:
    """The job id, where that is what was given, and the key."""
    if isinstance(job_id_or_key, str) and KEY.fullmatch(job_id_or_key):
        return None, job_id_or_key
    return job_id_or_key, key_for(job_id_or_key)
