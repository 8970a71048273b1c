"""Refusing the template tags that nobody will run, since readers would see them as text."""

import re

from pressonce.sources.entry import Entry, Origin, Problem
lazy from pressonce.content.dialects import TemplateTag, template_tags

# Liquid that only a site generator runs. dev.to's own tags embed things.
_GENERATORS_LIQUID = re.compile(
    r"\{%\W*(assign|capture|case|extends|for|highlight|if|import|include|include_relative|link"
    r"|macro|post_url|render|set|unless)\b"
)
# The settings with which a page turns its templates off, in Jekyll, Hexo and Eleventy.
_TURNED_OFF = {
    "renderwithliquid": "false",
    "disablenunjucks": "true",
    "templateengineoverride": "md",
}
_LONGEST_QUOTE = 60


def refuse_template_tags(
    body: str, first_line: int, entry: Entry, origin: Origin, *, runs_liquid: bool
) -> None:
    """Raise a Problem at the first tag that would not be run.

    Args:
        runs_liquid: Whether every destination runs Liquid tags of its own.
    """
    for name, value in _TURNED_OFF.items():
        if str(entry.values.get(name)).lower() == value:
            entry.also_read.add(name)
            return
    is_html = entry.kind == "html"
    for tag in template_tags(body, is_html=is_html):
        if _may_stay(tag, origin, runs_liquid=runs_liquid and not is_html):
            continue
        quote = tag.text if len(tag.text) <= _LONGEST_QUOTE else f"{tag.text[:_LONGEST_QUOTE]}…"
        raise Problem(
            f"The template tag that starts with {quote} would be published "
            "as text. Put what it stands for in its place, or mark it as code.",
            line=first_line + tag.line - 1,
        )


def _may_stay(tag: TemplateTag, origin: Origin, *, runs_liquid: bool) -> bool:
    if tag.kind == "liquid":
        return runs_liquid and not _GENERATORS_LIQUID.match(tag.text)
    # Where no generator would have filled it in, {{ name }} is prose.
    return tag.kind == "variable" and not origin.site.generator.runs_every_tag
