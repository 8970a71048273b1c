"""Telling WordPress which attachment an image is, so that it adds `srcset`, width and height."""

import html
import re
from collections.abc import Mapping

from pressonce.content.addresses import ATTRIBUTE, TAG, attributes_of

# The comment that opens or closes a block. One that ends in a slash does both.
_BLOCK_COMMENT = re.compile(r"<!--\s+(?P<closes>/?)wp:(?P<name>\S+)\s.*?(?P<empty>/?)-->", re.S)
# Blocks that keep an image's markup as it is. A class would make any other invalid in the editor.
_KEEPS_MARKUP = ("html", "freeform", "paragraph", "heading", "list", "list-item", "table", "quote")
_ID_SETTING = re.compile(r'"id"\s*:\s*\d+')


def with_attachment_ids(body: str, ids: Mapping[str, int]) -> str:
    """Give each <img> whose `src` has an id the class wp-image-ID, and its image block the id."""
    if not ids:
        return body
    pieces: list[str] = []
    # Each open block's name, and where its comment is in `pieces`.
    open_blocks = [("freeform", 0)]
    position = 0
    for tag in TAG.finditer(body):
        pieces += [body[position : tag.start()], tag[0]]
        position = tag.end()

        comment = _BLOCK_COMMENT.fullmatch(tag[0])
        if comment and comment["closes"] and len(open_blocks) > 1:
            open_blocks.pop()
        elif comment and not comment["closes"] and not comment["empty"]:
            open_blocks.append((comment["name"], len(pieces) - 1))
        if (tag["name"] or "").lower() != "img":
            continue

        attachment_id = ids.get(attributes_of(tag[0]).get("src", ""))
        block, comment_at = open_blocks[-1]
        if attachment_id is None or block not in ("image", *_KEEPS_MARKUP):
            continue
        pieces[-1] = _with_class(tag[0], attachment_id)
        if block == "image":
            pieces[comment_at] = _with_id_setting(pieces[comment_at], attachment_id)
            # Any further image lies in the caption, and is not the block's own.
            open_blocks[-1] = ("html", comment_at)
    return "".join(pieces) + body[position:]


def _with_class(tag: str, attachment_id: int) -> str:
    # A body that was copied from another site has that site's id.
    given = attributes_of(tag).get("class", "").split()
    kept = [name for name in given if not re.fullmatch(r"wp-image-\d+", name)]
    classes = html.escape(" ".join([*kept, f"wp-image-{attachment_id}"]))
    attributes = [found for found in ATTRIBUTE.finditer(tag) if found["name"]]
    for found in attributes:
        if found["name"].lower() == "class":
            return f'{tag[: found.start()]}class="{classes}"{tag[found.end() :]}'
    end = attributes[-1].end()
    return f'{tag[:end]} class="{classes}"{tag[end:]}'


def _with_id_setting(comment: str, attachment_id: int) -> str:
    """The settings are edited as text, since WordPress escapes its JSON in a way of its own."""
    setting = f'"id":{attachment_id}'
    if _ID_SETTING.search(comment):
        return _ID_SETTING.sub(setting, comment, count=1)
    if '"' in comment:
        return comment.replace("{", f"{{{setting},", 1)
    return f"<!-- wp:image {{{setting}}} -->"
