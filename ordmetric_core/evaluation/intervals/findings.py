"""What may be said about a feature's spacing, in one plain sentence."""

from dataclasses import dataclass
from enum import Enum, auto

import numpy as np

from ordmetric_core.arrays import Floats, Rows
from ordmetric_core.evaluation.intervals.resampling import Refits, band
from ordmetric_core.evaluation.intervals.thresholds import Intervals, Scale

# With fewer rows the prior sets the spacing, so refits agree with one another and prove nothing.
LEAST_ROWS = 30
LEAST_LEVEL_ROWS = 5
# Equal spacing is also what the prior gives, so calling it a finding takes this many rows for
# each input, and for each unit of the prior's strength.
_ROWS_FOR_EVEN = 10
# As a share of what each feature would weigh if all weighed the same.
_LEAST_WEIGHT = 0.1
# Steps nearer than this ratio are called equal, unless refits put them further apart than twice.
_EVEN, _EVEN_IN_REFITS = 1.25, 2.0
# A longer step must stay this much longer in refits.
_STILL_LONGER = 1.1
# Beyond it the shorter step is next to nothing, and the ratio's digits are noise.
_GREATEST_RATIO = 20
_NUMBERS = ("three", "four", "five", "six", "seven", "eight", "nine", "ten")


class StepPattern(Enum):
    UNEVEN = auto()
    EVEN = auto()
    UNSETTLED = auto()
    TOO_FEW = auto()
    WEIGHTLESS = auto()
    ONE_STEP = auto()


@dataclass(frozen=True)
class Finding:
    """A verdict, its sentence, and what qualifies it. The texts hold users' level names."""

    pattern: StepPattern
    sentence: str
    detail: str = ""


def too_few_rows(intervals: Intervals) -> bool:
    return intervals.n_rows < LEAST_ROWS


def find_spacing(intervals: Intervals, feature: str, refits: Refits | None = None) -> Finding:
    """Compare the longest and the shortest step between levels that enough rows have."""
    scale = intervals.scales[feature]
    if len(scale.levels) < 3:
        return Finding(
            StepPattern.ONE_STEP, "With fewer than three levels, there are no steps to compare."
        )
    if too_few_rows(intervals):
        return Finding(
            StepPattern.TOO_FEW, "There are too few examples to tell how the levels are spaced."
        )
    filled = scale.counts >= LEAST_LEVEL_ROWS
    known = np.flatnonzero(filled[:-1] & filled[1:])
    if len(known) < 2:
        sentence = "Too few examples lie at its levels to tell how they are spaced."
        return Finding(StepPattern.TOO_FEW, sentence, _thin_levels(scale))
    if intervals.weights[feature] < _LEAST_WEIGHT / len(intervals.weights):
        sentence = "It has almost no weight, so its spacing means nothing."
        return Finding(StepPattern.WEIGHTLESS, sentence)

    ratios, ends = _ratios(scale, known), None
    if refits is not None:
        ends = band(ratios, [_ratios(fit, known) for fit in refits.scales(feature)])
    if ratios.max() < _EVEN:
        found = _even(intervals, len(known) == len(scale.steps), ends)
    else:
        found = _uneven(scale, known, ratios, ends)
    unchecked = "Not yet checked by resampling." if refits is None else ""
    details = filter(None, (found.detail, unchecked, _thin_levels(scale)))
    return Finding(found.pattern, found.sentence, " ".join(details))


def _ratios(scale: Scale, known: Rows) -> Floats:
    """Each of the known steps over each other one."""
    return scale.steps[known, None] / scale.steps[known]


def _even(intervals: Intervals, all_known: bool, ends: Floats | None) -> Finding:
    if intervals.n_rows < _ROWS_FOR_EVEN * max(len(intervals.inputs), intervals.shrinkage):
        detail = "They are still near equal spacing, where learning starts."
        return Finding(
            StepPattern.TOO_FEW, "There are too few examples to tell the steps apart.", detail
        )
    if ends is not None and ends.max() > _EVEN_IN_REFITS:
        sentence = "No step stands out, but the spacing changes too much in resampling to tell."
        return Finding(StepPattern.UNSETTLED, sentence)
    which = "All steps" if all_known else "The steps with enough examples"
    detail = "Learning starts from equal spacing, and found little reason to leave it."
    return Finding(StepPattern.EVEN, f"{which} count about the same.", detail)


def _uneven(scale: Scale, known: Rows, ratios: Floats, ends: Floats | None) -> Finding:
    """The most unequal pair of steps that resampling bears out."""
    if ends is not None:
        low, high = ends
        ratios = np.where(low >= _STILL_LONGER, ratios, 0)
        if ratios.max() < _EVEN:
            sentence = "The steps look unequal, but change too much in resampling to tell."
            return Finding(StepPattern.UNSETTLED, sentence)
    pair = np.unravel_index(ratios.argmax(), ratios.shape)
    longer, shorter = (
        f"from {scale.levels[i]} to {scale.levels[i + 1]}" for i in known[list(pair)]
    )
    sentence = f"The step {longer} counts {_times(ratios[pair])} as much as {shorter}."
    if ends is None:
        return Finding(StepPattern.UNEVEN, sentence)
    reach = f"{_figure(low[pair])} to {_figure(high[pair])}"
    if high[pair] > _GREATEST_RATIO:
        reach = f"at least {_figure(min(low[pair], _GREATEST_RATIO))}"
    return Finding(StepPattern.UNEVEN, sentence, f"In resampling: {reach} times.")


def _times(ratio: float) -> str:
    """A ratio in words.

    >>> [_times(ratio) for ratio in (1.52, 2.1, 2.5, 6.2, 14.0, 300.0)]
    ['1.5 times', 'twice', '2.5 times', 'six times', '14 times', 'over 20 times']
    """
    if ratio > _GREATEST_RATIO:
        return f"over {_GREATEST_RATIO} times"
    if 1.85 <= ratio <= 2.15:
        return "twice"
    if 2.75 <= ratio < 10.5:
        return f"{_NUMBERS[round(ratio) - 3]} times"
    return f"{_figure(ratio)} times"


def _figure(ratio: float) -> str:
    return f"{ratio:.2g}"


def _thin_levels(scale: Scale) -> str:
    thin = [scale.levels[index] for index in np.flatnonzero(scale.counts < LEAST_LEVEL_ROWS)]
    if not thin:
        return ""
    return f"Not compared, with under {LEAST_LEVEL_ROWS} examples each: {', '.join(thin)}."
