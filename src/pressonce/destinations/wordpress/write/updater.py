"""WordPress's side of the merge: what an article wants, what a post holds, and the change."""

from collections.abc import Sequence
from dataclasses import replace

from pressonce._util.batches import answers, each
from pressonce.destinations.protocol import Answer, Submission
from pressonce.destinations.requests import Pairs
from pressonce.destinations.wordpress.api import MEMO_FIELD, Fields, Row, SiteError
from pressonce.destinations.wordpress.lookup.rereading import rows_by_id
from pressonce.destinations.wordpress.site import Site
from pressonce.destinations.wordpress.strategy import PostChange
from pressonce.destinations.wordpress.write import drafts, field_table
from pressonce.destinations.wordpress.write.changer import PostChanger
from pressonce.destinations.wordpress.write.composer import Composer
from pressonce.destinations.wordpress.write.plugins import language, seo
from pressonce.destinations.wordpress.write.read_back import in_full
from pressonce.destinations.wordpress.write.writer import PostWriter
from pressonce.errors import Deferred, PressonceError
from pressonce.model.change import StatusChange, Wanted
from pressonce.model.copy import Copy
lazy from pressonce.destinations.wordpress.write.slips import put_back_unheard_slip


class PostUpdater:
    """The methods of `Session` that serve a change to a final post."""

    def __init__(self, site: Site, composer: Composer, writer: PostWriter) -> None:
        self._site = site
        self._composer = composer
        self._writer = writer
        self._changer = PostChanger(site)
        self._seen: dict[tuple[str, str], Row] = {}
        self._read_in_full: dict[str, Row] = {}

    def saw(self, key: str, row: Row) -> None:
        """Keep the row that a look found, so that a change need not read it again."""
        self._seen[key, str(row.id)] = row

    def wanted(self, submissions: Sequence[Submission]) -> list[dict[str, Wanted]]:
        prepared = self._writer.composed
        unprepared = {each.key: each.article for each in submissions if each.key not in prepared}
        foreseen = self._composer.foresee(list(unprepared.values()))
        by_key = dict(zip(unprepared, foreseen, strict=True))
        asked = []
        for submission in submissions:
            article = submission.article
            composed = by_key.get(submission.key) or prepared[submission.key].fields
            seen = self._read_in_full.get(submission.key)
            asked.append(
                field_table.wanted(article, composed | drafts.placing(article), seen)
                | seo.wanted(self._site, article)
                | language.wanted(self._site, article)
            )
        return asked

    def read_in_full(self, posts: Sequence[Copy]) -> list[Copy]:
        self._read_unseen(posts)
        rows = self._site.with_all_fields([self._row_of(post) for post in posts])
        rows = self._site.api.with_other_fields(rows)
        copies = []
        for post, row in zip(posts, rows, strict=True):
            self.saw(post.key, row)
            memo = str(row.meta.get(MEMO_FIELD) or "")
            self._read_in_full[post.key] = row
            copy = in_full(post, row)
            # Every post has a comment status, so one that no baseline knows is no sign of a person.
            vouched = copy.vouched | {field_table.COMMENT_STATUS}
            copies.append(replace(copy, memo=memo, vouched=vouched))
        return copies

    def update(self, posts: Pairs) -> list[Answer]:
        slips = each(self._check_unheard_write, posts)
        clear = [pair for pair, slip in zip(posts, slips, strict=True) if not slip]
        replies = iter(answers(self._update, clear))
        return [slip or next(replies) for slip in slips]

    def _check_unheard_write(self, pair: tuple[Copy, Submission]) -> None:
        post, submission = pair
        if submission.edit and submission.edit.unheard:
            put_back_unheard_slip(self._site, self._row_of(post), submission.edit.unheard)

    def _update(self, posts: Pairs) -> list[Answer]:
        changes = []
        for post, submission in posts:
            seen = self._row_of(post)
            fields = drafts.update(
                self._site, submission, self._writer.composed[post.key].fields, seen
            )
            changes.append(PostChange(post.key, seen, fields, submission.memo))
        grace = max(submission.grace for _, submission in posts)
        replies = self._changer.change(changes, grace=grace)
        return [
            self._updated(reply, submission, change.fields)
            for reply, (_, submission), change in zip(replies, posts, changes, strict=True)
        ]

    def set_status(self, posts: Sequence[tuple[Copy, StatusChange]]) -> list[Answer]:
        changes = []
        for post, status in posts:
            seen = self._row_of(post)
            fields = drafts.status_change(status, seen, self._site.http.now())
            changes.append(PostChange(post.key, seen, fields, status.memo))
        replies = self._changer.change(changes, grace=max(status.grace for _, status in posts))
        return [
            self._answer(reply, change.key, change.fields)
            for reply, change in zip(replies, changes, strict=True)
        ]

    def _read_unseen(self, posts: Sequence[Copy]) -> None:
        """Read the posts that did not come from a look, such as those just adopted."""
        unseen = [post for post in posts if (post.key, post.id) not in self._seen]
        rows = rows_by_id(self._site, [(post.post_type, post.id) for post in unseen])
        for post in unseen:
            if post.id not in rows:
                raise Deferred(f"Post {post.id} was just seen, but can no longer be read.")
            self.saw(post.key, rows[post.id])

    def _row_of(self, post: Copy) -> Row:
        return self._seen[post.key, post.id]

    def _updated(self, reply: Row | PressonceError, submission: Submission, sent: Fields) -> Answer:
        if isinstance(reply, SiteError):
            return drafts.explained(reply, submission.article)
        if isinstance(reply, PressonceError):
            return reply
        composed = self._writer.composed[submission.key]
        if "content" in sent:  # the body is compared without its marker
            sent = sent | {"content": composed.fields["content"]}
        dropped = drafts.dropped(reply, submission, sent, sent.get("meta", {}))
        return self._answer(reply, submission.key, sent, composed.warnings + dropped)

    def _answer(
        self, reply: Row | PressonceError, key: str, sent: Fields, warnings: tuple[str, ...] = ()
    ) -> Answer:
        if isinstance(reply, PressonceError):
            return reply
        copy = in_full(self._writer.copy_of(reply, key, is_reply=True), reply)
        return replace(copy, warnings=copy.warnings + warnings + drafts.surprises(reply, sent))
