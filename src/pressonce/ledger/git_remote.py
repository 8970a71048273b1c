"""The git commands that read and extend a ledger's branch."""

import io
import os
import shutil
import subprocess
import tarfile
import tempfile
import time
import weakref
from base64 import b64encode
from collections.abc import Iterator
from typing import IO
from urllib.parse import SplitResult, unquote, urlsplit

from pressonce.errors import Deferred, InvalidInput, LedgerError

BRANCH = "refs/heads/pressonce-ledger"
PATIENCE = 60  # seconds, for one git command and for winning a push
_SIGNS_OF_AN_OUTAGE = (
    "could not resolve",
    "timed out",
    "connection",
    "failed to connect",
    "error: 5",
    "hung up",
)
_SIGNS_OF_A_RATE_LIMIT = ("error: 429", "http 429")
_SIGNS_OF_A_REFUSED_LOGIN = ("authentication failed", "error: 401", "error: 403")
# It reads the login from the environment, as a command line shows in the list of processes.
_CREDENTIAL_HELPER = (
    """!f() { printf 'username=%s\\npassword=%s\\n' "$LEDGER_USER" "$LEDGER_PASSWORD"; }; f"""
)
_OF_ANOTHER_REPOSITORY = (
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_OBJECT_DIRECTORY",
    "GIT_COMMON_DIR",
)


class NotPushed(Exception):
    """The commit is not on the branch: it lost a race, or the push failed."""


class _Clone:
    """A temporary folder. Unlike a `TemporaryDirectory`, it outlives a forked child that exits."""

    def __init__(self) -> None:
        self.path = tempfile.mkdtemp(prefix="pressonce-ledger-")
        self.remove = weakref.finalize(self, self._remove, self.path, os.getpid())

    @staticmethod
    def _remove(path: str, owner: int) -> None:
        if os.getpid() == owner:
            shutil.rmtree(path, ignore_errors=True)


class GitRemote:
    """The repository that holds a ledger, reached through a temporary bare clone."""

    def __init__(self, location: str) -> None:
        url = _checked_url(location)
        login, _, host = url.netloc.rpartition("@")
        if url.scheme == "ssh" and ":" not in login:
            # A bare ssh user name is no secret, and ssh needs it.
            host = url.netloc
        self.name = f"{url.scheme}://{host}{url.path}"
        self._clone: _Clone | None = None
        self._secrets: list[str] = []

        self._env = dict(os.environ, GIT_TERMINAL_PROMPT="0", LC_ALL="C")
        for variable in _OF_ANOTHER_REPOSITORY:
            self._env.pop(variable, None)
        if login and url.scheme == "https":
            self._put_login_in_environment(login, host)

    def fetch(self) -> str:
        """Fetch the branch. Return its newest commit, or "" if there is no such branch."""
        if not self._clone:
            self._clone = _Clone()
            self._git("init", "--quiet", "--bare", "--template=")
        # With a pattern, a repository that has no such branch yet is no error.
        refspec = f"+{BRANCH}*:refs/remote/tip*"
        self._git("fetch", "--quiet", "--no-tags", "--no-auto-gc", "--prune", self.name, refspec)
        tip = self._git("for-each-ref", "--format=%(objectname)", "refs/remote/tip")
        return tip.decode().strip()

    def only_added(self, old: str, new: str) -> list[str]:
        """Return the paths added between two commits, or none if anything else changed."""
        columns = self._git("diff-tree", "-r", "--name-status", old, new).decode().split()
        statuses = columns[::2]
        paths = columns[1::2]
        if set(statuses) != {"A"}:
            return []
        return paths

    def files(self, commit: str, paths: list[str]) -> Iterator[tuple[str, IO[bytes]]]:
        """Yield the path and content of these files in a commit, or of all if none is named."""
        tar = self._git("archive", "--format=tar", commit, *paths)
        with tarfile.open(fileobj=io.BytesIO(tar)) as archive:
            for member in archive:
                if member.isfile():
                    file = archive.extractfile(member)
                    assert file
                    yield member.name, file

    def push_file(self, path: str, text: str, *, subject: str, parent: str) -> str:
        """Commit one file and push it. Return the commit. `NotPushed` is worth another try."""
        stream = [
            "reset refs/heads/next",
            "commit refs/heads/next",
            f"committer pressonce <pressonce@localhost> {time.time():.0f} +0000",
            f"data {len(subject)}\n{subject}",
        ]
        if parent:
            stream.append(f"from {parent}")
        stream.append(f"M 644 inline {path}")
        stream.append(f"data {len(text)}\n{text}")
        self._git("fast-import", "--quiet", "--force", stdin="\n".join(stream).encode())
        commit = self._git("rev-parse", "refs/heads/next").decode().strip()
        refspec = f"{commit}:{BRANCH}"
        try:
            self._git("push", "--quiet", "--no-verify", "--no-signed", self.name, refspec)
        except (LedgerError, Deferred) as error:
            said = vars(error).get("said", str(error))
            if _shows(said, _SIGNS_OF_A_RATE_LIMIT + _SIGNS_OF_A_REFUSED_LOGIN):
                raise self.error("take a push", said) from None  # another try would only add to it
            # It may have arrived although its answer did not.
            if not self._has_arrived(commit):
                raise NotPushed(said) from None
        return commit

    def close(self) -> None:
        """Delete the clone. The next fetch makes another."""
        if self._clone:
            self._clone.remove()
        self._clone = None

    def error(self, action: str, said: str) -> LedgerError | Deferred:
        """Turn what git said into an error: `Deferred` if the trouble is likely to pass."""
        problem = f"The ledger {self.name} would not {action}: {said}"
        if _shows(said, _SIGNS_OF_A_RATE_LIMIT):
            advice = "Its host wants fewer requests. Try again in a minute."
            return Deferred(f"{problem} {advice}", said=said, retry_after=60.0)
        if _shows(said, _SIGNS_OF_A_REFUSED_LOGIN):
            advice = "Check that the token in its address is right, and may write there."
            return LedgerError(f"{problem} {advice}", said=said)
        message = f"{problem} Check its address and your access."
        if _shows(said, _SIGNS_OF_AN_OUTAGE):
            return Deferred(message, said=said)
        return LedgerError(message, said=said)

    def _put_login_in_environment(self, login: str, host: str) -> None:
        user, _, password = map(unquote, login.partition(":"))
        self._env["LEDGER_USER"] = user
        self._env["LEDGER_PASSWORD"] = password
        as_sent = b64encode(f"{user}:{password}".encode()).decode()
        self._secrets = [as_sent, password or user]  # a token may stand in the user's place

        # The user's own helpers would be handed the token to store.
        self._configure("credential.helper", "")
        # Unlike an extra header, this does not follow a redirect to another host.
        self._configure(f"credential.https://{host}.helper", _CREDENTIAL_HELPER)

    def _configure(self, key: str, value: str) -> None:
        count = int(self._env.get("GIT_CONFIG_COUNT", 0))
        self._env[f"GIT_CONFIG_KEY_{count}"] = key
        self._env[f"GIT_CONFIG_VALUE_{count}"] = value
        self._env["GIT_CONFIG_COUNT"] = str(count + 1)

    def _has_arrived(self, commit: str) -> bool:
        tip = self.fetch()
        if not tip:
            return False
        missing_from_branch = self._git("rev-list", "-1", commit, f"^{tip}")
        return not missing_from_branch

    def _git(self, *arguments: str, stdin: bytes = b"") -> bytes:
        assert self._clone
        command = ["git", f"--git-dir={self._clone.path}", "-c", "core.autocrlf=false", *arguments]
        try:
            # Its own session, so that ssh has no terminal to ask on.
            done = subprocess.run(
                command,
                input=stdin,
                capture_output=True,
                env=self._env,
                timeout=PATIENCE,
                start_new_session=True,
            )
        except subprocess.TimeoutExpired:
            raise self.error("be reached", "git timed out") from None
        except OSError as error:
            raise LedgerError(f"A git ledger needs the git command: {error.strerror}.") from None
        if done.returncode:
            said = done.stderr.decode(errors="replace")
            for secret in self._secrets:  # git passes on whatever the server says
                said = said.replace(secret, "***")
            said = " ".join(said.split())
            raise self.error("be read", said[:300])
        return done.stdout


def _checked_url(location: str) -> SplitResult:
    """No error here quotes the address, which may hold a token."""
    badly_escaped = InvalidInput(
        "The git ledger's address cannot be read. In its login, write / ? # [ and ] as "
        "%2F %3F %23 %5B and %5D."
    )
    try:
        url = urlsplit(location.removeprefix("git+"))
    except ValueError:
        raise badly_escaped from None
    if url.scheme not in ("ssh", "https", "file"):
        raise InvalidInput(
            "A git ledger's address starts with git+ssh://, git+https:// or git+file://."
        )
    # The login would be taken for the host and the path, which are shown and sent.
    if url.scheme == "https" and "@" in url.path + url.query + url.fragment:
        raise badly_escaped
    return url


def _shows(said: str, signs: tuple[str, ...]) -> bool:
    return any(sign in said.lower() for sign in signs)
