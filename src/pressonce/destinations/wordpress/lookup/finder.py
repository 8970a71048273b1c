"""Which routes each key needs on a stock site. `destinations.routes.combine` joins their answers.

    route             finds a post by             needed by
    search            its marker                  every look
    receipt           its recorded id             a job that has a receipt
    slugs             its slug, or the key as one every look
    namesakes         its custom field            a publish: the newest posts, and its title's
    all metadata      its custom field            any other lookup; any if search skips languages
    old slug          the redirect from its key   a site with no way to the custom field
    earlier look      its id                      a post that has dropped out of sight

A key is absent only if each route that it needs says so, and what it needs never depends on the
other keys. A small call also tries the old slug as a shortcut, whose failure is no doubt.
A type with few posts is listed whole, which answers for its slugs and namesakes at once.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from functools import partial

from pressonce._util.batches import caught
from pressonce._util.concurrency import in_parallel, together
from pressonce.content.markup import letters
from pressonce.destinations.protocol import Query
from pressonce.destinations.wordpress.api import Row
from pressonce.destinations.wordpress.lookup.earlier_looks import EarlierLooks
from pressonce.destinations.wordpress.lookup.field_pages import (
    has_key_field,
    is_in_rest,
    with_key_fields,
)
from pressonce.destinations.wordpress.lookup.metadata import MetadataScan
from pressonce.destinations.wordpress.lookup.namesakes import (
    Namesakes,
    slug_holders,
    slug_of,
)
from pressonce.destinations.wordpress.lookup.newest import NewestPosts
from pressonce.destinations.wordpress.lookup.old_slug import OldSlugs
from pressonce.destinations.wordpress.lookup.reading import keys_in
from pressonce.destinations.wordpress.lookup.recorded import by_receipt
from pressonce.destinations.wordpress.lookup.search import MarkerSearch
from pressonce.destinations.wordpress.lookup.sighting import (
    ABSENT,
    ByKey,
    Sighting,
    Sightings,
    among,
    has_live_post,
    has_post,
)
from pressonce.destinations.wordpress.lookup.titles import title_letters
from pressonce.destinations.wordpress.site import Site
from pressonce.errors import Deferred, Failed, LoginRefused, PressonceError

Route = Callable[[Sequence[Query]], ByKey]
_SMALL_CALL = 5  # keys
_MOST_RESTARTS = 8  # each post type that turns out to have no list may cost one


class Finder:
    """One call's lookups, and what they have shown so far."""

    def __init__(self, site: Site, *, writing: bool) -> None:
        self._site = site
        self._writing = writing
        self._start_over()
        self._lost_creates: set[str] = set()
        """Keys whose draft may have come since the newest posts were listed, with no marker."""
        self._earlier_looks = EarlierLooks(site)
        self._is_small_call = True
        self._are_all_publishes = False
        self.old_slugs = OldSlugs(site)
        self.expected: set[str] = set()
        """Keys that this call has yet to look for."""
        self.by_slug: dict[str, list[Row]] = {}
        """For each slug lately asked for, rows that include its holder."""

    def expect(self, keys: Sequence[str]) -> None:
        """Hear which keys this call will look for."""
        self.expected = set(keys)
        self._is_small_call = len(keys) <= _SMALL_CALL

    def staged(self, key: str, row: Row | None) -> None:
        """Hear of a create. An unanswered one may have lost its marker, so its slug is tried."""
        if row:
            self._search.note(key, row)
        else:
            self._lost_creates.add(key)
            self._answered[key].discard(self._by_slugs)

    def find(self, queries: Sequence[Query]) -> Sightings:
        """Return what each route says of each key."""
        memory = self._site.memory
        for _ in range(_MOST_RESTARTS):
            if self._changes != memory.changes:
                self._start_over()
            sightings = caught(self._find_by_known_facts, queries)
            if memory.is_recalled() and _has_failure(sightings):
                memory.drop()
            if self._changes != memory.changes:
                continue  # it relied on something that is not so, and may have missed a post
            if isinstance(sightings, PressonceError):
                raise sightings
            self.expected.difference_update(query.key for query in queries)
            return sightings
        raise Deferred(f"What {self._site.home.host} supports kept changing during a lookup.")

    def _find_by_known_facts(self, queries: Sequence[Query]) -> Sightings:
        site = self._site
        if not _post_types(queries) <= set(site.connect()) and site.memory.is_recalled():
            site.memory.drop()
            site.connect()
        sightings = site.strategy.find(queries, self)
        bare_keys = [query.key for query in queries if not query.article]
        if not all(has_post(sightings[key], key) for key in bare_keys):
            site.confirm_types()  # with no article, the post may be of a type that is new

        for query in queries:
            possible_types = _post_types([query]) or {"post", "page"}
            for post_type in possible_types.intersection(site.unlisted_types()):
                doubt = Failed(
                    f"{site.home.host} has no REST route that lists the post type {post_type!r}, "
                    "so this job cannot be looked for. Nothing was published."
                )
                sightings[query.key].append(Sighting(doubt=doubt))
        return sightings

    def _start_over(self) -> None:
        """Forget what the routes have answered, since they were asked on wrong facts."""
        self._changes = self._site.memory.changes
        self._search = MarkerSearch(
            self._site, follows=self._writing, needs_test=self._needs_search
        )
        self.newest = NewestPosts(self._site)
        self._metadata = MetadataScan(self._site, self.newest)
        self._namesakes = Namesakes(self._site, self.newest)
        self._answered: defaultdict[str, set[Route]] = defaultdict(set)
        """For each key, the routes that need not be asked again."""

    def _needs_search(self) -> bool:
        """Whether only search stands between this call and a second post, so it must be tested.

        Not for a publish, if every post's field was listed. It searches all the same, and
        its next look tests the search.
        """
        if not self._are_all_publishes:
            return True
        return caught(self._lists_every_field, self._site.connect()) is not True

    def _lists_every_field(self, post_types: Collection[str]) -> bool:
        if any(map(self.newest.is_known_to_be_large, post_types)):
            return False
        return all(
            self.newest.every_post(name) is not None and has_key_field(self._site, name)
            for name in post_types
        )

    def find_on_stock(self, queries: Sequence[Query]) -> Sightings:
        """As `find`, by the routes that need no plugin."""
        seen: Sightings = {query.key: [] for query in queries}
        publishes = [query for query in queries if query.article]
        recorded = [query for query in queries if query.receipt]
        shortcuts = [query for query in queries if self._is_small_call and not query.receipt]
        searched: dict[str, Sighting] = {}
        self._are_all_publishes = len(publishes) == len(queries)

        def search(some: Sequence[Query]) -> None:
            searched.update(self._ask(self._by_marker, some, seen))

        ask_once = partial(self._ask_until_answered, seen=seen)

        cheap_routes: list[Callable[[], object]] = [
            partial(ask_once, self._by_slugs, publishes),
            partial(ask_once, self._by_namesakes, publishes),
            partial(self._ask, self._by_receipts, recorded, seen),
            partial(ask_once, self._by_shortcut, shortcuts),
        ]
        if self._writing:
            together(partial(search, queries), *cheap_routes, self._log_in_for_a_batch)
        else:  # a search reads the whole site, so one who only asks stops at a live post
            together(*cheap_routes)
            unfound = [query for query in queries if not has_live_post(seen[query.key])]
            together(partial(search, unfound), self._log_in_for_a_batch)

        self._earlier_looks.ask_for_vanished(seen)
        outage = next((each.doubt for each in searched.values() if each.doubt), None)
        if outage and not any(each.rows for sightings in seen.values() for each in sightings):
            raise outage  # the remaining routes could make no key absent

        if self._site.search_skips_languages():
            unfound = [query for query in publishes if not has_post(seen[query.key], query.key)]
            ask_once(self._by_all_metadata, unfound)
        for route in (self._by_slugs, self._by_all_metadata, self._by_old_slug_if_no_metadata):
            missing = [query for query in queries if not has_post(seen[query.key], query.key)]
            ask_once(route, [query for query in missing if not query.article])

        for key, sightings in seen.items():
            if any(sighting.hidden for sighting in sightings):
                # A post that this user may not list shows by its old slug once it is live.
                self._answered[key].discard(self._by_shortcut)
        return seen

    def try_each_route(self, query: Query) -> dict[str, bool]:
        """Return what each route says by itself, of those that can find such a post."""
        site = self._site
        key = query.key

        def finds(rows: Sequence[Row]) -> bool:
            return any(key in keys_in(row) for row in rows)

        if site.search_works():
            found = {"search": finds(site.api.posts("post", search=key).rows)}
        else:
            found = {"listing": finds(site.api.posts("post").rows)}
        if not (query.article and site.api.finds_slugs):
            return found
        if query.article.status not in ("draft", "pending"):
            found["slug"] = finds(self._among_slugs([query], partial(slug_holders, site))[key].rows)
        if query.article.status == "publish":
            found["old slug"] = finds(self.old_slugs.find(key).rows)
        return found

    def _log_in_for_a_batch(self) -> None:
        """Its key fields will be read or written next. That step reports any error."""
        if len(self.expected) > _SMALL_CALL:
            with suppress(PressonceError):
                if not is_in_rest(self._site, "post"):
                    self._site.ask_xmlrpc(lambda fields: fields.expect_a_batch())

    # Asking.

    def _ask(self, route: Route, queries: Sequence[Query], seen: Sightings) -> ByKey:
        """Add the route's answers to `seen`, and return them. If it fails, they are unknown."""
        if not queries:
            return {}
        answers = caught(route, queries)
        if isinstance(answers, PressonceError):
            answers = dict.fromkeys(_keys(queries), Sighting(doubt=answers))
        for key, sighting in answers.items():
            seen[key].append(sighting)
        return answers

    def _ask_until_answered(self, route: Route, queries: Sequence[Query], seen: Sightings) -> None:
        """Ask a route until it has given a plain answer, so that later looks are quick.

        A newer post has its marker, so search finds it, and one that was found is followed by id.
        """
        unsure = [query for query in queries if route not in self._answered[query.key]]
        for key, sighting in self._ask(route, unsure, seen).items():
            if sighting.is_plain(key):
                self._answered[key].add(route)

    # The routes.

    def _by_marker(self, queries: Sequence[Query]) -> ByKey:
        return self._search.find(_keys(queries), len(self.expected))

    def _by_receipts(self, queries: Sequence[Query]) -> ByKey:
        receipts = [query.receipt for query in queries if query.receipt]
        sightings = in_parallel(partial(by_receipt, self._site, self.old_slugs), receipts)
        return dict(zip(_keys(queries), sightings, strict=True))

    def _by_slugs(self, queries: Sequence[Query]) -> ByKey:
        if all(query.article and query.key not in self._lost_creates for query in queries):
            return self._among_slugs(queries, self._namesakes.with_slugs)
        return self._among_slugs(queries, partial(slug_holders, self._site))

    def _among_slugs(
        self, queries: Sequence[Query], holders_of: Callable[[Collection[str]], list[Row]]
    ) -> ByKey:
        own_slugs = {slug_of(query.article) for query in queries if query.article} - {""}
        # A post gets the second form if another had its slug first. A draft has the key.
        slugs = {*own_slugs, *(f"{slug}-2" for slug in own_slugs), *_keys(queries)}
        holders = with_key_fields(self._site, holders_of(slugs))
        # The repeat guard wants the same rows, and picks among them by title.
        self.by_slug.update(dict.fromkeys(own_slugs, holders))
        return self._among_namesakes(holders, queries)

    def _by_namesakes(self, queries: Sequence[Query]) -> ByKey:
        titles = {query.article.title for query in queries if query.article}
        rows: list[Row] = []

        def by_field() -> None:
            for sighting in self._metadata.in_newest(_keys(queries)).values():
                rows.extend(sighting.rows)

        def by_title() -> None:
            holders = self._namesakes.with_titles(titles, len(self.expected))
            rows.extend(with_key_fields(self._site, holders))

        together(by_field, by_title)
        return self._among_namesakes(rows, queries)

    def _by_all_metadata(self, queries: Sequence[Query]) -> ByKey:
        return self._metadata.in_all(_keys(queries))

    def _by_old_slug_if_no_metadata(self, queries: Sequence[Query]) -> ByKey:
        if has_key_field(self._site, "post"):
            return dict.fromkeys(_keys(queries), ABSENT)
        return {key: self._by_old_slug(key) for key in _keys(queries)}

    def _by_shortcut(self, queries: Sequence[Query]) -> ByKey:
        keys = [query.key for query in queries if not self._has_no_namesake(query)]
        found = dict.fromkeys(_keys(queries), ABSENT)
        for key, sighting in zip(keys, in_parallel(self._by_old_slug, keys), strict=True):
            found[key] = Sighting(sighting.rows, sighting.hidden)
        return found

    def _has_no_namesake(self, query: Query) -> bool:
        """Whether every post's field was listed, and no post has the article's title."""
        may_list_posts = "post" in self._site.connect()
        if not (query.article and may_list_posts) or self._needs_search():
            return False
        return not self._namesakes.listed_with_titles("post", [query.article.title])

    def _by_old_slug(self, key: str) -> Sighting:
        sighting = caught(self.old_slugs.find, key)
        if isinstance(sighting, PressonceError):
            return Sighting(doubt=sighting)
        return sighting

    def _among_namesakes(self, rows: list[Row], queries: Sequence[Query]) -> ByKey:
        """Where the site has no metadata, only the old slug tells whose an unkeyed post is."""
        found = dict(among(rows, _keys(queries)))
        unkeyed = [row for row in rows if _is_live_post(row) and not keys_in(row)]
        if not unkeyed or has_key_field(self._site, "post"):
            return found
        titles = {title_letters(row) for row in unkeyed}
        slugs = {row.slug for row in unkeyed}
        for query in queries:
            if not query.article or found[query.key].rows:
                continue
            slug = slug_of(query.article)
            if letters(query.article.title) in titles or slugs & {slug, f"{slug}-2"}:
                found[query.key] = self._by_old_slug(query.key)
        return found


def _post_types(queries: Sequence[Query]) -> set[str]:
    """Return the types that the jobs' posts are meant to have, or are recorded as having."""
    wanted = {query.article.post_type for query in queries if query.article}
    return wanted | {query.receipt.post_type for query in queries if query.receipt}


def _has_failure(answer: Sightings | PressonceError) -> bool:
    """Whether a route failed in a way that a change at the site could explain."""
    if isinstance(answer, PressonceError):
        errors: list[PressonceError | None] = [answer]
    else:
        errors = [sighting.doubt for sightings in answer.values() for sighting in sightings]
    return any(isinstance(e, Failed) and not isinstance(e, LoginRefused) for e in errors)


def _keys(queries: Sequence[Query]) -> list[str]:
    return [query.key for query in queries]


def _is_live_post(row: Row) -> bool:
    return row.status == "publish" and row.type == "post"
