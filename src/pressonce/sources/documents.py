"""A Markdown or HTML file with front matter."""

from __future__ import annotations

import re
from pathlib import Path

import yaml
from markdown_it import MarkdownIt

from pressonce.article import Article, Job
from pressonce.errors import InvalidInput


def read_document(path: Path, *, job_id: str | None = None, status: str | None = None) -> Job:
    try:
        text = path.read_text(encoding="utf-8-sig")
        found = re.match(r"\s*---\n(.*?)\n---\n", text, re.S)
        matter = yaml.load(found[1], yaml.BaseLoader) if found else {}
        body = text[found.end() :] if found else text
        if unknown := set(matter) - {"title", "job_id"}:
            raise InvalidInput(f"unknown front matter: {', '.join(unknown)}.")
        html = body if path.suffix == ".html" else MarkdownIt().render(body)
        article = Article(**{"title": matter.get("title"), "html": html, "status": status or "publish"})  # type: ignore[arg-type]
    except (OSError, ValueError, yaml.YAMLError) as error:
        raise InvalidInput(f"{path}: {getattr(error, 'strerror', error)}") from None
    return Job(matter.get("job_id", path.name) if job_id is None else job_id, article)
