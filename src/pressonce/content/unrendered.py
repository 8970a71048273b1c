"""Markup that other tools draw or obey, and that a published post shows as text."""

import re

from pressonce.content.parser import parser

_DIAGRAM_LANGUAGES = {"mermaid", "plantuml", "geojson", "topojson", "stl", "goat", "dataview"}
_STRAY_MARKUP = re.compile(
    r"""\{::?[ ]?[.#a-z][^{}]{0,200}\}           # kramdown's attributes, such as {:toc}
      | \{[ ]?\.[a-z][\w .=\#"-]{0,200}\}        # Pandoc's and Hugo's
      | ^import[ ].{1,200}[ ]from[ ]["'].+       # MDX
      | ^(?::::|!!![ ][a-z]).{0,80}              # a callout of an unknown form
      | ^\[\[?_?(?:TOC|toc)_?\]\]?$""",
    re.X,
)


def unrendered(markdown: str) -> list[str]:
    """Return a warning that quotes each such piece. Raises UnreadableBody if over a limit."""
    warnings = []
    for token in parser().parse(markdown):
        language = token.info.strip().partition(" ")[0]
        if token.type == "fence" and language in _DIAGRAM_LANGUAGES:
            warnings.append(f"The ```{language} block is published as code, and is not drawn.")
        for child in token.children or ():
            if child.type == "text" and child.markup != "tex":
                for stray in _STRAY_MARKUP.findall(child.content):
                    warnings.append(f"{stray} is published as text.")
    return list(dict.fromkeys(warnings))
