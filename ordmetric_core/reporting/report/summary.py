"""The report's summary and caveats."""

from collections import Counter

from ordmetric_core.planning.rules import AIMS
from ordmetric_core.ranking.chances import TIERS
from ordmetric_core.ranking.marks import Verdict
from ordmetric_core.ranking.ranking import Ranking
from ordmetric_core.reporting.prose.chances import chance_text
from ordmetric_core.reporting.prose.examples import (
    BY_JUDGEMENT,
    examples_in_words,
    origins,
    result_count,
)
from ordmetric_core.reporting.prose.forecasts import Units
from ordmetric_core.reporting.prose.market import story_of
from ordmetric_core.reporting.prose.reasons import nth
from ordmetric_core.reporting.report.picks import Pick
from ordmetric_core.results.notices import Bearing, for_client, has_result
from ordmetric_core.results.results import StudyResults
from ordmetric_core.wording import counted, listed, quoted

_FEW_EXAMPLES = 20


def total_card(study: StudyResults) -> tuple[str, str] | None:
    """What the shortlist adds, net if there is a market, and a label with its range."""
    ranking, shortlist, story = study.ranking, study.picks, story_of(study)
    if shortlist and story:
        units, total, what = story.units, story.sales.net_total, f"{story.what} added, net"
    elif shortlist and shortlist.gross and ranking.forecasts:
        units, total = Units.of(ranking.sites, ranking.forecasts), shortlist.gross
        what = f"{ranking.learned_from} expected in all"
    else:
        return None
    return units.rough(total.expected), f"{what}\n{units.range_of(total)}"


def examples_card(ranking: Ranking) -> tuple[str, str]:
    """A figure and its label."""
    results, marks = result_count(ranking), len(ranking.marks)
    if results and marks:
        return f"{results:,} + {marks:,}", "results and marks learned from"
    if results:
        return f"{results:,}", "results learned from"
    return f"{marks:,}", "examples learned from" if marks > 1 else "example learned from"


def outcome_in_words(study: StudyResults, picks: list[Pick]) -> str:
    sites, shortlist = study.ranking.sites, study.presented
    opening = (
        f"{counted(len(sites), 'site')} were ranked on "
        f"{counted(len(sites.feature_columns), 'feature')}, learning from "
        f"{examples_in_words(study.ranking)}."
    )
    if not picks:
        return f"{opening} All are existing stores, so there is no candidate to present."
    best = f"the best {len(picks):,} candidates" if len(picks) > 1 else "the best candidate"
    rules = shortlist.rules
    if not study.picks:
        if study.ranking.results and not has_result(study.ranking)[shortlist.rows].any():
            best += " with no result yet"
        if [zone.best for zone in study.zones] == shortlist.rows.tolist():
            best = f"the best site in each of {counted(len(picks), 'zone')}"
        choice = f"No shortlist was drawn up, so this report presents {best}"
        choice += " within the stores' experience." if shortlist.messages else ", under no rules."
    elif not (rules.in_words() or rules.pins or rules.vetoes):
        if any(message.code == "outside_experience" for message in shortlist.messages):
            best += " within the stores' experience"
        choice = f"The shortlist holds {best}."
    else:
        count, found = counted(len(picks), "site"), "" if shortlist.proven else " found"
        aim = "" if rules.aim == "score" else f" for {AIMS[rules.aim].lower()}"
        choice = f"The shortlist is the best set of {count}{found}{aim} under the rules."
    first = f"First is {picks[0].name}, which ranks {nth(picks[0].rank)} overall"
    if forecasts := study.ranking.forecasts:
        units, own = Units.of(sites, forecasts), picks[0].forecast
        value = units.rough(own["forecast"])
        first += f", with a forecast of {value}"
        if (span := units.span(own["forecast_low"], own["forecast_high"])) != value:
            first += f" ({span})"
    return f"{opening} {choice} {first}."


def uncertainty_in_words(picks: list[Pick]) -> str:
    """The picks' chances and tiers, and how many are flagged."""
    if not picks:
        return ""
    chances, counts = [pick.chance for pick in picks], Counter(pick.tier for pick in picks)
    least, most = chance_text(min(chances)), chance_text(max(chances))
    span = least if least == most else f"{least} to {most}"
    if len(picks) == 1:
        text = f"Its chance of being in the top fifth is {span}: {picks[0].tier.lower()}."
    else:
        parts = [
            f"{'all' if count == len(picks) else f'{count:,}'} {'are' if count > 1 else 'is'} "
            f"{tier.lower()}"
            for tier in TIERS
            if (count := counts[tier])
        ]
        text = f"The picks' chances of being in the top fifth are {span}: {listed(parts)}."
    if flagged := sum(bool(pick.warning) for pick in picks):
        lie = "lie" if flagged > 1 else "lies"
        text += f" {counted(flagged, 'pick')} {lie} outside the stores' experience."
    return text


def caveats(study: StudyResults, picks: list[Pick]) -> list[str]:
    """Those of any such ranking, and then the notices that the report shows nowhere else."""
    ranking = study.ranking
    found = [
        "A forecast assumes that a new site is run like the stores, in the same market. The "
        "stores' sites were once chosen, so they may say little about very different ones."
        if ranking.forecasts
        else "A score puts sites in order. It is neither a probability of success nor a forecast.",
        "A chance only compares a site with the others. The top fifth of a weak table may be weak.",
        "The ranking sees only the table. What is not in it, such as lease terms or a rival's "
        "plans, needs checking on the ground.",
        "Net sales rest on a model of where people shop. It does not see how rivals would respond."
        if study.sales
        else "Each site is scored on its own: sales that new sites take from one another, or from "
        "existing stores, are not estimated.",
    ]
    if ranking.learned_from:
        is_known = has_result(ranking)
        if known := [pick.name for pick in picks if is_known[pick.row]]:
            found.append(
                f"{quoted(ranking.learned_from)} is already known for {listed(known)}, so a high "
                "rank there is no independent finding."
            )
    else:
        few = " With so few, one more could move it." if len(ranking.marks) < _FEW_EXAMPLES else ""
        what = "the judgement behind" if set(origins(study)) == {BY_JUDGEMENT} else "the choice of"
        found.append(
            f"The ranking follows {what} {counted(len(ranking.marks), 'example')}, "
            f"with any bias in it.{few}"
        )
    good = {key for key, mark in ranking.marks.items() if mark.verdict is Verdict.GOOD}
    if taught := [pick.name for pick in picks if pick.key in good]:
        found.append(
            f"The ranking was taught that {listed(taught)} {'are' if len(taught) > 1 else 'is'} "
            "good, so a high rank there is no independent finding."
        )
    others = [message for message in study.messages if message not in study.presented.messages]
    return [*found, *for_client(others, Bearing.DETAIL)]
