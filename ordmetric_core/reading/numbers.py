"""Numbers as people write them: 4361,88 and €4,361.88 and (12 423) and 4.2%.

Most cells can be read in one way only. The exception is a cell like 1,234 or 1.234, which needs to
know the decimal mark. The other cells of its column tell, by their marks or their size, or failing
that the other columns.
"""

import re

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ordmetric_core.arrays import Floats, Mask
from ordmetric_core.messages import Message
from ordmetric_core.reading.cells import distinct, holds_numbers
from ordmetric_core.reading.words import by_worth, spellings

# These patterns run in Arrow's RE2, which has \p{..} classes and no look-around.
_CURRENCY = (
    r"(?:[A-Z]{1,3}\$|\p{Sc}|USD|EUR|GBP|CHF|JPY|CNY|RMB|TWD|NTD|SGD|HKD|AUD|NZD|CAD|INR|SEK|NOK"
    r"|DKK|PLN|CZK|HUF|BRL|MXN|ZAR|AED|KRW|kr\.?|Fr\.|Rs\.?|zł|Kč|元|円"
    rf"|(?i:{'|'.join(spellings('cells', 'currency'))})\.?)"
)
_MEASURE = (
    r"(?:%|m2|m3|qm|sqm|sq\.? ?(?:ft|m)|ft2|ft|sf|km2|km|mi|miles?|m|ha|acres?|mins?|h"
    r"|kwh?|kWh?|м2)"
)
# As in "€/month" and "per sq ft".
_PER = r"(?: ?/ ?| (?:per|pro|par|por|al) )[^0-9/ ][^013-9/]*"
_RATE = rf"(?:{_PER}| ?(?:p\.? ?a\.?|pcm|psf|psm))*"
_UNIT = rf"^{_CURRENCY} ?|(?: ?(?:{_CURRENCY}|{_MEASURE}))?{_RATE}$"
_MULTIPLIERS = by_worth("multipliers")
_MULTIPLIER = "|".join(map(re.escape, _MULTIPLIERS))
_CAP = r"^(?:[<>]=?|[≤≥~≈]|ca?\.) ?|\+$"
_EXPONENT = r"(?:[eE][+-]?[0-9]+)?"
_AMBIGUOUS = r"[1-9][0-9]{0,2}[.,][0-9]{3}"
MONTH_AND_YEAR = r"(?:0[1-9]|1[0-2])[./](?:19|20)[0-9]{2}"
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


def _are_bare(texts: pd.Series) -> bool:
    """Arrow compiles a pattern at each call, which costs more than a short column does."""
    return bool(_matches(texts, "(?:-?[0-9.,]*[0-9])?").all())


def _signed(texts: pd.Series) -> pd.Series:
    """The texts with plain digits and spaces, no caps, and a minus before each negative one."""
    if _are_bare(texts):
        return texts.reset_index(drop=True)
    texts = texts if texts.str.isascii().all() else texts.str.normalize("NFKC")
    texts = _replaced(texts, ("\u2019", "'"), ("[\u2212\u2013\u2014]", "-"))
    if _matches(texts, ".*[0-9]\\+").any():
        # Beside "250,000+", the minus of "2,500-" says "or less".
        texts = _replaced(texts, (r"(0)-$", r"\1"))
    return _replaced(
        texts,
        (r"^['+]", ""),
        (r"[.,]--?( ?\D*)$", r"\1"),
        (_CAP, ""),
        (r"^\((.+)\)$|^(.+)-$", r"-\1\2"),
        (rf"^({_CURRENCY}) ?(?:-(.+)|\((.+)\))$", r"-\1\2\3"),
    )


def _multiplied(signed: pd.Series) -> tuple[pd.Series, Floats]:
    """The texts without any k or M after their digits, and what those stood for."""
    factors = np.ones(len(signed))
    pattern = rf"(.*[0-9]) ?({_MULTIPLIER}|m)\.?( ?{_CURRENCY})?({_RATE})"
    if _are_bare(signed) or not (found := _matches(signed, pattern)).any():
        return signed, factors
    words = _replaced(signed[found], (f"^{pattern}$", r"\2"))
    # An m is a metre, unless it goes with money or with thousands.
    is_million = _matches(signed[found], f".*{_CURRENCY}.*") | words.isin(["k", "K"]).any()
    factors[found] = words.map(_MULTIPLIERS).fillna(pd.Series(np.where(is_million, 1e6, 1)))
    bare = _replaced(signed, (f"^{pattern}$", r"\1\3\4"))
    return bare.where(factors > 1, signed), factors


def _digits(signed: pd.Series) -> pd.Series:
    if _are_bare(signed):
        return signed.str.removeprefix("-").reset_index(drop=True)
    return _replaced(_multiplied(signed)[0], ("^- ?", ""), (_UNIT, ""))


def parse_numbers(texts: pd.Series, decimal: str = ".") -> Floats:
    """Trimmed texts as numbers, NaN where there is none. `decimal` settles cells like 1,234."""
    values = np.full(len(texts), np.nan)
    plain = _matches(texts, rf"-?[0-9]+(?:\.[0-9]+)?{_EXPONENT}" if decimal == "." else "-?[0-9]+")
    values[plain] = _floats(texts[plain])
    rest = ~plain & _matches(texts, "[^0-9]{0,8}[0-9０-９].*")
    if rest.any():
        signed, factors = _multiplied(_signed(texts[rest]))
        digits = _digits(signed)
        point, comma = _matches(digits, _WITH_POINT), _matches(digits, _WITH_COMMA)
        sizes = np.full(len(digits), np.nan)
        point &= ~comma | (decimal == ".")
        comma &= ~point
        sizes[point] = _floats(_replaced(digits[point], ("[, ']", "")))
        sizes[comma] = _floats(_replaced(digits[comma], ("[. ']", ""), (",", ".")))
        sizes[factors > 1] = (sizes * factors)[factors > 1].round(4)
        values[rest] = np.where(_matches(signed, "-.*"), -sizes, sizes)
    return values


def capped_texts(cells: pd.Series) -> list[str]:
    """The cells such as "250,000+" and "<5", which count as the number that they name."""
    texts = distinct(cells)[1]
    has_top = _matches(texts, ".*[0-9]\\+").any()
    capped = texts[_matches(texts, r"[<>≤≥].*|.*\+" + ("|.*0-" if has_top else ""))]
    return sorted(capped[np.isfinite(parse_numbers(capped))])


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
    if (digits := _marked_digits(cells)).empty:
        return None
    points, commas = _matches(digits, _WITH_POINT).sum(), _matches(digits, _WITH_COMMA).sum()
    if points != commas:
        return "." if points > commas else ","
    unsure = digits[_matches(digits, _AMBIGUOUS)]
    marks = set(unsure.str[-4])
    if len(marks) != 1:
        return None
    mark, texts = marks.pop(), distinct(cells)[1]
    other = "," if mark == "." else "."
    if _matches(texts, f".*[0-9][{other}][-\u2013\u2014].*").any():
        return other
    whole = _digits(_signed(texts))
    whole = whole[_matches(whole, "[1-9][0-9]*")]
    if whole.empty:
        return None
    # Who writes 450.000 with three decimals writes 900.000 too, and not 900.
    if unsure.str.endswith("0").any():
        return other
    # The right reading keeps these cells nearer to the whole numbers beside them.
    as_decimals = np.median(parse_numbers(unsure, mark))
    return other if np.median(_floats(whole)) > as_decimals * np.sqrt(1000) else mark


def likely_mark(cells: pd.Series, table_mark: str | None) -> str:
    """The decimal mark to read a column by. Money has three decimals only at the petrol pump."""
    if (digits := _marked_digits(cells)).empty:
        return table_mark or "."
    if shown := decimal_mark(cells):
        return shown
    unsure = digits[_matches(digits, _AMBIGUOUS)]
    is_money = len(unsure) and _matches(distinct(cells)[1], f".*{_CURRENCY}.*").mean() > 0.5
    if is_money and not _matches(unsure, "[12][.,].*").all():
        return "," if unsure.iloc[0][-4] == "." else "."
    return table_mark or "."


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


def ambiguity(name: str, example: str, mark: str) -> Message:
    """The question about a column that holds cells like `example`, and is read by this mark."""
    reading = "is a decimal point" if mark in example else "separates thousands"
    return Message(
        f'Column "{name}" holds numbers like {example}, read as if the mark {reading}.',
        "If that is wrong, name its decimal mark with --decimal.",
        code="ambiguous_numbers",
        column=name,
        value=mark,
        dashboard_hint="",
    )


def with_first_mark(cells: pd.Series, decimal: str) -> pd.Series:
    """Undo what a spreadsheet of another locale does to degrees: 48.137154 became 48.137.154."""
    grouped = _matches(cells, rf"-?[0-9]{{1,3}}(?:[{decimal}][0-9]{{3}})+")
    marked = _replaced(cells, (r"^(-?[0-9]+)[.,]", r"\1_"), ("[.,]", ""), ("_", "."))
    return cells.mask(grouped, marked.set_axis(cells.index))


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
    signed = _multiplied(_signed(texts[~np.isnan(parse_numbers(texts))]))[0]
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
    is_unsure = (empty | _matches(texts, f"{whole}|-?{_AMBIGUOUS}")).all()
    if is_unsure and (decimal_mark(texts) or ("." if point_is_decimal else ",")) == ",":
        return cells
    if (empty | _matches(texts, MONTH_AND_YEAR)).all():
        return cells
    return pd.Series(_floats(texts), index=cells.index, name=cells.name)
