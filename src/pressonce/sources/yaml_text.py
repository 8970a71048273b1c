"""YAML in which every value stays text, so that `007` and `1.10` are kept as typed.

Aliases let a few lines stand for billions of values, or for a value that holds itself. They are
written out here, within limits, so that all that comes after can walk the result.
"""

from typing import Any

import yaml

from pressonce.sources.entry import Unquoted

_MAX_SIZE = 1_000_000  # characters, with every alias written out
_SIZE_OF_A_VALUE = 4  # so that empty values count too
_MAX_DEPTH = 100


class OverLimit(yaml.MarkedYAMLError):
    """The YAML is valid, and too large or too deep."""


def read_pairs(text: str) -> list[tuple[str, Any]] | None:
    """Return the names and values in order, repeats included, or None if it is not a table.

    Raises:
        yaml.YAMLError: It is not valid, or is `OverLimit`.
    """
    try:
        node = yaml.compose(text, yaml.BaseLoader)
    except RecursionError:
        raise OverLimit(problem=f"it is nested over {_MAX_DEPTH} deep") from None
    if node is None:
        return []
    if not isinstance(node, yaml.MappingNode):
        return None
    return _Expander().pairs(node, depth=0)


class _Expander:
    def __init__(self) -> None:
        self._size = 0

    def pairs(self, table: yaml.MappingNode, depth: int) -> list[tuple[str, Any]]:
        own = []
        merged: dict[str, Any] = {}
        for key, node in table.value:
            name = self._value(key, depth + 1)
            if not isinstance(name, str):
                raise yaml.MarkedYAMLError(
                    problem="a list or a table is used as a name", problem_mark=key.start_mark
                )
            value = self._value(node, depth + 1)
            tables = value if isinstance(value, list) else [value]
            if name == "<<" and all(isinstance(each, dict) for each in tables):
                for each in tables:
                    merged = each | merged  # of merged tables, the earlier wins
            else:
                own.append((name, value))
        for name, _ in own:
            merged.pop(name, None)
        return [*merged.items(), *own]

    def _value(self, node: yaml.Node, depth: int) -> Any:
        self._size += _SIZE_OF_A_VALUE + len(node.value)
        if self._size > _MAX_SIZE:
            raise OverLimit(problem=f"its aliases stand for over {_MAX_SIZE:,} characters")
        if depth > _MAX_DEPTH:
            raise OverLimit(problem=f"it is nested over {_MAX_DEPTH} deep, or holds itself")
        if isinstance(node, yaml.ScalarNode):
            return node.value if node.style else Unquoted(node.value)
        if isinstance(node, yaml.MappingNode):
            return dict(self.pairs(node, depth))
        return [self._value(each, depth + 1) for each in node.value]
