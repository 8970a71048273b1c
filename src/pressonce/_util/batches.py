"""Batches in which one failure stops no other item: each answer is a result or an error."""

from collections.abc import Callable, Iterable, Sequence

from pressonce.errors import PressonceError


def caught[T, R](work: Callable[[T], R], item: T) -> R | PressonceError:
    """The result of `work(item)`, or the error that it raised."""
    try:
        return work(item)
    except PressonceError as error:
        return error


def each[T, R](work: Callable[[T], R], items: Iterable[T]) -> list[R | PressonceError]:
    """Turn work on one item into a batch method. Returns a result or an error for each item."""
    return [caught(work, item) for item in items]


def answers[T, R](
    work: Callable[[Sequence[T]], Sequence[R]], batch: Sequence[T]
) -> Sequence[R | PressonceError]:
    """Run a batch method. An error that it raises becomes the answer for every item."""
    if not batch:
        return []
    result = caught(work, batch)
    if isinstance(result, PressonceError):
        return [result] * len(batch)
    return result
