"""The report as one HTML file."""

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
from ordmetric_core.reporting.figures.maps import INK
from ordmetric_core.reporting.prose.chances import CHANCE_MEANING, chance_text, tiers_in_words
from ordmetric_core.reporting.prose.credits import credit_line, data_credits
from ordmetric_core.reporting.prose.forecasts import (
    EXPECTED_MEANING,
    RANGE_NAME,
    SURPRISE_RANGE_NAME,
)
from ordmetric_core.reporting.prose.market import totals_in_words
from ordmetric_core.reporting.prose.method import (
    method_in_words,
    settings_in_words,
)
from ordmetric_core.reporting.report.charts import FONT, SLIDE_SCALE
from ordmetric_core.reporting.report.contents import Contents, gather
from ordmetric_core.reporting.report.summary import (
    caveats,
    examples_card,
    outcome_in_words,
    total_card,
    uncertainty_in_words,
)
from ordmetric_core.reporting.report.web_page import asset, render_page
from ordmetric_core.results.results import StudyResults
from ordmetric_core.sites.conditions import numbers_in
from ordmetric_core.sites.table import Sites, display_names
from ordmetric_core.wording import counted, listed

_MOST_LEFT_OUT = 12
_LONGEST_FOOTER = 80


def write_report(study: StudyResults, progress: Progress = no_progress) -> bytes:
    contents, ranking = gather(study, progress), study.ranking
    made = datetime.fromisoformat(study.record["made"]).astimezone()
    labels = ["Stale ranking" * study.is_stale, study.title, study.spec.client]
    footer = " ".join(" · ".join(filter(None, labels)).split())
    left_out = contents.shortlist.left_out
    return render_page(
        "report.html",
        [get_plotlyjs(), asset("report/report.js")],
        [asset("report/report.css")],
        study=study,
        contents=contents,
        site_count=len(ranking.sites),
        date=f"{made.day} {made:%B %Y}",
        footer=footer if len(footer) <= _LONGEST_FOOTER else f"{footer[:_LONGEST_FOOTER]}…",
        outcome=outcome_in_words(study, contents.shortlist, contents.picks),
        uncertainty=uncertainty_in_words(contents.picks),
        third_card=total_card(study) or examples_card(ranking),
        totals=totals_in_words(study),
        chance_text=chance_text,
        chance_meaning=f"{CHANCE_MEANING} {tiers_in_words()}",
        expected_meaning=EXPECTED_MEANING,
        range_name=RANGE_NAME,
        surprise_range_name=SURPRISE_RANGE_NAME,
        rules=_rules(contents.shortlist, ranking.sites),
        notices=worded(contents.shortlist.messages, Audience.REPORT),
        left_out=[
            (int(ranking.ranks[row]), display_names(ranking.sites, [row])[0], reason)
            for row, reason in left_out[:_MOST_LEFT_OUT]
        ],
        more_left_out=len(left_out) - _MOST_LEFT_OUT,
        method=method_in_words(study),
        caveats=caveats(study, contents.picks),
        shortcuts=ranking.shortcuts,
        credits=data_credits(study),
        settings=settings_in_words(study),
        plotly_version=get_plotlyjs_version(),
        licence=asset("report/plotly-licence.txt"),
        drawing={
            "figures": _figures(contents, credit_line(study)),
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
    if stores := int(shortlist.stores.among(sites).sum()):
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
