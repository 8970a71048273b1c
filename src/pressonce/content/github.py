"""What GitHub adds to CommonMark, as plain tokens that any site and any role can store."""

import re

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.rules_block.table import escapedSplit, getLine, table
from markdown_it.rules_core import StateCore
from markdown_it.token import Token
from mdit_py_plugins.anchors import anchors_plugin
from mdit_py_plugins.container import container_plugin
from mdit_py_plugins.gfm_autolink import gfm_autolink_plugin

# WordPress strips an <input> from the posts of authors, and the state of the task with it.
_BOXES = {True: "\N{BALLOT BOX WITH CHECK}", False: "\N{BALLOT BOX}"}
# {#name} at the end of a heading, or kramdown's {: #name}, with any classes.
_OWN_ANCHOR = re.compile(r"(?<!\\)\{:? ?#([\w:.-]++)(?: +\.[\w-]++)* ?\}\Z")
# The first line of an alert. Obsidian adds kinds of its own, a fold sign and a title.
_ALERT = re.compile(r"\[!(?P<kind>[A-Za-z-]+)\](?![(\[])[+-]?(?P<title>.*)\n?")
# What follows the ::: of Docusaurus, VitePress and Starlight: `tip`, `tip Title` or `tip[Title]`.
_CONTAINER = re.compile(r"\s*(?P<kind>[A-Za-z-]+)(?:\[(?P<label>.*)\]\s*|(?P<title>\s.*))?")


def github_plugin(markdown: MarkdownIt) -> None:
    """Add tables, strikethrough, bare links, task lists, alerts and heading anchors."""
    markdown.enable(["table", "strikethrough"])
    markdown.options["tasklists"] = True
    markdown.options["strikethrough_single_tilde"] = True
    markdown.use(gfm_autolink_plugin)
    markdown.use(anchors_plugin, max_level=6)
    markdown.use(container_plugin, "alert", validate=_is_container)
    markdown.block.ruler.at("table", _whole_table, {"alt": ["paragraph", "reference"]})
    markdown.core.ruler.after("block", "own_anchors", _own_anchors)
    markdown.core.ruler.after("block", "task_boxes", _task_boxes)
    markdown.core.ruler.after("block", "alerts", _alerts)


def _whole_table(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """Parse a table. Cells beyond the header's, which the parser drops, join the last one."""
    first_token = len(state.tokens)
    if not table(state, start, end, silent):
        return False
    cells: list[Token] = []
    for token in state.tokens[first_token:]:
        if token.type == "inline":
            cells.append(token)
        elif token.type == "tr_close" and cells[-1].map:
            row = getLine(state, cells[-1].map[0]).strip().removeprefix("|")
            last_cells = escapedSplit(row)[len(cells) - 1 :]
            if any(cell.strip() for cell in last_cells[1:]):
                cells[-1].content = "|".join(last_cells).removesuffix("|").strip()
            cells = []
    return True


def _own_anchors(state: StateCore) -> None:
    for heading, text in zip(state.tokens, state.tokens[1:], strict=False):
        anchor = heading.type == "heading_open" and _OWN_ANCHOR.search(text.content)
        if anchor:
            heading.attrSet("id", anchor[1])
            text.content = text.content[: anchor.start()].rstrip()


def _task_boxes(state: StateCore) -> None:
    for index, item in enumerate(state.tokens):
        if "checked" not in item.meta or state.tokens[index + 1].type != "paragraph_open":
            continue
        text = state.tokens[index + 2]
        text.content = f"{_BOXES[item.meta.pop('checked')]} {text.content}"


def _is_container(info: str, markup: str) -> bool:
    return _CONTAINER.fullmatch(info) is not None


def _alerts(state: StateCore) -> None:
    """Turn each alert into a quote with a class, under a title in bold."""
    tokens: list[Token] = []
    for index, token in enumerate(state.tokens):
        tokens.append(token)
        if token.type == "container_alert_close":
            token.type = "blockquote_close"
            token.tag = "blockquote"
        elif token.type == "container_alert_open":
            if found := _CONTAINER.fullmatch(token.info):
                tokens += _make_alert(token, found["kind"], found["label"] or found["title"] or "")
        elif token.type == "blockquote_open" and state.tokens[index + 1].type == "paragraph_open":
            text = state.tokens[index + 2]
            if found := _ALERT.match(text.content):
                tokens += _make_alert(token, found["kind"], found["title"])
                text.content = text.content[found.end() :]
        elif token.type == "paragraph_close" and not tokens[-2].content:
            # The alert's first line was a paragraph by itself.
            del tokens[-3:]
    state.tokens[:] = tokens


def _make_alert(opening: Token, kind: str, title: str) -> list[Token]:
    """Change `opening` into the start of the quote, and return the tokens of its title."""
    opening.type = "blockquote_open"
    opening.tag = "blockquote"
    opening.attrSet("class", f"markdown-alert markdown-alert-{kind.lower()}")
    text = f"**{kind.capitalize()}**"
    if title.strip():
        text += f": {title.strip()}"
    return [
        Token("paragraph_open", "p", 1, block=True),
        Token("inline", "", 0, content=text, map=opening.map, children=[]),
        Token("paragraph_close", "p", -1, block=True),
    ]
