"""A layer's columns: its amounts without their codes for missing, and one row for each area."""

import re
from collections.abc import Collection, Iterator
from typing import Any

import numpy as np
import pandas as pd

from ordmetric_core.arrays import Floats, Mask, Rows
from ordmetric_core.features.layer_use import counts_people, is_balance
from ordmetric_core.messages import Message
from ordmetric_core.reading import headings, words
from ordmetric_core.reading.cells import as_text, filled, texts_of
from ordmetric_core.reading.frames import unique_headings
from ordmetric_core.reading.numbers import parse_numbers
from ordmetric_core.sites.columns import Role
from ordmetric_core.sites.conditions import numbers_in
from ordmetric_core.sites.no_data import code_notice
from ordmetric_core.sites.table import Sites
from ordmetric_core.wording import counted, listed, quoted

LONG_FORM = "long_form"
_NEGATIVE_CODE = re.compile(r"-(?:[1-9]|9+[1-9]|7+|8+)")
_NINES = (9, 99, 999, 9999, 99_999)
_MOST_VARIABLES = 500


def figures_of(
    sites: Sites, rows: Mask, settled: Collection[str]
) -> tuple[pd.DataFrame, list[Message]]:
    """Amounts as numbers, and every other column as text. ``settled`` columns hide no codes."""
    columns: dict[str, Any] = {}
    notices = []
    for column in sites.columns:
        name, cells = column.name, sites.frame[column.name]
        if name in sites.coordinates:
            continue
        if cells.dtype.kind in "iuf":
            columns[name] = sites.cells(name).to_numpy(float, na_value=np.nan)[rows]
        elif (column.role in (Role.NUMERIC, Role.OUTCOME) and not column.levels) or _spells_amounts(
            cells
        ):
            columns[name] = numbers_in(sites, name)[rows]
        else:
            columns[name] = texts_of(cells)[rows]
            continue
        if column.missing and name not in settled:
            notices += code_notice(cells, column.missing)
    table = pd.DataFrame(columns, index=range(rows.sum()))
    amounts = table.select_dtypes("number")
    for name in amounts.columns:
        if name not in settled and not names_a_code(name):
            for is_code, reason in _codes(name, amounts):
                notices.append(_code_notice(name, amounts[name][is_code], reason))
                table[name] = table[name].mask(is_code)
    return table, notices


def names_a_code(heading: str) -> bool:
    is_code = (
        headings.id_likeness(heading)
        or headings.is_label(heading)
        or headings.ends_like_a_code(heading)
    )
    is_code = (
        is_code
        or words.mentions(heading, "hints", "code")
        or "code" in words.english_words(heading)
    )
    return bool(is_code) and not headings.names_an_amount(heading)


def _spells_amounts(cells: pd.Series) -> bool:
    if cells.dtype.kind in "bmM" or names_a_code(str(cells.name)):
        return False
    texts, counts = filled(cells.head(2000))
    if texts.empty or texts.str.fullmatch(r"0[0-9]+|[0-9]{10,}").any():
        return False
    is_number = np.isfinite(parse_numbers(texts))
    # The rest may be a mark or two for suppressed cells.
    return bool(
        is_number.any() and (~is_number).sum() <= 3 and (texts[~is_number].str.len() <= 3).all()
    ) or bool(counts[is_number].sum() > 0.9 * counts.sum())


def _codes(name: str, amounts: pd.DataFrame) -> Iterator[tuple[Mask, str]]:
    values = amounts[name].to_numpy()
    if len(negative := np.unique(values[values < 0])) and not is_balance(name):
        are_codes = len(negative) <= 2 and all(
            _NEGATIVE_CODE.fullmatch(as_text(it)) for it in negative
        )
        if counts_people(name) or (are_codes and np.nanmax(values) >= 10):
            yield values < 0, "though a count cannot be negative"
    for nines in _NINES:
        if (is_nines := values == nines).sum() < 2:
            continue
        is_below = (amounts[is_nines] < nines).mean() >= 0.5
        for total in amounts.columns[is_below.to_numpy()]:
            is_over = values > amounts[total].to_numpy()
            if not (is_over & ~is_nines).any() and _varies(values[~is_nines]):
                yield is_over, f"more than {quoted(total)} there"
                break


def _varies(values: Floats) -> bool:
    return len(np.unique(values[values > 0][:100])) > 2


def _code_notice(name: str, cells: pd.Series, reason: str) -> Message:
    codes = list(map(as_text, np.unique(cells)))
    fact = (
        f"Column {quoted(name)} holds {listed(codes)} in {counted(len(cells), 'cell')}, {reason}. "
        "That is taken as a code for a suppressed figure."
    )
    hint = f'If it is a true value, say --missing "{name}=".'
    value = "; ".join(codes)
    return Message(
        fact, hint, code="figures_suppressed", column=name, value=value, dashboard_hint=""
    )


def widened(table: pd.DataFrame, areas: Rows) -> tuple[pd.DataFrame, Rows, list[Message]]:
    """A table in long form gets a column for each variable or year. ``areas`` numbers rows' areas.

    Returns the table, the first old row of each new one, and the notices.
    """
    same = table, np.arange(len(table)), list[Message]()
    _, first, areas, sizes = np.unique(
        areas, return_index=True, return_inverse=True, return_counts=True
    )
    if (sizes > 1).mean() < 0.5:
        return same
    varying = [name for name, most in table.groupby(areas).nunique().max().items() if most > 1]
    numeric = set(table.select_dtypes("number").columns)
    keys = [
        name
        for name in varying
        if (
            name not in numeric
            or table[name].dropna().between(1900, 2100).all()
            or names_a_code(str(name))
        )
        and table[name].nunique() <= min(1.5 * sizes.max(), _MOST_VARIABLES)
    ]
    values = [
        name
        for name in varying
        if name in numeric and name not in keys and not names_a_code(str(name))
    ]
    labels, used = pd.Index([""] * len(table)), list[str]()
    for name in keys:
        finer = (labels + " " + texts_of(table[name])).str.strip()
        if finer.nunique() > labels.nunique():
            labels, used = finer, [*used, str(name)]
    if not values or pd.MultiIndex.from_arrays([areas, labels]).has_duplicates:
        return same
    wide = table[values].set_axis(pd.MultiIndex.from_arrays([areas, labels])).unstack()
    assert isinstance(wide, pd.DataFrame)
    kept = table.drop(columns=varying).iloc[first].reset_index(drop=True)
    result = pd.concat([kept, wide], axis=1)
    result.columns = pd.Index(unique_headings(result.columns))
    notices = [
        Message(
            f"Each area comes more than once, with a row for each {listed(map(quoted, used))}. "
            f"So {quoted(name)} became "
            f"{listed(quoted(f'{name} {it}') for it in sorted(set(labels)))}.",
            code=LONG_FORM,
            column=str(name),
        )
        for name in values
    ]
    return result, first, notices
