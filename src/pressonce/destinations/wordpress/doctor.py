"""What this site supports, found out without writing to it."""

from __future__ import annotations

from collections.abc import Iterator

from pressonce.destinations.protocol import Diagnosis
from pressonce.destinations.wordpress.api import KEY_FIELD
from pressonce.destinations.wordpress.lookup import routes
from pressonce.destinations.wordpress.site import Site
from pressonce.errors import PressonceError

_RIGHTS = (
    ("publish_posts", "publish", "Give the user the Author role, or ask for the status 'pending'."),
    (
        "delete_posts",
        "delete its own drafts",
        "Without it, a race leaves drafts behind. Use the Author role.",
    ),
    (
        "edit_others_posts",
        "see other users' drafts",
        "Use the Editor role if several users publish the same jobs.",
    ),
    ("upload_files", "upload images", "Use the Author role for articles with local images."),
    ("manage_categories", "create categories", "Use the Editor role, or create them beforehand."),
)
_LARGE_SKEW = 60


def diagnose(site: Site, stamp_advice: str) -> Iterator[Diagnosis]:
    types = site.connect()
    yield Diagnosis("Address", "ok", f"{site.home} ({site.transport})")
    yield Diagnosis(
        "Login", "ok", f"accepted; role {', '.join(site.api.roles()) or 'not shown by the site'}"
    )
    yield Diagnosis("Post types", "ok", ", ".join(types))
    yield from _rights(site)
    yield Diagnosis(
        "Marker", "ok", "sent with every post; `pressonce canary` shows whether it survives"
    )
    yield _metadata(site, stamp_advice)
    if site.companion():
        yield Diagnosis("Companion", "ok", "installed: lookups are indexed, and creates are atomic")
    elif site.search_works():
        yield Diagnosis("Search", "ok", "no sign of a plugin that breaks it")
    else:
        fix = "Exempt the API from the search plugin, or install the companion plugin."
        yield Diagnosis(
            "Search", "warning", "misses a word that is there, so every post is listed instead", fix
        )
    if routes.redirects_tell(site):
        yield Diagnosis("Other routes", "ok", "the article's slug; the redirect from /?name=KEY")
    else:
        fix = "Turn off the plugin that redirects 404s."
        yield Diagnosis(
            "Other routes",
            "warning",
            "any unknown address redirects, so /?name=KEY tells little",
            fix,
        )
    skew = site.http.clock_offset
    state = Diagnosis(
        "Clock", "ok", f"the site is {abs(skew):.0f} s {'ahead' if skew > 0 else 'behind'}"
    )
    yield (
        state._replace(state="warning", fix="Set the clock of the wrong one.")
        if abs(skew) > _LARGE_SKEW
        else state
    )
    if signs := site.cache_signs():
        fix = "Exempt the API from the cache. Lookups carry a unique parameter, and the canary shows if that is enough."
        yield Diagnosis(
            "Caching", "warning", f"a logged-in read was cached ({'; '.join(signs)})", fix
        )
    else:
        yield Diagnosis("Caching", "ok", "no sign that logged-in reads are cached")


def _rights(site: Site) -> Iterator[Diagnosis]:
    granted = {what: site.api.can(next(iter(site.connect())), right) for right, what, _ in _RIGHTS}
    if all(answer is None for answer in granted.values()):
        yield Diagnosis(
            "Rights", "warning", "the site does not say", "`pressonce canary` tries them."
        )
        return
    yield Diagnosis(
        "Rights", "ok", "may " + ", ".join(what for what, answer in granted.items() if answer)
    )
    for _, what, fix in _RIGHTS:
        if granted[what] is False:
            yield Diagnosis("Rights", "warning", f"may not {what}", fix)


def _metadata(site: Site, fix: str) -> Diagnosis:
    if site.api.native_fields("post", [KEY_FIELD]):
        return Diagnosis("Metadata", "ok", f"{KEY_FIELD} is written with the draft")
    why = "XML-RPC is not available"
    try:
        if xmlrpc := site.xmlrpc():
            xmlrpc.read("wp.getProfile")
            return Diagnosis("Metadata", "ok", f"{KEY_FIELD} is written through XML-RPC")
    except PressonceError as error:
        why = str(error).removesuffix(".")
    return Diagnosis("Metadata", "warning", f"{KEY_FIELD} cannot be written: {why}", fix)
