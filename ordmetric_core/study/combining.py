"""Several tables of sites as one."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from ordmetric_core.errors import InputError
from ordmetric_core.messages import Message
from ordmetric_core.reading.cells import holds_numbers, level_key, texts_of
from ordmetric_core.reading.frames import unique_headings
from ordmetric_core.sites.columns import Column, Role
from ordmetric_core.sites.revision import with_roles_of
from ordmetric_core.sites.table import Sites
from ordmetric_core.study.files import TABLE, SiteFile
from ordmetric_core.wording import counted, listed, quoted, unknown_column

_OF_CELLS = ("no_data_code", "known_code", "ambiguous_numbers", "digits_cut")
_SINGLE = (Role.ID, Role.NAME, Role.LATITUDE, Role.LONGITUDE)


def matched(earlier: Sequence[Column], file: SiteFile) -> dict[str, str]:
    """Each of the file's headings that stands for an earlier one: as chosen, spelt or used."""
    names = [column.name for column in earlier]
    for own, theirs in file.matches.items():
        if theirs and theirs not in names:
            raise unknown_column(theirs, names)
        file.sites.column(own)
    found = dict(file.matches)
    if len(taken := list(filter(None, found.values()))) > len(set(taken)):
        fact = "Two columns are matched to the same one."
        raise InputError(fact, "Change one of them.", code="matched_twice")
    by_spelling = {level_key(name): name for name in names}
    by_role = {column.role: column.name for column in earlier if column.role in _SINGLE}
    # Coordinates go by their role first, since a table's may have been exchanged or converted.
    for column in file.sites.columns:
        if (
            column.role in _SINGLE
            and column.role in by_role
            and by_role[column.role] not in found.values()
        ):
            found.setdefault(column.name, by_role[column.role])
    for column in file.sites.columns:
        if (name := by_spelling.get(level_key(column.name))) and name not in found.values():
            found.setdefault(column.name, name)
    return {own: theirs for own, theirs in found.items() if theirs}


def combine(files: Sequence[SiteFile]) -> Sites:
    if len(files) == 1:
        return files[0].sites
    columns: dict[str, Column] = {}
    sources: list[dict[str, str]] = []
    for file in files:
        names = matched(list(columns.values()), file)
        for column in file.sites.columns:
            if column.name not in names:
                name = names[column.name] = unique_headings([*columns, TABLE, column.name])[-1]
                roles = [other.role for other in columns.values()]
                is_taken = not column.role.is_feature and column.role in roles
                columns[name] = (
                    Column(name, Role.IGNORED) if is_taken else replace(column, name=name)
                )
            known = columns[names[column.name]]
            columns[known.name] = replace(
                known, missing=tuple(dict.fromkeys(known.missing + column.missing))
            )
        sources.append({theirs: own for own, theirs in names.items()})
    cells = {
        name: _stacked(column, files, [source.get(name) for source in sources])
        for name, column in columns.items()
    }
    cells[TABLE] = pd.Series(
        np.repeat([file.title for file in files], [len(file.sites) for file in files]), dtype="str"
    )
    said = [{str(note): note for note in file.sites.source_messages} for file in files]
    notices = [note for text, note in said[0].items() if all(text in own for own in said)]
    shared = set(map(str, notices))
    for file, own in zip(files, said, strict=True):
        notices += [
            note.after(f"{file.title}:") for text, note in own.items() if text not in shared
        ]
    ids = next((column.name for column in columns.values() if column.role is Role.ID), None)
    if ids:
        notices += _settle_ids(cells, ids)
    blank = [
        Column(name, Role.IGNORED, missing=columns.get(name, Column("", Role.IGNORED)).missing)
        for name in cells
    ]
    sites = with_roles_of(
        columns.values(), Sites(pd.DataFrame(cells), tuple(blank), tuple(notices))
    )
    # What was guessed of a column's role may no longer hold, but what became of its cells does.
    lasting = [note for note in notices if note in sites.source_messages or note.code in _OF_CELLS]
    return replace(sites, source_messages=tuple(lasting))


def _stacked(column: Column, files: Sequence[SiteFile], names: list[str | None]) -> pd.Series:
    """Numbers that are written in different ways become plain ones."""
    given = [file.sites.frame[name] for file, name in zip(files, names, strict=True) if name]
    is_amount = not column.levels and column.role in (Role.NUMERIC, Role.OUTCOME, *_SINGLE[2:])
    are_alike = len({own.dtype for own in given}) == 1 or all(map(holds_numbers, given))
    pieces = []
    for file, name in zip(files, names, strict=True):
        if name is None:
            cells = given[0].iloc[:0].reindex(range(len(file.sites)))
            cells = cells.astype("float64" if is_amount else cells.dtype if are_alike else "str")
        elif (
            is_amount and not all(map(holds_numbers, given)) and not file.sites.column(name).levels
        ):
            cells = pd.Series(file.sites.values(name))
        else:
            cells = file.sites.frame[name]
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
