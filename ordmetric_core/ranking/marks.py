"""What the user has said about sites."""

from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass
from enum import StrEnum

import numpy as np
import pandas as pd

from ordmetric_core.arrays import Floats, Rows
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
        for key in sites.keys[sites.rows(as_list(ids))]:
            if (earlier := marks.setdefault(key, mark)) != mark:
                raise InputError(
                    f'Site "{key}" is marked both {_described(earlier)} and {_described(mark)}.',
                    "Take it out of one of the two lists.",
                    code="marked_twice",
                )
    return marks


def _described(mark: Mark) -> str:
    return f'{mark.verdict} ("{mark.kind}")' if mark.kind else mark.verdict


def as_list(ids: SiteIds) -> list[Hashable]:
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
    values = sites.values(column)
    rising = _rising(sites, values if higher_is_better else -values)
    if 2 * count > len(rising) or values[rising[count - 1]] == values[rising[-count]]:
        raise InputError(
            f'Column "{column}" has too few different numbers to give {count} good and {count} '
            "bad sites.",
            "Ask for fewer, or choose another column.",
            code="too_few_values",
            column=column,
        )
    return Ends(column, count, count, higher_is_better).take(sites, values)


@dataclass(frozen=True)
class Ends:
    """How many marks are taken from each end of a column. ``keys`` are the sites that have them."""

    column: str
    good: int
    bad: int
    higher_is_better: bool
    keys: frozenset[str] = frozenset()

    def take(self, sites: Sites, values: Floats) -> dict[str, Mark]:
        """Take them from the sites that have a value. If those are too few, both ends shrink."""
        keys = sites.keys[_rising(sites, values if self.higher_is_better else -values)]
        share = min(len(keys) / (self.good + self.bad), 1)
        good, bad = (max(int(count * share), min(count, 1)) for count in (self.good, self.bad))
        marks = dict.fromkeys(keys[len(keys) - good :], Mark(Verdict.GOOD, source=self.column))
        return marks | dict.fromkeys(keys[:bad], Mark(Verdict.BAD, source=self.column))


def find_ends(sites: Sites, column: str, values: Floats, marks: Mapping[str, Mark]) -> Ends | None:
    """The marks that were taken from the two ends of a column of numbers, if any were.

    They name it as their source, or else they have none and are exactly its top and its bottom.
    """
    has_value = np.isfinite(values[sites.rows(list(marks))])
    decided = {
        key: mark
        for (key, mark), is_filled in zip(marks.items(), has_value, strict=True)
        if is_filled and mark.verdict is not Verdict.NEUTRAL and not mark.kind
    }
    for source in (column, ""):
        own = {key: mark.verdict for key, mark in decided.items() if mark.source == source}
        if not own:
            continue
        rows, signs = sites.rows(list(own)), np.array([it.target for it in own.values()])
        # Marks on every site with one of a few values were taken as words, each by itself.
        taken = np.unique(values[rows])
        if 2 * len(taken) <= len(rows) == np.isin(values, taken).sum():
            continue
        is_higher = bool(signs @ (values[rows] - np.nanmedian(values)) >= 0)
        good = int((signs > 0).sum())
        ends = Ends(column, good, len(own) - good, is_higher, frozenset(own))
        if source or own == {key: it.verdict for key, it in ends.take(sites, values).items()}:
            return ends
    return None


def _rising(sites: Sites, values: Floats) -> Rows:
    """The rows that have a value, lowest first. Equal values go by id."""
    by_id = np.asarray(sites.keys.argsort())
    filled = by_id[np.isfinite(values[by_id])]
    return np.asarray(filled[np.argsort(values[filled], kind="stable")])
