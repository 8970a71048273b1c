"""What differs between the site generators whose folders we read."""

from pathlib import Path
from typing import NamedTuple

from pressonce._util.project import generator_at, site_folders


class Generator(NamedTuple):
    names_pages_by_file: bool = True
    """Whether a page's address ends in its file's name."""
    has_bundles: bool = False
    """Whether the files beside an index.md are parts of that page, with no page of their own."""
    runs_every_tag: bool = False
    """Whether the whole file is a template, so that even {{ name }} is filled in."""
    allows_spaces_in_terms: bool = False
    """Whether `tags: a b` in its `_posts` is one tag, where Jekyll would see two."""
    own_folders: tuple[str, ...] = ()
    """The folders at the root of its site that hold layouts or what it built."""


_GENERATORS = {
    "Astro": Generator(own_folders=("dist", "public")),
    "Docusaurus": Generator(own_folders=("build", "static")),
    "Gatsby": Generator(own_folders=("public", "static")),
    "Nuxt": Generator(own_folders=("dist", "public")),
    "Eleventy": Generator(runs_every_tag=True, own_folders=("dist", "public")),
    "Hexo": Generator(
        runs_every_tag=True,
        allows_spaces_in_terms=True,
        own_folders=("public", "scaffolds", "themes"),
    ),
    "Hugo": Generator(
        has_bundles=True,
        own_folders=("archetypes", "assets", "layouts", "public", "resources", "static", "themes"),
    ),
    "Jekyll": Generator(runs_every_tag=True, own_folders=("vendor",)),
    "Obsidian": Generator(names_pages_by_file=False),
    "Zola": Generator(has_bundles=True, own_folders=("public", "static", "templates", "themes")),
}


class GeneratedSite(NamedTuple):
    generator: Generator
    root: Path | None


NO_SITE = GeneratedSite(Generator(names_pages_by_file=False), None)


def site_of(folder: Path) -> GeneratedSite:
    """Return the site that a folder is part of. A plain folder has `NO_SITE`."""
    roots = site_folders(folder)
    if not roots:
        return NO_SITE
    # With no settings to be seen, only a _posts or _drafts folder can have marked the root.
    name = generator_at(roots[-1]) or "Jekyll"
    return GeneratedSite(_GENERATORS[name], roots[-1])
