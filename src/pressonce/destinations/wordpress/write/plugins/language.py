"""A post's language, for Polylang.

Polylang takes `lang` when a post or a term is created, and never changes it through an API.
It swaps a post's term of another language for a twin, which it makes if it must.
"""

from collections.abc import Sequence

from pressonce.destinations.wordpress.api import Fields
from pressonce.destinations.wordpress.site import Language, Site
from pressonce.errors import Failed
from pressonce.model.article import Article
from pressonce.model.change import Edit, Wanted
from pressonce.model.copy import Copy

LANGUAGE = "language"
"""Its name in the merge, and that of Polylang's taxonomy."""
UNREAD = {LANGUAGE: ""}
"""What the merge is told of any post. `check_update` reads the language only when it matters."""


def check(site: Site, article: Article) -> None:
    """Raise `Failed` if the site has languages, and the article's is not one of them."""
    if not article.language:
        return
    if not _matches(site.languages(), article.language) and site.memory.is_recalled("languages"):
        site.memory.drop()  # no job is refused on a list that is only remembered
    of(site, article)


def of(site: Site, article: Article) -> str:
    """Return the site's code for the article's language, or "" if the site has no languages.

    An article that names none gets the default one. Raises `Failed` for an unknown language.
    """
    languages = site.languages()
    if not (languages and article.language):
        return next((each.code for each in languages if each.is_default), "")
    matches = _matches(languages, article.language)
    if len(matches) != 1:
        known = ", ".join(f"{each.code} ({each.locale})" for each in languages)
        raise Failed(
            f"{site.home.host} has no language {article.language!r}. Nothing was written. "
            f"It has: {known}."
        )
    return matches[0].code


def fields(site: Site, article: Article) -> Fields:
    """Return what gives a new post its language.

    The default is named too: in a batch, a post with none gets that of the post before it.
    """
    code = of(site, article)
    return {"lang": code} if code else {}


def left_out(site: Site, article: Article) -> list[str]:
    """Return a warning if the article has a language and the site has none."""
    if not article.language or site.languages():
        return []
    return [f"The language was left out: the site shows no Polylang over {site.transport}."]


def wanted(site: Site, article: Article) -> dict[str, Wanted]:
    """Return what the article asks of the language, which no row shows."""
    if not (article.language and site.languages()):
        return {}
    return {LANGUAGE: Wanted(article.language, None)}


def check_draft(site: Site, draft: Copy, article: Article) -> list[str]:
    """Return a warning if a draft did not get the article's language, where that can be read."""
    if not (article.language and site.languages() and site.strategy.side_channel()):
        return []
    code = of(site, article)
    stored = _read(site, draft)
    if stored in (None, code):
        return []
    if not stored:
        return [f"The language was left out: Polylang does not translate a {draft.post_type} here."]
    return [_cannot_change(stored, code)]


def check_update(site: Site, post: Copy, article: Article, edit: Edit) -> list[str]:
    """Return a warning if the post is not in the article's language.

    Raises `Failed` if the edit would then give it terms, which Polylang would make twins of.
    """
    if not (site.languages() and (LANGUAGE in edit.fields or edit.sets)):
        return []
    code = of(site, article)
    stored = _read(site, post)
    if stored is None and LANGUAGE in edit.fields:
        return [
            "The language was not changed: Polylang allows that only in the editor. "
            f"Check there that it is {code!r}."
        ]
    if not stored or stored == code:
        return []
    if edit.sets:
        raise Failed(
            f"{_cannot_change(stored, code)} Or give the article the language {stored!r}. "
            f"Until then its {' and '.join(sorted(edit.sets))} would get twins, "
            "so the post was not changed."
        )
    return [_cannot_change(stored, code)]


def _cannot_change(stored: str, code: str) -> str:
    return f"The post's language is {stored!r}, not {code!r}. Change it in the editor."


def _matches(languages: Sequence[Language], name: str) -> list[Language]:
    """A language is named by its code, or else by its locale, such as "fr_FR" or "fr-FR"."""
    by_code = [each for each in languages if _as_compared(each.code) == _as_compared(name)]
    by_locale = [each for each in languages if _as_compared(each.locale) == _as_compared(name)]
    return by_code or by_locale


def _as_compared(name: str) -> str:
    return name.casefold().replace("_", "-")


def _read(site: Site, post: Copy) -> str | None:
    """Return the post's language, or "" if it has none. None if XML-RPC, the only way, is shut."""
    xmlrpc = site.xmlrpc()
    found = xmlrpc and site.ask_xmlrpc(lambda _: xmlrpc.read("wp.getPost", int(post.id), ["terms"]))
    if not found:
        return None
    return next((term["slug"] for term in found["terms"] if term["taxonomy"] == LANGUAGE), "")
