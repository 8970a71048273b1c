"""From flags, then the environment, then pressonce.toml, to a Publisher for each chosen site."""

import inspect
import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any, cast

from pydantic import Field, field_validator

from pressonce._util.project import CONFIG
from pressonce.cli.app import Flags
from pressonce.cli.config_file import find_config, read_config
from pressonce.content.gathering import checked_hosts
from pressonce.content.marker import LABEL
from pressonce.destinations.protocol import Destination
from pressonce.destinations.registry import load_adapter
from pressonce.engine.options import MarkerStyle
from pressonce.errors import InvalidInput
from pressonce.guards import RepeatGuard
from pressonce.model.value import Value
from pressonce.publisher import Publisher

_FROM_ENVIRONMENT = ("url", "user", "adapter", "api_root", "ca_file", "allow_http")
_FOR_PUBLISHER = (
    "ledger",
    "grace",
    "timeout",
    "label",
    "marker",
    "only_when",
    "repeat_policy",
    "repeat_threshold",
)
# A named site inherits these.
_SHARED = (*_FOR_PUBLISHER, "xmlrpc", "fetch_images_from")
_CONNECTION = {"user", "api_root", "ca_file", "allow_http", "request_timeout", "max_in_flight"}


class Settings(Value):
    url: str | None = None
    user: str | None = None
    adapter: str = "wordpress"
    password_env: str = "PRESSONCE_PASSWORD"
    token_env: str = "PRESSONCE_TOKEN"
    api_root: str | None = None
    ca_file: str | None = None
    allow_http: bool | None = None
    xmlrpc: bool = True
    """False keeps the adapter from ever using XML-RPC."""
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
    marker: MarkerStyle = "visible"
    only_when: str | None = None
    repeat_policy: str | None = None
    repeat_threshold: float | None = None
    fetch_images_from: frozenset[str] = frozenset()
    """The hosts whose images are downloaded, and then uploaded as local ones are."""

    @field_validator("fetch_images_from", mode="before")
    @classmethod
    def _as_hosts(cls, hosts: Any) -> frozenset[str]:
        if isinstance(hosts, str):  # as the environment gives them
            hosts = hosts.replace(",", " ").split()
        return checked_hosts(hosts)


@dataclass(frozen=True)
class ChosenSite:
    name: str | None
    settings: Settings

    def destination(self) -> Destination:
        settings = self.settings
        adapter: Any = load_adapter(settings.adapter)
        if not settings.url:
            raise InvalidInput(
                f"No site was given. Set PRESSONCE_URL, pass --url, "
                f"or name one in {CONFIG} with --to."
            )
        options = settings.options
        if adapter.needs_login:
            options = self._connection_options() | options
        if not settings.xmlrpc:
            if "xmlrpc" in settings.adapter:
                raise InvalidInput(
                    f"The adapter {settings.adapter} cannot work with xmlrpc = false. "
                    "Change one of the two."
                )
            # Sites of other kinds inherit the setting too, and have no XML-RPC to turn off.
            if "xmlrpc" in inspect.signature(adapter).parameters:
                options = options | {"xmlrpc": False}
        return cast(Destination, adapter(settings.url, **options))

    def _connection_options(self) -> dict[str, Any]:
        settings = self.settings
        login = {
            "password": os.environ.get(settings.password_env),
            "token": os.environ.get(settings.token_env),
        }
        if not any(login.values()):
            raise InvalidInput(
                f"No password was given. Set {settings.password_env} in the environment."
            )
        headers = {}
        for header, variable in settings.headers_env.items():
            if not os.environ.get(variable):
                raise InvalidInput(f"{CONFIG} takes a header from {variable}, which is not set.")
            headers[header] = os.environ[variable].strip()
        options = settings.model_dump(include=_CONNECTION) | login | {"headers": headers}
        return {name: value for name, value in options.items() if value}

    def publisher(self, **options: Any) -> Publisher:
        shared = self.settings.model_dump(include=set(_FOR_PUBLISHER), exclude_none=True)
        guard = {}
        if "repeat_policy" in shared:
            guard["policy"] = shared.pop("repeat_policy")
        if "repeat_threshold" in shared:
            guard["threshold"] = shared.pop("repeat_threshold")
        return Publisher(self.destination(), repeats=RepeatGuard(**guard), **shared, **options)


def chosen_sites(flags: Flags, near: Path | None = None) -> list[ChosenSite]:
    """Return the sites that --to names, or else the default one. `near` is the input's path."""
    defaults = read_config(flags.config or find_config(near))
    tables = defaults.pop("sites", {})
    overrides = _overrides(flags)
    if not flags.to:
        return [ChosenSite(None, _checked(defaults | overrides))]
    if flags.url or flags.user or flags.adapter:
        raise InvalidInput(
            "--to takes the address, user and adapter from pressonce.toml. Leave out those flags."
        )
    for name in flags.to:
        if name not in tables:
            known = ", ".join(tables) or "none"
            raise InvalidInput(f"{CONFIG} has no [sites.{name}]. It has: {known}.")

    sites = []
    for name in dict.fromkeys(flags.to):
        # A named site inherits no address or login, so one client's password never reaches another.
        values = _secret_variables(name) | _shared(defaults) | tables[name] | _shared(overrides)
        if flags.allow_http:
            values["allow_http"] = True
        sites.append(ChosenSite(name, _checked(values)))
    return sites


def one_site(flags: Flags) -> ChosenSite:
    first, *others = chosen_sites(flags)
    if others:
        raise InvalidInput("This command works on one site at a time. Give --to once.")
    return first


def hosts_to_fetch_from(sites: list[ChosenSite]) -> list[str]:
    """Return the sites' `fetch_images_from`. The input is read once, so they must agree on it."""
    hosts, *others = {site.settings.fetch_images_from for site in sites}
    if others:
        raise InvalidInput("These sites differ in fetch_images_from. Publish to each by itself.")
    return sorted(hosts)


def run_liquid(sites: list[ChosenSite]) -> bool:
    """Whether every site runs Liquid tags itself. The input is read once for them all."""
    adapters: list[Any] = [load_adapter(site.settings.adapter) for site in sites]
    return all(adapter.runs_liquid for adapter in adapters)


def _checked(values: dict[str, Any]) -> Settings:
    try:
        return Settings(**values)
    except InvalidInput as error:
        raise InvalidInput(f"A setting is wrong, in {CONFIG} or the environment. {error}") from None


def _overrides(flags: Flags) -> dict[str, Any]:
    """Return the settings that the environment and the flags give. A flag wins."""
    overrides: dict[str, Any] = {}
    for name in (*_FROM_ENVIRONMENT, *_SHARED):
        value = os.environ.get(f"PRESSONCE_{name.upper()}")
        if value:
            overrides[name] = value
    for name, value in vars(flags).items():
        if value and name in Settings.model_fields:
            overrides[name] = value
    return overrides


def _shared(values: dict[str, Any]) -> dict[str, Any]:
    return {name: values[name] for name in _SHARED if name in values}


def _secret_variables(site_name: str) -> dict[str, str]:
    prefix = "PRESSONCE_" + re.sub(r"\W", "_", site_name).upper()
    return {"password_env": f"{prefix}_PASSWORD", "token_env": f"{prefix}_TOKEN"}
