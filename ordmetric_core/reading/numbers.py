"""Numbers as people write them: 4361,88 and €4,361.88 and (12 423) and 4.2%.

Most cells can be read in one way only. The exception is a cell like 1,234 or 1.234, which needs to
know the decimal mark. The other cells of its column tell, or failing that the other columns.
"""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ordmetric_core.arrays import Floats, Mask
from ordmetric_core.reading.cells import distinct, holds_numbers

# These patterns run in Arrow's RE2, which has \p{..} classes and no look-around.
_CURRENCY = (
    r"(?:[A-Z]{1,3}\$|\p{Sc}|USD|EUR|GBP|CHF|JPY|CNY|RMB|TWD|NTD|SGD|HKD|AUD|NZD|CAD|INR|SEK|NOK"
    r"|DKK|PLN|CZK|HUF|BRL|MXN|ZAR|AED|KRW|kr\.?|Fr\.|Rs\.?|zł|Kč|元|円)"
)
_MEASURE = r"(?:%|m2|sqm|sq\.? ?ft|ft2|ft|km|mi|m|ha|min)"
_UNIT = rf"^{_CURRENCY} ?| ?(?:{_CURRENCY}|{_MEASURE})$"
_EXPONENT = r"(?:[eE][+-]?[0-9]+)?"
_AMBIGUOUS = r"[1-9][0-9]{0,2}[.,][0-9]{3}"
_SAMPLE_ROWS = 2_000


def _written_with(decimal: str, thousands: str) -> str:
    groups = rf"[1-9][0-9]{{0,2}}(?:[{thousands} '][0-9]{{3}})+"
    lakhs = rf"[1-9][0-9]?(?:,[0-9]{{2}})+[{thousands}][0-9]{{3}}"
    whole = rf"(?:[0-9]+|{groups}|{lakhs})"
    return rf"(?:{whole}(?:[{decimal}][0-9]*)?|[{decimal}][0-9]+){_EXPONENT}"


_WITH_POINT = _written_with(".", ",")
_WITH_COMMA = _written_with(",", ".")


def _matches(texts: pd.Series, pattern: str) -> Mask:
    found = pc.match_substring_regex(pa.array(texts, pa.large_string()), f"^(?:{pattern})$")
    return np.asarray(found.fill_null(False))


def _replaced(texts: pd.Series, *changes: tuple[str, str]) -> pd.Series:
    array = pa.array(texts, pa.large_string())
    for pattern, replacement in changes:
        array = pc.replace_substring_regex(array, pattern, replacement)
    return pd.Series(array, dtype="str")


def _signed(texts: pd.Series) -> pd.Series:
    """The texts with plain digits and spaces, and a minus in front of each negative one."""
    return _replaced(
        texts if texts.str.isascii().all() else texts.str.normalize("NFKC"),
        ("\u2019", "'"),
        ("[\u2212\u2013]", "-"),
        (r"^['+]|[.,]-$", ""),
        (r"^\((.+)\)$|^(.+)-$", r"-\1\2"),
        (rf"^({_CURRENCY}) ?(?:-(.+)|\((.+)\))$", r"-\1\2\3"),
    )


def _digits(signed: pd.Series) -> pd.Series:
    return _replaced(signed, ("^- ?", ""), (_UNIT, ""))


def parse_numbers(texts: pd.Series, decimal: str = ".") -> Floats:
    """Trimmed texts as numbers, NaN where there is none. `decimal` settles cells like 1,234."""
    values = np.full(len(texts), np.nan)
    plain = _matches(texts, rf"-?[0-9]+(?:\.[0-9]+)?{_EXPONENT}" if decimal == "." else "-?[0-9]+")
    values[plain] = _floats(texts[plain])
    rest = ~plain & _matches(texts, "[^0-9]{0,8}[0-9０-９].*")
    if rest.any():
        signed = _signed(texts[rest])
        digits = _digits(signed)
        point, comma = _matches(digits, _WITH_POINT), _matches(digits, _WITH_COMMA)
        sizes = np.full(len(digits), np.nan)
        point &= ~comma | (decimal == ".")
        comma &= ~point
        sizes[point] = _floats(_replaced(digits[point], ("[, ']", "")))
        sizes[comma] = _floats(_replaced(digits[comma], ("[. ']", ""), (",", ".")))
        values[rest] = np.where(_matches(signed, "-.*"), -sizes, sizes)
    return values


def _floats(texts: pd.Series) -> Floats:
    return np.asarray(pa.array(texts, pa.large_string()).cast(pa.float64()))


def numbers_of(cells: pd.Series, decimal: str = ".") -> Floats:
    """A column's numbers, NaN where a cell is empty, infinite or no number."""
    if holds_numbers(cells):
        values = cells.to_numpy(dtype=np.float64, na_value=np.nan)
    else:
        codes, texts = distinct(cells)
        values = parse_numbers(texts, decimal)[codes]
    return np.where(np.isfinite(values), values, np.nan)


def _marked_digits(cells: pd.Series) -> pd.Series:
    """The distinct cells that hold a point or a comma, without their signs and units."""
    if holds_numbers(cells):
        return pd.Series([], dtype="str")
    texts = distinct(cells)[1]
    return _digits(_signed(texts[_matches(texts, ".*[.,][0-9].*")]))


def decimal_mark(cells: pd.Series) -> str | None:
    """The decimal mark that a column of text shows by itself, if it does."""
    digits = _marked_digits(cells)
    points, commas = _matches(digits, _WITH_POINT).sum(), _matches(digits, _WITH_COMMA).sum()
    return None if points == commas else "." if points > commas else ","


def table_decimal_mark(frame: pd.DataFrame) -> str | None:
    """The decimal mark that most of a table's columns of text show, else that of its numbers."""
    marks = []
    for _, cells in frame.items():
        if not holds_numbers(cells):
            # The smallest texts are a sample that does not depend on the order of the rows.
            sample = cells.drop_duplicates()
            if len(sample) > _SAMPLE_ROWS:
                sample = sample.sort_values().iloc[:: len(sample) // _SAMPLE_ROWS]
            marks.append(decimal_mark(sample))
    if marks.count(",") > marks.count("."):
        return ","
    return "." if "." in marks or any(map(pd.api.types.is_float_dtype, frame.dtypes)) else None


def ambiguous_example(cells: pd.Series) -> str | None:
    """A cell like 1,234 that depends on the decimal mark, if the column has one."""
    digits = _marked_digits(cells)
    return min(digits[_matches(digits, _AMBIGUOUS)], default=None)


def settled(cells: pd.Series, decimal: str) -> pd.Series:
    """A column of text in which cells like 1,234 are respelt, so that they have one reading."""
    if not ambiguous_example(cells):
        return cells
    is_ambiguous = _matches(_digits(_signed(cells.str.strip())), _AMBIGUOUS)
    respelt = _replaced(
        cells,
        (rf"([0-9][{decimal}][0-9]{{3}})", r"\10"),
        (rf"([0-9])[{'.' if decimal == ',' else ','}]([0-9]{{3}})", r"\1\2"),
    )
    return cells.mask(is_ambiguous, respelt.set_axis(cells.index))


def units_of(cells: pd.Series) -> list[str]:
    """The currencies and units that stand beside a column's numbers."""
    if holds_numbers(cells):
        return []
    texts = distinct(cells)[1]
    texts = texts[~_matches(texts, "[-0-9.,]*")]
    signed = _signed(texts[~np.isnan(parse_numbers(texts))])
    units = _replaced(signed, (rf"^-?([^0-9.,]*)[0-9.,' ]+{_EXPONENT}", r"\1"), ("[. ]", ""))
    return sorted(set(units.unique()) - {""})


def numbers_if_lossless(cells: pd.Series, *, whole_only: bool, point_is_decimal: bool) -> pd.Series:
    """A column of text as numbers where that loses nothing, and unchanged otherwise."""
    whole = r"0|-?[1-9][0-9]{0,14}"
    fraction = rf"-?(?:0|[1-9][0-9]{{0,14}})(?:\.[0-9]+{_EXPONENT}|[eE][+-][0-9]+)?"
    top = cells.head(100).fillna("").str.strip()
    if not _matches(top, f"|{fraction}").all():
        return cells
    texts = cells.str.strip()
    empty = (texts.isna() | (texts == "")).to_numpy()
    texts = texts.mask(empty) if empty.any() else texts
    if empty.all():
        return cells
    if _matches(top, f"|{whole}").all() and (empty | _matches(texts, whole)).all():
        return texts.astype("int64[pyarrow]").astype("Int64" if empty.any() else "int64")
    if whole_only or not (empty | _matches(texts, fraction)).all():
        return cells
    if not point_is_decimal and (empty | _matches(texts, f"{whole}|-?{_AMBIGUOUS}")).all():
        return cells
    return pd.Series(_floats(texts), index=cells.index, name=cells.name)
