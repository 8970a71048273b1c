"""The publication key: one word that stands for a job id on every destination."""

import json
import re
import unicodedata

from pressonce._util.digest import digest
from pressonce.content.key_pattern import KEY, PREFIX
from pressonce.content.markup import with_unix_line_ends
from pressonce.errors import InvalidInput

MAX_JOB_ID = 1000


def field_digest(value: object) -> str:
    """Digest a custom field's value, which is text or any other JSON value.

    It leaves out what sites change: line ends, space around text, the order of an object's
    names, and how a number is written. So 5, 5.0 and "5" are one value, also inside a list.
    """
    comparable = _comparable(value)
    if isinstance(comparable, str):
        return digest(comparable)
    # No text holds a NUL, so a list never equals the text that spells it.
    return digest("\0" + json.dumps(comparable, sort_keys=True))


def _comparable(value: object) -> object:
    if isinstance(value, str):
        return with_unix_line_ends(value).strip()
    if isinstance(value, dict):
        return {str(name): _comparable(each) for name, each in value.items()}
    if isinstance(value, list | tuple):
        return [_comparable(each) for each in value]
    if value is None or isinstance(value, bool):
        return value
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return str(value)


def key_for(job_id: str) -> str:
    """Return the publication key of a job id. It is the same on every machine and site.

    Raises InvalidInput if the id is empty, too long or not text.
    """
    if not isinstance(job_id, str) or not job_id.strip():
        raise InvalidInput(
            f"The job id must be text that is not empty, not {job_id!r}. "
            "Use your own lasting name for the work, such as an order number."
        )
    if len(job_id) > MAX_JOB_ID:
        raise InvalidInput(
            f"The job id has {len(job_id):,} characters; the limit is {MAX_JOB_ID:,}."
        )
    # A NUL or a surrogate, which databases cannot store.
    if re.search("[\0\ud800-\udfff]", job_id):
        raise InvalidInput(f"The job id {job_id!r} holds a character that is not text.")
    return PREFIX + digest(unicodedata.normalize("NFC", job_id), 26)


def identify(job_id_or_key: str) -> tuple[str | None, str]:
    """The job id, where that is what was given, and the key."""
    if isinstance(job_id_or_key, str) and KEY.fullmatch(job_id_or_key):
        return None, job_id_or_key
    return job_id_or_key, key_for(job_id_or_key)
