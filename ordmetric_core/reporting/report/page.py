"""The report as one HTML file."""

import json
from typing import Any

import pandas as pd
import plotly.graph_objects as go
from plotly.offline import get_plotlyjs, get_plotlyjs_version

from ordmetric_core.cores import on_all_cores
from ordmetric_core.errors import or_why_not
from ordmetric_core.messages import Audience, Message, worded
from ordmetric_core.progress import Progress, no_progress
from ordmetric_core.reporting.figures.palette import INK
from ordmetric_core.reporting.prose import chances, forecasts, history, market, method, scorecard
from ordmetric_core.reporting.prose.credits import data_credits
from ordmetric_core.reporting.prose.reasons import importance_sentence
from ordmetric_core.reporting.prose.zones import zone_table
from ordmetric_core.reporting.report import summary
from ordmetric_core.reporting.report.charts import FONT, SLIDE_SCALE
from ordmetric_core.reporting.report.contents import Contents
from ordmetric_core.reporting.report.web_page import asset, render_page
from ordmetric_core.results.results import StudyResults
from ordmetric_core.sites.table import display_names

_LONGEST_FOOTER = 80
_PROFILE_MAP = 500, 270
_WORDING = {
    "chances": chances,
    "forecasts": forecasts,
    "history": history,
    "market": market,
    "method": method,
    "scorecard": scorecard,
    "summary": summary,
}


def write_report(
    study: StudyResults, progress: Progress = no_progress, for_print: bool = False
) -> bytes:
    """The templates read the study, and word it with the modules in ``say``."""
    contents, ranking = Contents(study, lambda share: progress(0.6 * share)), study.order
    figures = {
        chart.key: _values(chart.figure)
        | ({} if for_print else {"slide": _values(chart.slide(study))["layout"]})
        for chart in contents.all_charts
    }
    progress(0.6)
    pictures = on_all_cores(lambda profile: profile.picture(_PROFILE_MAP), contents.profiles)
    return render_page(
        "report.html",
        study,
        [get_plotlyjs(), asset("report/report.js")],
        [asset("report/report.css")],
        contents=contents,
        **_scorecard(contents, lambda share: progress(0.8 + 0.2 * share)),
        say=_WORDING,
        pictures=pictures,
        units=ranking.forecasts and forecasts.Units.of(ranking.sites, ranking.forecasts),
        name_of=lambda row: display_names(ranking.sites, [row])[0],
        main_features=importance_sentence(study.importance(), study.sites)
        if contents.has("why")
        else "",
        zones=_zones(study),
        date=summary.date_of(study),
        footer=_footer(study),
        credits=data_credits(study),
        plotly_version=get_plotlyjs_version(),
        licence=asset("report/plotly-licence.txt"),
        drawing={
            "figures": figures,
            "font": {"family": FONT, "size": 11, "color": INK},
            "scale": SLIDE_SCALE,
        },
    )


def _scorecard(contents: Contents, progress: Progress) -> dict[str, Any]:
    study = contents.study
    if (
        study.is_unranked
        or not contents.has("appendix")
        or isinstance(card := or_why_not(study.scorecard), Message)
    ):
        return {"scorecard": None}
    accuracy = or_why_not(lambda: study.scorecard_accuracy(progress))
    if isinstance(accuracy, Message):
        tested = [f"It is untested. {accuracy.text(Audience.REPORT)}"]
    else:
        tested = [scorecard.accuracy_sentence(accuracy)]
        tested += worded(accuracy.evidence.warnings, Audience.REPORT)
    return {"scorecard": card, "scorecard_accuracy": " ".join(tested)}


def _zones(study: StudyResults) -> pd.DataFrame:
    if study.is_unranked:
        return pd.DataFrame()
    table = zone_table(study.ranking, study.zones)
    if study.presented.rows.tolist() == [zone.best for zone in study.zones]:
        return table.drop(columns="Main reasons")  # they stand just above
    return table


def _footer(study: StudyResults) -> str:
    labels = ["Stale ranking" if study.is_stale else "", study.title, study.spec.client]
    footer = " ".join(" · ".join(filter(None, labels)).split())
    return footer if len(footer) <= _LONGEST_FOOTER else f"{footer[:_LONGEST_FOOTER]}…"


def _values(figure: go.Figure) -> dict[str, Any]:
    return dict(json.loads(figure.to_json()))
