"""The folders that a file's job id, settings and images are relative to."""

import os
from pathlib import Path

CONFIG = "pressonce.toml"
_HUGO_FORMATS = ("toml", "yaml", "yml", "json")
_SCRIPTS = ("js", "mjs", "cjs", "ts", "mts")
# A generator, and the names that together mark the root of its site. The first match counts.
_SIGNS_OF_A_SITE = [
    *(("Hugo", [f"hugo.{ending}"]) for ending in _HUGO_FORMATS),
    ("Hugo", ["config/_default", "content"]),
    ("Zola", ["zola.toml"]),
    ("Zola", ["config.toml", "content", "templates"]),
    *(("Hugo", [f"config.{ending}", "content"]) for ending in _HUGO_FORMATS),
    ("Hexo", ["_config.yml", "source/_posts"]),
    *(("Jekyll", [f"_config.{ending}"]) for ending in ("yml", "yaml", "toml")),
    *(("Astro", [f"astro.config.{ending}"]) for ending in _SCRIPTS),
    *(("Eleventy", [f"eleventy.config.{ending}"]) for ending in _SCRIPTS),
    ("Eleventy", [".eleventy.js"]),
    *(("Docusaurus", [f"docusaurus.config.{ending}"]) for ending in _SCRIPTS),
    *(("Gatsby", [f"gatsby-config.{ending}"]) for ending in _SCRIPTS),
    *(("Nuxt", [f"nuxt.config.{ending}"]) for ending in _SCRIPTS),
    ("Obsidian", [".obsidian"]),
]
# Where in a site the generators keep what is served from /.
_SERVED = ("static", "public", ".", "assets", "src", "source", "content")


def project_folder(start: Path) -> Path | None:
    """The nearest folder, from `start` upwards, that holds pressonce.toml or .git."""
    start = start.resolve()
    for folder in (start, *start.parents):
        if (folder / CONFIG).is_file() or (folder / ".git").exists():
            return folder
    return None


def generator_at(folder: Path) -> str | None:
    """The name of the site generator whose site has its root in this very folder."""
    for generator, signs in _SIGNS_OF_A_SITE:
        if all(os.path.exists(folder / sign) for sign in signs):
            return generator
    return None


def site_folders(start: Path) -> list[Path]:
    """The root of the generator's site that holds `start`, nearest first, within the project.

    There are two where posts lie in a folder of sources, as in Hexo's `source/_posts`.
    """
    start = start.resolve()
    project = project_folder(start)
    roots: list[Path] = []
    for folder in (start, *start.parents):
        if generator_at(folder):
            return [*roots, folder]
        if folder == project:
            break
        if folder.name in ("_posts", "_drafts"):
            roots = [folder.parent]
    return roots


def served_folders(start: Path, project: Path) -> list[Path]:
    """Where to look, in order, for a file whose address starts with /."""
    roots = dict.fromkeys([*site_folders(start), project])
    return [root / served for root in roots for served in _SERVED]
