"""Cells as text. A column is interpreted through its distinct values, each of them once."""

import re
import unicodedata
from typing import Any

import numpy as np
import pandas as pd

from ordmetric_core.arrays import Mask, Rows
from ordmetric_core.reading.words import spellings

_MISSING_WORDS = (
    *("", "-", "--", "---", "\u2013", "\u2014", "?", ".", "..", "...", "n/a", "na", "n.a.", "n.a"),
    *("nan", "<na>", "null", "\\n", "missing", "unknown", "not available", "no data", "n/d"),
    *("tbd", "tbc", "#n/a", "#na", "#value!", "#div/0!", "#ref!", "#num!", "#name?", "#null!"),
    *("<null>", "(null)", "[null]", "<nil>", "nodata", "(x)", "not known", "undefined"),
    *spellings("cells", "missing"),
)


def holds_numbers(cells: pd.Series) -> bool:
    """Whether the cells are stored as numbers (or as true and false), with no text to read."""
    return pd.api.types.is_numeric_dtype(cells.dtype)


def as_text(value: object) -> str:
    """A value as the user would type it: 7, 7.0 and " 7" all give "7"."""
    if isinstance(value, float | np.floating) and float(value).is_integer():
        return str(int(value))
    return unicodedata.normalize("NFC", str(value).strip())


def level_key(text: str) -> str:
    """What is left of a level or a heading without its case and spacing. 3 and 3.0 share a key."""
    key = unicodedata.normalize("NFKC", text).casefold()
    key = re.sub("[\u2010-\u2015\u2212]", "-", key)
    key = re.sub(r"[\s_]+|(?<=[^\W\d])-(?=[^\W\d])|(?<=[^\W\d])\.$", "", key) or key
    if re.fullmatch(r"-?[0-9]+(\.[0-9]+|,[0-9]{1,2})", key):
        return key.replace(",", ".").rstrip("0").rstrip(".")
    return key


def distinct(cells: pd.Series) -> tuple[Rows, pd.Series]:
    """Each cell's code and each code's trimmed text. An empty cell has the text ""."""
    codes, values = pd.factorize(cells)
    if isinstance(values.dtype, pd.StringDtype) or pd.api.types.is_integer_dtype(values.dtype):
        texts = pd.Series(values).astype("str").str.strip()
        if not texts.str.isascii().all():
            texts = texts.str.normalize("NFC")
    else:
        texts = pd.Series([as_text(value) for value in values], dtype="str")
    if (codes < 0).any():
        codes = np.where(codes < 0, len(texts), codes)
        texts = pd.concat([texts, pd.Series([""], dtype="str")], ignore_index=True)
    return codes, texts


def texts_of(cells: pd.Series) -> pd.Index:
    """Every cell's trimmed text."""
    codes, texts = distinct(cells)
    return pd.Index(texts).take(codes)


def rows_named(table: pd.DataFrame, keys: pd.Index) -> Rows | None:
    """Each row's place among these ids, or -1, by the column that names most of them.

    None if no column holds an id in half of its rows.
    """
    by_column = (keys.get_indexer(texts_of(cells)) for _, cells in table.items())
    fitting = [rows for rows in by_column if 2 * np.count_nonzero(rows >= 0) >= max(len(rows), 1)]
    return max(fitting, key=lambda rows: (len(set(rows) - {-1}), (rows >= 0).sum()), default=None)


def says_missing(texts: pd.Series) -> Mask:
    """Which trimmed texts stand for "no value". "None" does not: it is often a real level."""
    return texts.str.lower().isin(_MISSING_WORDS).to_numpy()


def filled(cells: pd.Series) -> tuple[pd.Series, Rows]:
    """The distinct texts that hold a value, and the number of cells with each."""
    codes, texts = distinct(cells)
    keep = ~says_missing(texts)
    return texts[keep].reset_index(drop=True), np.bincount(codes, minlength=len(texts))[keep]


def rows_by_key(keys: np.ndarray) -> dict[Any, np.ndarray]:
    groups = pd.Series(0, keys).groupby(level=0).indices
    return {key: np.asarray(rows) for key, rows in groups.items()}
