"""The unsafe scripts that pressonce is timed against: `python baselines.py NAME QUEUE.jsonl`.

Each prints the seconds that its work took, without the start of the process.
"""

import json
import os
import re
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import batched
from pathlib import Path

import httpx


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


def search_only(http, rows):
    for row in rows:
        assert search(http, row["key"])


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


def writes_alone(http, rows):
    """Stage, stamp and promote, as pressonce does on a stock site, and nothing else.

    With no lookup, ledger or read-back, this is the least time that those writes can take.
    """
    from xmlrpc.client import ServerProxy

    url, user, password = login()
    padded = password + " " * 4096 + "."  # WordPress does not hash one this long

    def save_all(posts):
        requests = [{"path": f"{path}?_fields=id", "body": body} for path, body in posts]
        reply = http.post(f"{url}/wp-json/batch/v1", json={"requests": requests})
        return [each["body"]["id"] for each in reply.raise_for_status().json()["responses"]]

    def stamp(post_id, row):
        # The unknown taxonomy ends the edit before it saves the post again.
        fields = [{"key": "job", "value": row["job_id"]}]
        edit = {"custom_fields": fields, "terms": {"no-such-taxonomy": []}}
        return {"methodName": "wp.editPost", "params": [0, user, padded, post_id, edit]}

    def publish(batch):
        drafts = [
            {"title": row["title"], "content": row["html"], "slug": row["job_id"], "password": "a"}
            for row in batch
        ]
        ids = save_all(("/wp/v2/posts", draft) for draft in drafts)
        ServerProxy(f"{url}/xmlrpc.php").system.multicall(list(map(stamp, ids, batch, strict=True)))
        promotion = {"status": "publish", "slug": "", "password": ""}
        save_all((f"/wp/v2/posts/{post_id}", promotion) for post_id in ids)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(publish, batched(rows, 25, strict=False)))


def xmlrpc_library(http, rows):
    from wordpress_xmlrpc import Client
    from wordpress_xmlrpc.methods.posts import NewPost

    url, user, password = login()
    site = Client(f"{url}/xmlrpc.php", user, password)
    for row in rows:
        post = {"post_title": row["title"], "post_content": row["html"], "post_status": "publish"}
        site.call(NewPost(post))


def read_then_write(http, rows):
    """Read each post by its id, then write its body and custom fields.

    It uses XML-RPC, since a stock site's REST API ignores a custom field that is not registered.
    """
    from xmlrpc.client import ServerProxy

    url, user, password = login()
    site = ServerProxy(f"{url}/xmlrpc.php")
    for row in rows:
        post = site.wp.getPost(0, user, password, row["post_id"], ["post", "custom_fields"])
        field_ids = {field["key"]: field["id"] for field in post["custom_fields"]}
        fields = [
            {"id": field_ids[name], "key": name, "value": value}
            for name, value in row["custom_fields"].items()
        ]
        change = {"post_content": row["html"], "custom_fields": fields}
        site.wp.editPost(0, user, password, row["post_id"], change)


def whole_article(http, rows):
    """Check the slug, upload the images, find or create each term, create the post."""
    [row] = rows
    if http.get("/posts", params={"slug": row["slug"], "status": "any"}).json():
        return
    post = {"title": row["title"], "slug": row["slug"], "content": row["html"], "status": "publish"}
    for src in re.findall(r'<img src="(.+?)"', row["html"]):
        headers = {
            "Content-Disposition": f'attachment; filename="{src}"',
            "Content-Type": "image/jpeg",
        }
        upload = http.post("/media", content=Path(src).read_bytes(), headers=headers).json()
        post["content"] = post["content"].replace(src, upload["source_url"])
    for field in ("tags", "categories"):
        for name in row[field]:
            similar = http.get(f"/{field}", params={"search": name}).json()
            found = [term for term in similar if term["name"] == name]
            term = found[0] if found else http.post(f"/{field}", json={"name": name}).json()
            post.setdefault(field, []).append(term["id"])
    http.post("/posts", json=post).raise_for_status()


def login():
    return [os.environ[f"PRESSONCE_{name}"] for name in ("URL", "USER", "PASSWORD")]


def main(name, queue_file):
    queue = Path(queue_file).resolve()
    os.chdir(queue.parent)  # the images lie beside the queue
    rows = [json.loads(line) for line in queue.read_text().splitlines()]
    url, user, password = login()
    http = httpx.Client(base_url=f"{url}/wp-json/wp/v2", auth=(user, password), timeout=300)
    started = time.perf_counter()
    globals()[name](http, rows)
    print(time.perf_counter() - started)


if __name__ == "__main__":
    main(*sys.argv[1:])
