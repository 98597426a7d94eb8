"""A grid of text, as people lay it out in a sheet, becomes a table with one site a row."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from ordmetric_core.arrays import Mask
from ordmetric_core.errors import InputError
from ordmetric_core.messages import Message
from ordmetric_core.reading.cells import says_missing
from ordmetric_core.reading.frames import Table, unique_headings
from ordmetric_core.reading.headings import coordinate_pairs, id_likeness
from ordmetric_core.reading.numbers import decimal_mark, numbers_if_lossless, numbers_of, settled
from ordmetric_core.wording import counted, listed, quoted

_SUMMARY = (
    r"(?i)(?:(?:grand |sub-? ?)?totals?|totaal|totale|sum|summe|gesamt|average|avg|mean|median"
    r"|合計|合计|總計|总计)(?:[ :(].*)?"
)
SAMPLE_ROWS_FOR_HEADER = 200
_MOST_FOOTER_ROWS = 10
_ROWS_UNDER_UNITS = 30
_SAMPLE_ROWS = 2_000


def _filled(row: Sequence[str]) -> list[str]:
    return [cell.strip() for cell in row if cell.strip()]


def _numbers(row: Sequence[str]) -> list[str]:
    return [cell for cell in _filled(row) if re.fullmatch(r"-?[0-9][0-9.,]*", cell)]


def find_header(rows: Sequence[Sequence[str]]) -> tuple[int, list[Message]]:
    """Which of a grid's first rows holds the headings, and a notice about any title above it."""
    sizes = [len(_filled(row)) for row in rows]
    if not any(sizes):
        hint = "Give it a row of headings and one row for each site."
        raise InputError("The file is empty.", hint, code="empty_file")
    usual = np.percentile([size for size in sizes if size], 75, method="higher")
    place = next(place for place, size in enumerate(sizes) if size > usual / 2)
    # A row of group headings, or a title with its date, can be nearly as full as the headings.
    for below in range(place + 1, min(place + 6, len(rows) - 1)):
        if _numbers(rows[below]) and sizes[below] >= usual:
            break
        if sizes[below] > sizes[place] and not _numbers(rows[below]) and _numbers(rows[below + 1]):
            place = below
    numbers = _numbers(rows[place])
    are_years_or_counts = all(map(str.isdigit, numbers)) and numbers == sorted(numbers, key=int)
    if len(numbers) >= max(2, sizes[place] / 3) and not are_years_or_counts:
        fact = (
            f"The table starts with numbers, {quoted(', '.join(_filled(rows[place])))}, where the "
            "headings should be."
        )
        raise InputError(fact, "Add a first row that names each column.", code="no_headings")
    titles = [quoted(" ".join(_filled(row))) for row in rows[:place] if _filled(row)]
    fact = f"Left out {counted(len(titles), 'row')} above the headings: {listed(titles)}."
    return place, [Message(fact, code="title_rows")] if titles else []


def table_from_grid(
    header: Sequence[str], body: pd.DataFrame, id: object, decimal: str | None, point_is_usual: bool
) -> Table:
    """The sites below the headings, with plain numbers stored as numbers, and notices.

    `body` holds text and is emptied on the way, to save memory.
    """
    header = [" ".join(heading.split()) for heading in header]
    body.columns = pd.Index(unique_headings(header))
    is_filled = np.column_stack([cells.str.strip().str.len() > 0 for _, cells in body.items()])
    keep, notices = _site_rows(header, body, is_filled)
    if not keep.any():
        fact = "The file has headings but no sites."
        raise InputError(fact, "Add one row for each site.", code="no_sites")
    if renamed := [new for old, new in zip(header, body, strict=True) if old and old != new]:
        fact = f"Repeated headings were renamed to {listed(map(quoted, renamed))}."
        notices.append(Message(fact, code="headings_renamed"))

    columns = {}
    for place, name in enumerate(list(body.columns)):
        cells = body.pop(name)
        if header[place] or is_filled[keep, place].any():
            columns[name] = cells if keep.all() else cells[keep].reset_index(drop=True)
    texts = pd.DataFrame(columns, copy=False)
    del columns
    frame = typed_columns(texts, id=id, point_is_usual=point_is_usual, decimal=decimal)
    return Table(frame, notices)


def typed_columns(
    texts: pd.DataFrame, *, id: object, point_is_usual: bool, decimal: str | None
) -> pd.DataFrame:
    """The columns of text, which are taken out of `texts`, with plain numbers stored as numbers.

    With `point_is_usual`, 1.234 has a decimal point unless other cells show a decimal comma.
    """
    settle_decimals(texts, id, decimal)
    sample = texts.iloc[:: max(1, len(texts) // _SAMPLE_ROWS)]
    marks = {decimal_mark(cells) for _, cells in sample.items()}
    del sample
    columns = {
        name: numbers_if_lossless(
            texts.pop(name),
            whole_only=holds_ids(name, id),
            point_is_decimal="," not in marks and (point_is_usual or "." in marks),
        )
        for name in list(texts.columns)
    }
    return pd.DataFrame(columns, copy=False)


def settle_decimals(frame: pd.DataFrame, id: object, decimal: str | None) -> None:
    """Respell cells like 1,234 in place, for the given decimal mark. Ids and degrees are spared."""
    if decimal is None:
        return
    names: list[str] = list(frame.select_dtypes("str").columns)
    coordinates = {name for pair in coordinate_pairs(list(map(str, names))) for name in pair}
    for name in names:
        if name not in coordinates and not holds_ids(str(name), id):
            frame[name] = settled(frame[name], decimal)


def holds_ids(name: str, id: object) -> bool:
    return name == id or id_likeness(name) > 1


def _site_rows(
    header: Sequence[str], body: pd.DataFrame, is_filled: Mask
) -> tuple[Mask, list[Message]]:
    """Which rows are sites, and notices about the totals, notes and headings among them."""
    sizes = is_filled.sum(axis=1)
    keep = sizes > 0
    if not keep.any():
        return keep, []
    first, first_filled = int(keep.argmax()), is_filled.argmax(axis=1)
    is_summary = np.zeros(len(body), dtype=bool)
    is_header = keep.copy()
    for place, heading in enumerate(header):
        cells = body.iloc[:, place]
        if (starts := keep & (first_filled == place)).any():
            is_summary[starts] = cells[starts].str.strip().str.fullmatch(_SUMMARY)
        if is_header.any():
            # Tidying is slow, and a row without the heading's first word needs none.
            word = heading.lower().partition(" ")[0]
            is_header &= cells.fillna("").str.lower().str.contains(word, regex=False).to_numpy()
            is_header[is_header] = _tidied(cells[is_header]) == heading.lower()

    is_note = np.zeros(len(body), dtype=bool)
    for row in np.flatnonzero(keep)[: -_MOST_FOOTER_ROWS - 1 : -1].tolist():
        text = str(body.iat[row, first_filled[row]]).strip()
        is_alone = sizes[row] == 1 and np.median(sizes[keep]) > 2
        is_note[row] = is_alone and bool(re.search(r"\w:|\s.*\s|^[#*(]", text))
        if not (is_note[row] or is_summary[row]):
            break

    # "Total" is also a chain of filling stations: a real total leaves some usual cell empty,
    # or comes last and adds up.
    others = keep & ~is_summary & ~is_note & ~is_header
    if is_summary.any() and others.any():
        usually_filled = is_filled[others].mean(axis=0) > 0.9
        for row in np.flatnonzero(is_summary & is_filled[:, usually_filled].all(axis=1)):
            is_summary[row] = not others[row:].any() and _adds_up(body.iloc[row], body[others])
    else:
        is_summary[:] = False

    notices = []
    is_header[first] |= _holds_units(body.iloc[first : first + _ROWS_UNDER_UNITS])
    kinds = {"total": is_summary, "note": is_note & ~is_summary, "heading": is_header}
    for kind, is_kind in kinds.items():
        if len(rows := np.flatnonzero(is_kind)):
            starts_of_rows = (quoted(body.iat[row, first_filled[row]]) for row in rows.tolist())
            verb = "was" if len(rows) == 1 else "were"
            fact = f"{counted(len(rows), f'{kind} row')} {verb} left out: {listed(starts_of_rows)}."
            notices.append(Message(fact, code=f"{kind}_rows"))
            keep[rows] = False
    return keep, notices


def _tidied(cells: pd.Series) -> pd.Series:
    spaced = cells.fillna("").str.replace("[\\s\u00a0\ufeff]+", " ", regex=True)
    return spaced.str.strip().str.lower()


def _holds_units(top: pd.DataFrame) -> bool:
    """Whether the first row is a second row of headings: words such as EUR above the numbers."""
    row = top.iloc[0].fillna("").str.strip()
    if len(top) < 3 or _numbers(row.tolist()):
        return False
    if len(row) > 2 and says_missing(row).all():
        return True
    numeric = [np.isfinite(numbers_of(cells.iloc[1:])).mean() > 0.8 for _, cells in top.items()]
    words = row[np.array(numeric) & ~says_missing(row)]
    return bool(np.isnan(numbers_of(words)).all() and words.nunique() > (row.iloc[0] != ""))


def _adds_up(row: pd.Series, sites: pd.DataFrame) -> bool:
    """Whether some cell of the row is the sum or the mean of its column."""
    for name, cells in sites.items():
        values, value = numbers_of(cells), numbers_of(pd.Series([row[str(name)]], dtype="str"))[0]
        if len(np.unique(values[~np.isnan(values)])) > 1:
            summaries = [np.nansum(values), np.nanmean(values)]
            if np.isclose(value, summaries, rtol=1e-4).any():
                return True
    return False
