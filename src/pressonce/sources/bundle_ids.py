"""Outside a project, an index page's job id depends on what else is in the run.

Alone it is `index.md`, as ledgers of format 1 have it. Among others it is `trip/index.md`. A file
must not get a second post by going from one to the other.
"""

from collections.abc import Mapping
from typing import TYPE_CHECKING

from pressonce.errors import Deferred, Failed, Held, InvalidInput, Removed, Staged
from pressonce.model.key import key_for
from pressonce.model.receipt import Receipt

if TYPE_CHECKING:
    from pressonce.publisher import Publisher


def check_other_ids(other_ids: Mapping[str, str], publisher: Publisher) -> None:
    """Raise `InvalidInput` if a job has no post, and the id that its file may have had has one.

    Where the site cannot tell, its error is raised.
    """
    if not other_ids:
        return
    job_ids = list(dict.fromkeys([*other_ids, *other_ids.values()]))
    found = dict(zip(job_ids, publisher.find_many(job_ids), strict=True))
    for job_id, other_id in other_ids.items():
        if _has_a_post(job_id, found[job_id], publisher):
            continue
        if _has_a_post(other_id, found[other_id], publisher):
            raise InvalidInput(
                f"Nothing was published: the job {job_id!r} may have had its post as {other_id!r}. "
                f"Put `job_id: {other_id}` in the file that made that post, or give this one a "
                "job_id of its own."
            )


def _has_a_post(job_id: str, found: object, publisher: Publisher) -> bool:
    if isinstance(found, Receipt | Removed | Held):
        return True
    if publisher.destination.kind == "one-shot" and not isinstance(found, Deferred):
        # Many of these have no lookup, and on all of them the ledger is what stops a second send.
        return _was_sent(job_id, publisher)
    if isinstance(found, Failed | Deferred) and not isinstance(found, Staged):
        raise found.saying("Nothing was published, as the file may have its post under another id.")
    return False


def _was_sent(job_id: str, publisher: Publisher) -> bool:
    key = key_for(job_id)
    record = publisher.ledger.records([key]).get(key)
    if not record:
        return False
    return record.receipt is not None or record.intent.unread_send is not None
