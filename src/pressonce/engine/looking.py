"""Asking a session about keys, and timing it."""

from collections.abc import Sequence

from pressonce._util import clock
from pressonce.destinations.protocol import Query, Session
from pressonce.engine.timing import Span
from pressonce.model.copy import Look


def look_for(session: Session, queries: Sequence[Query]) -> tuple[list[Look], Span]:
    """Return a look for each query, by a cheap read of the recorded post where that will do."""
    started = clock.now()
    receipts = [query.receipt for query in queries if query.receipt]
    recorded_posts = session.read(receipts) if receipts else []
    looks = {post.key: Look((post,)) for post in recorded_posts if post}
    others = [query for query in queries if query.key not in looks]
    if others:
        looks |= zip((query.key for query in others), session.look(others), strict=True)
    return [looks[query.key] for query in queries], Span(started, clock.now())
