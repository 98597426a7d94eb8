"""The report's test of the ranking."""

from dataclasses import dataclass, field

from ordmetric_core.evaluation.estimates import Estimate
from ordmetric_core.evaluation.evidence import Evidence
from ordmetric_core.evaluation.forecast_errors import ForecastErrors
from ordmetric_core.history.backtest import Backtest
from ordmetric_core.messages import Audience, Message, worded
from ordmetric_core.reporting.figures.evidence import (
    backtest_figure,
    forecast_caption,
    forecast_figure,
    outcome_figure,
    roc_figure,
    sites_shown,
)
from ordmetric_core.reporting.prose.evidence import (
    RANGES,
    after_verdict,
    backtest_in_words,
    how_tested,
    marks_check,
    typical_miss,
    verdict,
)
from ordmetric_core.reporting.prose.history import BACKTEST_MEANING
from ordmetric_core.reporting.report.charts import Chart
from ordmetric_core.results.results import StudyResults


@dataclass(frozen=True)
class EvidencePart:
    """``measures`` holds a name, its meaning, and the ranking's and the baseline's figures.

    ``basis`` says in brief what the verdict rests on, and ``card`` is its figure with a label.
    """

    verdict: str
    basis: str = ""
    card: tuple[str, str] | None = None
    detail: str = ""
    measures: list[tuple[str, str, str, str]] = field(default_factory=list)
    charts: list[Chart] = field(default_factory=list)
    backtest: tuple[str, Backtest] | None = None

    @property
    def has_dots(self) -> bool:
        """Whether a chart of the tested sites' results comes before the ROC curve."""
        return len(self.charts) > 1


def evidence_part(study: StudyResults, evidence: Evidence | Message) -> EvidencePart:
    if isinstance(evidence, Message):
        return EvidencePart(verdict(None), reason := evidence.text(Audience.REPORT), None, reason)
    held, warnings = evidence.held, worded(evidence.warnings, Audience.REPORT)
    if held is None:
        check = "Only the examples' agreement with each other could be checked."
        detail = " ".join([check, marks_check(evidence, "example"), *warnings])
        return EvidencePart(
            verdict(None), "The ranking rests on the marked examples alone.", None, detail
        )
    how = f"{how_tested(evidence, 'example')} A site counts as good if {held.truth.rule}."
    return EvidencePart(
        verdict(evidence),
        "" if evidence.openings else f"The ranking was tested on {evidence.sample}.",
        _card(evidence),
        study.spec.delivery.relabelled(" ".join([after_verdict(evidence), how, *warnings])),
        _measures(evidence),
        _charts(evidence, study),
        (backtest_in_words(evidence), evidence.backtest) if evidence.backtest else None,
    )


def _card(evidence: Evidence) -> tuple[str, str]:
    if errors := evidence.openings or evidence.forecasts:
        own, low, high = _misses(errors, errors.typical_error)
        return own, f"typical miss of a forecast\n95% interval: {low} to {high}"
    auroc = evidence.measures.auroc
    interval = f"95% interval: {auroc.low:.0%} to {auroc.high:.0%}"
    return f"{auroc.value:.0%}", f"of test pairs in order\n{interval}"


def _misses(errors: ForecastErrors, estimate: Estimate) -> list[str]:
    return [typical_miss(errors, end) for end in (estimate.value, estimate.low, estimate.high)]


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
    own, simple = (
        "{} ({} to {})".format(*_misses(errors, miss))
        for miss in (errors.typical_error, errors.typical_median_error)
    )
    meaning = f"Half of the misses are smaller. Guessing the median misses by {simple}"
    return [
        ("Typical miss of a forecast", meaning, own, "–"),
        (f"Results within the {RANGES}", "How often a range held", f"{errors.coverage:.0%}", "–"),
    ]


def _charts(evidence: Evidence, study: StudyResults) -> list[Chart]:
    assert evidence.held
    sites, column = study.ranking.sites, evidence.title
    if evidence.openings:
        key, title = "backtest", "Past openings: forecast against actual"
        figure, caption = backtest_figure(evidence, sites), BACKTEST_MEANING
    elif evidence.forecasts:
        key, title = "forecast-against-actual", f"Forecast against actual {column}"
        figure, caption = forecast_figure(evidence, sites), forecast_caption(evidence)
    else:
        key, title, figure = "outcome", f"Score against {column}", outcome_figure(evidence, sites)
        caption = f"{sites_shown(evidence)}. A good ranking rises to the right."
    dots = Chart(key, title, figure.update_layout(height=320), caption)
    roc = Chart(
        "roc",
        f"ROC curve on {len(evidence.held.rows):,} tested sites",
        roc_figure(evidence).update_layout(height=320),
        "Going down the ranking, each good site moves the curve up and each bad one moves it "
        "right. The nearer the top left corner, the better.",
    )
    return [dots, roc] if study.spec.delivery.includes("results") else [roc]
