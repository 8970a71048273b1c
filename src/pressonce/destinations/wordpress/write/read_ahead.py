"""A read that is sent beside a look, for the step that follows it."""

from collections.abc import Callable, Hashable


class ReadAhead[T]:
    """Holds one answer, for the very next read only, and not past the start of another look.

    So no step acts on an answer from before the look that allowed it, or before our own write.
    """

    def __init__(self) -> None:
        self._held: tuple[Hashable, T] | None = None

    def keep(self, question: Hashable, answer: T) -> None:
        """Hold the answer for `take`."""
        self._held = (question, answer)

    def take(self, question: Hashable, read: Callable[[], T]) -> T:
        """Return the held answer if it is to this question, or else what `read` gets now."""
        held = self._held
        self.clear()
        if held:
            held_question, answer = held
            if held_question == question:
                return answer
        return read()

    def clear(self) -> None:
        """Drop the answer."""
        self._held = None
