"""What the evidence says, in a consultant's words."""

from math import floor, log10

from ordmetric_core.evaluation.comparison import Comparison
from ordmetric_core.evaluation.cross_validation import MOST_RESULTS
from ordmetric_core.evaluation.estimates import Estimate, is_ahead
from ordmetric_core.evaluation.evidence import Evidence
from ordmetric_core.ranking.forecasts import USUAL_LEVEL
from ordmetric_core.wording import counted, listed

# A smaller gap would be shown as 0.000.
_LEVEL = 0.0005
_EQUAL_WEIGHTS = "a plain sum with equal weights"
_AGREEMENTS = ((0.8, "closely"), (0.6, "well"), (0.3, "in part"), (-1, "poorly"))
RANGES = f"{USUAL_LEVEL:.0%} ranges"


def amount(value: float) -> str:
    """An error, to three digits, since it is not known any better.

    >>> [amount(value) for value in (20921.4, 4.567, 0.00012345, 0)]
    ['20,900', '4.57', '0.000123', '0']
    """
    decimals = 2 - floor(log10(abs(value))) if value else 0
    return f"{round(value, decimals):,.{max(decimals, 0)}f}"


def amounts(estimate: Estimate) -> str:
    return f"{amount(estimate.value)} ({amount(estimate.low)} to {amount(estimate.high)})"


def forecast_verdict(evidence: Evidence) -> str:
    """How far the forecasts missed. It is empty if there are none."""
    errors, held = evidence.forecasts, evidence.held
    if not (errors and held):
        return ""
    text = (
        f'Forecasts of "{held.truth.column}" missed by {amount(errors.error.value)} on average, '
        f"against {amount(errors.median_error.value)} for guessing the median"
    )
    if errors.error.value >= errors.median_error.value:
        text += ", so they did no better than that guess"
    elif not is_ahead(errors.median_error, errors.error):
        text += ", a gain that could be luck"
    return f"{text}. The {RANGES} held {errors.inside:,} of the {len(held.rows):,} results."


def order_verdict(evidence: Evidence) -> str:
    """What Spearman's correlation says. It is empty if there is none."""
    if (order := evidence.measures.spearman) is None:
        return ""
    figure = f"Spearman's correlation is {order.value:.2f}, where 0 is chance and 1 is perfect"
    if order.high < 0:
        return f"The ranking runs against the true order: {figure}."
    how = next(words for least, words in _AGREEMENTS if order.value >= least)
    luck = " Its interval includes 0, so this could be luck." if order.low <= 0 else ""
    return f"The ranking matches the true order {how}: {figure}.{luck}"


def meaning(evidence: Evidence) -> str:
    """What AUROC says of a ranking that was tested against a column."""
    auroc = evidence.measures.auroc
    text = (
        "Given one good and one bad site that it did not learn from, the ranking puts the good one "
        f"higher {auroc.value:.0%} of the time. A coin would get 50%."
    )
    if auroc.high < 0.5:
        return f"{text} This is worse than chance: check which direction is better, and any marks."
    if auroc.low <= 0.5:
        return f"{text} The interval includes 50%, so this could be luck."
    return text


def marks_check(evidence: Evidence, noun: str) -> str:
    """Leave-pair-out in words. ``noun`` is what the reader calls a mark."""
    own, simple = evidence.measures.auroc, evidence.baseline.auroc
    return (
        f"With one good and one bad {noun} hidden at a time, the method put the two in order "
        f"{own.value:.0%} of the time (95% interval: {own.low:.0%} to {own.high:.0%}), over "
        f"{evidence.sample}. Equal weights get {simple.value:.0%}, and a coin 50%."
    )


def against_baseline(evidence: Evidence) -> str:
    name, own, simple = "AUROC", evidence.measures.auroc, evidence.baseline.auroc
    if evidence.leads_with_order and evidence.measures.spearman and evidence.baseline.spearman:
        name, own, simple = "correlation", evidence.measures.spearman, evidence.baseline.spearman
    gap = abs(own.value - simple.value)
    if gap < _LEVEL:
        return f"Its {name} is level with {_EQUAL_WEIGHTS}."
    side = "ahead of" if own.value > simple.value else "behind"
    reach = "beyond" if is_ahead(own, simple) or is_ahead(simple, own) else "within"
    return f"Its {name} is {gap:.3f} {side} {_EQUAL_WEIGHTS}, which is {reach} noise."


def how_tested(evidence: Evidence, noun: str) -> str:
    """Which sites were tested, and what was done again without them."""
    trial = evidence.trial
    if trial is None:
        return "No known results were used."
    column, count = f'"{trial.held.truth.column}"', len(trial.held.rows)
    if not trial.parts:
        return f"The test used {count:,} sites with {column} that the ranking did not learn from."
    if evidence.folds > 1:
        text = (
            f"The {count:,} sites with {column} were split into {evidence.folds} groups. Each "
            "group was hidden in turn, and scored by a model that was learned again without it."
        )
    else:
        text = (
            f"A quarter of the sites with {column}, {count:,} in all, were hidden, and scored by "
            "a model that was learned again without them."
        )
    if trial.target and len(trial.result_rows) - count / evidence.folds > MOST_RESULTS:
        text += f" It learned from a sample of {MOST_RESULTS:,} results."
    if trial.target and trial.target.column == trial.held.truth.column:
        return text
    if ends := trial.ends:
        return (
            f"{text} {counted(len(ends.keys), noun)} came from the ends of {column}, so they too "
            "were taken again from the remaining sites."
        )
    return text if trial.target else f"{text} A hidden site was not used as a good or bad {noun}."


def lead(comparison: Comparison) -> str:
    (leader, _), *others = comparison.measured
    if not others:
        return f"Only {leader.label} could be judged."
    runner_up = others[0][0]
    gap = leader.figure.value - runner_up.figure.value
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
