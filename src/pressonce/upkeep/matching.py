"""Which old post each job is, in time linear in jobs plus posts. It does no I/O.

A title or a slug is a post's *name*. The two count as one sign, as a slug is made from a title.

    the same text and a name     sure, if just one post has that
    a name, and nearly the text  sure, if no other post has the job's title or slug
    a name alone, or text alone  doubtful

A post that two jobs are sure of is doubtful for both.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from pressonce._util.digest import digest
from pressonce.content.markup import letters, text_of
from pressonce.content.similarity import similarity
from pressonce.model.copy import Copy

_NEARLY = 0.8
_RUN = 8  # letters; any two long texts in one language share most of their shorter runs
_MOST_NAMED = 5  # posts or jobs in a reason


class Signs(NamedTuple):
    """What a job or a post is known by. An empty sign matches nothing."""

    slug: str
    title: str
    text: str

    def shared_with(self, other: Signs) -> tuple[str, ...]:
        both = zip(self._fields, self, other, strict=True)
        return tuple(name for name, mine, theirs in both if mine and mine == theirs)


class Pairing(NamedTuple):
    """What was found for one job."""

    posts: tuple[Copy, ...] = ()
    """Its post, or the first few that may be."""
    shared: tuple[str, ...] = ()
    doubt: str = ""


class _Entry(NamedTuple):
    post: Copy
    signs: Signs


_Index = defaultdict[Signs, list[_Entry]]


def signs_of(slug: str, title: str, body: str) -> Signs:
    # Posts that are only pictures all read alike, so their markup stands in.
    text = letters(text_of(body)) or body.strip()
    return Signs(slug, letters(title), text and digest(text))


def pair(
    jobs: Mapping[str, tuple[Signs, str]], posts: Iterable[tuple[Copy, Signs]]
) -> dict[str, Pairing]:
    """Return a pairing for each job id, from each job's signs and body."""
    sought = {part for signs, _ in jobs.values() for part in _parts(signs)}
    index: _Index = defaultdict(list)
    for post, signs in posts:
        for part in sought.intersection(_parts(signs)):
            if len(index[part]) < _MOST_NAMED:
                index[part].append(_Entry(post, signs))

    pairings = {job_id: _pair_one(signs, body, index) for job_id, (signs, body) in jobs.items()}
    claimants = defaultdict(list)
    for job_id, pairing in pairings.items():
        if pairing.posts and not pairing.doubt:
            claimants[pairing.posts[0].id].append(job_id)
    for post_id, job_ids in claimants.items():
        if len(job_ids) > 1:
            doubt = f"several jobs match post {post_id}: {', '.join(job_ids[:_MOST_NAMED])}"
            for job_id in job_ids:
                pairings[job_id] = pairings[job_id]._replace(doubt=doubt)
    return pairings


def _parts(signs: Signs) -> list[Signs]:
    return [*_text_and_name(signs), *_names(signs), *_text(signs)]


def _names(signs: Signs) -> list[Signs]:
    names = [Signs(signs.slug, "", ""), Signs("", signs.title, "")]
    return [name for name in names if any(name)]


def _text(signs: Signs) -> list[Signs]:
    return [Signs("", "", signs.text)] if signs.text else []


def _text_and_name(signs: Signs) -> list[Signs]:
    return [name._replace(text=signs.text) for name in _names(signs) if signs.text]


def _pair_one(signs: Signs, body: str, index: _Index) -> Pairing:
    def having(parts: list[Signs]) -> list[_Entry]:
        return list({entry.post.id: entry for part in parts for entry in index[part]}.values())

    entries = having(_text_and_name(signs)) or having([*_names(signs), *_text(signs)])
    posts = tuple(entry.post for entry in entries[:_MOST_NAMED])
    if not entries:
        return Pairing()
    if len(entries) > 1:
        ids = ", ".join(post.id for post in posts)
        return Pairing(posts, doubt=f"several posts could be it, such as {ids}")

    [(post, its_signs)] = entries
    shared = signs.shared_with(its_signs)
    if "text" in shared and len(shared) > 1:
        return Pairing(posts, shared)
    if "text" not in shared and similarity(_runs(body), _runs(post.body)) >= _NEARLY:
        return Pairing(posts, (*shared, "most of the text"))
    return Pairing(posts, shared, f"post {post.id} shares only its {' and '.join(shared)}")


def _runs(body: str) -> frozenset[str]:
    text = letters(text_of(body))
    return frozenset(text[start : start + _RUN] for start in range(len(text) - _RUN + 1))
