"""What the plugins' fields need just before a post's own write, which cannot carry it.

No step saves the post and each can be repeated, so a retry simply takes them all again.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from pressonce._util.batches import caught
from pressonce._util.concurrency import in_parallel
from pressonce.destinations.protocol import Answer, Submission
from pressonce.destinations.requests import Pairs
from pressonce.destinations.wordpress.site import Site
from pressonce.destinations.wordpress.write.fields import holding_up_the_post
from pressonce.destinations.wordpress.write.plugins import language, seo
from pressonce.errors import Failed, PressonceError
from pressonce.model.article import Article
from pressonce.model.copy import Copy

_Write = Callable[[Pairs], list[Answer]]
_Pair = tuple[Copy, Submission]


def check(site: Site, article: Article) -> None:
    """Raise `Failed` if the site's plugins cannot take the article."""
    lacks_seo = seo.is_asked(article) and not seo.plugin_of(site)
    lacks_language = article.language and not site.languages()
    if lacks_seo or lacks_language:
        site.confirm_namespaces()  # the plugin may be newer than what is remembered
    language.check(site, article)


def promote(site: Site, write: _Write, drafts: Pairs) -> list[Answer]:
    """Finish each draft's fields, and `write` those that are not held up."""
    return _write_after(partial(_before_promote, site), write, drafts)


def update(site: Site, write: _Write, posts: Pairs) -> list[Answer]:
    """Carry out the plugins' part of each edit, and `write` the posts that may go on."""
    return _write_after(partial(_before_update, site), write, posts)


def _before_promote(site: Site, pair: _Pair) -> list[str]:
    draft, submission = pair
    fields = seo.protected_fields(site, submission.article, None)
    with holding_up_the_post():
        warnings = language.check_draft(site, draft, submission.article)
        return warnings + _write_protected(site, draft, fields)


def _before_update(site: Site, pair: _Pair) -> list[str]:
    post, submission = pair
    assert submission.edit is not None
    fields = seo.protected_fields(site, submission.article, submission.edit)
    with holding_up_the_post():
        warnings = language.check_update(site, post, submission.article, submission.edit)
        return warnings + _write_protected(site, post, fields)


def _write_protected(site: Site, post: Copy, fields: dict[str, str]) -> list[str]:
    """Return a warning if Rank Math refuses the fields. Raises `Deferred` if they are delayed."""
    if not fields:
        return []
    body = {"objectType": "post", "objectID": int(post.id), "meta": fields}
    try:
        site.post_to_plugin(f"/{seo.RANK_MATH.namespace}/updateMeta", body)
    except Failed as error:
        return [f"Rank Math did not take {', '.join(fields)}. {error}"]
    return []


def _write_after(step: Callable[[_Pair], list[str]], write: _Write, posts: Pairs) -> list[Answer]:
    """Take the step for each post. Its error is that post's answer, and its warnings join one."""
    results = in_parallel(partial(caught, step), posts)
    ready = [pair for pair, result in zip(posts, results, strict=True) if isinstance(result, list)]
    written = iter(write(ready) if ready else ())
    answers: list[Answer] = []
    for result in results:
        if isinstance(result, PressonceError):
            answers.append(result)
            continue
        answer = next(written)
        if isinstance(answer, Copy):
            answer = replace(answer, warnings=(*answer.warnings, *result))
        answers.append(answer)
    return answers
