"""What the evidence says, in a consultant's words."""

from ordmetric_core.evaluation.comparison import Comparison
from ordmetric_core.evaluation.estimates import is_ahead
from ordmetric_core.evaluation.evidence import Evidence
from ordmetric_core.wording import listed

# A smaller gap would be shown as 0.000.
_LEVEL = 0.0005


def meaning(evidence: Evidence) -> str:
    auroc = evidence.measures.auroc
    pair = (
        "Given one good and one bad site that it did not learn from, the ranking puts"
        if evidence.held
        else "With one good and one bad mark hidden from it, the method puts"
    )
    text = f"{pair} the good one higher {auroc.value:.0%} of the time. A coin would get 50%."
    if auroc.high < 0.5:
        suspect = "which direction is better, and your marks" if evidence.held else "your marks"
        return f"{text} This is worse than chance: check {suspect}."
    if auroc.low <= 0.5:
        return f"{text} The interval includes 50%, so this could be luck."
    return text


def against_baseline(evidence: Evidence) -> str:
    own, simple = evidence.measures.auroc, evidence.baseline.auroc
    gap, baseline = abs(own.value - simple.value), "a plain sum with equal weights"
    if gap < _LEVEL:
        return f"Its AUROC is level with {baseline}."
    side = "ahead of" if own.value > simple.value else "behind"
    reach = "beyond" if is_ahead(own, simple) or is_ahead(simple, own) else "within"
    return f"Its AUROC is {gap:.3f} {side} {baseline}, which is {reach} noise."


def lead(comparison: Comparison) -> str:
    (leader, first), *others = comparison.measured
    if not others:
        return f"Only {leader.label} could be judged."
    runner_up, second = others[0]
    gap = first.auroc.value - second.auroc.value
    close = [entry.label for entry, _ in others if not entry.is_behind]
    if not close:
        return f"{leader.label} leads {runner_up.label} by {gap:.3f}. Its lead is beyond noise."
    rivals = "any other method" if len(close) == len(others) else listed(close)
    if gap < _LEVEL:
        return f"No method leads beyond noise: {leader.label} cannot be told from {rivals}."
    return (
        f"{leader.label} leads by {gap:.3f}, which is within noise: "
        f"it cannot be told from {rivals}."
    )
