"""Submit a link to Hacker News at most once, with a submit function of your own.

    HN_USER=name python hacker_news.py my_module:submit "A title" https://example.com/a-post/

`submit(title, url)` returns the story's id if it read one. It raises `pressonce.NotSent` only if
it is sure that nothing was submitted. This is safe to kill and rerun, with the same ledger.
"""

import sys
from os import environ
from pkgutil import resolve_name

from pressonce import Article, OneShot, PressonceError, Publisher, Sent
from pressonce.destinations.hackernews import API_ROOT, HackerNewsCheck


def submit_once(submit, title, url):
    def send(article, key):
        story_id = submit(article.title, article.canonical_url)
        if story_id is None:
            return None  # no link is better than a wrong one
        return Sent(str(story_id), f"https://news.ycombinator.com/item?id={story_id}")

    user = environ["HN_USER"]
    check = HackerNewsCheck(user, api_root=environ.get("HN_API_ROOT", API_ROOT))
    with Publisher(OneShot(f"hacker-news/{user}", send, check=check)) as publisher:
        # The link is the job, so a rerun with a better title is not a second story.
        story = Article(title=title, canonical_url=url)
        return publisher.publish(story, job_id=url, if_changed="adopt")


function_name, title, url = sys.argv[1:]
try:
    receipt = submit_once(resolve_name(function_name), title, url)
except PressonceError as error:
    print(error, file=sys.stderr)
    sys.exit(error.exit_code)
print(receipt.outcome, receipt.url or "")
