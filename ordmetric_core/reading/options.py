"""What the user has said about how a file is to be read."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from ordmetric_core.errors import InputError, OpenQuestionError
from ordmetric_core.messages import Message
from ordmetric_core.wording import quoted

DECIMAL_MARKS = {".": ".", ",": ",", "point": ".", "comma": ","}
# One mark for the whole file, or marks by column, where "" stands for all other columns.
Decimals = str | Mapping[str, str] | None
RowNumbers = str | int | Iterable[int] | None
_MOST_IN_A_RANGE = 1_000_000


@dataclass(frozen=True)
class Options:
    """Rows have the numbers that a spreadsheet shows. In other files they count from 1."""

    id: object = None
    sheet: str | None = None
    decimal: Decimals = None
    encoding: str | None = None
    headings: tuple[int, ...] = ()
    leave_out: tuple[int, ...] = ()
    keep: tuple[int, ...] = ()


def decimal_marks(decimal: Decimals) -> dict[str, str]:
    given = {"": decimal} if isinstance(decimal, str) else dict(decimal or {})
    if any(mark and mark not in DECIMAL_MARKS for mark in given.values()):
        hint, no_flag = '--decimal must be "." or ",".', 'The decimal mark must be "." or ",".'
        question = Message("", hint, code="bad_decimal", dashboard_hint=no_flag)
        offered = {"Point (1,234.5)": ".", "Comma (1.234,5)": ","}
        raise OpenQuestionError(question, "decimal", offered)
    return {name: DECIMAL_MARKS[mark] for name, mark in given.items() if mark}


def row_numbers(rows: RowNumbers) -> tuple[int, ...]:
    """Rising numbers from 4, [4, 5] or "4-5, 9"."""
    text = str(rows) if isinstance(rows, str | int) else ",".join(map(str, rows or ()))
    numbers: set[int] = set()
    for part in re.sub(r"\s*[-\u2013]\s*", "-", text).replace(",", " ").replace(";", " ").split():
        ends = [int(end) for end in re.findall("[0-9]{1,9}", part)]
        is_range = re.fullmatch(r"[0-9]{1,9}(-[0-9]{1,9})?", part)
        if not is_range or not 0 < ends[0] <= ends[-1] < ends[0] + _MOST_IN_A_RANGE:
            fact = f"{quoted(part)} names no rows."
            raise InputError(fact, "Give row numbers from 1, such as 4 or 4-5.", code="bad_rows")
        numbers.update(range(ends[0], ends[-1] + 1))
    return tuple(sorted(numbers))
