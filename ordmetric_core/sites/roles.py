"""One column at a time: the role that its cells suggest, and the levels that a role needs."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from ordmetric_core.errors import InputError
from ordmetric_core.geo.positions import degrees_of
from ordmetric_core.reading import headings
from ordmetric_core.reading.cells import as_text, distinct, filled, holds_numbers, level_key
from ordmetric_core.reading.numbers import MONTH_AND_YEAR, numbers_of, parse_numbers
from ordmetric_core.reading.schema import level_texts
from ordmetric_core.reading.words import english_words
from ordmetric_core.sites.bands import is_open_or_range
from ordmetric_core.sites.columns import Column, Role
from ordmetric_core.sites.levels import found_levels, known_order, unknown_levels, yes_no_levels
from ordmetric_core.wording import listed, quoted

TOP_RATING = 10
_MOST_GUESSED_LEVELS = 100
_MOST_LEVELS = 1_000
_MONTH = "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_DATE = (
    r"(?:\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d{2,4}|\d{8}t\d+)(?:[ t].*)?"
    rf"|{MONTH_AND_YEAR}|\d/(?:19|20)\d\d|(?:19|20)\d\d[-/][01]\d"
    rf"|(?:\d\d?[-. ]+)?{_MONTH}[-., ]+(?:\d\d?,? )?\d{{2,4}}"
)
_CODE = r"0\d+|\d{16,}|\+\d[\d ()-]{7,}|\(?\d{2,4}\)?[ -]\d{3,4}-\d{4}|0\d+[ -][\d -]{5,}"
_POSTCODE = r"[a-z]{1,2}\d[a-z\d]? \d[a-z]{2}|\d{4} [a-z]{2}|[a-z]\d[a-z] ?\d[a-z]\d|\d{3} \d\d"
_DASHED = r"[+(]*\d[\d ().]*[-/][\d ()./-]*\d"


def guess_column(cells: pd.Series) -> Column:
    """A feature of the fitting kind, or an ignored column if the cells only label the sites."""
    name = str(cells.name)
    if _is_label(cells):
        return Column(name, Role.IGNORED)
    column = _measured_feature(cells)
    if column and not (_are_numbers(cells) and _name_things(cells)):
        return column
    if _are_categories(cells):
        return Column(name, Role.NOMINAL, found_levels(cells))
    return Column(name, Role.IGNORED)


def feature_column(cells: pd.Series) -> Column:
    """The kind of feature that fits a column which the user wants as one."""
    if cells.dtype.kind in "mM":
        fact = f'Column "{cells.name}" holds dates or times, which cannot be a feature.'
        hint = "Turn them into numbers, such as an age in years."
        raise InputError(fact, hint, code="dates_as_feature", column=str(cells.name))
    return _measured_feature(cells) or column_as(cells, Role.NOMINAL)


def column_as(cells: pd.Series, role: Role) -> Column:
    """The column in a chosen role, with its levels. Raises InputError if it cannot play it."""
    name = str(cells.name)
    if role in (Role.NUMERIC, Role.LATITUDE, Role.LONGITUDE):
        _check_numbers(cells, role)
    if role is Role.OUTCOME and not _are_numbers(cells):
        guess = _measured_feature(cells)
        return Column(name, role, guess.levels if guess else _few_levels(cells))
    if role not in (Role.ORDINAL, Role.YES_NO, Role.NOMINAL):
        return Column(name, role)
    levels = _few_levels(cells)
    if role is Role.ORDINAL:
        levels = _declared_order(cells) or known_order(levels) or levels
    if role is Role.YES_NO:
        levels = yes_no_levels(levels, _has_blanks(cells)) or known_order(levels) or levels
    return column_with_levels(cells, role, levels)


def column_with_levels(cells: pd.Series, role: Role, levels: Iterable[object]) -> Column:
    """The column with the given levels, which must cover all of its values."""
    column = Column(str(cells.name), role, level_texts(cells.name, levels))
    name, shown = column.name, listed(map(quoted, column.levels))
    if len({level_key(level) for level in column.levels}) < len(column.levels):
        fact = f'Column "{name}" is given the same level twice in {shown}.'
        raise InputError(fact, "List each once.", code="repeated_level", column=name)
    if role is Role.YES_NO and len(column.levels) != 2:
        fact = f'Column "{name}" cannot be yes/no, which takes two values: it has {shown}.'
        raise InputError(fact, "Make it ordinal or nominal.", code="not_yes_no", column=name)
    if unknown := unknown_levels(cells, column):
        fact = f'Column "{name}" holds {listed(map(quoted, unknown))}, but its levels are {shown}.'
        hint = "Correct those cells, or add them to the levels."
        raise InputError(fact, hint, code="unknown_levels", column=name)
    return column


def _check_numbers(cells: pd.Series, role: Role) -> None:
    values = numbers_of(cells) if role is Role.NUMERIC else degrees_of(cells)
    name = str(cells.name)
    if np.isnan(values).all():
        fact = f'Column "{name}" holds no numbers, so it cannot be {role}.'
        raise InputError(fact, "Choose another role.", code="not_numeric", column=name)
    limit = {Role.LATITUDE: 90, Role.LONGITUDE: 360}.get(role, np.inf)
    if np.nanmin(np.abs(values)) > limit:
        span = f"between -{limit} and {limit}"
        fact = f'Column "{name}" cannot be the {role}: its numbers are not {span}.'
        hint = "Choose a column of degrees (WGS84)."
        raise InputError(fact, hint, code="not_degrees", column=name)


def _few_levels(cells: pd.Series) -> tuple[str, ...]:
    name, count = str(cells.name), cells.nunique()
    levels = found_levels(cells) if count <= _MOST_LEVELS else ()
    if not levels:
        problem = f"has {count:,} different values" if count > _MOST_LEVELS else "is empty"
        fact = f'Column "{name}" {problem}, so it cannot be read as levels or categories.'
        hint = "Choose another role, or leave it out."
        raise InputError(fact, hint, code="not_levels", column=name)
    return levels


def _declared_order(cells: pd.Series) -> tuple[str, ...]:
    if isinstance(cells.dtype, pd.CategoricalDtype) and cells.dtype.ordered:
        return tuple(as_text(level) for level in cells.dtype.categories)
    return ()


def _measured_feature(cells: pd.Series) -> Column | None:
    """The column as a numeric, ordinal or yes/no feature, if it is one."""
    name = str(cells.name)
    if order := _declared_order(cells):
        return Column(name, Role.ORDINAL, order)
    few = cells.nunique() <= (TOP_RATING + 1 if holds_numbers(cells) else _MOST_GUESSED_LEVELS)
    levels = found_levels(cells) if few else ()
    counts = headings.is_count(name)
    numeric = _are_numbers(cells) and cells.dtype.kind != "b"
    pair = yes_no_levels(levels, len(levels) < 4 and _has_blanks(cells))
    if pair and not (numeric and (counts or len(levels) == 1)):
        return Column(name, Role.YES_NO, pair)
    if numeric and not (any(map(is_open_or_range, map(level_key, levels))) and _is_scale(levels)):
        keys = {level_key(level) for level in levels}
        if len(keys) > 2 and not counts and keys <= set(map(str, range(TOP_RATING + 1))):
            # With no step left out, positions keep the distances between the numbers.
            steps = range(min(map(int, keys)), max(map(int, keys)) + 1)
            return Column(name, Role.ORDINAL, tuple(map(str, steps)))
        return Column(name, Role.NUMERIC)
    if len(levels) > 1 and (scale := known_order(levels)):
        return Column(name, Role.ORDINAL, scale)
    return None


def _has_blanks(cells: pd.Series) -> bool:
    return bool((distinct(cells)[1] == "").any())


def _is_scale(levels: tuple[str, ...]) -> bool:
    return len(levels) <= TOP_RATING + 2 and known_order(levels) is not None


def _are_numbers(cells: pd.Series) -> bool:
    """Whether numbers fill most cells, or many do and the rest repeat a few words."""
    if holds_numbers(cells):
        return bool(cells.notna().any())
    texts, counts = filled(cells)
    is_number = ~np.isnan(parse_numbers(texts))
    many_numbers = is_number.sum() >= max(5, 3 * (~is_number).sum())
    return bool(counts[is_number].sum() > counts[~is_number].sum() or many_numbers)


def _is_label(cells: pd.Series) -> bool:
    if cells.dtype.kind in "mM":
        return True
    if headings.is_label(str(cells.name)):
        # "has_website" holding yes and no is a feature.
        return (
            cells.nunique() > 2 or len(found := found_levels(cells)) < 2 or not yes_no_levels(found)
        )
    if holds_numbers(cells):
        return False
    texts = filled(cells)[0].str.lower()
    if texts.str.fullmatch(f"{_DATE}|{_CODE}|{_POSTCODE}").mean() > 0.5:
        return True
    is_padded = texts.str.fullmatch("[0-9]{3,}").all() and texts.str.len().nunique() == 1
    if (
        is_padded
        and texts.str.startswith("0").any()
        and not headings.names_an_amount(str(cells.name))
    ):
        return True
    # Bands and opening hours have dashes too, but they are few and short, or in order.
    is_dashed = texts.str.fullmatch(_DASHED) & (texts.str.count(r"\d") >= 5)
    if is_dashed.mean() <= 0.8 or len(texts) > _MOST_GUESSED_LEVELS:
        return bool(is_dashed.mean() > 0.8)
    return not _is_scale(found_levels(cells)) and len(texts) > min(TOP_RATING, len(cells) / 2)


def _name_things(cells: pd.Series) -> bool:
    """Whether numbers are no amounts: they are declared categories, codes, or dates."""
    if isinstance(cells.dtype, pd.CategoricalDtype):
        return not cells.dtype.ordered
    if english_words(str(cells.name))[-1:] == ("code",):
        return True
    if headings.ends_like_a_code(str(cells.name)) and cells.nunique() > cells.count() / 2:
        return True
    if cells.dtype.kind != "i" or not cells.dropna().between(19000101, 21001231).all():
        return False
    dates = pd.to_datetime(cells.dropna().astype("str"), format="%Y%m%d", errors="coerce")
    return bool(dates.notna().all())


def _are_categories(cells: pd.Series) -> bool:
    """Whether the texts are short and shared between sites, unlike names and free text."""
    if cells.nunique() > 3 * _MOST_GUESSED_LEVELS:
        return False
    levels, cell_count = found_levels(cells), filled(cells)[1].sum()
    if not 0 < len(levels) <= _MOST_GUESSED_LEVELS or len(levels) == cell_count:
        return False
    is_short = np.mean([len(level.split()) for level in levels]) <= 5
    return bool(is_short and len(levels) <= max(8, 0.6 * cell_count))
