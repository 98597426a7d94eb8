"""The report's summary and caveats."""

import numpy as np

from ordmetric_core.planning.shortlist import Shortlist
from ordmetric_core.project.engagement import Engagement
from ordmetric_core.reporting.prose.method import examples_in_words
from ordmetric_core.reporting.prose.reasons import nth
from ordmetric_core.reporting.report.board_wording import as_fact
from ordmetric_core.reporting.report.picks import Line
from ordmetric_core.wording import counted, listed

_FEW_EXAMPLES = 20
_WIDE_SHARE = 0.1


def outcome_in_words(engagement: Engagement, shortlist: Shortlist, picks: list[Line]) -> str:
    sites = engagement.ranking.sites
    opening = (
        f"{counted(len(sites), 'site')} were ranked on "
        f"{counted(len(sites.feature_columns), 'feature')}, learning from "
        f"{examples_in_words(engagement.ranking)}."
    )
    if not picks:
        return f"{opening} All are existing stores, so there is no candidate to present."
    best = f"the best {len(picks):,} candidates" if len(picks) > 1 else "the best candidate"
    rules = shortlist.rules
    if not engagement.shortlist:
        choice = f"No shortlist was drawn up, so this report presents {best}, under no rules."
    elif not (rules.in_words() or rules.pins or rules.vetoes):
        choice = f"The shortlist holds {best}."
    else:
        count, found = counted(len(picks), "site"), "" if shortlist.proven else " found"
        choice = f"The shortlist is the best set of {count}{found} under the rules."
    return f"{opening} {choice} First is {picks[0].name}, which ranks {nth(picks[0].rank)} overall."


def uncertainty_in_words(engagement: Engagement, shortlist: Shortlist) -> str:
    """A warning if the picks' rank ranges reach far down the table, and otherwise nothing."""
    if not (engagement.stability and len(shortlist.rows)):
        return ""
    ranking, rows = engagement.ranking, shortlist.rows
    reach = int(np.quantile(engagement.stability.high[rows], 0.5, method="lower"))
    if reach - np.median(ranking.ranks[rows]) < _WIDE_SHARE * len(ranking.sites):
        return ""
    return f"Single ranks are far from certain: a typical pick's range runs down to {nth(reach)}."


def caveats(engagement: Engagement, picks: list[Line]) -> list[str]:
    ranking, sites = engagement.ranking, engagement.ranking.sites
    found = [
        "A score puts sites in order. It is neither a probability of success nor a forecast.",
        "The ranking sees only the table. What is not in it, such as lease terms or a rival's "
        "plans, needs checking on the ground.",
        "Each site is scored on its own: sales that new sites take from one another, or from "
        "existing stores, are not estimated.",
    ]
    if not ranking.learned_from:
        few = " With so few, one more could move it." if len(ranking.marks) < _FEW_EXAMPLES else ""
        found.append(
            f"The ranking follows the judgement behind {counted(len(ranking.marks), 'example')}, "
            f"with any bias in it.{few}"
        )
        if dict(engagement.marks) != ranking.marks:
            found.append("The ranking is stale: the examples have changed since it was learned.")
    if taught := [pick.name for pick in picks if pick.mark == "good"]:
        found.append(
            f"The ranking was taught that {listed(taught)} {'are' if len(taught) > 1 else 'is'} "
            "good, so a high rank there is no independent finding."
        )
    if gaps := int(np.isnan(sites.feature_values).any(axis=1).sum()):
        found.append(
            f"Some values are missing at {counted(gaps, 'site')}, whose ranks are less certain."
        )
    if sites.has_positions and (unplaced := int(np.isnan(sites.positions[:, 0]).sum())):
        found.append(f"The map leaves out {counted(unplaced, 'site')} with no position.")
    return [*found, *map(as_fact, ranking.notices), *ranking.shortcuts]
