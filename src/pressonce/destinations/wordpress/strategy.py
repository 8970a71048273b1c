"""Everything that is done one way on a stock site and another way with the companion plugin.

A site holds one `Strategy`, chosen when its API is discovered, so no caller asks whether the
plugin is there. The stock one is here, and the plugin's is in `companion/strategy.py`.
"""

from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING, NamedTuple, Protocol

from pressonce.destinations.protocol import Diagnosis, Query, Submission
from pressonce.destinations.wordpress.api import Fields, Row
from pressonce.destinations.wordpress.library.media import Media
from pressonce.errors import PressonceError
from pressonce.model.article import Article

if TYPE_CHECKING:
    from pressonce.destinations.wordpress.lookup.finder import Finder
    from pressonce.destinations.wordpress.lookup.sighting import Sightings
    from pressonce.destinations.wordpress.site import Site
    from pressonce.destinations.wordpress.xmlrpc.custom_fields import CustomFields


class NewPost(NamedTuple):
    """A post to create: the fields of its draft, and those that will make the draft final."""

    submission: Submission
    draft: Fields
    promotion: Fields
    media_ids: tuple[int, ...] = ()
    """In a blind create, the attachments that must become the post's before it is final."""


class PostChange(NamedTuple):
    """A change to a post that is final."""

    key: str
    seen: Row
    """The post as it was read, with its `meta` whole."""
    fields: Fields
    """Only what changes. In `meta`, None deletes a field. The status may be "trash"."""
    memo: str
    """If empty, the post's memo stays."""


def is_sticky_promote(fields: Fields) -> bool:
    """Whether this write clears a seal and sticks the post, which REST would refuse."""
    return "password" in fields and bool(fields.get("sticky"))


def without_sticky(fields: Fields) -> Fields:
    """Return the other fields."""
    return {name: value for name, value in fields.items() if name != "sticky"}


class Strategy(Protocol):
    """How keys are found and posts are written on one site."""

    find_reads_neighbours: bool
    """Whether `find` also reads the newest titles, and the holders of the articles' slugs."""

    def find(self, queries: Sequence[Query], finder: Finder) -> Sightings:
        """Return each route's answer by key. `finder` holds what this call has seen so far."""

    def try_each_route(self, query: Query, finder: Finder) -> dict[str, bool]:
        """Return, by name, whether each way of finding a post finds this one by itself."""

    def may_create_blind(self, article: Article) -> bool:
        """Return whether the article may be sent with no lookup first."""

    def upload_blind(self, submission: Submission) -> list[Media]:
        """Return the attachment of each file of an article that may be created blind.

        Raises, with nothing uploaded, if the site would turn that create away.
        """

    def create(self, posts: Sequence[NewPost]) -> list[Row | PressonceError]:
        """Create the drafts. Return each post as stored, which may be final already."""

    def change(self, changes: Sequence[PostChange]) -> list[Row | PressonceError] | None:
        """Make each change whole, or answer `Deferred` if its post is no longer as it was seen.

        Return None, with nothing sent, if the site cannot make a write conditional.
        """

    def was_promoted_by_create(self, row: Row, key: str) -> bool:
        """Return whether the site itself checked this new post and made it final."""

    def native_fields(self, post_type: str, names: Collection[str]) -> set[str]:
        """Return those custom fields that a create or an update can carry."""

    def request_body(self, post_type: str, fields: Fields) -> Fields:
        """Return the fields in the form that a REST write sends them."""

    def side_channel(self) -> CustomFields | None:
        """Return the way to the custom fields that are not native, if one is needed and open."""

    def forget(self, keys: Sequence[str]) -> None:
        """Drop what the site remembers of these keys apart from their posts."""

    def diagnose(self) -> Diagnosis:
        """Return the doctor's finding on how posts are looked up."""


class StockStrategy(Strategy):
    """Uses only what WordPress itself offers."""

    find_reads_neighbours = True

    def __init__(self, site: Site) -> None:
        self._site = site

    def find(self, queries: Sequence[Query], finder: Finder) -> Sightings:
        return finder.find_on_stock(queries)

    def try_each_route(self, query: Query, finder: Finder) -> dict[str, bool]:
        return finder.try_each_route(query)

    def may_create_blind(self, article: Article) -> bool:
        return False

    def upload_blind(self, submission: Submission) -> list[Media]:
        raise NotImplementedError

    def create(self, posts: Sequence[NewPost]) -> list[Row | PressonceError]:
        drafts = [(post.submission.article.post_type, post.draft) for post in posts]
        return self._site.api.create(drafts)

    def change(self, changes: Sequence[PostChange]) -> list[Row | PressonceError] | None:
        return None

    def was_promoted_by_create(self, row: Row, key: str) -> bool:
        return False

    def native_fields(self, post_type: str, names: Collection[str]) -> set[str]:
        return self._site.api.native_fields(post_type, names)

    def request_body(self, post_type: str, fields: Fields) -> Fields:
        return without_sticky(fields) if is_sticky_promote(fields) else fields

    def side_channel(self) -> CustomFields | None:
        return self._site.custom_fields()

    def forget(self, keys: Sequence[str]) -> None:
        """A stock site keeps a key only on its post, so there is nothing to drop."""

    def diagnose(self) -> Diagnosis:
        if self._site.search_works():
            return Diagnosis("Search", "ok", "no sign of a plugin that breaks it")
        return Diagnosis(
            "Search",
            "warning",
            "misses a word that is there, so every post is listed instead",
            "Exempt the API from the search plugin, or install the companion plugin.",
        )
