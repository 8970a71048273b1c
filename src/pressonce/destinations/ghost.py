"""Ghost, through its Admin API.

Our note lives in the post's code injection, which tag changes do not touch.
"""

from __future__ import annotations

import re
from base64 import urlsafe_b64encode
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any, Unpack
from zoneinfo import ZoneInfo

import jwt

from pressonce._util.batches import each
from pressonce._util.concurrency import chunks
from pressonce.content.addresses import with_urls
from pressonce.content.files import File
from pressonce.content.images import Image
from pressonce.content.shown import shown_digest
from pressonce.destinations.http import Http, HttpOptions, parse_address, site_name
from pressonce.destinations.note import NOTE, Note
from pressonce.destinations.protocol import Destination, Session, Submission
from pressonce.destinations.simple import Changes, Post, SimpleSession
from pressonce.destinations.simple_values import (
    date_value,
    input_digest,
    tag_names,
    tags_left_out,
    text_value,
)
from pressonce.errors import Deferred, Failed, InvalidInput, LoginRefused, PressonceError
from pressonce.model.article import PUBLIC, Article, Job
from pressonce.model.change import BODY, DATE, SLUG, TITLE, Edit, FieldValue, Wanted
from pressonce.model.copy import Copy

_STATUSES = {"draft": "draft", "published": "publish", "sent": "publish", "scheduled": "future"}
_OUR_COMMENT = re.compile(rf"\n?<!-- {NOTE.pattern} -->")
_TYPES = ("post", "page")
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
# Where Ghost keeps uploads, by the first part of their type. All others go to "files".
_STORES = {"image": "images", "audio": "media", "video": "media"}
_PAGE_SIZE = 100
_KEYS_PER_SEARCH = 20
_ADMIN_KEY = re.compile(r"[0-9a-f]+:(?:[0-9a-f]{2})+")
_POST_ID = re.compile("[0-9a-f]{24}")
# Ghost keeps an HTML card as it is, with the marker's classes and style. It leaves captions out of
# excerpts and descriptions, and a card's bookmark metadata out of feeds.
_MARKER_CARD = (
    '<!--kg-card-begin: html--><figure class="kg-card">'
    '<figcaption class="kg-bookmark-metadata">{marker}</figcaption>'
    "</figure><!--kg-card-end: html-->"
)


class Ghost(Destination):
    """A Ghost site. Making one sends no request.

    `url` is the site's address, and `password` an Admin API key (ID:SECRET). `user` is not used.
    With `newsletter`, a post is also mailed to that newsletter, once. The other arguments are
    those of `HttpOptions`.

    Raises `InvalidInput` if the address, the key or an option is not valid.
    """

    promise = (
        "One post under crashes and races. "
        "It has no trash, so only the ledger remembers a deleted post."
    )
    quiet_statuses = ("draft", "future")

    def __init__(
        self,
        url: str,
        *,
        password: str = "",
        user: str = "",
        newsletter: str | None = None,
        **http: Unpack[HttpOptions],
    ) -> None:
        password = password.strip()
        if not _ADMIN_KEY.fullmatch(password):
            raise InvalidInput(
                "Ghost's password is an Admin API key, ID:SECRET, from Settings > Integrations."
            )
        given = parse_address(url, allow_http=http.get("allow_http", False))
        # People often paste the address of the admin area.
        site_path = re.sub("/ghost(/.*)?$", "", given.path).rstrip("/")
        self.home = given.copy_with(path=f"{site_path}/", query=None, fragment=None)
        self.address = site_name(self.home)
        self.newsletter = newsletter
        self._key_id, self._secret = password.split(":")
        self.http = Http([self._secret], **http)

    def open(self, *, writing: bool) -> Session:
        """Return a new session. It sends nothing until it is used."""
        return _GhostSession(self)

    def without_notifications(self) -> Ghost:
        """Return this site, set up to mail no newsletter."""
        if not self.newsletter:
            return self
        args, options = self._arguments
        quiet_options: dict[str, Any] = options | {"newsletter": None}
        return Ghost(*args, **quiet_options)

    def urls_in_advance(self, jobs: Sequence[Job]) -> Sequence[str | None]:
        """Return the address that each job's slug has under Ghost's default routes."""
        slugs = [_plain_slug(job.article) for job in jobs]
        uses = Counter(slugs)
        return [f"{self.home}{slug}/" if slug and uses[slug] == 1 else None for slug in slugs]

    def close(self) -> None:
        """Close the connections to the site."""
        self.http.close()

    def call(self, method: str, path: str, **request: Any) -> Any:
        """Call the Admin API. Return the reply's JSON, or None if there is no such thing.

        Raises `LoginRefused` for a bad key, `Deferred` if the post has changed since we read it,
        `Failed` for any other refusal, and whatever `Http` raises.
        """
        url = self.home.join(f"ghost/api/admin/{path}")
        headers = {"Authorization": f"Ghost {self._new_token()}"}
        send = self.http.read if method == "GET" else self.http.write
        response = send(method, url, headers=headers, **request)
        body = self.http.json(response)
        if response.is_success:
            return body
        if response.status_code == 404 and "errors" in body:
            return None

        errors = body.get("errors") or [{}]
        reason = errors[0].get("context") or errors[0].get("message")
        message = f"{self.home.host} said: {self.http.quote(reason)}"
        if response.status_code == 409:
            raise Deferred(message, retry_after=0.2)
        if response.status_code == 401:
            raise LoginRefused(f"{message}. Check the Admin API key.")
        raise Failed(message)

    def _new_token(self) -> str:
        # A token may live five minutes at most. It starts early in case the clocks differ.
        now = int(self.http.now().timestamp())
        claims = {"iat": now - 30, "exp": now + 240, "aud": "/admin/"}
        secret = urlsafe_b64encode(bytes.fromhex(self._secret)).decode()
        key = jwt.PyJWK({"kty": "oct", "k": secret}, "HS256")
        return jwt.encode(claims, key, "HS256", {"kid": self._key_id})


class _GhostSession(SimpleSession):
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
        for batch in chunks(sorted(keys), _KEYS_PER_SEARCH):
            # In Ghost's filters a comma means "or", and ~ means "contains".
            clauses = [f"codeinjection_foot:~'{key}',html:~'{key}'" for key in batch]
            yield from self._find(f"({','.join(clauses)})")

    def listing(self) -> Iterator[Post]:
        return self._find()

    def get(self, post_id: str) -> Post | None:
        if not _POST_ID.fullmatch(post_id):
            return None
        return next(self._find(f"id:'{post_id}'"), None)

    def check(self, articles: Sequence[Article]) -> list[PressonceError | None]:
        def check_one(article: Article) -> None:
            if article.post_type not in _TYPES:
                raise Failed(f"Ghost has posts and pages, and no {article.post_type!r}.")
            self._author_id(article)

        refusals = zip(super().check(articles), each(check_one, articles), strict=True)
        return [general or specific for general, specific in refusals]

    def prepare(self, submissions: Sequence[Submission]) -> list[PressonceError | None]:
        def upload(submission: Submission) -> None:
            for file in submission.article.files:
                if file.sha256 not in self._file_urls:
                    self._file_urls[file.sha256] = self._upload(file)

        return each(upload, submissions)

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

    def values_of(self, post: Post) -> Mapping[str, FieldValue]:
        raw = post.raw
        authors = raw.get("authors") or [{"id": ""}]
        return {
            **{name: text_value(raw.get(theirs)) for name, (_, theirs) in _TEXTS.items()},
            TITLE: text_value(post.title),  # `raw` has the old one in a post about to be sent
            BODY: shown_digest(post.body),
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
            # Ghost rewrites a body as it saves it, so its value cannot be told in advance.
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
        params = {"formats": "html"}
        if changes.article and changes.edit and post:
            fields |= self._edited_fields(post, changes.article, changes.body, changes.edit)
        elif changes.article:
            for content in self._content_fields(changes.article, changes.body).values():
                fields |= content
        if "html" in fields:
            params["source"] = "html"  # without it, the body is silently dropped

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
        return self._ghost.http.page(self._ghost.home, post.url)

    def _write(
        self, method: str, path: str, post_type: str, params: dict[str, str], fields: dict[str, Any]
    ) -> Post:
        collection = f"{post_type}s"
        reply = self._call(method, path, params=params, json={collection: [fields]})
        if not reply:
            raise Failed("The post no longer exists.")
        return _as_post(reply[collection][0], post_type)

    def _find(self, *conditions: str) -> Iterator[Post]:
        """Yield the posts, and then the pages, that meet all the conditions."""
        for post_type in _TYPES:
            yield from self._find_of_type(post_type, conditions)

    def _find_of_type(self, post_type: str, conditions: Sequence[str]) -> Iterator[Post]:
        collection = f"{post_type}s"
        any_status = f"status:[{','.join(_STATUSES)}]"
        # Page by id and not by number, so that no post slips between two pages.
        cursor: list[str] = []
        while True:
            query = {
                "filter": "+".join([any_status, *conditions, *cursor]),
                "order": "id desc",
                "limit": _PAGE_SIZE,
                "formats": "html",
            }
            reply = self._call("GET", f"{collection}/", params=query)
            if not reply:
                raise Failed(
                    f"No Ghost Admin API answers at {self._ghost.home}. Check the address."
                )
            page = reply[collection]
            for post in page:
                yield _as_post(post, post_type)
            if len(page) < _PAGE_SIZE:
                return
            cursor = [f"id:<'{page[-1]['id']}'"]

    def _content_fields(self, article: Article, body: str | None) -> dict[str, dict[str, Any]]:
        """Return what to send for each field of a merge, other than the slug and date."""
        content: dict[str, dict[str, Any]] = {
            BODY: {"html": body},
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
        content = self._content_fields(article, body) | {SLUG: {"slug": article.slug}}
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
        if _STATUSES[status] != post.status:
            fields["status"] = status
        return fields

    def _cover_url(self, article: Article) -> str | None:
        cover = article.featured_image
        return self._file_urls[cover.sha256] if isinstance(cover, Image) else cover

    def _date_of(self, article: Article) -> datetime | None:
        if not article.local_date:
            return article.date
        site = self._call("GET", "site/")["site"]
        return article.local_date.replace(tzinfo=ZoneInfo(site["timezone"]))

    def _author_id(self, article: Article) -> str | None:
        """Find the author, since Ghost silently gives the owner an unknown author's post."""
        if article.author is None:
            return None
        wanted = str(article.author).casefold()
        if not self._users:
            self._users = self._call("GET", "users/", params={"limit": _PAGE_SIZE})["users"]
        for user in self._users:
            names = [str(user.get(field)).casefold() for field in ("id", "slug", "name", "email")]
            if wanted in names:
                return str(user["id"])
        raise Failed(f"The site has no author called {article.author!r}. Nothing was written.")

    def _upload(self, file: File) -> str:
        """Return the file's URL on the site, uploading it unless it is there."""
        store = _STORES.get(file.mime.partition("/")[0], "files")
        # Files cannot be listed, but one named by its content can be found in this month's folder.
        name = f"{file.sha256[:32]}.{file.extension}"
        url = self._ghost.home.join(f"content/{store}/{self.now():%Y/%m}/{name}")
        existing = self._ghost.http.read("HEAD", url)
        content_type = existing.headers.get("content-type", "text/html")
        if existing.status_code == 200 and not content_type.startswith("text/"):
            return str(url)
        upload = {"file": (name, file.read(), file.mime)}
        reply = self._call("POST", f"{store}/upload/", files=upload)
        return str(reply[store][0]["url"])


def _plain_slug(article: Article) -> str | None:
    """Return the slug that Ghost will make, if the words are so plain that there is no doubt."""
    words = (article.slug or article.title).lower()
    if not re.fullmatch(r"[a-z0-9 ,:?!-]{1,180}", words):
        return None
    return "-".join(re.findall("[a-z0-9]+", words))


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


def _as_post(post: dict[str, Any], post_type: str) -> Post:
    # These go into the version that ledgers store, so their order is fixed.
    editable = [
        post.get(name) for name in ("slug", "custom_excerpt", "feature_image", "canonical_url")
    ]
    for relation in ("tags", "authors"):
        editable.append([related["id"] for related in post.get(relation, ())])
    return Post(
        id=post["id"],
        rank=int(post["id"], 16),  # an id starts with the time
        status=_STATUSES[post["status"]],
        title=post["title"],
        body=post.get("html") or "",
        note=post.get("codeinjection_foot") or "",
        url=post["url"],
        post_type=post_type,
        date=datetime.fromisoformat(post["published_at"]) if post["published_at"] else None,
        created=datetime.fromisoformat(post["created_at"]),
        modified=datetime.fromisoformat(post["updated_at"]),
        rest=str(editable),
        raw=post,
    )
