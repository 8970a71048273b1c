"""Telling a staged draft that is as we wrote it from one that a person has changed."""

from collections.abc import Callable

_LANDS_WITHIN = 5  # seconds from sending a draft to the site saving it, on a healthy site


def was_edited(
    *,
    text_differs: bool,
    sent_at: float,
    saved_at: float | None,
    was_saved_again: Callable[[], bool] | None,
) -> bool:
    """Whether a person changed the draft.

    Neither sign is enough alone: sites rewrite text as they save it, and writes land late. Where
    the two disagree, the post's history decides, which may cost a request. Where there is no
    history to ask, the text does.
    """
    # The two times may come from different clocks. So only a match counts as evidence, and a draft
    # that seems to have been saved before it was sent is as doubtful as one saved long after.
    is_out_of_time = saved_at is not None and abs(saved_at - sent_at) > _LANDS_WITHIN
    if text_differs != is_out_of_time and was_saved_again:
        return was_saved_again()
    return text_differs
