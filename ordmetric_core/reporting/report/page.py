"""The report as one HTML file, with its summary and caveats."""

import json
from datetime import datetime
from typing import Any

import numpy as np
import plotly.graph_objects as go
from plotly.offline import get_plotlyjs, get_plotlyjs_version

from ordmetric_core.messages import Audience, worded
from ordmetric_core.planning.rules import amount
from ordmetric_core.planning.shortlist import Shortlist
from ordmetric_core.progress import Progress, no_progress
from ordmetric_core.project.engagement import Engagement
from ordmetric_core.reporting.figures.maps import INK
from ordmetric_core.reporting.prose.credits import credit_line, data_credits
from ordmetric_core.reporting.prose.method import (
    examples_in_words,
    method_in_words,
    settings_in_words,
)
from ordmetric_core.reporting.prose.reasons import nth
from ordmetric_core.reporting.report.charts import FONT, SLIDE_SCALE
from ordmetric_core.reporting.report.contents import Contents, gather
from ordmetric_core.reporting.report.picks import Line
from ordmetric_core.reporting.report.web_page import asset, render_page
from ordmetric_core.sites.conditions import numbers_in
from ordmetric_core.sites.table import Sites, display_names
from ordmetric_core.wording import counted, listed

_MOST_LEFT_OUT = 12
_LONGEST_FOOTER = 80


def write_report(engagement: Engagement, progress: Progress = no_progress) -> bytes:
    contents, ranking = gather(engagement, progress), engagement.ranking
    made = datetime.fromisoformat(engagement.record["made"]).astimezone()
    footer = " ".join(" · ".join(filter(None, [engagement.title, engagement.client])).split())
    left_out = contents.shortlist.left_out
    return render_page(
        "report.html",
        [get_plotlyjs(), asset("report/report.js")],
        [asset("report/report.css")],
        engagement=engagement,
        contents=contents,
        site_count=len(ranking.sites),
        date=f"{made.day} {made:%B %Y}",
        footer=footer if len(footer) <= _LONGEST_FOOTER else f"{footer[:_LONGEST_FOOTER]}…",
        outcome=outcome_in_words(engagement, contents.shortlist, contents.picks),
        uncertainty=uncertainty_in_words(engagement, contents.shortlist),
        rules=_rules(contents.shortlist, ranking.sites),
        notices=worded(contents.shortlist.messages, Audience.REPORT),
        left_out=[
            (int(ranking.ranks[row]), display_names(ranking.sites, [row])[0], reason)
            for row, reason in left_out[:_MOST_LEFT_OUT]
        ],
        more_left_out=len(left_out) - _MOST_LEFT_OUT,
        method=method_in_words(engagement),
        caveats=caveats(engagement, contents.picks),
        credits=data_credits(engagement),
        settings=settings_in_words(engagement),
        plotly_version=get_plotlyjs_version(),
        licence=asset("report/plotly-licence.txt"),
        drawing={
            "figures": _figures(contents, credit_line(engagement)),
            "font": {"family": FONT, "size": 11, "color": INK},
            "scale": SLIDE_SCALE,
        },
    )


def _rules(shortlist: Shortlist, sites: Sites) -> list[str]:
    rules = shortlist.rules
    found = rules.in_words()
    if rules.budget:
        total = np.nansum(numbers_in(sites, rules.budget.column)[shortlist.rows])
        found[found.index(str(rules.budget))] += f" (the picks add up to {amount(total)})"
    for label, keys in (("included by choice", rules.pins), ("ruled out by choice", rules.vetoes)):
        if keys:
            found.append(f"{label}: {listed(display_names(sites, sites.rows(keys).tolist()))}")
    if stores := int(rules.existing_stores(sites).sum()):
        found.append(f"{counted(stores, 'existing store')} set apart from the candidates")
    return found


def _figures(contents: Contents, credit: str) -> dict[str, Any]:
    """By key. Each but the locator maps comes with the layout that it is saved with."""
    figures = {
        chart.key: _values(chart.figure) | {"slide": _values(chart.slide(credit))["layout"]}
        for chart in contents.charts
    }
    for number, profile in enumerate(contents.profiles, start=1):
        if profile.locator:
            figures[f"pick-{number}-map"] = _values(profile.locator)
    return figures


def _values(figure: go.Figure) -> dict[str, Any]:
    return dict(json.loads(figure.to_json()))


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
    return [*found, *worded(ranking.messages, Audience.REPORT), *ranking.shortcuts]
