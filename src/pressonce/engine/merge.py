"""The three-way merge of a post's fields, as a pure function.

    the input            the site, since our last write    so
    ------------------   -------------------------------   ----------------------------
    unchanged            anything                          nothing; the field is not sent
    changed or removed   unchanged                         write it, or clear it
    changed              already has the new value         nothing
    changed              changed otherwise                 a conflict

Sets, such as tags, never conflict: what the input gained is added, and what it lost is taken away.
Where our last input is not known, a field counts as changed if the site's value differs from it.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field

from pressonce.engine.baseline import for_storing
from pressonce.ledger.records import FieldBase
from pressonce.model.change import BODY, UNREADABLE, FieldValue, Wanted

_REMOVED = Wanted("", "")


@dataclass
class Merged:
    fields: set[str] = field(default_factory=set)
    sets: dict[str, frozenset[str]] = field(default_factory=dict)
    changed_by_a_person: list[str] = field(default_factory=list)
    in_doubt: list[str] = field(default_factory=list)
    """The site holds something else, and nothing tells who put it there."""
    after: dict[str, FieldBase] = field(default_factory=dict)
    """The base of each field once `fields` and `sets` are written."""


def merge(
    base: Mapping[str, FieldBase], wanted: Mapping[str, Wanted], stored: Mapping[str, FieldValue]
) -> Merged:
    """Return what to write. Fields in conflict are among them, for a caller that forces."""
    merged = Merged()
    for name in dict.fromkeys([*wanted, *base]):
        known = base.get(name, FieldBase(None, None))
        want = wanted.get(name, _REMOVED)
        value = stored.get(name, "")
        if want.input == known.input:
            merged.after[name] = known
        elif want.value == UNREADABLE:
            _merge_unreadable(merged, name, known, want)
        elif isinstance(value, frozenset) or isinstance(want.value, frozenset):
            _merge_set(merged, name, known, want, frozenset(value))
        else:
            _merge_value(merged, name, known, want, value)
    return merged


def _merge_unreadable(merged: Merged, name: str, known: FieldBase, want: Wanted) -> None:
    if not (want.input or known.input):  # it was never ours to clear
        merged.after[name] = known._replace(input="")
        return
    merged.fields.add(name)
    merged.after[name] = FieldBase(want.input, UNREADABLE)
    if known.stored != UNREADABLE:
        merged.in_doubt.append(name)


def _merge_set(
    merged: Merged, name: str, known: FieldBase, want: Wanted, stored: frozenset[str]
) -> None:
    ours = frozenset(known.stored or ())
    members = frozenset(want.value or ())
    result = (stored - (ours - members)) | (members - ours)
    if result != stored:
        merged.sets[name] = result
    merged.after[name] = FieldBase(want.input, for_storing(members))


def _merge_value(merged: Merged, name: str, known: FieldBase, want: Wanted, stored: str) -> None:
    # A field that the site first refused, and took later, holds our input itself.
    is_untouched = stored == known.stored or bool(stored and stored == known.input)
    is_ours_to_clear = want.value is not None and (known.input or is_untouched)
    if not want.input and not is_ours_to_clear:
        merged.after[name] = known._replace(input="")
        return
    merged.after[name] = FieldBase(want.input, for_storing(want.value))
    # New markup can show just what the old did, and is written unless a person has been there.
    has_new_markup = name == BODY and is_untouched
    if stored == want.value and not has_new_markup:
        return
    merged.fields.add(name)
    is_first_value = not stored and not known.input and known.stored is None
    if is_untouched or is_first_value:
        return
    if known.stored is None:
        merged.in_doubt.append(name)
    else:
        merged.changed_by_a_person.append(name)
