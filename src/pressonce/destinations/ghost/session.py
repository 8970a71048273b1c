"""Staging, promoting and changing posts on Ghost.

Our note lives in the post's code injection, which tag changes do not touch.
"""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from functools import cached_property
from itertools import islice
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit
from zoneinfo import ZoneInfo

from pressonce._util.batches import each
from pressonce._util.concurrency import chunks
from pressonce.content.addresses import with_urls
from pressonce.content.images import Image
from pressonce.content.shown import shown_digest
from pressonce.destinations.ghost import uploads
from pressonce.destinations.ghost.lexical import body_fields, nodes_of
from pressonce.destinations.ghost.posts import (
    FORMATS,
    PAGE_SIZE,
    STATUSES,
    TERMS_PER_SEARCH,
    TYPES,
    as_post,
    find,
    find_of_type,
)
from pressonce.destinations.ghost.rendering import html_of
from pressonce.destinations.note import NOTE, Note
from pressonce.destinations.protocol import Answer, Submission
from pressonce.destinations.simple import Changes, Post, SimpleSession
from pressonce.destinations.simple_values import (
    date_value,
    input_digest,
    tag_names,
    tags_left_out,
    text_value,
)
from pressonce.errors import Failed, PressonceError
from pressonce.model.article import PUBLIC, Article
from pressonce.model.change import BODY, DATE, SLUG, TITLE, Edit, FieldValue, Wanted
from pressonce.model.copy import Copy

if TYPE_CHECKING:
    from pressonce.destinations.ghost.destination import Ghost

_OUR_COMMENT = re.compile(rf"\n?<!-- {NOTE.pattern} -->")
_TAGS = "tags"
_AUTHOR = "author"
_COVER = "featured image"
_STICKY = "sticky"
_TEMPLATE = "template"
# Plain texts, by their names in a merge: the field of an article, and the field in Ghost.
_TEXTS = {
    TITLE: ("title", "title"),
    "excerpt": ("excerpt", "custom_excerpt"),
    "canonical URL": ("canonical_url", "canonical_url"),
    "SEO title": ("seo_title", "meta_title"),
    "SEO description": ("seo_description", "meta_description"),
}
# In characters, by the same names.
_LONGEST = {
    TITLE: 255,
    "excerpt": 300,
    "canonical URL": 2000,
    "SEO title": 300,
    "SEO description": 500,
}
_LONGEST_SLUG = 191
_POST_ID = re.compile("[0-9a-f]{24}")
# Ghost leaves captions out of excerpts and descriptions, and bookmark metadata out of feeds.
_MARKER_CARD = (
    '<figure class="kg-card"><figcaption class="kg-bookmark-metadata">{marker}</figcaption>'
    "</figure>"
)


class GhostSession(SimpleSession):
    carries = frozenset(
        {
            "excerpt",
            "slug",
            "date",
            "local_date",
            "post_type",
            "author",
            "tags",
            "featured_image",
            "images",
            "linked_files",
            "canonical_url",
            "seo_title",
            "seo_description",
            "sticky",
            "template",
        }
    )
    statuses = ("publish", "draft", "future")
    can_reschedule = True
    keeps_memo = True

    def __init__(self, ghost: Ghost) -> None:
        super().__init__()
        self._ghost = ghost
        self._call = ghost.call
        self._file_urls: dict[str, str] = {}
        self._users: list[dict[str, Any]] = []

    def now(self) -> datetime:
        return self._ghost.http.now()

    def search(self, keys: Collection[str]) -> Iterator[Post]:
        for batch in chunks(sorted(keys), TERMS_PER_SEARCH):
            # In Ghost's filters a comma means "or", and ~ means "contains".
            clauses = [f"codeinjection_foot:~'{key}',html:~'{key}'" for key in batch]
            yield from find(self._ghost, f"({','.join(clauses)})")

    def listing(self) -> Iterator[Post]:
        return find(self._ghost)

    def get(self, post_id: str) -> Post | None:
        if not _POST_ID.fullmatch(post_id):
            return None
        for post_type in TYPES:
            for post in find_of_type(self._ghost, post_type, f"id:'{post_id}'"):
                return post
        return None

    def neighbours(self, articles: Sequence[Article], *, by_title: bool) -> list[Copy]:
        """Pages are few and old, so among the newest of both there would often be none."""
        newest = [islice(find_of_type(self._ghost, each), PAGE_SIZE) for each in TYPES]
        return [self.copy_of(post) for posts in newest for post in posts]

    def check(self, articles: Sequence[Article]) -> list[PressonceError | None]:
        def check_one(article: Article) -> None:
            if article.post_type not in TYPES:
                raise Failed(f"Ghost has posts and pages, and no {article.post_type!r}.")
            _check_lengths(article)
            self._author_id(article)

        refusals = zip(super().check(articles), each(check_one, articles), strict=True)
        return [general or specific for general, specific in refusals]

    def prepare(self, submissions: Sequence[Submission]) -> list[PressonceError | None]:
        def upload(submission: Submission) -> None:
            for file in submission.article.files:
                if file.sha256 not in self._file_urls:
                    self._file_urls[file.sha256] = uploads.url_of(self._ghost, file)

        return each(upload, submissions)

    def confirm(self, drafts: Sequence[tuple[Copy, Submission]]) -> list[bool]:
        """A draft that does not hold the article's words is written again."""
        pairs = zip(super().confirm(drafts), drafts, strict=True)
        return [has_marker and not self.changed_text(*draft) for has_marker, draft in pairs]

    def promote(self, drafts: Sequence[tuple[Copy, Submission]]) -> list[Answer]:
        """Refuse a draft whose words Ghost has changed, as a newsletter cannot be called back."""
        answers: list[Answer] = []
        for draft, submission in drafts:
            change = self.changed_text(draft, submission)
            if change:
                message = f"Ghost changed the body's text as it saved the draft: {change}."
                answers.append(Failed(f"{message} Nothing was published."))
            else:
                answers += super().promote([(draft, submission)])
        return answers

    def left_out(self, article: Article) -> tuple[str, ...]:
        warnings = super().left_out(article) + tags_left_out(article)
        if article.template and not _template_of(article):
            warnings += (
                f"The template {article.template!r} was left out. Ghost's start with custom-.",
            )
        return warnings

    def body_of(self, article: Article) -> str:
        files = {**article.images, **article.linked_files}
        urls = {address: self._file_urls[file.sha256] for address, file in files.items()}
        return with_urls(article.linked_html, urls)

    def marker_of(self, submission: Submission) -> str:
        return _MARKER_CARD.format(marker=super().marker_of(submission))

    def as_stored(self, body: str) -> str:
        return html_of(nodes_of(body))

    def values_of(self, post: Post) -> Mapping[str, FieldValue]:
        raw = post.raw
        authors = raw.get("authors") or [{"id": ""}]
        return {
            **{name: text_value(raw.get(theirs)) for name, (_, theirs) in _TEXTS.items()},
            TITLE: text_value(post.title),  # `raw` has the old one in a post about to be sent
            BODY: _body_value(post),
            _TAGS: frozenset(_tag_value(tag["name"]) for tag in raw.get("tags", ())),
            _COVER: text_value(raw.get("feature_image")),
            _STICKY: _flag_value(raw.get("featured")),
            _TEMPLATE: text_value(raw.get("custom_template")),
            _AUTHOR: authors[0]["id"],
            SLUG: text_value(raw["slug"]),
            DATE: date_value(post.date),
        }

    def wanted_of(self, article: Article) -> Mapping[str, Wanted]:
        cover = author = None
        if all(file.sha256 in self._file_urls for file in article.files):
            cover = text_value(self._cover_url(article))
        with suppress(Failed):  # `check` refuses an unknown author, for that job alone
            author = self._author_id(article)
        tags = frozenset(map(_tag_value, tag_names(article)))
        wanted = {
            # Ghost draws the body itself, so only its reply is sure of the value.
            BODY: Wanted(input_digest(article, "html", "images", "linked_files"), None),
            _TAGS: Wanted(input_digest(article, "tags"), tags),
            _STICKY: Wanted(input_digest(article, "sticky"), _flag_value(article.sticky)),
            _TEMPLATE: Wanted(input_digest(article, "template"), text_value(_template_of(article))),
            _COVER: Wanted(input_digest(article, "featured_image"), cover),
            _AUTHOR: Wanted(input_digest(article, "author"), author),
            SLUG: Wanted(input_digest(article, "slug"), text_value(article.slug) or None),
            DATE: Wanted(
                input_digest(article, "date", "local_date"), date_value(self._date_of(article))
            ),
        }
        for name, (ours, _) in _TEXTS.items():
            wanted[name] = Wanted(input_digest(article, ours), text_value(getattr(article, ours)))
        return wanted

    def save(self, post: Post | None, changes: Changes) -> Post:
        fields: dict[str, Any] = {"codeinjection_foot": _code_injection(post, changes.note)}
        params = {"formats": FORMATS}
        if changes.article and changes.edit and post:
            fields |= self._edited_fields(post, changes.article, changes.body, changes.edit)
        elif changes.article:
            for content in self._content_fields(post, changes.article, changes.body).values():
                fields |= content

        if not post:
            fields["status"] = "draft"
            note = Note.find(changes.note)
            # The real slug is kept free for the draft that wins.
            fields["slug"] = note.key if note else ""
            post_type = changes.article.post_type if changes.article else "post"
            return self._write("POST", f"{post_type}s/", post_type, params, fields)

        if changes.placing and not changes.edit:
            fields |= _first_slug(changes.placing, post)
        fields |= self._status_and_date_fields(post, changes)
        is_going_public = post.status == "draft" and changes.status in PUBLIC
        is_unmailed_post = post.post_type == "post" and not post.raw.get("email")
        if self._ghost.newsletter and is_going_public and is_unmailed_post:
            params["newsletter"] = self._ghost.newsletter
        # Ghost refuses the write if the post was saved since this time.
        fields["updated_at"] = post.raw["updated_at"]
        return self._write("PUT", f"{post.post_type}s/{post.id}/", post.post_type, params, fields)

    def delete(self, post: Post) -> None:
        self._call("DELETE", f"{post.post_type}s/{post.id}/")

    def as_public(self, post: Copy) -> str | None:
        home = self._ghost.public_home()
        return self._ghost.http_for(home).page(home, post.url)

    def _write(
        self, method: str, path: str, post_type: str, params: dict[str, str], fields: dict[str, Any]
    ) -> Post:
        collection = f"{post_type}s"
        reply = self._call(method, path, params=params, json={collection: [fields]})
        if not reply:
            raise Failed("The post no longer exists.")
        return as_post(reply[collection][0], post_type)

    def _content_fields(
        self, post: Post | None, article: Article, body: str | None
    ) -> dict[str, dict[str, Any]]:
        """Return what to send for each field of a merge, other than the slug and date."""
        content: dict[str, dict[str, Any]] = {
            BODY: body_fields(body or "", post),
            _TAGS: {"tags": [{"name": name} for name in tag_names(article)]},
            _STICKY: {"featured": bool(article.sticky)},
            _TEMPLATE: {"custom_template": _template_of(article)},
            _COVER: {"feature_image": self._cover_url(article)},
        }
        for name, (ours, theirs) in _TEXTS.items():
            content[name] = {theirs: getattr(article, ours) or None}
        content[TITLE] = {"title": article.title}  # it may be empty, but not null
        if article.author is not None:
            content[_AUTHOR] = {"authors": [{"id": self._author_id(article)}]}
        return content

    def _edited_fields(
        self, post: Post, article: Article, body: str | None, edit: Edit
    ) -> dict[str, Any]:
        content = self._content_fields(post, article, body) | {SLUG: {"slug": article.slug}}
        fields: dict[str, Any] = {}
        for name in edit.fields & content.keys():
            fields |= content[name]
        if "authors" in fields:
            co_authors = [{"id": user["id"]} for user in post.raw["authors"][1:]]
            fields["authors"] += [user for user in co_authors if user not in fields["authors"]]
        if _TAGS in edit.sets:
            # The post's own go first, in their order, since the first is its primary tag.
            tags = {_tag_value(tag["name"]): {"id": tag["id"]} for tag in post.raw["tags"]}
            for name in tag_names(article):
                tags.setdefault(_tag_value(name), {"name": name})
            fields["tags"] = [tag for value, tag in tags.items() if value in edit.sets[_TAGS]]
        return fields

    def _status_and_date_fields(self, post: Post, changes: Changes) -> dict[str, Any]:
        fields: dict[str, Any] = {}
        date = changes.date
        if changes.placing and (not changes.edit or DATE in changes.edit.fields):
            date = date or self._date_of(changes.placing)
            if changes.edit and not date and (changes.status or post.status) == "draft":
                fields["published_at"] = None
        if date:
            fields["published_at"] = date.astimezone(UTC).strftime("%Y-%m-%dT%H:%M:%S.000Z")
        if not (changes.status or date):
            return fields

        status = "draft"
        if (changes.status or post.status) in PUBLIC:
            # Ghost does not choose between the two by the date.
            publish_at = date or post.date
            status = "scheduled" if publish_at and publish_at > self.now() else "published"
        if status == "scheduled" and post.status == "publish":
            raise Failed(
                f"Ghost cannot schedule post {post.id} while it is live. Nothing was written. "
                "Set its status to draft first."
            )
        if STATUSES[status] != post.status:
            fields["status"] = status
        return fields

    def _cover_url(self, article: Article) -> str | None:
        cover = article.featured_image
        return self._file_urls[cover.sha256] if isinstance(cover, Image) else cover

    def _date_of(self, article: Article) -> datetime | None:
        if not article.local_date:
            return article.date
        return article.local_date.replace(tzinfo=self._time_zone)

    @cached_property
    def _time_zone(self) -> ZoneInfo:
        return self._ghost.time_zone()

    def _author_id(self, article: Article) -> str | None:
        """Find the author, since Ghost silently gives the owner an unknown author's post."""
        if article.author is None:
            return None
        wanted = str(article.author).casefold()
        if not self._users:
            self._users = self._ghost.read("users/", limit=PAGE_SIZE)["users"]
        for user in self._users:
            names = [str(user.get(field)).casefold() for field in ("id", "slug", "name", "email")]
            if wanted in names:
                return str(user["id"])
        raise Failed(f"The site has no author called {article.author!r}. Nothing was written.")


def _check_lengths(article: Article) -> None:
    texts = [(name, getattr(article, _TEXTS[name][0]), most) for name, most in _LONGEST.items()]
    texts.append((SLUG, article.slug, _LONGEST_SLUG))
    texts += [("tag", name, _LONGEST_SLUG) for name in tag_names(article)]
    for name, text, most in texts:
        if text and len(text) > most:
            raise Failed(
                f"The {name} has {len(text)} characters, and Ghost takes {most} at most. "
                "Nothing was written. Shorten it."
            )


def _body_value(post: Post) -> str:
    """Ghost spells out every address on the site in full, however it was written."""
    host = re.escape(urlsplit(post.url or "").netloc)
    return shown_digest(re.sub(rf"https?://{host}(?:/|(?=[\"'?#]))", "/", post.body))


def _first_slug(article: Article, post: Post) -> dict[str, str]:
    note = Note.find(post.note)
    has_staging_slug = note and post.raw["slug"].startswith(note.key)
    if article.slug or has_staging_slug:
        # An empty slug makes Ghost derive one from the title.
        return {"slug": article.slug or ""}
    return {}


def _template_of(article: Article) -> str | None:
    """Ghost would store any name, but uses only a theme's files that are named custom-*.hbs."""
    template = (article.template or "").removesuffix(".hbs")
    return template if template.startswith("custom-") else None


def _flag_value(is_set: bool | None) -> str:
    return "yes" if is_set else ""


def _tag_value(name: str) -> str:
    """A digest, since the memo is in the page's source and a tag may be an internal one."""
    return text_value(name.casefold())


def _code_injection(post: Post | None, note: str) -> str:
    """Return the post's footer code with our new note, keeping what a person put there."""
    their_code = _OUR_COMMENT.sub("", post.note) if post else ""
    return f"{their_code}\n<!-- {note} -->".lstrip()
