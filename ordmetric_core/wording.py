"""Phrases that messages about a table share."""

from collections.abc import Iterable, Sequence
from difflib import get_close_matches

from ordmetric_core.errors import InputError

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


def about_column(name: str) -> str:
    """How each notice about one column starts, so that it can go when the role is changed."""
    return f'Column "{name}" '


def unknown_column(name: str, names: Sequence[str]) -> InputError:
    by_lower_case = {known.lower(): known for known in names}
    near = get_close_matches(name.lower(), by_lower_case, n=1)
    cure = (
        f"Did you mean {quoted(by_lower_case[near[0]])}?"
        if near
        else f"Its columns are {listed(map(quoted, names))}."
    )
    return InputError(f"The table has no column {quoted(name)}. {cure}")


def no_positions(needed_by: str, other_cure: str = "") -> InputError:
    return InputError(
        f"{needed_by} needs positions, and this table has none. "
        f"Say which columns hold latitude and longitude{other_cure and f', or {other_cure}'}."
    )
