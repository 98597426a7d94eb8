"""What the evidence says, in a consultant's words."""

from math import floor, log10

import numpy as np

from ordmetric_core.evaluation.comparison import Comparison
from ordmetric_core.evaluation.cross_validation import MOST_RESULTS
from ordmetric_core.evaluation.estimates import Estimate, is_ahead
from ordmetric_core.evaluation.evidence import FEWEST_OPENINGS, Evidence
from ordmetric_core.evaluation.forecast_errors import ForecastErrors
from ordmetric_core.ranking.forecasts import USUAL_LEVEL
from ordmetric_core.wording import counted, listed, quoted

# A smaller gap would be shown as 0.000.
_LEVEL = 0.0005
_SMALL_MISS = 0.03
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


def typical_miss(errors: ForecastErrors, value: float) -> str:
    if not errors.is_relative:
        return amount(value)
    return f"{value:,.0%}" if value >= _SMALL_MISS else f"{value:.1%}"


def verdict(evidence: Evidence | None) -> str:
    """The one sentence with which the Evidence page and the report open."""
    if evidence is None or evidence.held is None:
        return "This ranking is untested: it has not been checked against known results."
    if openings := evidence.openings:
        start = f"Forecasts for the first full year of {len(openings.actual):,} past openings"
        return _forecasts(openings, start)
    if evidence.forecasts:
        return _forecasts(evidence.forecasts, f"Forecasts of {quoted(evidence.title)}")
    return _order(evidence) if evidence.leads_with_order else _pairs(evidence.measures.auroc)


def after_verdict(evidence: Evidence) -> str:
    """What else a test against known results found."""
    if (errors := evidence.forecasts) is None:
        return against_baseline(evidence)
    held = f"The {RANGES} held {errors.inside:,} of the {len(errors.actual):,} results."
    if evidence.openings:
        held = f"{_forecasts(errors, 'Among the stores, forecasts')} {held}"
    return " ".join(filter(None, [held, _order(evidence), against_baseline(evidence)]))


def backtest_in_words(evidence: Evidence) -> str:
    """What goes with the table of past openings."""
    assert evidence.backtest
    if (errors := evidence.openings) is None:
        count = counted(int(evidence.backtest.is_judged.sum()), "past opening")
        return (
            f"{count} can be checked against a first full year. The verdict would need "
            f"{FEWEST_OPENINGS}, so it rests on the stores instead."
        )
    ratio = np.median(errors.forecast / errors.actual)
    return (
        f"The {RANGES} held {errors.inside:,} of the {len(errors.actual):,} openings, and the "
        f"typical forecast was {ratio:.0%} of what the store then made."
    )


def _forecasts(errors: ForecastErrors, start: str) -> str:
    own, simple = (
        typical_miss(errors, miss.value)
        for miss in (errors.typical_error, errors.typical_median_error)
    )
    if errors.beats_median and own != simple:
        return f"{start} are typically off by {own}, against {simple} for guessing the median."
    figures = f"they are typically off by {own}, against {simple}"
    if own != simple and errors.typical_error.value < errors.typical_median_error.value:
        return (
            f"{start} do no better than guessing the median, as far as the test can tell: "
            f"{figures}, a gap that could be luck."
        )
    return f"{start} do no better than guessing the median: {figures}."


def _order(evidence: Evidence) -> str:
    """What Spearman's correlation says. It is empty if there is none."""
    if (order := evidence.measures.spearman) is None:
        return ""
    figure = f"their correlation is {order.value:z.2f}, where 0 is chance and 1 is perfect"
    if order.high < 0:
        return f"The ranking runs against the true order: {figure}."
    if order.low <= 0:
        return (
            "The ranking matches the true order no better than chance, as far as the test can "
            f"tell: {figure}."
        )
    how = next(words for least, words in _AGREEMENTS if order.value >= least)
    return f"The ranking matches the true order {how}: {figure}."


def _pairs(auroc: Estimate) -> str:
    figure = f"puts a good site above a bad one {auroc.value:.0%} of the time"
    if auroc.high < 0.5:
        return f"The ranking does worse than chance, and should not be relied on: it {figure}."
    if auroc.low <= 0.5:
        return f"The ranking does no better than a coin, as far as the test can tell: it {figure}."
    return f"On sites that it did not learn from, the ranking {figure}, where a coin gets 50%."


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
    column, count = quoted(evidence.title), len(trial.held.rows)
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
