"""From flags, then the environment, then pressonce.toml, to a Publisher for each chosen site."""

from __future__ import annotations

import os
import re
import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Any, cast

from pydantic import Field

from pressonce._util.project import CONFIG, project_folder
from pressonce.cli.app import Flags
from pressonce.content.marker import LABEL
from pressonce.destinations.protocol import Destination
from pressonce.destinations.registry import load_adapter
from pressonce.errors import InvalidInput
from pressonce.guards import RepeatGuard
from pressonce.model.value import Value
from pressonce.publisher import Publisher

_FROM_ENVIRONMENT = ("url", "user", "adapter", "api_root", "ca_file", "allow_http")
_SHARED = ("ledger", "grace", "timeout", "label", "only_when", "repeat_policy", "repeat_threshold")


class Settings(Value):
    url: str | None = None
    user: str | None = None
    adapter: str = "wordpress"
    password_env: str = "PRESSONCE_PASSWORD"
    token_env: str = "PRESSONCE_TOKEN"
    api_root: str | None = None
    ca_file: str | None = None
    allow_http: bool | None = None
    headers_env: dict[str, str] = Field(default_factory=dict)
    """Header names, and the variables that hold their values."""
    request_timeout: float | None = None
    max_in_flight: int | None = None
    options: dict[str, Any] = Field(default_factory=dict)
    """Passed on to the adapter."""
    ledger: str | None = None
    grace: float | None = None
    timeout: float | None = None
    label: str = LABEL
    only_when: str | None = None
    repeat_policy: str | None = None
    repeat_threshold: float | None = None


@dataclass(frozen=True)
class ChosenSite:
    name: str | None
    settings: Settings

    def destination(self) -> Destination:
        settings = self.settings
        adapter: Any = load_adapter(settings.adapter)
        if not settings.url:
            raise InvalidInput(
                f"No site was given. Set PRESSONCE_URL, pass --url, or name one in {CONFIG} with --to."
            )
        if not adapter.needs_login:
            return cast(Destination, adapter(settings.url, **settings.options))
        login = {
            "password": os.environ.get(settings.password_env),
            "token": os.environ.get(settings.token_env),
        }
        if not any(login.values()):
            raise InvalidInput(
                f"No password was given. Set {settings.password_env} in the environment."
            )
        if unset := [name for name in settings.headers_env.values() if not os.environ.get(name)]:
            raise InvalidInput(f"{CONFIG} takes a header from {unset[0]}, which is not set.")
        headers = {
            header: os.environ[name].strip() for header, name in settings.headers_env.items()
        }
        plain = {"user", "api_root", "ca_file", "allow_http", "request_timeout", "max_in_flight"}
        given = settings.model_dump(include=plain) | login | {"headers": headers}
        given = {name: value for name, value in given.items() if value} | settings.options
        destination: Destination = adapter(settings.url, **given)
        return destination

    def publisher(self, **options: Any) -> Publisher:
        shared = self.settings.model_dump(include=set(_SHARED), exclude_none=True)
        guard = {
            name: shared.pop(f"repeat_{name}")
            for name in ("policy", "threshold")
            if f"repeat_{name}" in shared
        }
        return Publisher(self.destination(), repeats=RepeatGuard(**guard), **shared, **options)


def chosen_sites(flags: Flags, near: Path | None = None) -> list[ChosenSite]:
    """`near` is the folder of the input, whose project comes before that of the working folder."""
    top = _read_config(flags.config or _find_config(near))
    named = top.pop("sites", {})
    given = {
        name: os.environ.get(f"PRESSONCE_{name.upper()}") for name in (*_FROM_ENVIRONMENT, *_SHARED)
    }
    given |= {
        name: value
        for name, value in vars(flags).items()
        if name in Settings.model_fields and value
    }
    given = {name: value for name, value in given.items() if value}
    if not flags.to:
        return [ChosenSite(None, _checked(top | given))]
    if flags.url or flags.user or flags.adapter:
        raise InvalidInput(
            "--to takes the address, user and adapter from pressonce.toml. Leave out those flags."
        )
    if unknown := [name for name in flags.to if name not in named]:
        raise InvalidInput(
            f"{CONFIG} has no [sites.{unknown[0]}]. It has: {', '.join(named) or 'none'}."
        )

    def site(name: str) -> ChosenSite:
        # A named site inherits no address or login, so one client's password never reaches another.
        prefix = "PRESSONCE_" + re.sub(r"\W", "_", name).upper()
        secrets = {"password_env": f"{prefix}_PASSWORD", "token_env": f"{prefix}_TOKEN"}
        inherited, overriding = (
            {n: source[n] for n in _SHARED if n in source} for source in (top, given)
        )
        allow_http = {"allow_http": True} if flags.allow_http else {}
        return ChosenSite(
            name, _checked(secrets | inherited | named[name] | overriding | allow_http)
        )

    return [site(name) for name in dict.fromkeys(flags.to)]


def one_site(flags: Flags) -> ChosenSite:
    first, *others = chosen_sites(flags)
    if others:
        raise InvalidInput("This command works on one site at a time. Give --to once.")
    return first


def _checked(values: dict[str, Any]) -> Settings:
    try:
        return Settings(**values)
    except InvalidInput as error:
        raise InvalidInput(f"A setting is wrong, in {CONFIG} or the environment. {error}") from None


def _find_config(near: Path | None) -> Path | None:
    folders = (project_folder(start) for start in (near, Path.cwd()) if start)
    return next(
        (folder / CONFIG for folder in folders if folder and (folder / CONFIG).is_file()), None
    )


def _read_config(path: Path | None) -> dict[str, Any]:
    if not path:
        return {}
    try:
        config = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (OSError, ValueError) as error:
        raise InvalidInput(f"{path} cannot be read: {getattr(error, 'strerror', error)}.") from None
    sites = config.get("sites", {})
    if not isinstance(sites, dict) or not all(isinstance(site, dict) for site in sites.values()):
        raise InvalidInput(f"{path}: give each site a table of its own, such as [sites.acme].")
    for table in (config, *sites.values()):
        if table.keys() & {"password", "token"}:
            raise InvalidInput(
                f"{path} holds a secret. Put it in the environment, and name it with password_env."
            )
        for name in ("ledger", "ca_file"):
            if isinstance(table.get(name), str) and not re.search("://|^:memory:$", table[name]):
                table[name] = str(path.parent / os.path.expanduser(table[name]))
    return config
