"""The unsafe scripts that pressonce is timed against: `python baselines.py NAME QUEUE.jsonl`."""

import json
import os
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx


def client(url, user, password):
    return httpx.Client(base_url=f"{url}/wp-json/wp/v2", auth=(user, password), timeout=300)


def create(http, row):
    post = {
        "title": row["title"],
        "content": f"{row['html']}<p>{row['job_id']}</p>",
        "status": "publish",
    }
    http.post("/posts", json=post).raise_for_status()


def search(http, text):
    reply = http.get("/posts", params={"search": text, "status": "any", "context": "edit"})
    return reply.raise_for_status().json()


def search_then_create(http, rows):
    for row in rows:
        if not search(http, row["job_id"]):
            create(http, row)


def bare_loop(http, rows):
    for row in rows:
        create(http, row)


def four_threads(http, rows):
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda row: create(http, row), rows))


def xmlrpc_library(http, rows):
    from wordpress_xmlrpc import Client
    from wordpress_xmlrpc.methods.posts import NewPost

    site = Client(f"{os.environ['PRESSONCE_URL']}/xmlrpc.php", *login()[1:])
    for row in rows:
        site.call(
            NewPost(
                {"post_title": row["title"], "post_content": row["html"], "post_status": "publish"}
            )
        )


def whole_article(http, article):
    """Check the slug, upload the images, find or create each term, create the post."""
    if http.get("/posts", params={"slug": article.slug, "status": "any"}).json():
        return
    html = article.html
    terms = {}
    for src, image in article.images.items():
        headers = {
            "Content-Disposition": f'attachment; filename="{src}"',
            "Content-Type": image.mime,
        }
        upload = http.post("/media", content=image.read(), headers=headers).json()
        html = html.replace(src, upload["source_url"])
    for field in ("tags", "categories"):
        for name in getattr(article, field):
            similar = http.get(f"/{field}", params={"search": name}).json()
            found = [term for term in similar if term["name"] == name]
            term = found[0] if found else http.post(f"/{field}", json={"name": name}).json()
            terms.setdefault(field, []).append(term["id"])
    post = {
        "title": article.title,
        "slug": article.slug,
        "content": html,
        "status": "publish",
        **terms,
    }
    http.post("/posts", json=post).raise_for_status()


def login():
    return [os.environ[f"PRESSONCE_{name}"] for name in ("URL", "USER", "PASSWORD")]


if __name__ == "__main__":
    script = globals()[sys.argv[1]]
    lines = Path(sys.argv[2]).read_text().splitlines()
    script(client(*login()), map(json.loads, lines))
