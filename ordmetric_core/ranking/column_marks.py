"""Marks taken from a column of the table."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from ordmetric_core.errors import InputError
from ordmetric_core.ranking.marks import Mark, Verdict
from ordmetric_core.sites.table import Sites

_USUAL_WORDS = {
    Verdict.GOOD: {"good", "best", "great", "yes", "true", "success", "keep"},
    Verdict.BAD: {"bad", "worst", "poor", "no", "false", "failure", "closed"},
    Verdict.NEUTRAL: {"middling", "neutral", "average", "ok", "medium"},
}


def column_words(sites: Sites, column: str) -> "pd.Series[str]":
    """The column as text, with case and outer spaces ignored. Empty cells are left out."""
    words = sites.frame[column].dropna().astype(str).str.strip().str.casefold()
    return words[words != ""]


def guess_verdict(word: str) -> Verdict | None:
    return next((verdict for verdict, words in _USUAL_WORDS.items() if word in words), None)


def marks_from_words(sites: Sites, column: str, verdicts: Mapping[str, Verdict]) -> dict[str, Mark]:
    """Mark each site whose cell is one of the given :func:`column_words`."""
    words = column_words(sites, column)
    words = words[words.isin(list(verdicts))]
    keys = sites.keys[words.index.to_numpy()]
    return {key: Mark(verdicts[word]) for key, word in zip(keys, words, strict=True)}


def marks_from_extremes(
    sites: Sites, column: str, count: int, higher_is_better: bool = True
) -> dict[str, Mark]:
    """Mark the ``count`` best sites by a numeric column good, and as many of the worst bad."""
    values = sites.values(column) * (1 if higher_is_better else -1)
    by_id = np.asarray(sites.keys.argsort())
    filled = by_id[np.isfinite(values[by_id])]
    rising = filled[np.argsort(values[filled], kind="stable")]
    if 2 * count > len(rising) or values[rising[count - 1]] == values[rising[-count]]:
        raise InputError(
            f'Column "{column}" has too few different numbers to give {count} good and {count} '
            "bad sites. Ask for fewer, or choose another column."
        )
    marks = {key: Mark(Verdict.GOOD) for key in sites.keys[rising[-count:]]}
    return marks | {key: Mark(Verdict.BAD) for key in sites.keys[rising[:count]]}
