"""Articles that no run has seen before. A queue is a list of rows, as in a JSON Lines file."""

import os
import random
import secrets

import PIL.Image

from pressonce import Article, Job

_chance = random.Random(1)
_WORDS = [
    "".join(_chance.choices("etaoinshrdlcumwfgypbvk", k=_chance.randint(2, 10)))
    for _ in range(5000)
]


def unique_name():
    return f"a{secrets.token_hex(4)}"  # WordPress renames a slug of digits alone


def body():
    """About 5 KB."""
    paragraphs = (" ".join(random.choices(_WORDS, k=70)).capitalize() for _ in range(10))
    return "\n".join(f"<p>{paragraph}.</p>" for paragraph in paragraphs)


def new_queue(count, **fields):
    run = unique_name()
    queue = []
    for n in range(count):
        title = " ".join([run, *random.choices(_WORDS, k=5)])
        queue.append({"job_id": f"job-{run}-{n}x", "title": title, "html": body(), **fields})
    return queue


def illustrated(folder):
    """Return a queue of one article with 3 new images, 3 new tags and 2 new categories."""
    name = unique_name()
    tags = [f"{name} tag {n}" for n in range(3)]
    categories = [f"{name} category {n}" for n in range(2)]
    [row] = new_queue(1, slug=name, tags=tags, categories=categories)
    for n in range(3):
        photo = PIL.Image.frombytes("RGB", (16, 9), os.urandom(16 * 9 * 3)).resize((1200, 675))
        photo.save(folder / f"{name}-{n}.jpg")
        row["html"] += f'<img src="{name}-{n}.jpg">'
    return [row]


def write_linked_files(folder, queue):
    """Write the queue as HTML files. Each links to three others, so there are circles."""
    folder.mkdir()
    (folder / "pressonce.toml").touch()
    for n, row in enumerate(queue):
        others = [other for other in range(len(queue)) if other != n]
        targets = random.sample(others, min(3, len(others)))
        links = " ".join(f'<a href="./{target}.html">More</a>' for target in targets)
        front_matter = f"---\ntitle: {row['title']}\njob_id: {row['job_id']}\n---\n"
        (folder / f"{n}.html").write_text(f"{front_matter}{row['html']}<p>{links}</p>")


def jobs(queue, folder=None):
    made = []
    for row in queue:
        fields = dict(row)
        job_id = fields.pop("job_id")
        made.append(Job(job_id, Article(**fields, folder=folder)))
    return made
