"""From an Article to the fields that WordPress takes: ids for names, and URLs for local images."""

import html
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple

from pressonce._util.batches import caught, each
from pressonce._util.concurrency import together
from pressonce.content.images import Image
from pressonce.destinations.protocol import left_out
from pressonce.destinations.wordpress.api import Fields
from pressonce.destinations.wordpress.library.media import Media
from pressonce.destinations.wordpress.site import Site
from pressonce.destinations.wordpress.write import field_table
from pressonce.destinations.wordpress.write.attachments import Attachments
from pressonce.destinations.wordpress.write.media import Uploads, body_with_uploads
from pressonce.destinations.wordpress.write.parents import Parents
from pressonce.destinations.wordpress.write.plugins import language, seo
from pressonce.destinations.wordpress.write.taxonomies import ArticleTerms, as_fields
from pressonce.destinations.wordpress.write.term_index import same_name
from pressonce.errors import Deferred, Failed, PressonceError
from pressonce.model.article import Article

_Resolved = dict[str, dict[Any, Any]]
"""For "author" and "images": what each name resolved to, or its error."""
_NOT_YET = -1
"""The id of what the site does not have yet. No post holds it."""
_NOT_UPLOADED = Media(_NOT_YET, "not-uploaded-yet", word="", parent=0, is_waiting=True)


class Composed(NamedTuple):
    """An article in WordPress's terms, and a warning for each part that was left out."""

    fields: Fields
    """Without marker, status, slug and date."""
    warnings: tuple[str, ...] = ()
    media_ids: tuple[int, ...] = ()
    """For a blind create: the attachments that need a parent."""

    def with_term_ids(self, by_taxonomy: Mapping[str, list[int]]) -> Composed:
        """Return it with the ids that the site gave to the terms that it had by name."""
        return self._replace(fields=self.fields | as_fields(by_taxonomy))


def as_markup(text: str) -> str:
    """Escape a title or an excerpt, which WordPress prints as HTML.

    Text that reads the same either way is stored as typed.
    """
    if "<" in text or html.unescape(text) != text:
        return html.escape(text, quote=False)
    return text


class Composer:
    """Looks up authors, and finds or creates terms and images, for a batch of articles."""

    def __init__(self, site: Site) -> None:
        self._site = site
        self._terms = ArticleTerms(site)
        self.parents = Parents(site)
        self._known_templates: set[tuple[str, str]] = set()
        self._uploads = Uploads(site.media)
        self.attachments = Attachments(site, self._uploads)
        self._just_composed: Sequence[Article] = ()

    def reads_beside_look(self, new_articles: Sequence[Article]) -> list[Callable[[], None]]:
        """Return reads that save a round trip if they go beside the look that is about to start.

        Call it before every look, since it drops what was read beside the last. `new_articles`
        are those that are looked for the first time. Only a lone article gains: the jobs of a batch
        share their round trips.
        """
        self._terms.drop_read_ahead()
        self.drop_file_reads()
        staged = self._just_composed
        self._just_composed = ()
        if self._site.http.max_in_flight == 1:  # they would only make the look wait
            return []

        reads: list[Callable[[], None]] = []
        if len(new_articles) == 1:
            [article] = new_articles
            if article.tags or article.categories or article.terms:
                reads.append(partial(self._terms.read_ahead, article))
            if article.files:
                reads.append(partial(self._uploads.read_ahead, article.files))
        elif len(staged) == 1 and staged[0].files:  # they are attached before its promote
            reads.append(partial(self._uploads.read_current_ahead, staged[0].files))
        return reads

    def drop_file_reads(self) -> None:
        """Forget the attachments that were read beside a look, as other writers move them."""
        self._uploads.ahead.clear()

    def check(self, article: Article) -> None:
        """Raise `Failed` if the article names something that the site does not have."""
        if article.author is not None:
            self.author_id(article.author)
        self._terms.check(article)
        self.watch(article)
        if article.template:
            self._check_template(article.post_type, article.template)
        self.parents.of(article)

    def watch(self, article: Article) -> None:
        """Have the article's taxonomies and extra fields read with each post."""
        if article.terms or article.extra:
            self._site.api.watch(article.post_type, article.terms, article.extra)

    def _check_template(self, post_type: str, template: str) -> None:
        if (post_type, template) in self._known_templates:
            return
        refusal = self._site.api.template_refusal(post_type, template)
        if refusal:
            raise Failed(
                f"A {post_type} on {self._site.home.host} has no template {template!r}. "
                f"Nothing was written. The site says: {refusal}"
            )
        self._known_templates.add((post_type, template))

    def compose(self, articles: Sequence[Article]) -> list[Composed | PressonceError]:
        """Return each article's fields, or the error that one of its parts met."""
        resolved = self._resolve(articles)
        self._just_composed = articles
        return each(partial(self._compose, resolved), articles)

    def compose_blind(self, article: Article, uploaded: Sequence[Media]) -> Composed:
        """Return the fields of an article whose files are on the site, with its terms by name."""
        self._uploads.remember(uploaded)
        resolved: _Resolved = {
            "author": self._authors([article]),
            "images": self._uploads.resolve(article.files),
        }
        composed = self._compose(resolved, article)
        return Composed(
            composed.fields | self._terms.by_name(article),
            composed.warnings,
            media_ids=tuple(media.id for media in uploaded if not media.is_always_public),
        )

    def foresee(self, articles: Sequence[Article]) -> list[Fields]:
        """Return each article's fields with no write, and so with stand-ins for what is missing."""
        images = [image for article in articles for image in article.files]
        resolved: _Resolved = {
            "author": {article.author: self._foresee_author(article) for article in articles},
            "images": defaultdict(lambda: _NOT_UPLOADED, self._uploads.find(images)),
        }
        self._terms.find(articles)
        return [self._compose(resolved, article, is_foreseen=True).fields for article in articles]

    def _parent_id(self, article: Article, *, is_foreseen: bool) -> int | None:
        parent = caught(self.parents.of, article)
        if not isinstance(parent, PressonceError):
            return parent.id if parent else None
        if is_foreseen and isinstance(parent, Failed):  # the check before the write reports it
            return _NOT_YET
        raise parent

    def _foresee_author(self, article: Article) -> int:
        if article.author is not None:
            with suppress(Failed):  # the check before the write reports it
                return self.author_id(article.author)
        return _NOT_YET

    def author_id(self, name: int | str) -> int:
        """Return the id of the author so named. Raises `Failed` unless there is just one."""
        if isinstance(name, int) or name.isdecimal():
            return int(name)
        try:
            users = self._site.ttl_cache(("users", name), lambda: self._site.terms.users(name))
        except Deferred:
            raise
        except PressonceError as error:
            raise error.saying(
                "The site does not list its users, so give the author as a user id."
            ) from None
        ids = {user.id for user in users if same_name(name) in map(same_name, user.names)}
        if len(ids) != 1:
            how_many = "several authors" if ids else "no author"
            raise Failed(
                f"The site has {how_many} called {name!r}. Nothing was written. "
                "Give a user name or id: in the input, or for every post with --author "
                "(--author '' for the user who logs in)."
            )
        return ids.pop()

    def _authors(self, articles: Sequence[Article]) -> dict[int | str, int | PressonceError]:
        names = {article.author for article in articles if article.author is not None}
        return {name: caught(self.author_id, name) for name in names}

    def _resolve(self, articles: Sequence[Article]) -> _Resolved:
        """Resolve every author, term and image that the articles name, each one once."""
        resolved: _Resolved = {"author": self._authors(articles)}
        images = [image for article in articles for image in article.files]

        def resolve_images() -> None:
            resolved["images"] = self._uploads.resolve(images)

        tasks = self._terms.resolving(articles)
        if images:
            tasks.append(resolve_images)
        together(*tasks)
        return resolved

    def _compose(
        self, resolved: _Resolved, article: Article, *, is_foreseen: bool = False
    ) -> Composed:
        def get(kind: str, name: object) -> Any:
            result = resolved[kind][name]
            if isinstance(result, PressonceError):
                raise result
            return result

        fields = language.fields(self._site, article)
        warnings = seo.left_out(self._site, article) + language.left_out(self._site, article)
        if article.author is not None:
            fields["author"] = get("author", article.author)
        fields["title"] = as_markup(article.title)
        fields["content"] = body_with_uploads(article, lambda file: get("images", file.sha256))
        if article.excerpt:
            fields["excerpt"] = as_markup(article.excerpt)

        fields |= field_table.settings(article)
        fields |= self._terms.fields(article, missing=_NOT_YET)
        warnings += self._terms.left_out(article)

        parent_id = self._parent_id(article, is_foreseen=is_foreseen)
        if parent_id:
            fields["parent"] = parent_id
        elif article.parent is not None:
            warnings.append(
                f"The parent was left out: a {article.post_type} has none on this site."
            )

        if isinstance(article.featured_image, Image):
            fields["featured_media"] = get("images", article.featured_image.sha256).id
        elif article.featured_image:
            warnings.append(
                "The featured image was left out: it is a URL, and its host is not in "
                "fetch_images_from."
            )

        supported = Article.model_fields.keys()
        warnings.extend(left_out(article, supported))
        return Composed(fields, tuple(warnings))
