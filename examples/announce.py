"""Publish a file to WordPress, then announce its live URL on Bluesky.

    python announce.py post.md

It is safe to kill and rerun at any point. Set PRESSONCE_URL, PRESSONCE_USER, PRESSONCE_PASSWORD,
BLUESKY_HANDLE, BLUESKY_PASSWORD and, for your own PDS, BLUESKY_URL.
"""

import sys
from os import environ

from pressonce import Article, Bluesky, PressonceError, Publisher, WordPress
from pressonce.sources import read_jobs


def announce(path):
    [(job_id, article)] = read_jobs([path])
    blog = WordPress(
        environ["PRESSONCE_URL"],
        user=environ["PRESSONCE_USER"],
        password=environ["PRESSONCE_PASSWORD"],
    )
    with Publisher(blog) as publisher:
        post = publisher.publish(article, job_id=job_id)
    # Go by the receipt, not by "created": a rerun adopts the post, and may still owe its
    # announcement.
    if not post.is_live:
        return f"{post.url} is {post.status}. Run this again once it is live."
    pds = environ.get("BLUESKY_URL", "https://bsky.social")
    bluesky = Bluesky(pds, user=environ["BLUESKY_HANDLE"], password=environ["BLUESKY_PASSWORD"])
    with Publisher(bluesky) as publisher:
        card = Article(title=article.title, excerpt=article.excerpt, canonical_url=post.url)
        # If an editor has changed the URL since, the announcement that is out stays the only one.
        announcement = publisher.publish(card, job_id=job_id, if_changed="adopt")
    return f"{post.url} is announced at {announcement.url}"


try:
    print(announce(sys.argv[1]))
except PressonceError as error:
    print(error, file=sys.stderr)
    sys.exit(error.exit_code)
