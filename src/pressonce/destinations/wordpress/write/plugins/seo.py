"""The SEO title, description and canonical link, for Yoast SEO and Rank Math.

Both plugins keep them in custom fields. Yoast's are written, read and merged like any other.
Rank Math protects its own, and has a route that writes them and none that reads them.
"""

import html
import re
import string
from collections.abc import Collection, Mapping
from typing import NamedTuple
from urllib.parse import quote

from pressonce.destinations.wordpress.site import Site
from pressonce.model.article import Article
from pressonce.model.change import UNREADABLE, Edit, Wanted, custom_field
from pressonce.model.key import field_digest

ARTICLE_FIELDS = ("seo_title", "seo_description", "canonical_url")


class SeoPlugin(NamedTuple):
    """How a plugin is recognised, and where it keeps each field."""

    name: str
    namespace: str
    custom_fields: tuple[str, ...]
    """In the order of `ARTICLE_FIELDS`."""


YOAST = SeoPlugin(
    "Yoast SEO",
    "yoast/v1",
    ("_yoast_wpseo_title", "_yoast_wpseo_metadesc", "_yoast_wpseo_canonical"),
)
RANK_MATH = SeoPlugin(
    "Rank Math",
    "rankmath/v1",
    ("rank_math_title", "rank_math_description", "rank_math_canonical_url"),
)


def plugin_of(site: Site) -> SeoPlugin | None:
    """Return the site's SEO plugin, if its API names one."""
    for plugin in (YOAST, RANK_MATH):
        if plugin.namespace in site.namespaces():
            return plugin
    return None


def is_asked(article: Article) -> bool:
    """Whether the article gives any of the fields."""
    return any(getattr(article, name) for name in ARTICLE_FIELDS)


def left_out(site: Site, article: Article) -> list[str]:
    """Return a warning for each field that the site has no plugin for."""
    if not is_asked(article) or plugin_of(site):
        return []
    return [
        f"The {name} was left out: the site shows neither Yoast SEO nor Rank Math "
        f"over {site.transport}."
        for name in ARTICLE_FIELDS
        if getattr(article, name)
    ]


def custom_fields(site: Site, article: Article) -> dict[str, str]:
    """Return those of the article's SEO fields that are ordinary custom fields on this site."""
    if not is_asked(article):
        return {}
    protected = _protected(site, article)
    fields = _as_stored(site, article)
    return {name: value for name, value in fields.items() if value and name not in protected}


def protected_fields(site: Site, article: Article, edit: Edit | None) -> dict[str, str]:
    """Return what Rank Math's route must write for this edit, or for a new post. "" deletes."""
    if edit:
        names = [name for name in RANK_MATH.custom_fields if custom_field(name) in edit.fields]
    else:
        names = [name for name, value in _as_stored(site, article).items() if value]
    if not names:
        return {}
    fields = _as_stored(site, article)
    return {name: fields[name] for name in _protected(site, article) if name in names}


def wanted(site: Site, article: Article) -> dict[str, Wanted]:
    """Return what the article asks of the custom fields that hold its SEO fields."""
    protected = _protected(site, article)
    asked = {}
    for name, value in _as_stored(site, article).items():
        if value:
            digest = field_digest(value)
            asked[custom_field(name)] = Wanted(digest, UNREADABLE if name in protected else digest)
        elif name in protected and name not in article.custom_fields:
            asked[custom_field(name)] = Wanted("", UNREADABLE)
    return asked


def edited_custom_fields(site: Site, edit: Edit, article: Article) -> Mapping[str, str]:
    """Return the ordinary custom fields that the edit names. Yoast lets none be deleted."""
    protected = _protected(site, article)
    return {
        name: value
        for name, value in _as_stored(site, article).items()
        if custom_field(name) in edit.fields
        and name not in protected
        and (value or name not in article.custom_fields)
    }


def _protected(site: Site, article: Article) -> Collection[str]:
    """Return Rank Math's fields, less those that the site has registered for REST."""
    if plugin_of(site) is not RANK_MATH:
        return ()
    registered = site.api.native_fields(article.post_type, RANK_MATH.custom_fields)
    return [name for name in RANK_MATH.custom_fields if name not in registered]


def _as_stored(site: Site, article: Article) -> dict[str, str]:
    """Return all three fields as the site's plugin stores them, with "" for one not given."""
    plugin = plugin_of(site)
    if not plugin:
        return {}
    stored = (
        _as_template(article.seo_title or ""),
        _as_template(article.seo_description or ""),
        _as_url(article.canonical_url or ""),
    )
    return dict(zip(plugin.custom_fields, stored, strict=True))


def _as_url(url: str) -> str:
    """Return the same address as Yoast spells it, so that it reads back as it was sent."""
    encoded = quote(url, safe=string.punctuation)
    return re.sub(r"%[0-9A-F]{2}", lambda octet: octet[0].lower(), encoded, flags=re.I)


def _as_template(text: str) -> str:
    """Return a template that shows exactly this text.

    The plugins strip tags, backslashes and whatever looks like "%2f", and fill in %%variables%%
    or %variables%. They leave character references alone, in the form that WordPress gives them.
    """
    template = html.escape(" ".join(text.split()), quote=False)
    template = re.sub(r"%(?=\S)", "&#037;", template)
    return template.replace("\\", "&#092;")
