"""Making old posts their jobs' own: the stamp, and the base for the first update."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from pressonce._util import clock
from pressonce._util.batches import answers
from pressonce._util.concurrency import chunks
from pressonce._util.deadline import pause, time_left, within
from pressonce.content.markup import letters, text_of
from pressonce.destinations.capabilities import OldPosts
from pressonce.destinations.protocol import Answer, Session, Submission
from pressonce.engine import outcomes, phases
from pressonce.engine.baseline import for_storing, is_same_status, last_save_of, values_of
from pressonce.engine.errand import Errand
from pressonce.engine.options import RunOptions
from pressonce.engine.timing import Span
from pressonce.engine.updates import first_write
from pressonce.errors import Deferred, PressonceError
from pressonce.ledger import Change, Ledger, Record
from pressonce.ledger.records import Baseline, FieldBase
from pressonce.model.article import PUBLIC
from pressonce.model.change import Wanted
from pressonce.model.copy import Copy
from pressonce.model.receipt import Receipt, Result

_SAVES_AT_ONCE = 25  # each runs the site's hooks
_STAMPS_AT_ONCE = 100  # where a stamp saves no post
_POLL = 0.5  # seconds
_AGAIN = "Running `adopt` again is safe."


class Claim(NamedTuple):
    """A job and the post that is to be its own. The post has the key if it is stamped already."""

    record: Record
    submission: Submission
    post: Copy
    has_side_effects: bool
    """Whether its stamp does more than add the key, as a save of the post does."""


def differences(post: Copy, submission: Submission) -> tuple[str, ...]:
    """Return a warning for each way in which the post plainly is not what the input says."""
    article = submission.article
    warnings = []
    for name, on_site, in_input in (
        ("title", post.title, article.title),
        ("text", text_of(post.body), text_of(article.html)),
    ):
        if letters(on_site) != letters(in_input):
            warnings.append(
                f"The site's {name} differs from the input's. It stays until an update changes "
                f"the {name}, so copy into the input whatever should last."
            )
    if not is_same_status(post.status, article.status):
        warnings.append(f"The post stays {post.status}, though the input says {article.status}.")
    return tuple(warnings)


class Takeover:
    """Stamps and records posts, a batch at a time. A kill at any point is mended by a rerun."""

    def __init__(
        self, session: Session, old_posts: OldPosts, ledger: Ledger, options: RunOptions
    ) -> None:
        self._session = session
        self._old_posts = old_posts
        self._ledger = ledger
        self._options = options
        # Long enough for the lease and the last write of a run that was killed.
        self._patience = 2 * options.timing.grace

    def take(self, claims: Sequence[Claim]) -> dict[str, Result]:
        """Return each job's receipt or error, by key."""
        results: dict[str, Result] = {}
        any_is_saved = any(claim.has_side_effects for claim in claims)
        for some in chunks(claims, _SAVES_AT_ONCE if any_is_saved else _STAMPS_AT_ONCE):
            with within(self._options.timeout):
                keys = [claim.record.key for claim in some]
                results.update(zip(keys, answers(self._take_batch, some), strict=True))
        return results

    def _take_batch(self, claims: Sequence[Claim]) -> list[Result]:
        results: dict[str, Result] = {}
        with Errand(self._ledger, self._options.timing) as errand:
            held = self._hold(errand, claims)
            stamped = []
            for claim, answer in zip(held, self._stamp(errand, held), strict=True):
                if isinstance(answer, PressonceError):
                    results[claim.record.key] = answer
                else:
                    stamped.append(claim._replace(post=answer))
            adopted = self._with_baselines(stamped)
            errand.finish(partial(_record, adopted))
        results.update((receipt.key, receipt) for _, _, receipt in adopted)
        busy = Deferred(f"Someone else is at work on this job or its post. {_AGAIN}")
        return [results.get(claim.record.key, busy) for claim in claims]

    def _with_baselines(self, claims: Sequence[Claim]) -> list[tuple[Claim, Baseline, Receipt]]:
        if not claims:
            return []
        posts = self._session.read_in_full([claim.post for claim in claims])
        wanted = self._session.wanted([claim.submission for claim in claims])
        adopted = []
        for claim, post, fields in zip(claims, posts, wanted, strict=True):
            # A save since the stamp is a person's, and must not pass for the base.
            if post.version == claim.post.version:
                base = _baseline(post, claim.submission, fields)
                adopted.append((claim, base, _receipt(claim, base)))
        return adopted

    def _hold(self, errand: Errand, claims: Sequence[Claim]) -> list[Claim]:
        """Return the claims whose jobs are ours now, and still as they were when matched."""
        keys = {claim.record.key for claim in claims}
        records = errand.hold(keys)
        while keys - records.keys() and self._patience > 0 and time_left() > _POLL:
            pause(_POLL)
            self._patience -= _POLL
            records |= errand.hold(keys - records.keys())
        return [claim for claim in claims if _is_same_job(claim.record, records)]

    def _stamp(self, errand: Errand, claims: Sequence[Claim]) -> list[Answer]:
        if not claims:
            return []
        started = clock.now()
        fresh = self._old_posts.read([claim.post for claim in claims])
        send_by = phases.final_post_send_by(Span(started, clock.now()), self._options.timing)

        replies: dict[str, Answer] = {}
        unstamped = []
        for claim, post in zip(claims, fresh, strict=True):
            key = claim.record.key
            if not post or not _is_same_post(claim.post, post, key):
                said = f"Post {claim.post.id} has changed since it was matched, and was left alone."
                replies[key] = Deferred(f"{said} {_AGAIN}")
            elif post.key:
                replies[key] = post
            else:
                unstamped.append(replace(post, key=key))

        submissions = {claim.record.key: claim.submission for claim in claims}

        def request(posts: Sequence[Copy]) -> Sequence[Answer]:
            return self._old_posts.stamp([(post, submissions[post.key]) for post in posts])

        sent = errand.send("stamp", unstamped, send_by, request)
        replies.update(zip((post.key for post in unstamped), sent, strict=True))
        return [replies[claim.record.key] for claim in claims]


def _is_same_job(before: Record, records: Mapping[str, Record]) -> bool:
    def progress(record: Record) -> tuple[object, ...]:
        is_dropped = record.state == "dropped"
        return record.receipt, record.baseline, record.intent.pending, is_dropped

    return before.key in records and progress(records[before.key]) == progress(before)


def _is_same_post(matched: Copy, now: Copy, key: str) -> bool:
    return now.key in ("", key) and now.state == "final" and now.words == matched.words


def _baseline(post: Copy, submission: Submission, wanted: Mapping[str, Wanted]) -> Baseline:
    """Return the base as if we had written this input, and the site had stored what it holds."""
    base = first_write(submission, wanted).after
    for name, want in wanted.items():
        stored = values_of(post).get(name, "")
        if isinstance(stored, frozenset):  # the other members are people's, and must stay
            stored &= frozenset(want.value or ())
        base.fields[name] = FieldBase(want.input, for_storing(stored))
    base.marker = post.fingerprint
    base.status = post.status
    base.last_save = last_save_of(post)
    base.was_public |= post.status in PUBLIC
    return base


def _record(adopted: Sequence[tuple[Claim, Baseline, Receipt]], change: Change) -> None:
    for claim, base, receipt in adopted:
        record = change[receipt.key]
        if record.holder:  # our lease ran out, and a worker has the job
            continue
        change.keep(receipt, claim.post, force=True)
        record.baseline = base
        record.source = record.source or claim.submission.article.source


def _receipt(claim: Claim, base: Baseline) -> Receipt:
    receipt = outcomes.receipt_for(claim.post, claim.record, "adopted")
    return receipt.model_copy(update={"fingerprint": base.fingerprint})
