"""What the merge needs of a post. It takes time to work out, so a look leaves it out."""

from dataclasses import replace

from pressonce.destinations.wordpress.api import Row
from pressonce.destinations.wordpress.lookup.reading import fields_as_sent
from pressonce.destinations.wordpress.write import field_table
from pressonce.model.copy import Copy


def in_full(copy: Copy, row: Row) -> Copy:
    """Return the copy of this row, with its values and what its marker vouches for."""
    values = field_table.values(row, is_staged=copy.state == "staged")
    as_sent = fields_as_sent(row, copy.key)
    vouched = frozenset(name for rest, name in field_table.LABELS.items() if rest in as_sent)
    return replace(copy, values=values, vouched=vouched)
