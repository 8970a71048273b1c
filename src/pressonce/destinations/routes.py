"""Unknown is not absent: the one place where the answers of a key's lookup routes are combined."""

from collections.abc import Iterable

from pressonce.errors import PressonceError
from pressonce.model.copy import Copy, Look

RouteAnswer = Look | PressonceError
"""Found is a look with copies, absent an empty one, and unknown the error that says why.

A route that failed, was skipped, or is remembered to have failed must answer with an error.
"""


def combine(answers: Iterable[RouteAnswer]) -> Look:
    """Return what all the routes that this key needs show together.

    Whatever one route found is found. The key is absent only if every route says so.
    """
    copies: dict[str, Copy] = {}
    looks: list[Look] = []
    doubts: list[PressonceError] = []
    for answer in answers:
        if isinstance(answer, PressonceError):
            doubts.append(answer)
            continue
        looks.append(answer)
        copies |= {copy.id: copy for copy in answer.copies}
        if answer.doubt:
            doubts.append(answer.doubt)
    # A doubt that waiting cannot mend is the one to report.
    doubts.sort(key=lambda doubt: doubt.retryable)
    unkeyed = [look.under_recorded_id for look in looks if look.under_recorded_id]
    return Look(
        copies=tuple(copies.values()),
        hidden=max((look.hidden for look in looks), default=0),
        is_busy=any(look.is_busy for look in looks),
        doubt=next(iter(doubts), None),
        under_recorded_id=next((post for post in unkeyed if post.id not in copies), None),
    )
