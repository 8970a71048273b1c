"""Making a new post sticky, which REST refuses while the draft has its seal for a password.

The companion plugin does it just before the publish hooks. Without the plugin, XML-RPC does it to
the sealed draft. Where neither can, it takes a save of the final post, which a retry makes up for.
"""

import math
from collections.abc import Sequence
from contextlib import suppress

from pressonce._util.batches import caught
from pressonce._util.deadline import starting_by
from pressonce.destinations.wordpress.api import Fields, Row
from pressonce.destinations.wordpress.site import Site
from pressonce.errors import Deferred, Failed, PressonceError
from pressonce.model.article import Article

NAME = "sticky setting"
DELAYED = "The post is not sticky yet. Publish it again to finish that."
IN_DOUBT = "The post is not sticky. It was left so, as a person may have unstuck it."


def is_lacking(row: Row, article: Article) -> bool:
    """Whether the article asks for a sticky post, and this one could be but is not."""
    return bool(article.sticky) and row.type == "post" and not row.sticky


def was_never_set(row: Row, article: Article) -> bool:
    """Whether nobody can have unstuck the post, as it was not saved after it was made final.

    A date of the article's own hides when that was.
    """
    has_own_date = article.date or article.local_date
    return is_lacking(row, article) and not (has_own_date or row.was_dated or row.is_floating)


def set_on_drafts(site: Site, drafts: Sequence[Row], *, sticky: bool) -> None:
    """Stick or unstick sealed drafts with no save, if the site has a way."""
    if drafts and site.strategy.side_channel():
        with suppress(Failed):  # the promote's reply shows whether it held
            site.ask_xmlrpc(lambda channel: channel.set_sticky(drafts, sticky=sticky))


def set_on_final(site: Site, post: Row) -> Row:
    """Return the post, sticky unless the site refuses. Raises `Deferred` if that is delayed."""
    fields: Fields = {"sticky": True}
    if post.tags:  # a save that leaves them out can swap them: see quirks.py
        fields["tags"] = list(post.tags)
    with starting_by(math.inf):  # it ends a write that has passed the gate
        reply = caught(lambda row: site.api.change(row, fields), post)
    if isinstance(reply, Deferred):
        raise reply
    return post if isinstance(reply, PressonceError) else reply
