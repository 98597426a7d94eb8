"""The rule that leaves out sites far outside the stores' experience, and what it says."""

import numpy as np

from ordmetric_core.arrays import Mask, Rows
from ordmetric_core.messages import Message
from ordmetric_core.planning.rules import Rules
from ordmetric_core.ranking.order import Order
from ordmetric_core.sites.table import display_names
from ordmetric_core.wording import counted, listed, quoted

_MOST_NAMED = 3


def outside_sites(ranking: Order, rules: Rules) -> Mask:
    """The sites that the rule excludes. It spares pins, and sites whose result is known."""
    forecasts = ranking.forecasts
    if forecasts is None or rules.allow_outside:
        return np.zeros(len(ranking.sites), dtype=bool)
    is_spared = forecasts.target.has_result | ranking.sites.keys.isin(rules.pins)
    return forecasts.experience.is_outside(forecasts.features()) & ~is_spared


def why_outside(ranking: Order, rows: Rows) -> list[str]:
    if ranking.forecasts is None or not len(rows):
        return []
    return [f"{it}." for it in ranking.forecasts.warnings(ranking.forecasts.features(rows))]


def outside_notice(ranking: Order, candidates: Mask, outside: Mask) -> list[Message]:
    """How many of the candidates are left out, if any. It names the best, or else the cause."""
    rows = ranking.order[(candidates & outside)[ranking.order]]
    if not len(rows):
        return []
    assert ranking.forecasts
    fact = (
        f"{len(rows):,} of the {counted(int(candidates.sum()), 'candidate')} "
        f"{'is' if len(rows) == 1 else 'are'} left out as far outside the stores' experience"
    )
    if 2 * len(rows) > candidates.sum() and len(rows) > _MOST_NAMED:
        cause = ranking.forecasts.experience.commonest_cause(ranking.forecasts.features(rows))
        fact += f'. The commonest warning is "{cause}".'
    else:
        names = display_names(ranking.sites, rows[:_MOST_NAMED].tolist())
        fact += f": {listed(map(quoted, names), len(rows))}."
    return [
        Message(
            fact,
            "To overrule that, use --pin for one site, or --allow-outside for all.",
            code="outside_experience",
            dashboard_hint="To overrule that, pin a site, or allow such sites in the rules.",
        )
    ]
