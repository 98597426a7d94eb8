"""Several tables of sites as one."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from ordmetric_core.errors import InputError
from ordmetric_core.messages import Message
from ordmetric_core.reading.cells import holds_numbers, texts_of
from ordmetric_core.reading.frames import unique_headings
from ordmetric_core.sites.columns import Column, Role
from ordmetric_core.sites.conditions import Check, Condition
from ordmetric_core.sites.levels import level_key
from ordmetric_core.sites.revision import with_roles_of
from ordmetric_core.sites.table import Sites
from ordmetric_core.wording import counted, listed, quoted, unknown_column

TABLE = "site table"
STORES, CANDIDATES = "stores", "candidates"
_SINGLE = (Role.ID, Role.NAME, Role.LATITUDE, Role.LONGITUDE)


@dataclass(frozen=True, eq=False)
class Part:
    """`matches` gives the earlier tables' heading for one of its own, or "" for none."""

    name: str
    sites: Sites
    kind: str = ""
    matches: Mapping[str, str] = field(default_factory=dict)


def matched(earlier: Sequence[Column], part: Part) -> dict[str, str]:
    """Each of the part's headings that stands for an earlier one: as chosen, spelt or used."""
    names = [column.name for column in earlier]
    for own, theirs in part.matches.items():
        if theirs and theirs not in names:
            raise unknown_column(theirs, names)
        part.sites.column(own)
    found = dict(part.matches)
    if len(taken := list(filter(None, found.values()))) > len(set(taken)):
        fact = "Two columns are matched to the same one."
        raise InputError(fact, "Change one of them.", code="matched_twice")
    by_spelling = {level_key(name): name for name in names}
    by_role = {column.role: column.name for column in earlier if column.role in _SINGLE}
    # Coordinates go by their role first, since a table's may have been exchanged or converted.
    for column in part.sites.columns:
        if (
            column.role in _SINGLE
            and column.role in by_role
            and by_role[column.role] not in found.values()
        ):
            found.setdefault(column.name, by_role[column.role])
    for column in part.sites.columns:
        if (name := by_spelling.get(level_key(column.name))) and name not in found.values():
            found.setdefault(column.name, name)
    return {own: theirs for own, theirs in found.items() if theirs}


def combine(parts: Sequence[Part]) -> Sites:
    if len(parts) == 1:
        return parts[0].sites
    columns: dict[str, Column] = {}
    sources: list[dict[str, str]] = []
    for part in parts:
        names = matched(list(columns.values()), part)
        for column in part.sites.columns:
            if column.name not in names:
                name = names[column.name] = unique_headings([*columns, TABLE, column.name])[-1]
                is_taken = not column.role.is_feature and any(
                    it.role is column.role for it in columns.values()
                )
                columns[name] = (
                    Column(name, Role.IGNORED) if is_taken else replace(column, name=name)
                )
            known = columns[names[column.name]]
            columns[known.name] = replace(
                known, missing=tuple(dict.fromkeys(known.missing + column.missing))
            )
        sources.append({theirs: own for own, theirs in names.items()})
    cells = {
        name: _stacked(column, parts, [it.get(name) for it in sources])
        for name, column in columns.items()
    }
    cells[TABLE] = pd.Series(
        np.repeat([it.name for it in parts], [len(it.sites) for it in parts]), dtype="str"
    )
    said = [{str(it): it for it in part.sites.source_messages} for part in parts]
    notices = [it for text, it in said[0].items() if all(text in own for own in said)]
    shared = set(map(str, notices))
    for part, own in zip(parts, said, strict=True):
        notices += [it.after(f"{part.name}:") for text, it in own.items() if text not in shared]
    ids = next((column.name for column in columns.values() if column.role is Role.ID), None)
    if ids:
        notices += _settle_ids(cells, ids)
    blank = [
        Column(name, Role.IGNORED, missing=columns.get(name, Column("", Role.IGNORED)).missing)
        for name in cells
    ]
    return with_roles_of(columns.values(), Sites(pd.DataFrame(cells), tuple(blank), tuple(notices)))


def store_condition(parts: Sequence[Part]) -> Condition | None:
    names = tuple(part.name for part in parts if part.kind == STORES)
    return Condition(TABLE, Check("="), names) if names and len(parts) > 1 else None


def _stacked(column: Column, parts: Sequence[Part], names: list[str | None]) -> pd.Series:
    """Numbers that are written in different ways become plain ones."""
    given = [part.sites.frame[name] for part, name in zip(parts, names, strict=True) if name]
    is_amount = not column.levels and column.role in (Role.NUMERIC, Role.OUTCOME, *_SINGLE[2:])
    are_alike = len({it.dtype for it in given}) == 1 or all(map(holds_numbers, given))
    pieces = []
    for part, name in zip(parts, names, strict=True):
        if name is None:
            cells = given[0].iloc[:0].reindex(range(len(part.sites)))
            cells = cells.astype("float64" if is_amount else cells.dtype if are_alike else "str")
        elif (
            is_amount and not all(map(holds_numbers, given)) and not part.sites.column(name).levels
        ):
            cells = pd.Series(part.sites.values(name))
        else:
            cells = part.sites.frame[name]
            cells = (
                cells if are_alike or is_amount else pd.Series(texts_of(cells)).replace("", None)
            )
        pieces.append(cells)
    stacked = pd.concat(pieces, ignore_index=True)
    return stacked.astype("str") if stacked.dtype == object else stacked


def _settle_ids(cells: dict[str, pd.Series], name: str) -> list[Message]:
    """An id that an earlier table has, or a missing one, gets its table's name in front."""
    keys, tables = pd.Series(texts_of(cells[name])), cells[TABLE]
    is_blank = keys == ""
    is_clash = keys.duplicated() & ~is_blank
    if not (is_blank | is_clash).any():
        return []
    numbers = (tables.groupby(tables).cumcount() + 1).astype("str")
    cells[name] = keys.mask(is_blank | is_clash, tables + " " + keys.mask(is_blank, numbers))
    renamed = listed(map(quoted, cells[name][is_clash][:3]), int(is_clash.sum()))
    fact = (
        f"Renamed, as an earlier table has the same: {counted(is_clash.sum(), 'id')} ({renamed})."
    )
    return [Message(fact, code="ids_renamed")] if is_clash.any() else []
