"""What is to be published."""

import json
import re
from collections.abc import Mapping, Sequence
from datetime import datetime
from functools import cache
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple, Self

from pydantic import (
    AwareDatetime,
    Field,
    NaiveDatetime,
    StrictBool,
    ValidationInfo,
    ValidatorFunctionWrapHandler,
    field_serializer,
    field_validator,
    model_validator,
)

from pressonce._util.digest import digest
from pressonce.content.addresses import is_remote
from pressonce.content.files import File, identities
from pressonce.content.gathering import gather_files
from pressonce.content.images import Image
from pressonce.content.links import Address, source_links, with_link_urls
from pressonce.content.marker import strip_markers
from pressonce.content.markup import with_unix_line_ends
from pressonce.errors import InvalidInput
from pressonce.model.change import Revision
from pressonce.model.key import MAX_JOB_ID, key_for
from pressonce.model.open_fields import (
    JsonField,
    check_custom_field_names,
    check_extra,
    check_taxonomies,
)
from pressonce.model.value import (
    ONLY_TEXT,
    Name,
    Value,
    id_or_text,
    signature_only,
    to_the_second,
)
lazy from pressonce.content.blocks import to_blocks

MAX_BODY = 10_000_000
MAX_MARKDOWN = 2_000_000
Status = Literal["publish", "draft", "pending", "private", "future"]
PUBLIC = ("publish", "future")
NOT_INPUT = frozenset(
    {"source_id", "revision", "former_fingerprint", "links", "link_urls", "link_warnings"}
)
"""The fields that say how an article is handled. A change to them is no change to the input."""
TermName = Annotated[int | str, id_or_text(200)]
"""A term's name or slug or, as a number, its id. The text "7" is a name."""


class Article(Value):
    """What to publish. It is checked when it is made, and cannot be changed afterwards.

    Args:
        title: Plain text, as is `excerpt`.
        html: The body. Or give `markdown`, and `html` is made from it.
        status: "future" needs a date.
        date: A time with an offset. Or give `local_date`, a time on the site's own clock.
        author: A user's id or name.
        categories: Names or slugs, or ids as numbers. So are `tags`.
        terms: The same for other taxonomies, such as `{"genre": ["Jazz", 12]}`.
        parent: The job id or the slug of the parent page or, as a number, its id.
        template: The theme's name for a page template.
        language: The site's code for a language, such as "fr".
        seo_title: The title for search engines. `seo_description` is the text under it.
        custom_fields: Text, numbers, booleans, lists and dicts, by name.
        extra: Other fields of the site's API, such as `acf`, which are sent as they are.
        featured_image: An Image, the path of a file in the project, or a URL.
        canonical_url: Where the original is. On Bluesky it becomes the link card.
        source_id: What the article is about. The repeat guard lets each be used once.
        revision: Your number for this version. A lower one never replaces a higher one.
        images: The files to upload, by their `src` in the body.
        linked_files: The PDFs, audio, video and linked images to upload, by their address.
        links: The job id of each post that the body links to, by the link's `href`.
        folder: Where the body's local files are. It fills in `images` and `linked_files`.
        fetch_images_from: The hosts whose images are downloaded now, and uploaded too.

    Raises:
        InvalidInput: A field is unknown, missing or wrong, or an image cannot be used.
    """

    title: Annotated[str, Field(max_length=2000), ONLY_TEXT]
    """Plain text, as is the excerpt."""
    html: Annotated[str, Field(max_length=MAX_BODY, repr=False), ONLY_TEXT] = ""
    markdown: Annotated[str, Field(max_length=MAX_MARKDOWN), ONLY_TEXT] | None = Field(
        default=None, repr=False
    )
    """In place of `html`, which is then made from it."""
    excerpt: Annotated[str, Field(max_length=50_000), ONLY_TEXT] = ""
    status: Status = "publish"
    slug: Name | None = None
    date: AwareDatetime | None = None
    local_date: NaiveDatetime | None = None
    """In place of `date`: a time on the site's own clock."""
    post_type: Name = "post"
    author: int | Name | None = None
    categories: tuple[TermName, ...] = ()
    tags: tuple[TermName, ...] = ()
    terms: dict[Name, tuple[TermName, ...]] = Field(default_factory=dict)
    # In the fields from here to `seo_description`, None leaves the choice to the site.
    parent: Annotated[int | str, id_or_text(MAX_JOB_ID)] | None = None
    menu_order: Annotated[int, Field(strict=True, ge=-(2**31), lt=2**31)] | None = None
    sticky: StrictBool | None = None
    comment_status: Literal["open", "closed"] | None = None
    template: Name | None = None
    language: Name | None = None
    seo_title: Annotated[str, Field(max_length=2000), ONLY_TEXT] | None = None
    seo_description: Annotated[str, Field(max_length=2000), ONLY_TEXT] | None = None
    featured_image: Image | str | None = None
    canonical_url: (
        Annotated[str, Field(pattern=r"^https?://\S+$", max_length=2000), ONLY_TEXT] | None
    ) = None
    """Where the original is. On Bluesky it becomes the link card."""
    custom_fields: dict[Name, JsonField] = Field(default_factory=dict)
    extra: dict[Name, JsonField] = Field(default_factory=dict)
    source_id: Annotated[str, Field(min_length=1, max_length=2000), ONLY_TEXT] | None = None
    """What the article is about, such as a feed item's URL. The repeat guard allows each once."""
    revision: Revision | None = None
    """It orders changes, and is no part of the input: the fingerprint leaves it out."""
    former_fingerprint: str | None = Field(default=None, repr=False)
    """The fingerprint that format 1 gave the same file, which it may have read differently.

    `read_jobs` sets it, so that a post made then is still known to come from this input.
    """
    images: dict[str, Image] = Field(default_factory=dict, repr=False)
    """The files to upload, by their `src`. Passing `folder=` fills it in."""
    linked_files: dict[str, File] = Field(default_factory=dict, repr=False)
    """Likewise, the files that the body plays or links to."""
    links: dict[str, str | None] = Field(default_factory=dict, repr=False)
    """The job that each `href` leads to, or None if none was found. `read_jobs` fills it in."""
    link_urls: dict[str, str | None] = Field(default_factory=dict, repr=False, exclude=True)
    """Set by `Publisher`: each link's URL, or None where only its text is kept."""
    link_warnings: tuple[str, ...] = Field(default=(), repr=False, exclude=True)
    """Set by `Publisher`, for the receipt."""

    # The constructor takes more than the fields hold: lists, paths and `folder`.
    @signature_only
    def __init__(
        self,
        *,
        title: str,
        html: str = "",
        markdown: str | None = None,
        excerpt: str = "",
        status: Status = "publish",
        slug: str | None = None,
        date: datetime | str | None = None,
        local_date: datetime | str | None = None,
        post_type: str = "post",
        author: int | str | None = None,
        categories: Sequence[str | int] = (),
        tags: Sequence[str | int] = (),
        terms: Mapping[str, Sequence[str | int]] = {},
        parent: str | int | None = None,
        menu_order: int | None = None,
        sticky: bool | None = None,
        comment_status: Literal["open", "closed"] | None = None,
        template: str | None = None,
        language: str | None = None,
        seo_title: str | None = None,
        seo_description: str | None = None,
        featured_image: Image | Path | str | None = None,
        canonical_url: str | None = None,
        custom_fields: Mapping[str, Any] = {},
        extra: Mapping[str, Any] = {},
        source_id: str | None = None,
        revision: int | None = None,
        former_fingerprint: str | None = None,
        images: Mapping[str, Image] = {},
        linked_files: Mapping[str, File] = {},
        links: Mapping[str, str | None] = {},
        folder: str | Path | None = None,
        fetch_images_from: Sequence[str] = (),
    ) -> None:
        """Check the fields, render Markdown and find local images. Raises InvalidInput."""

    @classmethod
    def from_json(
        cls,
        message: str | bytes | Mapping[str, Any],
        *,
        folder: str | Path | None = None,
        fetch_images_from: Sequence[str] = (),
    ) -> Self:
        """Return the article in a queue's message: its JSON, or that JSON parsed.

        The message holds its files' bytes. It can name a local file only inside the project of
        `folder`, and have one fetched only from `fetch_images_from`, which the worker chooses.

        Raises InvalidInput if it tries more, or is not a valid article.
        """
        try:
            fields = json.loads(message) if isinstance(message, str | bytes) else message
        except (ValueError, RecursionError) as error:
            raise InvalidInput(f"The message is not JSON: {error}.") from None
        _check_message(fields, may_name_files=folder is not None)
        return cls(**fields, folder=folder, fetch_images_from=fetch_images_from)

    @field_serializer("html", when_used="json")
    def _only_if_given(self, html: str) -> str:
        # The worker may have another release, which renders the same Markdown differently.
        return html if self.markdown is None else ""

    @model_validator(mode="wrap")
    @classmethod
    def _json_is_a_message(
        cls, given: Any, validate: ValidatorFunctionWrapHandler, info: ValidationInfo
    ) -> Any:
        if info.mode == "json":
            _check_message(given, may_name_files=False)
        return validate(given)

    @model_validator(mode="before")
    @classmethod
    def _from_sources(cls, given: dict[str, Any]) -> dict[str, Any]:
        fields = dict(given)
        _render_markdown(fields)
        _find_files(fields)
        return fields

    @field_validator("html")
    @classmethod
    def _without_markers(cls, html: str) -> str:
        # The start tag of a <plaintext> element.
        if re.search(r"<plaintext[\s>]", html, re.I):
            raise ValueError("<plaintext> cannot be closed and would swallow the marker; use <pre>")
        return strip_markers(html)

    @field_validator("links")
    @classmethod
    def _to_job_ids(cls, links: dict[str, str | None]) -> dict[str, str | None]:
        for job_id in links.values():
            if job_id is not None:
                key_for(job_id)  # Raises for a bad id.
        return links

    @field_validator("date", "local_date")
    @classmethod
    def _to_the_second(cls, date: datetime | None) -> datetime | None:
        return to_the_second(date)

    @field_validator("seo_title", "seo_description")
    @classmethod
    def _blank_is_unset(cls, text: str | None) -> str | None:
        return (text or "").strip() or None

    @model_validator(mode="after")
    def _check_fields_agree(self) -> Self:
        if not (self.title.strip() or self.html.strip()):
            raise ValueError("The article has neither a title nor a body")
        if self.status == "future" and not (self.date or self.local_date):
            raise ValueError("The status 'future' needs a date, or the site would publish at once")
        if self.date and self.local_date:
            raise ValueError("Give date or local_date, not both")
        check_custom_field_names(self.custom_fields)
        check_taxonomies(self.terms)
        check_extra(self.extra, type(self).model_fields)
        return self

    @model_validator(mode="after")
    def _with_former_fingerprint(self) -> Self:
        # Format 1 left linked files and wiki embeds alone.
        images = {src: file for src, file in self.images.items() if not Address.of(src).is_by_name}
        has_more_files = self.linked_files or len(images) < len(self.images)
        if has_more_files and not self.former_fingerprint:
            former = self.model_copy(update={"images": images, "linked_files": {}}).fingerprint
            object.__setattr__(self, "former_fingerprint", former)
        return self

    @property
    def given(self) -> set[str]:
        """The names of the fields that are not at their default."""
        defaults = _defaults_of(type(self))
        return {name for name, default in defaults.items() if getattr(self, name) != default}

    @property
    def source(self) -> str | None:
        """A digest of the source id, which is all that the ledger and the site are given."""
        return self.source_id and digest(self.source_id)

    @property
    def settled_links(self) -> dict[str, str | None]:
        """The URL for each link to another post, or None where only its text is to be kept."""
        for_upload = self.images.keys() | self.linked_files.keys()
        unsettled = [href for href in source_links(self.html) if href not in for_upload]
        unsettled += [href for href, job_id in self.links.items() if job_id]
        return dict.fromkeys(unsettled) | self.link_urls

    @property
    def linked_html(self) -> str:
        """The body to send: `html`, with its links to other posts settled."""
        return with_link_urls(self.html, self.settled_links)

    @property
    def files(self) -> list[File]:
        """Every file to upload, the cover included."""
        files = [*self.images.values(), *self.linked_files.values()]
        if isinstance(self.featured_image, Image):
            files.append(self.featured_image)
        return files

    @property
    def fingerprint(self) -> str:
        """A digest of the input.

        Fields left at their default add nothing, so new fields never change it. Nor do line
        ends, blank space around the body, where the files lie, or how Markdown is rendered.
        """
        not_as_given = {*NOT_INPUT, "images", "linked_files", "featured_image", "html"}
        fields = self.model_dump(mode="json", exclude_defaults=True, exclude=not_as_given)
        html = self.html.replace("\r\n", "\n").strip()
        if html and self.markdown is None:
            fields["html"] = html
        for name, files in (("images", self.images), ("linked_files", self.linked_files)):
            if identities(files):
                fields[name] = identities(files)
        if isinstance(self.featured_image, Image):
            fields["featured_image"] = self.featured_image.identity
        elif self.featured_image:
            fields["featured_image"] = self.featured_image
        return digest(json.dumps(fields, sort_keys=True))


class Job(NamedTuple):
    """An article, and the caller's lasting name for the work of publishing it."""

    job_id: str
    article: Article


def is_dated_after(article: Article, timestamp: float) -> bool:
    """Whether the article has a later date. One with no offset is read in this machine's zone."""
    date = article.date or article.local_date
    return date is not None and date.timestamp() > timestamp


@cache
def _defaults_of(model: type[Article]) -> dict[str, Any]:
    fields = model.model_fields.items()
    return {name: field.get_default(call_default_factory=True) for name, field in fields}


def _check_message(fields: object, *, may_name_files: bool) -> None:
    """Raise InvalidInput if a message would choose what the worker reads from its disk."""
    if not (isinstance(fields, Mapping) and all(isinstance(name, str) for name in fields)):
        raise InvalidInput("The message must be a JSON object of an article's fields.")
    for name in ("folder", "fetch_images_from"):
        if name in fields:
            raise InvalidInput(f"A message cannot set {name}. Set it on the worker.")
    cover = fields.get("featured_image")
    is_local = isinstance(cover, Path) or (isinstance(cover, str) and not is_remote(cover))
    if is_local and not may_name_files:
        raise InvalidInput(
            "featured_image: a message cannot name a local file. Send the JSON of an Article, "
            "which holds the image, or set folder on the worker."
        )


def _render_markdown(fields: dict[str, Any]) -> None:
    """Fill in `html` from `markdown`. A wrong type or size is left for the field to report."""
    markdown = fields.get("markdown")
    if not isinstance(markdown, str) or len(markdown) > MAX_MARKDOWN:
        return
    markdown = with_unix_line_ends(markdown).lstrip("\n").rstrip()
    html = strip_markers(to_blocks(markdown))
    if fields.get("html") not in (None, "", html):
        raise ValueError("Give the body as html or as markdown, not both")
    fields["markdown"] = markdown
    fields["html"] = html


def _find_files(fields: dict[str, Any]) -> None:
    """Fill in `images` and `linked_files`, and open a `featured_image`."""
    folder = fields.pop("folder", None)
    hosts = fields.pop("fetch_images_from", ())
    html = fields.get("html")
    if isinstance(html, str) and len(html) > MAX_BODY:
        return
    try:
        fields |= gather_files(fields, folder=folder, fetch_from=hosts)
    except InvalidInput as problems:
        raise ValueError(str(problems)) from None
