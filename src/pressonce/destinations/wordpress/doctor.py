"""What this site supports, found out without writing to it."""

from collections.abc import Iterator
from contextlib import suppress

from pressonce.content.key_pattern import PREFIX
from pressonce.content.marker import read_markers
from pressonce.destinations.protocol import Diagnosis
from pressonce.destinations.wordpress.api import KEY_FIELD
from pressonce.destinations.wordpress.lookup.old_slug import redirect_from, redirects_tell
from pressonce.destinations.wordpress.lookup.unkeyed import is_unkeyed
from pressonce.destinations.wordpress.site import Site
from pressonce.destinations.wordpress.write.plugins import seo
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
_LARGE_SKEW = 60  # seconds
_REDIRECTS_TRIED = 3
_OLD_POSTS_SAMPLED = 25


def diagnose(site: Site, stamp_advice: str) -> Iterator[Diagnosis]:
    """Yield each finding as it is made. Raises if the site cannot be reached or logged in to.

    It trusts nothing that is remembered, and what it learns replaces that.
    """
    site.start_afresh()
    try:
        yield from _findings(site, stamp_advice)
    finally:
        site.memory.save()


def _findings(site: Site, stamp_advice: str) -> Iterator[Diagnosis]:
    site.connect()
    yield Diagnosis("Address", "ok", f"{site.home} ({site.transport})")
    roles = ", ".join(site.api.roles()) or "not shown by the site"
    yield Diagnosis("Login", "ok", f"accepted; role {roles}")
    yield from _post_types(site)
    yield from _rights(site)
    yield Diagnosis(
        "Marker", "ok", "sent with every post; `pressonce canary` shows whether it survives"
    )
    yield _metadata(site, stamp_advice)
    yield site.strategy.diagnose()
    yield from _plugins(site)
    yield _other_routes(site)
    yield from _old_posts(site)
    yield _clock(site)
    yield _caching(site)


def _post_types(site: Site) -> Iterator[Diagnosis]:
    for post_type in site.connect():
        try:
            site.api.posts(post_type, limit=1, ids_only=True)
        except PressonceError as error:
            if post_type not in site.unlisted_types():
                yield Diagnosis("Post types", "problem", str(error))
    yield Diagnosis("Post types", "ok", ", ".join(site.connect()))
    for post_type in site.unlisted_types():
        finding = f"{post_type} has no list route, so it is neither searched nor published to"
        yield Diagnosis("Post types", "warning", finding)


def _rights(site: Site) -> Iterator[Diagnosis]:
    post_type = next(iter(site.connect()))
    granted = {action: site.api.can(post_type, right) for right, action, _ in _RIGHTS}
    if all(answer is None for answer in granted.values()):
        yield Diagnosis(
            "Rights", "warning", "the site does not say", "`pressonce canary` tries them."
        )
        return
    allowed = [action for action, answer in granted.items() if answer]
    yield Diagnosis("Rights", "ok", "may " + ", ".join(allowed))
    for _, action, fix in _RIGHTS:
        if granted[action] is False:
            yield Diagnosis("Rights", "warning", f"may not {action}", fix)


def _metadata(site: Site, fix: str) -> Diagnosis:
    if site.strategy.native_fields("post", [KEY_FIELD]):
        return Diagnosis("Metadata", "ok", f"{KEY_FIELD} is written with the draft")
    reason = "XML-RPC is not in use"
    try:
        xmlrpc = site.xmlrpc()
        if xmlrpc:
            xmlrpc.read("wp.getProfile")
            return Diagnosis("Metadata", "ok", f"{KEY_FIELD} is written through XML-RPC")
    except PressonceError as error:
        reason = str(error).removesuffix(".")
    return Diagnosis("Metadata", "warning", f"{KEY_FIELD} cannot be written: {reason}", fix)


def _plugins(site: Site) -> Iterator[Diagnosis]:
    plugin = seo.plugin_of(site)
    if plugin:
        yield Diagnosis("SEO", "ok", f"the SEO fields go to {plugin.name}")
    codes = [language.code for language in site.languages()]
    if codes:
        yield Diagnosis("Languages", "ok", f"Polylang has {', '.join(codes)}")


def _other_routes(site: Site) -> Diagnosis:
    if not redirects_tell(site):
        return Diagnosis(
            "Other routes",
            "warning",
            "any unknown address redirects, so /?name=KEY tells little",
            "Turn off the plugin that redirects 404s.",
        )
    keys = _keys_of_live_posts(site)[:_REDIRECTS_TRIED]
    if not keys:
        untested = "the article's slug; /?name=KEY cannot be tested until a job's post is live"
        return Diagnosis("Other routes", "ok", untested)
    if any(redirect_from(site, key) for key in keys):
        return Diagnosis("Other routes", "ok", "the article's slug; the redirect from /?name=KEY")
    return Diagnosis(
        "Other routes",
        "warning",
        "/?name=KEY does not redirect to a job's live post",
        "Turn WordPress's old-slug redirect back on, or install the companion plugin.",
    )


def _keys_of_live_posts(site: Site) -> list[str]:
    """Return the keys of the newest live posts that were staged under them."""
    if "post" not in site.connect():
        return []
    rows = site.api.posts("post", search=PREFIX, limit=20).rows
    markers = [m for row in rows if row.status == "publish" for m in read_markers(row.content)]
    # A post that was stamped by hand has no facts in its marker, and no old slug.
    return [marker.key for marker in markers if marker.fact("input")]


def _old_posts(site: Site) -> Iterator[Diagnosis]:
    if "post" not in site.connect():
        return
    rows = site.api.posts("post", limit=_OLD_POSTS_SAMPLED).rows
    unkeyed = list(filter(is_unkeyed, rows))
    with suppress(PressonceError):  # the finding on metadata tells of that
        unkeyed = list(filter(is_unkeyed, site.with_key_field(unkeyed)))
    if unkeyed:
        # Most sites have posts that people wrote, so this is no warning.
        yield Diagnosis(
            "Old posts",
            "ok",
            f"{len(unkeyed)} of the newest {len(rows)} have no key; if an older script made them "
            "from your jobs, run `pressonce adopt` before you publish",
        )


def _clock(site: Site) -> Diagnosis:
    skew = site.http.clock_offset
    direction = "ahead" if skew > 0 else "behind"
    finding = f"the site is {abs(skew):.0f} s {direction}"
    if abs(skew) > _LARGE_SKEW:
        return Diagnosis("Clock", "warning", finding, "Set the clock of the wrong one.")
    return Diagnosis("Clock", "ok", finding)


def _caching(site: Site) -> Diagnosis:
    signs = site.cache_signs()
    if not signs:
        return Diagnosis("Caching", "ok", "no sign that logged-in reads are cached")
    return Diagnosis(
        "Caching",
        "warning",
        f"a logged-in read was cached ({'; '.join(signs)})",
        "Exempt the API from the cache. Lookups carry a unique parameter, "
        "and the canary shows if that is enough.",
    )
