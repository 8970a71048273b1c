"""Recording a person's verdict on a job."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace

from pressonce._util import clock
from pressonce.destinations.capabilities import HiddenStamping, Stamping, require
from pressonce.destinations.protocol import Query, Session
from pressonce.engine import outcomes, phases
from pressonce.engine.election import original
from pressonce.engine.errand import Errand
from pressonce.engine.evidence import own_post
from pressonce.engine.looking import look_for
from pressonce.engine.options import RunOptions
from pressonce.engine.sweep import discard
from pressonce.engine.timing import Span
from pressonce.errors import Conflict, Deferred, PressonceError
from pressonce.ledger import Change, Intent, Ledger, Record
from pressonce.model.copy import Copy, Look, post_facts
from pressonce.model.receipt import Receipt


class Settlement:
    """The three verdicts on one job. Each raises `Deferred` while a worker is publishing it."""

    def __init__(
        self, session: Session, ledger: Ledger, options: RunOptions, job_id: str | None, key: str
    ) -> None:
        self._session = session
        self._options = options
        self._job_id = job_id
        self._key = key
        self._errand = Errand(ledger, options.timing)

    def adopt(self, reference: str) -> Receipt:
        """The post with this id or URL is the job's. It gets the job's stamps if it lacks them."""
        stamping = require(self._session, Stamping)
        with self._holding() as job:
            started = clock.now()
            post = stamping.resolve(reference)
            span = Span(started, clock.now())
            if post.key not in ("", job.key):
                said = f"Post {post.id} belongs to another job, {post.key}."
                raise Conflict(said, **post_facts(post))
            [stamped] = self._errand.send(
                "stamp",
                [replace(post, key=job.key)],
                phases.final_post_send_by(span, self._options.timing),
                lambda _: [self._stamp(stamping, post)],
            )
            if isinstance(stamped, PressonceError):
                raise stamped
            receipt = outcomes.receipt_for(stamped, job, "adopted")

            def edit(change: Change, record: Record) -> None:
                record.duplicates = []
                record.ignored = []
                change.keep(receipt, stamped, force=True)

            self._record(f"post {stamped.id}", edit)
        return receipt

    def retry(self) -> None:
        """Whatever the job left behind does not count, and it may be published again."""
        with self._holding() as job:
            look, span = self._look(Query(self._key, unread_send=job.intent.unread_send))
            post = original(look.copies)
            if post and post.state == "final":
                said = f"The job has post {post.id}, and a retry would make a second."
                raise Conflict(said, **post_facts(post))
            # A trashed leftover is ours to delete. The rest are a person's, and are passed over.
            leftovers = [copy for copy in look.copies if copy.never_live]
            send_by = phases.final_post_send_by(span, self._options.timing)
            for error in discard(self._errand, self._session, leftovers, send_by):
                if error:
                    raise error
            self._session.forget([self._key])

            def edit(change: Change, record: Record) -> None:
                theirs = [copy for copy in look.copies if copy.state != "staged" or copy.edited]
                record.ignored = [copy.id for copy in theirs]
                record.receipt = None
                record.baseline = None
                record.state = "idle"

            self._record("retry", edit)

    def drop(self) -> None:
        """It is not to be published. Raises `Conflict` if it has been already."""
        with self._holding() as job:
            # On a job that has its post, a drop can only mean that an alarm has been seen to.
            if not (job.alarm or job.duplicates):
                look, _ = self._look(Query(self._key, receipt=job.receipt))
                post = own_post(look, job)
                if post and post.state == "final":
                    raise Conflict(
                        f"The job already has post {post.id} ({post.status}), which dropping the "
                        "job would not take down. Nothing was changed. Remove it on the site.",
                        **post_facts(post),
                    )

            def edit(change: Change, record: Record) -> None:
                record.state = "done" if record.receipt else "dropped"
                record.duplicates = []

            self._record("drop", edit)

    def _stamp(self, stamping: Stamping, post: Copy) -> Copy:
        label = self._options.label
        if self._options.marker == "visible":
            return stamping.stamp(post, self._key, label)
        if isinstance(stamping, HiddenStamping):
            return stamping.stamp_hidden(post, self._key, label)
        stamped = stamping.stamp(post, self._key, label)
        if "marker" in stamped.stamps and "marker" not in post.stamps:
            warning = "This adapter cannot hide the marker that it added, so visitors see it."
            return replace(stamped, warnings=(*stamped.warnings, warning))
        return stamped

    @contextmanager
    def _holding(self) -> Iterator[Record]:
        with self._errand:
            job = self._errand.hold([self._key]).get(self._key)
            if not job:
                raise Deferred(
                    "A worker is publishing this job right now, or its last write may still be "
                    "running. Nothing was changed. Try again shortly."
                )
            job.job_id = job.job_id or self._job_id
            yield job

    def _look(self, query: Query) -> tuple[Look, Span]:
        [look], span = look_for(self._session, [query])
        # Where a route can never answer, the person's word stands in for it.
        is_unsure = look.doubt and not any(copy.state == "final" for copy in look.copies)
        if is_unsure and look.doubt and look.doubt.retryable:
            raise look.doubt
        return look, span

    def _record(self, verdict: str, edit: Callable[[Change, Record], None]) -> None:
        def settle(change: Change) -> None:
            record = change[self._key]
            if record.holder:
                raise Deferred("A worker has taken this job over. Look again, and then settle it.")
            record.job_id = record.job_id or self._job_id
            record.intent = Intent()
            record.alarm = ""
            record.note = ""
            edit(change, record)
            change.save(record, "settled", verdict)

        self._errand.finish(settle)
