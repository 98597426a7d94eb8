"""The report's test of the ranking."""

from dataclasses import dataclass, field

from ordmetric_core.evaluation.estimates import Estimate
from ordmetric_core.evaluation.evidence import Evidence
from ordmetric_core.messages import Audience, Message, worded
from ordmetric_core.project.engagement import Engagement
from ordmetric_core.reporting.figures.evidence import (
    forecast_caption,
    forecast_figure,
    outcome_figure,
    roc_figure,
    sites_shown,
)
from ordmetric_core.reporting.prose.evidence import (
    RANGES,
    against_baseline,
    amounts,
    forecast_verdict,
    how_tested,
    marks_check,
    order_verdict,
)
from ordmetric_core.reporting.report.charts import Chart


@dataclass(frozen=True)
class EvidencePart:
    """``measures`` holds a name, its meaning, and the ranking's and the baseline's figures."""

    verdict: str
    auroc: Estimate | None = None
    detail: str = ""
    warnings: tuple[str, ...] = ()
    measures: list[tuple[str, str, str, str]] = field(default_factory=list)
    charts: list[Chart] = field(default_factory=list)


def evidence_part(engagement: Engagement, evidence: Evidence | Message) -> EvidencePart:
    if isinstance(evidence, Message):
        return EvidencePart(f"The ranking has not been tested. {evidence.text(Audience.REPORT)}")
    held, warnings = evidence.held, worded(evidence.warnings, Audience.REPORT)
    if held is None:
        verdict = (
            "The ranking has not been tested against known results. It rests on the marked "
            "examples alone."
        )
        # The summary repeats warnings, where one about a figure that it lacks would only puzzle.
        check = "Only the examples' agreement with each other could be checked."
        return EvidencePart(
            verdict, None, " ".join([check, marks_check(evidence, "example"), *warnings])
        )
    how = f"{how_tested(evidence, 'example')} A site counts as good if {held.truth.rule}."
    return EvidencePart(
        _verdict(evidence),
        evidence.measures.auroc,
        f"{how} {against_baseline(evidence)}",
        warnings,
        _measures(evidence),
        _charts(evidence, engagement),
    )


def _verdict(evidence: Evidence) -> str:
    tested, auroc = f"The ranking was tested on {evidence.sample}.", evidence.measures.auroc
    if evidence.leads_with_order:
        return " ".join(filter(None, [tested, forecast_verdict(evidence), order_verdict(evidence)]))
    text = (
        f"{tested} It put a good site above a bad one "
        f"{auroc.value:.0%} of the time (95% interval: {auroc.low:.0%} to {auroc.high:.0%}). "
        f"A plain sum with equal weights gets {evidence.baseline.auroc.value:.0%}, and a coin 50%."
    )
    if auroc.high < 0.5:
        return f"{text} This is worse than chance, so the ranking should not be relied on."
    return f"{text} The interval includes 50%, so this could be luck." if auroc.low <= 0.5 else text


def _measures(evidence: Evidence) -> list[tuple[str, str, str, str]]:
    own, simple, top = evidence.measures, evidence.baseline, f"{evidence.top:,}"
    rows = [
        ("AUROC", "A good site above a bad one: 0.5 is chance, 1 is perfect", ".3f", "auroc"),
        ("Spearman's correlation", "The whole order: 0 is no link, 1 the same", ".2f", "spearman"),
        (f"Good among the top {top}", "Of the best-ranked tested sites", ".0%", "precision"),
    ]
    return _forecast_measures(evidence) + [
        (name, meaning, format(getattr(own, key), spec), format(getattr(simple, key), spec))
        for name, meaning, spec, key in rows
        if getattr(own, key) and getattr(simple, key)
    ]


def _forecast_measures(evidence: Evidence) -> list[tuple[str, str, str, str]]:
    """Equal weights give no forecasts."""
    if (errors := evidence.forecasts) is None:
        return []
    median = f"Guessing the median misses by {amounts(errors.median_error)}"
    return [
        ("Average miss of a forecast", median, amounts(errors.error), "–"),
        (f"Results within the {RANGES}", "How often a range held", f"{errors.coverage:.0%}", "–"),
    ]


def _charts(evidence: Evidence, engagement: Engagement) -> list[Chart]:
    assert evidence.held
    sites, column = engagement.ranking.sites, evidence.held.truth.column
    roc = Chart(
        "roc",
        f"ROC curve on {len(evidence.held.rows):,} tested sites",
        roc_figure(evidence).update_layout(height=320),
        "Going down the ranking, each good site moves the curve up and each bad one moves it "
        "right. The nearer the top left corner, the better.",
    )
    if evidence.forecasts:
        forecasts = Chart(
            "forecast-against-actual",
            f"Forecast against actual {column}",
            forecast_figure(evidence, sites).update_layout(height=320),
            forecast_caption(evidence),
        )
        return [forecasts, roc]
    scores = Chart(
        "outcome",
        f"Score against {column}",
        outcome_figure(evidence, sites).update_layout(height=320),
        f"{sites_shown(evidence)}. A good ranking rises to the right.",
    )
    return [roc, scores]
