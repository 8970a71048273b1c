"""What a destination has learned of its site, kept from one process to the next.

A destination may not import the ledger, so `Publisher` connects it to one through `Memory`.
Remembering only saves requests and refused logins. With no ledger, or a broken one, all else works.
"""

import logging
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, Protocol

from pressonce._util.ttl_cache import TtlCache
from pressonce.errors import PressonceError

log = logging.getLogger("pressonce.memory")

_is_saving: ContextVar[bool] = ContextVar("pressonce_memory_saving", default=False)


class Memory(Protocol):
    """JSON values by login and name, each kept for up to a day. `Ledger` is one."""

    def site_facts(self, login: str) -> dict[str, Any]:
        """Return the login's values."""

    def remember(self, login: str, facts: Mapping[str, Any]) -> None:
        """Add these values, all at once."""

    def forget(self, login: str, names: Collection[str] | None = None) -> None:
        """Remove these values, or all of the login's."""


class Notes:
    """The values under one name in a `Memory`, read and written at once. It never raises.

    While there is no memory, or it is broken, they are kept in this process.
    """

    def __init__(self, login: str) -> None:
        self.memory: Memory | None = None
        self.login = login
        self._unsaved: dict[str, Any] = {}

    def read(self) -> dict[str, Any]:
        """Return the values as they are now."""
        stored = self._try(lambda memory: memory.site_facts(self.login)) or {}
        return self._unsaved | stored

    def write(self, values: Mapping[str, Any]) -> None:
        """Add the values, in one write."""

        def store(memory: Memory) -> bool:
            memory.remember(self.login, values)
            return True

        if not self._try(store):
            self._unsaved = {**self._unsaved, **values}

    def erase(self, names: Collection[str] | None = None) -> None:
        """Remove these values, or all."""
        erased = self._unsaved if names is None else names
        self._unsaved = {name: self._unsaved[name] for name in self._unsaved.keys() - erased}
        self._try(lambda memory: memory.forget(self.login, names))

    def _try[T](self, use: Callable[[Memory], T]) -> T | None:
        if not self.memory:
            return None
        try:
            return use(self.memory)
        except PressonceError as error:
            log.debug("What the site supports is not remembered: %s", error)
            return None


class SiteMemory:
    """One login's facts about one site. It is safe to share between threads.

    `login` names the user, and holds no secret. `way` names how the site is reached, since what
    one API supports says nothing of another.
    """

    def __init__(self, login: str, way: str) -> None:
        self.logins = Notes(f"logins of {login}")
        """How attempts to log in have ended. No surprise drops these, as that would try again."""
        self.changes = 0
        """Goes up when a fact turns out wrong, so that work which relied on it can be redone."""
        self._stored = Notes(f"{login} by {way}")
        self._cache = TtlCache()
        self._recallable: dict[str, Any] | None = None
        self._recalled: set[str] = set()
        self._unsaved: dict[str, Any] = {}
        self._is_stored_wrong = False
        self._watched: dict[str, Callable[[], object]] = {}

    def connect(self, memory: Memory) -> None:
        """Keep the facts in this memory from now on. It is not touched until one is needed."""
        self.logins.memory = memory
        self._stored.memory = memory

    def fact[T](self, name: str, ask: Callable[[], T]) -> T:
        """Return a JSON value: the remembered one, or else what `ask` learns from the site.

        A process recalls each fact only once. When its own copy has expired, it asks the site.
        """

        def recall_or_ask() -> T:
            recallable = self._cache("stored facts", self._load)
            if name in recallable:
                self._recalled.add(name)
                recalled: T = recallable.pop(name)
                return recalled
            learned = ask()
            self._recalled.discard(name)
            self._unsaved[name] = learned
            return learned

        return self._cache(name, recall_or_ask)

    def learn(self, name: str, value: object) -> None:
        """Note a JSON value that was learned in passing."""
        self._cache.set(name, value)
        self._unsaved[name] = value

    def watch(self, name: str, read: Callable[[], object]) -> None:
        """With each save, keep what `read` then returns, unless that is empty or zero."""
        self._watched[name] = read

    def recall(self, name: str) -> Any:
        """Return a value that an earlier process saved. It is given once, and then None."""
        return self._cache("stored facts", self._load).pop(name, None)

    def is_recalled(self, name: str | None = None) -> bool:
        """Whether this fact, or any, is in use although the site has not said it to us."""
        if name is None:
            return bool(self._recalled)
        return name in self._recalled

    def drop(self) -> None:
        """Forget every fact, because the site has surprised us."""
        self._recallable = {}
        self._recalled.clear()
        self._unsaved = {}
        self._is_stored_wrong = True
        self._cache.clear()
        self.changes += 1

    @contextmanager
    def saving(self) -> Iterator[None]:
        """Mark a call that writes to the ledger anyway. What it learns is saved as it ends."""
        token = _is_saving.set(True)
        try:
            yield
        finally:
            _is_saving.reset(token)
        self.save()

    @property
    def is_saving(self) -> bool:
        """Whether this call is within `saving`."""
        return _is_saving.get()

    def save(self) -> None:
        """Store all that was learned in one write, since each is a push to a git ledger."""
        if self._is_stored_wrong:
            self._is_stored_wrong = False
            self._stored.erase()
        learned = self._learned()
        self._unsaved = {}
        if learned:
            self._stored.write(learned)

    def save_with(self, remember: Callable[[str, Mapping[str, Any]], None]) -> None:
        """Add what was learned to another write, which leaves `save` nothing new to store.

        Nothing is marked as saved, as that write may fail.
        """
        learned = self._learned()
        if learned and self.is_saving and not self._is_stored_wrong:
            remember(self._stored.login, learned)

    def _learned(self) -> dict[str, Any]:
        learned = dict(self._unsaved)
        for name, read in self._watched.items():
            value = read()
            if value:
                learned[name] = value
        return learned

    def _load(self) -> dict[str, Any]:
        if self._recallable is None:
            self._recallable = self._stored.read()
        else:
            self._recallable = {}  # what was read then may be over a day old by now
        return self._recallable
