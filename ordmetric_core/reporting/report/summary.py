"""The report's summary and caveats."""

from collections import Counter
from datetime import datetime

import pandas as pd

from ordmetric_core.ranking.chances import TIERS
from ordmetric_core.ranking.marks import Verdict
from ordmetric_core.reporting.prose.chances import chance_text
from ordmetric_core.reporting.prose.examples import (
    BY_JUDGEMENT,
    examples_in_words,
    origins,
)
from ordmetric_core.reporting.prose.plan import ALONE, IN_PLAN, Card
from ordmetric_core.reporting.report.contents import Contents
from ordmetric_core.reporting.report.profiles import Profile
from ordmetric_core.results.notices import Bearing, for_client, has_result
from ordmetric_core.results.results import StudyResults
from ordmetric_core.wording import counted, listed, quoted

_FEW_EXAMPLES = 20


def date_of(study: StudyResults) -> str:
    made = datetime.fromisoformat(study.record["made"]).astimezone()
    return f"{made.day} {made:%B %Y}"


def advice_in_words(contents: Contents) -> str:
    """What to do, and where."""
    study, names = contents.study, contents.story.names
    if study.spec.has_plan:
        return contents.story.advice or "No site opens or closes."
    if not names:
        return (
            "There is no candidate to present."
            if not study.is_unranked
            else "No plan was drawn up."
        )
    return f"Look first at {listed(names[:3])}."


def outcome_in_words(contents: Contents) -> str:
    """What was ranked, and what stands in for a plan."""
    study, count = contents.study, len(contents.actions)
    if study.is_unranked:
        candidates = counted(int((~study.is_store).sum()), "candidate")
        return f"{candidates} were compared by the demand that they would cover."
    sites, rows = study.ranking.sites, study.presented.rows
    said = (
        f"{counted(len(sites), 'site')} were ranked on "
        f"{counted(len(sites.feature_columns), 'feature')}, "
        f"learning from {examples_in_words(study.ranking)}."
    )
    if flagged := sum(bool(pick.warning) for pick in contents.picks):
        lie = "lie" if flagged > 1 else "lies"
        said += f" {counted(flagged, 'pick')} {lie} outside the stores' experience."
    if study.spec.has_plan or not count:
        return said
    best = f"the best {count:,} candidates" if count > 1 else "the best candidate"
    if study.ranking.results and not has_result(study.ranking)[rows].any():
        best += " with no result yet"
    if [zone.best for zone in study.zones] == rows.tolist():
        best = f"the best site in each of {counted(count, 'zone')}"
    ending = " within the stores' experience." if study.presented.messages else ", under no rules."
    return f"{said} No shortlist was drawn up, so this report presents {best}{ending}"


def cards_of(contents: Contents) -> list[Card]:
    study, found = contents.study, contents.story.cards
    if not found:
        found = [(f"{len(study.sites):,}", "sites ranked")]
        found.append(
            (f"{len(contents.actions):,}", "shortlisted" if study.picks else "presented here")
        )
    return found + ([contents.evidence.card] if contents.evidence.card else [])


def action_table(contents: Contents) -> pd.DataFrame:
    """As text. With results, a pick leads with its forecast, and else with its chance."""
    story, actions = contents.story, contents.actions
    table = story.actions[
        ["No.", "Action", "Site"] if len(story.plan.changes.left) else ["No.", "Site"]
    ].copy()
    if any(it.forecast for it in actions):
        today = story.actions.get("Its sales", [""] * len(actions))
        table["Forecast or sales today" if "Action" in table else "Forecast"] = [
            f"{it.units.rough(it.forecast['forecast'])}{' !' if it.warning else ''}\n"
            f"{it.forecast_range}"
            if it.forecast
            else own
            for it, own in zip(actions, today, strict=True)
        ]
    elif "Its sales" in story.actions and story.total:
        table["Its sales"] = story.actions["Its sales"]
    elif contents.picks:
        table["Chance of the top fifth"] = [
            "" if it.chance is None else f"{chance_text(it.chance)}\n{it.tier}" for it in actions
        ]
    shown = [it for it in (ALONE, IN_PLAN, "Present value", "Payback") if it in story.actions]
    if story.total and ALONE not in shown and "Its sales" in story.actions:
        table["Expected"] = story.actions["Its sales"]
    table[shown] = story.actions[shown]
    if len(table.columns) < 6 and contents.picks:
        table["Main reasons"] = [it.reasons for it in actions]
    return table


def uncertainty_in_words(picks: list[Profile]) -> str:
    """The picks' chances and tiers."""
    if not picks:
        return ""
    chances, counts = [pick.chance or 0.0 for pick in picks], Counter(pick.tier for pick in picks)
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
    return text


def caveats(study: StudyResults, picks: list[Profile]) -> list[str]:
    """Those of any such ranking, and then the notices that the report shows nowhere else."""
    details = for_client(study.messages, Bearing.DETAIL)
    if study.is_unranked:
        return [
            "Being near a store is not the same as using it, and the layer's figures may be out "
            "of date.",
            *details,
        ]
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
        if study.presented.sales
        else "Each site is scored on its own: sales that new sites take from one another, or from "
        "existing stores, are not estimated.",
    ]
    if ranking.learned_from:
        is_known = has_result(ranking)
        if known := [pick.name for pick in picks if is_known[pick.row]]:
            found.append(
                f"{quoted(ranking.sites.title(ranking.learned_from))} is already known for "
                f"{listed(known)}, so a high "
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
    return [*found, *details]
