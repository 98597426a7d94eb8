"""How a file is read: what the user has said, and what an earlier table has settled."""

import re
from collections.abc import Collection, Iterable, Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field

from ordmetric_core.errors import InputError, OpenQuestionError
from ordmetric_core.messages import Message
from ordmetric_core.reading.cells import as_text, level_key
from ordmetric_core.spec_part import SpecPart
from ordmetric_core.wording import column_notice, quoted

DECIMAL_MARKS = {".": ".", ",": ",", "point": ".", "comma": ","}
# One mark for the whole file, or marks by column, where "" stands for all other columns.
Decimals = str | Mapping[str, str] | None
RowNumbers = str | int | Iterable[int] | None
_MOST_IN_A_RANGE = 1_000_000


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


def level_texts(name: object, levels: Iterable[object]) -> tuple[str, ...]:
    texts = tuple(map(as_text, levels))
    if isinstance(levels, str | set | frozenset) or not texts:
        fact = "needs its levels as a list, from lowest to highest."
        raise InputError(column_notice(str(name), fact, code="levels_not_a_list"))
    return texts


def own_headings(known: Collection[str], headings: Collection[str]) -> dict[str, str]:
    """For each known heading, the one that a table has for it, perhaps in another spelling.

    >>> own_headings(["rent", "foot fall", "view"], ["Foot_Fall", "rent", "Rent"])
    {'rent': 'rent', 'foot fall': 'Foot_Fall'}
    """
    present, found = set(headings), {}
    spare = {level_key(heading): heading for heading in present.difference(known)}
    for name in known:
        if own := name if name in present else spare.pop(level_key(name), None):
            found[name] = own
    return found


def _text(value: object) -> object:
    """A DataFrame's headings, and the codes of coordinate systems, may be numbers."""
    return value if value is None or value is False else str(value)


def _names(names: Iterable[object] | None) -> list[str] | None:
    return None if names is None else [names] if isinstance(names, str) else list(map(str, names))


def _orders(orders: Mapping[object, Iterable[object]] | None) -> dict[str, tuple[str, ...]]:
    return {str(name): level_texts(name, levels) for name, levels in (orders or {}).items()}


def _codes(missing: Mapping[object, object] | None) -> dict[str, list[str]]:
    codes = {}
    for name, given in (missing or {}).items():
        values = given if isinstance(given, list | tuple | set) else [given]
        texts = (as_text(value) for value in values if value is not None)
        codes[str(name)] = list(filter(None, texts))
    return codes


def _roles(roles: Mapping[object, object] | None) -> dict[str, str]:
    return {str(name): str(role) for name, role in (roles or {}).items()}


_Text = Annotated[str | None, BeforeValidator(_text)]
_Rows = Annotated[tuple[int, ...], BeforeValidator(row_numbers)]
_Lists = dict[str, tuple[str, ...]]


class Axes(SpecPart):
    """The way from a table's own columns to latitudes and longitudes.

    Attributes
    ----------
    columns : tuple of str
        The north and the east column, or one column of points.
    mark : str, optional
        The decimal mark of projected coordinates. Degrees have none.
    east_first, are_shapes : bool
        How the points are written.
    wraps : bool
        Whether a longitude above 180 lies west of Greenwich.
    """

    columns: tuple[str, ...]
    crs: str | None = None
    mark: str | None = None
    east_first: bool = False
    are_shapes: bool = False
    wraps: bool = False


class ChosenRow(SpecPart):
    """A row that the user left out or kept, by what it holds, since its number may change.

    ``cells`` is its id alone, unless that is blank or ``has_twin`` among the sites.
    """

    cells: dict[str, str]
    is_kept: bool = False
    has_twin: bool = False


class Schema(SpecPart):
    """How a file is read. The fields up to ``roles`` are the arguments of `read_sites`.

    Those must fit the file, or it is refused. What they leave open follows ``earlier`` as far as
    that fits, and is guessed otherwise. ``earlier`` is a fitted schema: one that also holds what
    was guessed and corrected, so that later files are read alike.

    Attributes
    ----------
    headings, leave_out, keep : tuple of int
        Rows have the numbers that a spreadsheet shows. In other files they count from 1.
    levels, found_decimal, axes, rows
        Only in a fitted schema: each column's levels and the decimal mark that it was read by,
        the source of converted positions, and the rows that were left out or kept.
    """

    sheet: _Text = None
    encoding: _Text = None
    headings: _Rows = ()
    leave_out: _Rows = ()
    keep: _Rows = ()
    decimal: Annotated[dict[str, str], BeforeValidator(decimal_marks)] = Field(default_factory=dict)
    missing: Annotated[_Lists, BeforeValidator(_codes)] = Field(default_factory=dict)
    crs: _Text = None
    id: Annotated[str | Literal[False] | None, BeforeValidator(_text)] = None
    lat: _Text = None
    lon: _Text = None
    outcome: _Text = None
    features: Annotated[tuple[str, ...] | None, BeforeValidator(_names)] = None
    ordinal: Annotated[_Lists, BeforeValidator(_orders)] = Field(default_factory=dict)
    roles: Annotated[dict[str, str], BeforeValidator(_roles)] = Field(default_factory=dict)
    levels: _Lists = Field(default_factory=dict)
    found_decimal: dict[str, str] = Field(default_factory=dict)
    axes: Axes | None = None
    rows: tuple[ChosenRow, ...] = ()
    earlier: "Schema | None" = None

    @property
    def choices(self) -> dict[str, Any]:
        """What the user has said about this file."""
        said = set(type(self).model_fields) - {"earlier"}
        return self.model_dump(mode="json", include=said, exclude_defaults=True)

    def fitted(self, found: Self) -> Self:
        """What a table was `found` to hold, with the corrections that its cells do not show."""
        earlier = self.earlier or found
        return found.changed(
            encoding=found.encoding or self.encoding or earlier.encoding,
            headings=found.headings or self.headings or earlier.headings,
            crs=found.crs or self.crs or earlier.crs,
            decimal=earlier.decimal | self.decimal | found.decimal,
            missing=earlier.missing | self.missing | found.missing,
            found_decimal=earlier.found_decimal | found.found_decimal,
        )

    def replayed(self, headings: Collection[str]) -> "Schema":
        """As much of the earlier schema as bears on these columns, under their headings."""
        if (earlier := self.earlier) is None:
            return Schema()
        changes: dict[str, Any] = {}
        for field in ("decimal", "missing", "roles", "levels", "found_decimal"):
            values = getattr(earlier, field)
            own = own_headings(values, headings) | ({"": ""} if "" in values else {})
            changes[field] = {heading: values[name] for name, heading in own.items()}
        names = own_headings(earlier.roles, headings)
        for field in ("id", "lat", "lon"):
            changes[field] = names.get(getattr(earlier, field))
        if axes := earlier.axes:
            columns = [names.get(name) for name in axes.columns]
            changes["axes"] = axes.changed(columns=columns) if all(columns) else None
        return earlier.changed(**changes)

    def part_among(self, parts: Collection[str]) -> str | None:
        """The sheet, layer or packed file to read, if that is settled."""
        if self.sheet is None and self.earlier and self.earlier.sheet in parts:
            return self.earlier.sheet
        return self.sheet

    def mark_of(self, name: str) -> str | None:
        """The decimal mark that a fitted schema has for a column."""
        for marks in (self.decimal, self.found_decimal):
            if mark := marks.get(name) or marks.get(""):
                return mark
        return None
