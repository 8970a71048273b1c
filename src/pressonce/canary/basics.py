"""The first checks: one post written step by step, so that a failure names its cause."""

import secrets
import time

from pressonce.canary.posts import CanaryPosts
from pressonce.canary.trial import Disproved, Trial, Weak, copies_of
from pressonce.destinations.capabilities import Drafts, require
from pressonce.destinations.protocol import Query, Session, Submission
from pressonce.errors import PressonceError
from pressonce.model.key import key_for


def check_basics(trial: Trial, posts: CanaryPosts) -> float | None:
    """Return a grace period that suits the site's speed, or None if the canary cannot go on."""
    session = trial.destination.open(writing=True)

    with trial.check("marker") as check:
        submission, refusal = _prepare(trial, posts, session)
        query = Query(submission.key, submission.article)
        routes_before = session.routes(query)
        # A site that caches lookups now holds a miss, which the next check will expose.
        session.look([query])
        started = time.monotonic()
        draft = posts.track(refusal or session.stage([submission])[0])
        if "marker" not in draft.stamps:
            raise Disproved(
                "The site removed the visible marker, so a retry could not find the post."
            )
        check.detail = f"read back from post {draft.id}"
    if check.state != "pass":
        return None

    with trial.check("draft") as check:
        copies = copies_of(session, query)
        if not copies:
            raise Disproved(
                f"A lookup missed post {draft.id} just after it was saved: "
                "lookups are stale or filtered."
            )
        # A look must fit well into a sixth of the grace period, with other checks running.
        # No check waits one out, so a long one costs nothing.
        grace = max(30.0, 18 * (time.monotonic() - started))
        post = draft
        if draft.state == "staged":
            [answer] = require(session, Drafts).promote([(copies[0], submission)])
            post = posts.track(answer)
        check.detail = f"found post {draft.id} at once"
    if check.state != "pass":
        return None

    with trial.check("metadata") as check:
        if "metadata" not in post.stamps:
            weakness = "Only the marker identifies a post here, and an editor can delete it."
            raise Weak(f"{weakness} {trial.destination.stamp_advice}".strip())
        check.detail = f"read back from post {post.id}"

    with trial.check("routes") as check:
        routes_after = session.routes(query)
        wrong = [name for name, hit in routes_after.items() if routes_before.get(name) or not hit]
        if wrong:
            names = " and by ".join(wrong)
            raise Disproved(f"The lookup by {names} is stale or filtered: it did not go miss, hit.")
        check.detail = ", ".join(routes_after)
    if check.state != "pass":
        return None
    return grace


def _prepare(
    trial: Trial, posts: CanaryPosts, session: Session
) -> tuple[Submission, PressonceError | None]:
    """Choose a status that this user may set. Return the submission, and why not if none is."""
    for status in trial.destination.quiet_statuses[:2]:
        posts.status = status
        job_id, article = posts.job("basics")
        token = secrets.token_hex(4)
        submission = Submission(
            key_for(job_id),
            article,
            article.fingerprint,
            trial.label,
            token,
            hides_marker=trial.hides_marker,
        )
        refusal = session.check([article])[0] or session.prepare([submission])[0]
        if not refusal:
            break
    return submission, refusal
