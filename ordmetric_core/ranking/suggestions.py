"""Which sites to ask about next."""

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

import numpy as np

from ordmetric_core.arrays import Rows
from ordmetric_core.errors import InputError
from ordmetric_core.ranking.marks import Mark
from ordmetric_core.ranking.methods.auto.method import POSITION, Auto

if TYPE_CHECKING:
    from ordmetric_core.ranking.ranking import Ranker

# Only ``auto`` knows its own doubt, so it advises the other methods.
_ADVISERS: WeakKeyDictionary["Ranker", Auto] = WeakKeyDictionary()


def suggest_rows(
    ranker: "Ranker", marks: Mapping[str, Mark], count: int, skipped: Iterable[str] = ()
) -> Rows:
    """Unmarked rows whose answers would teach most, the best first. With no marks, a varied start.

    ``skipped`` holds the keys of sites that must not be offered.
    """
    if not isinstance(count, int | np.integer) or count < 0:
        raise InputError(f"The number of sites to suggest is {count!r}. Give 0 or more.")
    prepared, adviser = ranker.prepared, ranker.method
    if not isinstance(adviser, Auto):
        if ranker not in _ADVISERS:
            _ADVISERS[ranker] = Auto(prepared.features, {POSITION.key: False})
        adviser = _ADVISERS[ranker]
    taken = prepared.sites.keys.isin([*marks, *skipped])
    by_id = prepared.best_first(np.zeros(len(taken)))
    return adviser.suggest(prepared.examples(marks), by_id[~taken[by_id]], count)
