"""The requests that the companion plugin answers."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from pressonce.content.files import File
from pressonce.destinations.protocol import Submission
from pressonce.destinations.wordpress.api import MEMO_FIELD, Fields, Row, SiteError
from pressonce.destinations.wordpress.library.media import Media
from pressonce.destinations.wordpress.library.terms import NamedTerms
from pressonce.destinations.wordpress.rest.client import Call
from pressonce.destinations.wordpress.rest.media import RestMedia
from pressonce.destinations.wordpress.rest.posts import RestApi
from pressonce.destinations.wordpress.strategy import NewPost, PostChange
from pressonce.destinations.wordpress.write.composer import as_markup
from pressonce.destinations.wordpress.write.field_table import name_of_terms
from pressonce.destinations.wordpress.write.term_index import path_of
from pressonce.errors import Deferred, Failed, PressonceError, Unanswered

NAMESPACE = "pressonce/v1"
_SECOND_NAMESPACE = "pressonce/v2"
"""Since version 1.3. Its routes take what an older plugin would ignore, with no error."""
_VERSION_FIELD = "_pressonce_version"
"""The plugin's digest of a post's row, terms and cover, which it gives among the custom fields."""


class IndexEntry(NamedTuple):
    """What the plugin's table has for one key."""

    posts: list[Row]
    deleted: list[int]
    hidden: int
    is_busy: bool
    is_checked: bool
    """The plugin saw that the posts still carry the key. Version 1.0 goes by their ids alone."""


class Companion:
    """The plugin's REST routes."""

    def __init__(self, api: RestApi, media: RestMedia) -> None:
        self._api = api
        self._media = media
        self._rest = api.rest

    @property
    def takes_whole_articles(self) -> bool:
        """Whether a blind create may have terms by name, files and a source."""
        return _SECOND_NAMESPACE in self._rest.index.get("namespaces", ())

    def version(self) -> str:
        """Return the version of the plugin on the site."""
        try:
            about = self._rest.get(f"/{NAMESPACE}/about")
        except SiteError as error:
            if error.code != "rest_no_route":
                raise
            return "1.0"  # the only one without that route
        if not isinstance(about, dict) or "version" not in about:
            raise Failed(self._incomplete_answer())
        return str(about["version"])

    def find(self, keys: Sequence[str]) -> dict[str, IndexEntry]:
        """Look the keys up in the plugin's index. Raises `Failed` if any is left unanswered."""
        # A POST, so that many keys fit and no cache answers.
        reply = self._rest.ask(
            f"/{NAMESPACE}/lookup", {"keys": list(keys), "fields": self._api.fields}
        )
        try:
            return {key: self._entry(reply[key]) for key in keys}
        except KeyError, TypeError:
            raise Failed(self._incomplete_answer()) from None

    def create(self, posts: Sequence[NewPost]) -> list[Row | PressonceError]:
        """Create and promote each post. One that met a rival or a flaw comes back as a draft."""
        is_blind = any(post.submission.is_blind for post in posts)
        namespace = _SECOND_NAMESPACE if is_blind and self.takes_whole_articles else NAMESPACE
        items = [self._item(post) for post in posts]
        return self._write(f"/{namespace}/posts", items, is_blind=is_blind)

    def upload(self, file: File, submission: Submission) -> Media:
        """Return the file's one attachment. Raises if the job's blind create would be refused."""
        article = submission.article
        job = {
            "job[key]": submission.key,
            "job[blind]": 1,
            "job[ignored]": ",".join(submission.ignored),
            "job[type]": article.post_type,
            "job[source]": article.source or "",
            "job[draft][title]": as_markup(article.title),
            "job[promotion][slug]": article.slug or "",
        }
        call = Call(f"/{_SECOND_NAMESPACE}/media", job, is_blind=True)
        return self._media.upload_unless_present(file, call)

    def can_change(self, seen: Row) -> bool:
        """Return whether the plugin that served this post takes changes. Before 1.2 none did."""
        return _VERSION_FIELD in seen.meta

    def change(self, changes: Sequence[PostChange]) -> list[Row | PressonceError]:
        """Change each post that is still as it was seen. The others are `Deferred`."""
        return self._write(f"/{NAMESPACE}/changes", list(map(self._change_item, changes)))

    def forget(self, keys: Sequence[str]) -> None:
        """Have the plugin forget that these keys had posts."""
        self._rest.post(Call(f"/{NAMESPACE}/forget", {}, {"keys": list(keys)}))

    def _write(
        self, route: str, items: list[dict[str, Any]], *, is_blind: bool = False
    ) -> list[Row | PressonceError]:
        body = {"items": items, "fields": self._api.fields}
        replies = self._rest.post(Call(route, {}, body, is_blind=is_blind))
        if not isinstance(replies, list) or len(replies) != len(items):
            raise Unanswered(self._incomplete_answer())
        return [self._written(reply) for reply in replies]

    def _item(self, post: NewPost) -> dict[str, Any]:
        submission = post.submission
        article = submission.article
        named = {name: terms for name, terms in post.draft.items() if isinstance(terms, NamedTerms)}
        return {
            "key": submission.key,
            "type": article.post_type,
            "route": self._api.route(article.post_type),
            "draft": _with_room_for_ids(post.draft),
            "promotion": _with_room_for_ids(post.promotion),
            "terms": [self._named_terms(field, terms) for field, terms in named.items()],
            "media": post.media_ids,
            "source": article.source or "",
            "ignored": [int(post_id) for post_id in submission.ignored],
            "blind": submission.is_blind,
        }

    def _named_terms(self, field: str, named: NamedTerms) -> dict[str, Any]:
        is_tree = self._api.other_fields.taxonomy(named.taxonomy).is_tree
        terms: list[dict[str, Any]] = []
        for term in named.terms:
            if isinstance(term, int):
                terms.append({"id": term})
            else:
                terms.append({"name": term, "path": path_of(term) if is_tree else [term]})
        label = name_of_terms(named.taxonomy)
        return {"taxonomy": named.taxonomy, "field": field, "label": label, "terms": terms}

    def _change_item(self, change: PostChange) -> dict[str, Any]:
        post = self._api.other_fields.body(change.fields)
        meta = post.pop("meta", {})
        compared = [_VERSION_FIELD, MEMO_FIELD, *meta]
        return {
            "key": change.key,
            "id": change.seen.id,
            "seen": {name: change.seen.meta.get(name) for name in compared},
            "post": post,
            "meta": meta,
            "memo": change.memo,
        }

    def _incomplete_answer(self) -> str:
        return f"The companion plugin on {self._rest.home.host} gave an incomplete answer."

    def _written(self, reply: dict[str, Any]) -> Row | PressonceError:
        if "post" in reply:
            row = self._api.row(reply["post"], Unanswered)
            return replace(row, ids_of_named=reply.get("terms") or {})
        if "error" in reply:
            return self._rest.error(reply["error"], reply["status"])
        if "later" in reply:
            return Deferred("The site was too slow to reach it in this batch.", retry_after=0.01)
        return Deferred("Another writer got there first.", retry_after=0.01)

    def _entry(self, entry: dict[str, Any]) -> IndexEntry:
        return IndexEntry(
            posts=[self._api.row(post) for post in entry["posts"]],
            deleted=[int(post_id) for post_id in entry["deleted"]],
            hidden=int(entry["hidden"]),
            is_busy=bool(entry["busy"]),
            is_checked=bool(entry.get("checked")),
        )


def _with_room_for_ids(fields: Fields) -> Fields:
    return {name: [] if isinstance(value, NamedTerms) else value for name, value in fields.items()}
