"""What the user has said about sites."""

from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass
from enum import StrEnum

import numpy as np
import pandas as pd

from ordmetric_core.errors import InputError
from ordmetric_core.sites.table import Sites

SiteIds = Iterable[Hashable] | str | int | None
GoodIds = SiteIds | Mapping[str, SiteIds]


class Verdict(StrEnum):
    """The values are stored in project files, so they never change."""

    GOOD = "good"
    BAD = "bad"
    NEUTRAL = "neutral"

    @property
    def label(self) -> str:
        return "Middling" if self is Verdict.NEUTRAL else self.value.title()

    @property
    def target(self) -> float:
        """The score that a site with this verdict should get."""
        return {Verdict.GOOD: 1.0, Verdict.BAD: -1.0, Verdict.NEUTRAL: 0.0}[self]


@dataclass(frozen=True)
class Mark:
    """The user's word on one site. A good one may be of a named kind, such as "mall".

    ``source`` names the column that it was taken from, if it is not the user's own judgement.
    """

    verdict: Verdict
    kind: str = ""
    source: str = ""


def clean_kind(name: object) -> str:
    return "" if name is None else " ".join(str(name).split())


def kind_names(marks: Mapping[str, Mark]) -> list[str]:
    """The good marks' kinds by their numbers. Number 0 is "", which stands for no kind."""
    return sorted({"", *(mark.kind for mark in marks.values() if mark.verdict is Verdict.GOOD)})


def collect_marks(
    sites: Sites, good: GoodIds = (), bad: SiteIds = (), neutral: SiteIds = ()
) -> dict[str, Mark]:
    """Turn lists of ids into marks by site key. A site may be in one list only."""
    by_kind = good.items() if isinstance(good, Mapping) else [("", good)]
    lists = [(Mark(Verdict.GOOD, clean_kind(kind)), ids) for kind, ids in by_kind]
    lists += [(Mark(Verdict.BAD), bad), (Mark(Verdict.NEUTRAL), neutral)]
    marks: dict[str, Mark] = {}
    for mark, ids in lists:
        for key in sites.keys[sites.rows(_as_list(ids))]:
            if (earlier := marks.setdefault(key, mark)) != mark:
                raise InputError(
                    f'Site "{key}" is marked both {_described(earlier)} and {_described(mark)}.',
                    "Take it out of one of the two lists.",
                    code="marked_twice",
                )
    return marks


def _described(mark: Mark) -> str:
    return f'{mark.verdict} ("{mark.kind}")' if mark.kind else mark.verdict


def _as_list(ids: SiteIds) -> list[Hashable]:
    if ids is None:
        return []
    return [ids] if isinstance(ids, str) or not isinstance(ids, Iterable) else list(ids)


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
    return {key: Mark(verdicts[word], source=column) for key, word in zip(keys, words, strict=True)}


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
            "bad sites.",
            "Ask for fewer, or choose another column.",
            code="too_few_values",
            column=column,
        )
    marks = {key: Mark(Verdict.GOOD, source=column) for key in sites.keys[rising[-count:]]}
    return marks | {key: Mark(Verdict.BAD, source=column) for key in sites.keys[rising[:count]]}
