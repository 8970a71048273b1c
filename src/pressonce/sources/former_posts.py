"""Files that are refused today, but that an earlier release published just as they are."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from pressonce.errors import PressonceError
from pressonce.model.key import key_for
from pressonce.model.receipt import Receipt, Result
from pressonce.sources.refusals import Refusal

if TYPE_CHECKING:
    from pressonce.publisher import Publisher


def former_posts(refusals: Sequence[Refusal], publisher: Publisher) -> dict[Refusal, Result]:
    """Return the result of each refused job whose post was made from this very input.

    It is an `adopted` receipt or, where only the ledger knows of the post, what the site said in
    its place, such as `Removed` or `Deferred`. Nothing is written.
    """
    by_job_id = {each.job_id: each for each in refusals if each.job_id and each.former_fingerprint}
    if not by_job_id:
        return {}
    records = publisher.ledger.records([key_for(job_id) for job_id in by_job_id])
    answers: Sequence[object]
    try:
        answers = publisher.find_many(by_job_id)
    except PressonceError as error:
        answers = [error.about(job_id=job_id, key=key_for(job_id)) for job_id in by_job_id]

    results: dict[Refusal, Result] = {}
    for (job_id, refusal), answer in zip(by_job_id.items(), answers, strict=True):
        record = records.get(key_for(job_id))
        if record and record.baseline and not record.baseline.is_from_format_1:
            continue  # a release that reads as we do accepted the file, so the fault is new
        recorded = record.receipt if record else None
        is_recorded = recorded and recorded.fingerprint == refusal.former_fingerprint
        if isinstance(answer, Receipt):
            if _fingerprint(answer, recorded) == refusal.former_fingerprint:
                results[refusal] = _adopted(answer, refusal)
        elif isinstance(answer, PressonceError) and is_recorded:
            results[refusal] = answer
    return results


def _fingerprint(found: Receipt, recorded: Receipt | None) -> str | None:
    """The post's own comes first. An editor may have taken it out with the marker."""
    if not found.fingerprint and recorded and recorded.post_id == found.post_id:
        return recorded.fingerprint
    return found.fingerprint


def _adopted(found: Receipt, refusal: Refusal) -> Receipt:
    warning = f"Its post was made from this very input, which would now be refused: {refusal}"
    return found.model_copy(update={"outcome": "adopted", "warnings": (*found.warnings, warning)})
