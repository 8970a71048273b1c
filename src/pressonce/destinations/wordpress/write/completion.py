"""Giving a final post the custom fields, and the stickiness, that its first publish could not.

An absent field may also be one that a person deleted, so each needs evidence that it never landed:
the ledger's receipt warns of it, or the key's own field, which goes in the same edit, is absent
and was never seen. A field that is on the post, with any value, is left alone.
"""

import ast
import math
import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from pressonce._util.deadline import starting_by
from pressonce.destinations.protocol import Answer, Query, Submission
from pressonce.destinations.requests import Pairs
from pressonce.destinations.wordpress.api import KEY_FIELD, Row
from pressonce.destinations.wordpress.site import Site
from pressonce.destinations.wordpress.write import drafts, sticky
from pressonce.destinations.wordpress.write.fields import fields_sent_apart, write_fields
from pressonce.destinations.wordpress.write.meta_values import is_same
from pressonce.errors import PressonceError
from pressonce.model.article import Article
from pressonce.model.copy import Copy
from pressonce.model.receipt import Receipt

# Ledgers hold this warning of `drafts.dropped`, so its wording must stay readable.
_NOT_KEPT = re.compile(r"The site did not keep the custom field ('.*'|\".*\")\. ")
_GIVEN_UP = "The post was left without the custom field "


def with_sticky_lack(post: Copy, row: Row, query: Query) -> Copy:
    """Return the post, marked if its first publish stopped before it was made sticky."""
    marked = replace(post, lacks=(*post.lacks, sticky.NAME))
    if query.receipt:
        was_delayed = query.receipt.post_id == post.id and sticky.DELAYED in query.receipt.warnings
        return marked if was_delayed and not row.sticky else post
    article = query.article
    if not (article and sticky.is_lacking(row, article)):
        return post
    if post.fingerprint not in (None, article.fingerprint):
        return post  # the input that made it may not have asked for that
    if post.fingerprint and sticky.was_never_set(row, article):
        return marked
    return replace(post, warnings=(*post.warnings, sticky.IN_DOUBT))


def with_recorded_lacks(site: Site, post: Copy, receipt: Receipt) -> Copy:
    """Return the post with what its receipt says it lacks, and the warnings that still stand."""
    if receipt.post_id != post.id or post.fingerprint not in (None, receipt.fingerprint):
        return post  # the receipt tells of another write
    standing = []
    names = []
    for said in receipt.warnings:
        not_kept = _NOT_KEPT.match(said)
        if not_kept:
            names.append(ast.literal_eval(not_kept[1]))
        if not_kept or said.startswith(_GIVEN_UP):
            standing.append(said)
    has_had_key = "metadata" in (*receipt.stamps, *post.stamps)
    if not has_had_key and _given_up(KEY_FIELD) not in standing:
        names.append(KEY_FIELD)
    post = replace(post, warnings=tuple(dict.fromkeys([*post.warnings, *standing])))
    if names and _has_channel(site):
        return replace(post, lacks=tuple(names))
    return post


def with_seen_lacks(site: Site, post: Copy, row: Row, article: Article) -> Copy:
    """Return a post that no receipt tells of, marked if it shows no sign of its fields' edit."""
    if "metadata" in post.stamps or not (article.custom_fields and _has_channel(site)):
        return post
    sent_apart = fields_sent_apart(site, article)
    if sent_apart and sent_apart.keys().isdisjoint(row.meta):
        return replace(post, lacks=(KEY_FIELD,))
    return post


def complete(site: Site, posts: Pairs) -> list[Answer]:
    """Add to each post the fields that it never had. Raises `Deferred` if they are delayed."""
    posts = [(_stuck(site, post), submission) for post, submission in posts]
    unfinished = [(post, submission) for post, submission in posts if post.lacks]
    finished = {post.key: post for post in _add_custom_fields(site, unfinished)}
    return [finished.get(post.key, post) for post, _ in posts]


def _stuck(site: Site, post: Copy) -> Copy:
    if sticky.NAME not in post.lacks:
        return post
    row = site.api.get(post.post_type, int(post.id))
    refusal = drafts.surprises(sticky.set_on_final(site, row), {"sticky": True}) if row else ()
    lacks = tuple(name for name in post.lacks if name != sticky.NAME)
    return replace(post, lacks=lacks, warnings=post.warnings + refusal)


def _add_custom_fields(site: Site, posts: Pairs) -> list[Copy]:
    rows = [Row(id=int(post.id), type=post.post_type, status=post.status) for post, _ in posts]
    rows = site.with_all_fields(rows)
    wanted = [
        (row, _never_landed(site, post, submission, row.meta))
        for row, (post, submission) in zip(rows, posts, strict=True)
    ]
    with starting_by(math.inf):  # the edit saves no post, so it needs no fresh look
        written = write_fields(site, wanted, is_new=True)
    return [
        _completed(post, written.rows[row.id], {*post.lacks, *fields}, written.warnings)
        for (post, _), (row, fields) in zip(posts, wanted, strict=True)
    ]


def _never_landed(
    site: Site, post: Copy, submission: Submission, stored: Mapping[str, Any]
) -> dict[str, Any]:
    names = set(post.lacks)
    if KEY_FIELD in names and KEY_FIELD not in stored:
        sent_apart = fields_sent_apart(site, submission.article)
        has_landed = any(is_same(stored.get(name), value) for name, value in sent_apart.items())
        if not has_landed:
            names.update(sent_apart)
        elif names == {KEY_FIELD}:
            names.clear()  # the edit arrived, so a person deleted the key
    fields = drafts.custom_fields(site, submission)
    return {name: value for name, value in fields.items() if name in names - stored.keys()}


def _completed(post: Copy, row: Row, names: set[str], trouble: tuple[str, ...]) -> Copy:
    """Return the post with its warnings brought up to date. What is still absent stays so."""
    warnings = [said for said in post.warnings if not _NOT_KEPT.match(said)]
    warnings += [_given_up(name) for name in sorted(names - row.meta.keys())]
    stamps = set(post.stamps)
    if row.meta.get(KEY_FIELD) == post.key:
        stamps.add("metadata")
    return replace(post, lacks=(), stamps=tuple(sorted(stamps)), warnings=(*warnings, *trouble))


def _has_channel(site: Site) -> bool:
    try:
        return site.strategy.side_channel() is not None
    except PressonceError:  # the post is live, and a later run can try again
        return False


def _given_up(name: str) -> str:
    return f"{_GIVEN_UP}{name!r}: the site refuses it, or a person deleted it."
