"""Having a password refused over XML-RPC at most once a day, by all who share a ledger.

Security plugins count each refusal, and lock the address out of the whole site at about the fifth.
"""

import hashlib
import math
import secrets
import time
from collections.abc import Callable
from functools import cached_property
from typing import Any

from pressonce._util.deadline import time_left
from pressonce._util.single_file import SingleFile
from pressonce.destinations.memory import SiteMemory
from pressonce.errors import Deferred, LoginRefused, PressonceError

_DAY = 24 * 60 * 60
_CLAIM = "trying "
_PATIENCE = 10.0  # seconds to wait for another process's try, after which it is taken for dead
_POLL = 0.1
_SUSPENSION = 3.0  # seconds, which are enough for a call to end if REST refuses the password too


class LoginGate:
    """Lets one try of a password through, and gives its outcome to everybody else.

    `form` names the form in which the password is sent, as each may be refused by itself.
    `try_other_form` is called after the day's first try has worked, while the other processes
    still wait. It returns what `try_under_claim` does.
    """

    def __init__(
        self,
        memory: SiteMemory,
        user: str,
        password: str,
        form: str,
        try_other_form: Callable[[], dict[str, Any]] = dict,
    ) -> None:
        self._memory = memory
        self._notes = memory.logins
        self._user = user
        self._password = password
        self._form = form
        self._accepted = f"{form} accepted"
        self._try_other_form = try_other_form
        self._threads = SingleFile()
        self._suspended_until = -math.inf

    def enter(self, attempt: Callable[[], object]) -> None:
        """Return when the password may be sent freely. `attempt` is called if it must be tried.

        Raises `LoginRefused` if it is refused now, or was in the last day.
        """
        with self._threads.turn() as is_alone:
            if not is_alone:
                return
            if time.monotonic() < self._suspended_until:
                raise self._suspension()
            claim = self._wait_for_other_processes()
            outcome: dict[str, Any] = {claim: False} if claim else {}
            try:
                attempt()
                if claim:
                    outcome[self._accepted] = True
                    outcome |= self._try_other_form()
                self._threads.open()
            except LoginRefused as refusal:
                # Saved even by a call that only reads: it spares the client a lockout.
                outcome |= self._notes_of(refusal)
                raise
            finally:
                if outcome:
                    self._notes.write(outcome)

    def try_under_claim(self, attempt: Callable[[], object]) -> dict[str, Any]:
        """Try the password while another gate holds the claim. Return the notes for it to save."""
        if self._refused in self._notes.read():
            return {}
        try:
            attempt()
        except LoginRefused as refusal:
            return self._notes_of(refusal)
        except PressonceError:
            return {}  # that says nothing of the password
        self._threads.open()
        return {self._accepted: True}

    @property
    def is_open(self) -> bool:
        """Whether the password has worked just now."""
        return self._threads.is_open

    def has_worked_today(self) -> bool:
        """Whether the last try of the last day worked, and this password has not been refused."""
        notes = self._notes.read()
        return bool(notes.get(self._accepted)) and self._refused not in notes

    def worked(self) -> None:
        """Hear that a call has just logged in."""
        self._threads.open()

    def refused(self, refusal: LoginRefused) -> None:
        """Hear that a password which had worked is refused."""
        self._notes.write(self._notes_of(refusal))
        self._threads.close()

    def doubt(self) -> None:
        """Hear that a call may have been refused, so that the next must go alone."""
        self._threads.close()

    def suspend(self) -> Deferred:
        """Hear that another form of the password was refused. Return the error for that call.

        It may have been revoked, and then a try of this form could be the one that locks us out.
        """
        self._suspended_until = time.monotonic() + _SUSPENSION
        self._threads.close()
        return self._suspension()

    def _suspension(self) -> Deferred:
        return Deferred(
            f'XML-RPC has refused a login for "{self._user}" that worked earlier today.',
            retry_after=_SUSPENSION,
        )

    def _notes_of(self, refusal: LoginRefused) -> dict[str, Any]:
        return {self._accepted: False, self._refused: {"said": str(refusal), "at": time.time()}}

    @cached_property
    def _refused(self) -> str:
        """The name of this password's refusal, so that a corrected password is tried at once.

        It holds one byte of a digest. One in 256 of all passwords has the same, so it cannot
        confirm a guess.
        """
        digest = hashlib.sha256(f"pressonce\0{self._user}\0{self._password}".encode()).digest()
        return f"{self._form} refused {digest[0]}"

    def _wait_for_other_processes(self) -> str | None:
        """Return when this process may try, with the name of its claim if it made one.

        Each writes its claim and then reads, so no two can both find themselves alone. Of two
        that see each other, the one with the higher name steps back.
        """
        mine = f"{_CLAIM}{secrets.token_hex(6)}"
        has_claimed = False
        give_up_at = time.monotonic() + _PATIENCE
        try:
            while True:
                notes = self._notes.read()
                self._raise_if_refused(notes)
                if notes.get(self._accepted) or not self._memory.is_saving:
                    return None
                claims = {name for name, is_on in notes.items() if _is_claim(name) and is_on}
                rivals = claims - {mine}
                if not rivals and has_claimed:
                    has_claimed = False  # it is the caller's to withdraw now
                    return mine
                if not rivals:
                    self._notes.write({mine: True})
                    has_claimed = True
                elif time.monotonic() > give_up_at:
                    self._notes.erase(rivals)
                    give_up_at = time.monotonic() + _PATIENCE
                elif has_claimed and min(rivals) < mine:
                    self._notes.erase([mine])
                    has_claimed = False
                elif time_left() < _POLL:
                    raise Deferred("The time allowed ran out while another worker was logging in.")
                else:
                    time.sleep(_POLL)
        finally:
            if has_claimed:
                self._notes.erase([mine])

    def _raise_if_refused(self, notes: dict[str, Any]) -> None:
        refusal = notes.get(self._refused)
        if refusal and time.time() - refusal["at"] < _DAY:
            raise LoginRefused(
                f"{refusal['said']} That was an earlier try. To avoid a lockout, this password is "
                "not sent to XML-RPC again for a day, or until you run `pressonce doctor`."
            )


def _is_claim(name: str) -> bool:
    return name.startswith(_CLAIM)
