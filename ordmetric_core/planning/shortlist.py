"""A shortlist, and the one function that picks it."""

import math
from dataclasses import dataclass

import numpy as np

from ordmetric_core.arrays import Rows
from ordmetric_core.errors import InputError
from ordmetric_core.geo.network import Network
from ordmetric_core.messages import Message
from ordmetric_core.planning.conflict import conflict_message, plain_conflict
from ordmetric_core.planning.left_out import left_out
from ordmetric_core.planning.rules import Rules
from ordmetric_core.planning.screening import Screening
from ordmetric_core.planning.solver.search import Clock, SearchResult, best_list
from ordmetric_core.progress import Progress, no_progress
from ordmetric_core.ranking.ranking import Ranking


@dataclass(frozen=True, eq=False)
class Shortlist:
    """``rows`` are the picks, best first.

    ``left_out`` gives, best first, a row and a sentence for the high scorers that were passed over.
    ``messages`` includes a word if the list is not ``proven`` to be the best.
    """

    rules: Rules
    rows: Rows
    proven: bool
    left_out: tuple[tuple[int, str], ...]
    messages: tuple[Message, ...]


def choose_shortlist(
    ranking: Ranking, rules: Rules, progress: Progress = no_progress, network: Network | None = None
) -> Shortlist:
    """The ``rules.count`` sites with the highest total score. ``progress`` may raise, to cancel.

    Rules that cannot all hold raise an InputError that names them.
    """
    if not rules.count:
        fact = "The shortlist has no places."
        raise InputError(fact, "Ask for 1 or more sites.", code="bad_shortlist_count")
    screening = Screening(ranking, rules, network)
    if message := plain_conflict(screening):
        raise InputError(message)
    clock = Clock(rules.seconds, progress)
    problem = screening.problem(screening.all_rules)
    outcome = SearchResult(None, True) if problem is None else best_list(problem, clock)
    if outcome.impossible:
        raise InputError(conflict_message(screening, clock))
    if outcome.rows is None:
        raise InputError(
            f"The time limit of {rules.seconds:g} s ran out before any list was found that keeps "
            "all the rules. There may still be one.",
            "Allow more time, or loosen a rule.",
            code="shortlist_timed_out",
        )
    rows = np.concatenate([screening.pins, outcome.rows])
    rows = rows[np.argsort(ranking.ranks[rows])]
    messages = list(screening.messages())
    if not outcome.proven:
        fact = (
            f"This list keeps every rule, but the time limit of {rules.seconds:g} s ran out before "
            f"it was proven the best. Its total score is {ranking.values[rows].sum():.3f}, and no "
            f"list can beat that by more than {math.ceil(outcome.gap * 1000) / 1000:.3f}."
        )
        messages.append(Message(fact, "A longer time limit may help.", code="shortlist_unproven"))
    passed_over = left_out(screening, rows, outcome.proven)
    return Shortlist(rules, rows, outcome.proven, passed_over, tuple(messages))
