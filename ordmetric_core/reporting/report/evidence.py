"""The report's test of the ranking."""

from dataclasses import dataclass, field

from ordmetric_core.evaluation.estimates import Estimate
from ordmetric_core.evaluation.evidence import Evidence
from ordmetric_core.messages import Audience, Message, worded
from ordmetric_core.project.engagement import Engagement
from ordmetric_core.reporting.figures.evidence import MOST_POINTS, outcome_figure, roc_figure
from ordmetric_core.reporting.prose.evidence import against_baseline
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
    held = evidence.held
    how = (
        f"Held-out sites are those that the ranking did not learn from. One counts as good if "
        f"{held.truth.rule}."
        if held
        else "No known results were used for this test. One good and one bad example were hidden "
        "at a time, and the method had to put them in order from the rest."
    )
    return EvidencePart(
        _verdict(evidence),
        evidence.measures.auroc,
        f"{how} {against_baseline(evidence)}",
        worded(evidence.warnings, Audience.REPORT),
        _measures(evidence),
        _charts(evidence, engagement),
    )


def _verdict(evidence: Evidence) -> str:
    auroc = evidence.measures.auroc
    text = (
        f"Tested on {evidence.sample}, the ranking put a good site above a bad one "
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
        (f"Good among the top {top}", "Of the best-ranked held-out sites", ".0%", "precision"),
    ]
    return [
        (name, meaning, format(getattr(own, key), spec), format(getattr(simple, key), spec))
        for name, meaning, spec, key in rows
        if getattr(own, key) and getattr(simple, key)
    ]


def _charts(evidence: Evidence, engagement: Engagement) -> list[Chart]:
    if evidence.held is None:
        return []
    count = len(evidence.held.rows)
    shown = f"A random {MOST_POINTS:,} of the" if count > MOST_POINTS else "All"
    return [
        Chart(
            "roc",
            f"ROC curve on {count:,} held-out sites",
            roc_figure(evidence).update_layout(height=320),
            "Going down the ranking, each good site moves the curve up and each bad one moves it "
            "right. The nearer the top left corner, the better.",
        ),
        Chart(
            "outcome",
            f"Score against {evidence.held.truth.column}",
            outcome_figure(evidence, engagement.ranking.sites).update_layout(height=320),
            f"{shown} {count:,} held-out sites. A good ranking rises to the right.",
        ),
    ]
