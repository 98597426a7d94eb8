"""Phrases that messages about a table share."""

import csv
from collections.abc import Iterable, Sequence
from difflib import get_close_matches

from ordmetric_core.errors import InputError
from ordmetric_core.messages import Message

MOST_LISTED = 12
_LONGEST_QUOTE = 60


def quoted(text: object) -> str:
    """Text in quotation marks, on one line and cut to a readable length."""
    line = " ".join(str(text).split())
    return f'"{line}"' if len(line) <= _LONGEST_QUOTE else f'"{line[:_LONGEST_QUOTE]}…"'


def listed(items: Iterable[object], total: int | None = None) -> str:
    """Items as "a, b and c". A long list, or the start of one with `total` items, is cut short."""
    words = [str(item) for item in items]
    shown = words[:MOST_LISTED]
    hidden = (total or len(words)) - len(shown)
    if hidden:
        shown.append(f"{hidden:,} more")
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def column_notice(name: str, fact: str, hint: str = "", *, code: str) -> Message:
    """A message whose fact goes on from 'Column "rent"'."""
    return Message(f'Column "{name}" {fact}', hint, code=code, column=name)


def unknown_column(name: str, names: Sequence[str]) -> InputError:
    by_lower_case = {known.lower(): known for known in names}
    near = get_close_matches(name.lower(), by_lower_case, n=1)
    hint = (
        f"Did you mean {quoted(by_lower_case[near[0]])}?"
        if near
        else f"Its columns are {listed(map(quoted, names))}."
    )
    fact = f"The table has no column {quoted(name)}."
    return InputError(fact, hint, code="unknown_column", column=name)


def no_positions(needed_by: str, other_hint: str = "") -> InputError:
    fact = f"{needed_by} needs positions, and this table has none."
    hint = f"Say which columns hold latitude and longitude{other_hint and f', or {other_hint}'}."
    return InputError(fact, hint, code="no_positions")


def split(values: list[str] | None) -> list[str]:
    """The items of comma-separated lists. An item that holds a comma is in double quotes."""
    rows = csv.reader(
        (line for value in values or [] for line in value.splitlines()), skipinitialspace=True
    )
    return [item.strip() for row in rows for item in row if item.strip()]
