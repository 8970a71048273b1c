"""URLs that will lead to posts which do not exist yet, under any permalink setting."""

from collections import Counter
from collections.abc import Sequence
from urllib.parse import quote, unquote

import httpx

from pressonce.content.key_pattern import PREFIX
from pressonce.destinations.wordpress.address import uncached
from pressonce.destinations.wordpress.lookup.addresses import post_at
from pressonce.destinations.wordpress.lookup.namesakes import slug_holders, slug_of
from pressonce.destinations.wordpress.site import Site
from pressonce.model.article import Job
from pressonce.model.key import key_for
from pressonce.model.receipt import Receipt

# Spelled so, a key in a link is found by no search for keys.
_ESCAPED_PREFIX = "".join(f"%{byte:02X}" for byte in PREFIX.encode())


def urls_in_advance(site: Site, jobs: Sequence[Job]) -> list[str | None]:
    """Return a URL for each job, or None where any that can be given might lead to another post."""
    slugs = [slug_of(job.article) for job in jobs]
    holders = Counter(slugs)
    site.connect()
    if site.api.finds_slugs:
        holders.update(unquote(row.slug) for row in slug_holders(site, set(slugs) - {""}))
    urls = []
    for job, slug in zip(jobs, slugs, strict=True):
        post_type = job.article.post_type
        is_free = bool(slug) and holders[slug] == 1
        # WordPress makes a slug from other letters by rules that depend on the site's language.
        is_sure = (
            is_free and site.api.finds_slugs and (job.article.slug or job.article.title).isascii()
        )
        if post_type == "post" and not is_sure:
            # A post redirects from the key that it was staged under. Pages do not.
            query = "name=" + key_for(job.job_id).replace(PREFIX, _ESCAPED_PREFIX, 1)
        elif not is_free:
            query = ""
        elif post_type == "page":
            query = f"pagename={quote(slug)}"
        elif post_type == "post":
            query = f"name={quote(slug)}"
        else:
            query = f"post_type={quote(post_type)}&name={quote(slug)}"
        urls.append(f"{site.home}?{query}" if query else None)
    return urls


def leads_to(site: Site, url: str, receipt: Receipt) -> bool:
    """Whether a visitor who follows a URL that was given in advance gets to this post."""
    given = httpx.URL(url)
    link = httpx.URL(receipt.url or "")
    if given.params.get("name") == link.path.rstrip("/").rpartition("/")[2]:
        return True
    page = given.params.get("pagename")
    if page and link.path.rstrip("/") == site.home.path.rstrip("/") + f"/{page}":
        return True
    reply = site.http.read("HEAD", given.copy_merge_params(uncached()))
    if not reply.has_redirect_location:
        # With plain permalinks the post is served on the spot, and names itself in a header.
        return reply.is_success and f"={receipt.post_id}>" in reply.headers.get("link", "")
    row = post_at(site, site.home.join(reply.headers["location"]), [receipt.post_type])
    return row is not None and str(row.id) == receipt.post_id
