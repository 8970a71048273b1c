"""From the job id, slug or id that an article gives as its parent, to a post of the site."""

import html
from urllib.parse import unquote

from pressonce.destinations.protocol import Query
from pressonce.destinations.routes import combine
from pressonce.destinations.wordpress.api import UNSAVED, Row
from pressonce.destinations.wordpress.lookup.finder import Finder
from pressonce.destinations.wordpress.lookup.reading import as_copy, keys_in
from pressonce.destinations.wordpress.site import Site
from pressonce.errors import Deferred, Failed
from pressonce.model.article import Article
from pressonce.model.key import identify

_NO_PARENTS = ("trash", UNSAVED)
_MOST_NAMED = 20


class Parents:
    """Finds the parents of a call's articles, each one once."""

    def __init__(self, site: Site) -> None:
        self._site = site
        self._found: dict[tuple[str, int | str], Row] = {}

    def of(self, article: Article) -> Row | None:
        """Return the article's parent, or None if it gives none or its type can have none.

        Raises `Failed` if there is no such post, and `Deferred` while its job is unfinished.
        """
        if article.parent is None or not self._site.api.is_hierarchical(article.post_type):
            return None
        return self._find(article.post_type, article.parent)

    def refuse_circle(self, article: Article, key: str) -> None:
        """Raise `Failed` if the parent lies under this job's post, or is it.

        WordPress would break the circle by moving the other pages, with no error.
        """
        passed: set[int] = set()
        ancestor = self.of(article)
        while ancestor and ancestor.id not in passed:
            if key in keys_in(ancestor):
                raise Failed(
                    f"The parent {article.parent!r} is this {article.post_type} or lies under it, "
                    "which would make a circle. Nothing was written."
                )
            passed.add(ancestor.id)
            ancestor = self._by_id(ancestor.type, ancestor.parent) if ancestor.parent else None

    def _find(self, post_type: str, name: int | str) -> Row:
        row = self._found.get((post_type, name))
        if isinstance(name, int):
            row = self._by_id(post_type, name)
        elif not row:
            row = self._by_job(name) or self._by_slug(post_type, name)
        if not row or row.type != post_type or row.status in _NO_PARENTS:
            raise Failed(
                f"{self._site.home.host} has no {post_type} with the job id, slug or id {name!r} "
                f"to be the parent. Nothing was written. Its newest are: {self._some(post_type)}."
            )
        self._found[post_type, name] = row
        return row

    def _by_id(self, post_type: str, post_id: int) -> Row | None:
        row = self._found.get((post_type, post_id)) or self._site.api.get(post_type, post_id)
        if row:
            self._found[post_type, post_id] = row
        return row

    def _by_job(self, job_id: str) -> Row | None:
        _, key = identify(job_id)
        sightings = Finder(self._site, writing=False).find([Query(key)])[key]
        look = combine(each.as_look(lambda row: as_copy(row, key)) for each in sightings)
        rows = {str(row.id): row for sighting in sightings for row in sighting.rows}
        finals = [copy for copy in look.copies if copy.state == "final"]
        if finals:
            return rows[min(finals, key=lambda copy: copy.rank).id]
        if look.doubt:
            raise look.doubt
        if look.is_busy or any(copy.state == "staged" for copy in look.copies):
            raise Deferred(f"The parent's job, {job_id!r}, is not finished. Nothing was written.")
        return None

    def _by_slug(self, post_type: str, path: str) -> Row | None:
        """Pages under different parents can share a slug, so a path such as a/b is taken too."""
        path = path.strip("/")
        slug = path.rpartition("/")[2]
        rows = self._site.api.by_slugs(post_type, [slug])
        rows = [row for row in rows if row.status not in _NO_PARENTS]
        if "/" in path:
            rows = [row for row in rows if unquote(row.link).rstrip("/").endswith(f"/{path}")]
        if len(rows) > 1:
            which = ", ".join(f"{row.id} ({row.link})" for row in rows)
            raise Failed(
                f"The parent {path!r} could be any of {which}. Nothing was written. Give its id."
            )
        return rows[0] if rows else None

    def _some(self, post_type: str) -> str:
        rows = self._site.api.posts(post_type, limit=_MOST_NAMED).rows
        names = [
            f"{unquote(row.slug) or html.unescape(row.title)} ({row.id})"
            for row in rows
            if row.status not in _NO_PARENTS and not row.password
        ]
        return ", ".join(names) or "none"
