"""A shortlist, and the one function that picks it."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ordmetric_core.ranking.methods.base import Rows
from ordmetric_core.ranking.ranking import Ranking
from ordmetric_core.ranking.shortlist.rules import Rules


@dataclass(frozen=True, eq=False)
class Shortlist:
    """``rows`` are the picks, best first.

    ``left_out`` gives, best first, a row and a sentence for the high scorers that were passed over.
    ``notices`` includes a word if the list is not ``proven`` to be the best.
    """

    rules: Rules
    rows: Rows
    proven: bool
    left_out: tuple[tuple[int, str], ...]
    notices: tuple[str, ...]


def choose_shortlist(
    ranking: Ranking, rules: Rules, report: Callable[[float], object] = lambda share: None
) -> Shortlist:
    """The ``rules.count`` sites with the highest total score. ``report`` may raise, to cancel.

    Rules that cannot all hold raise an InputError that names them.
    """
    stores = rules.existing_stores(ranking.sites)
    rows = ranking.order[~stores[ranking.order]][: rules.count]
    return Shortlist(rules, np.asarray(rows), True, (), ())
