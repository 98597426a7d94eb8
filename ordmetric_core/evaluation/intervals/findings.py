"""What may be said about the steps of a feature, in plain sentences."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import partial

import numpy as np

from ordmetric_core.evaluation.counting import Basis
from ordmetric_core.evaluation.importance import Weight
from ordmetric_core.evaluation.intervals.changes import change_between, share_range
from ordmetric_core.features.cuts import in_full
from ordmetric_core.learners.steps.terms import LEAST_LEVEL_ROWS
from ordmetric_core.ranking.steps import SURE, Steps
from ordmetric_core.ranking.steps.numbers import Curve
from ordmetric_core.sites.columns import Role
from ordmetric_core.wording import listed

# Steps are uneven if equal ones would put more than this share of the span in the wrong place.
_UNEVEN = 0.12
_LIKELY = 0.9


class StepPattern(Enum):
    """In the order in which they are told."""

    STEPPED = auto()
    TURNS = auto()
    UNEVEN = auto()
    # A number with no threshold, a yes or no, or categories.
    MATTERS = auto()
    EVEN = auto()
    UNSETTLED = auto()
    # It counts, but the examples do not show what it is worth.
    UNSURE = auto()
    NO_EFFECT = auto()


@dataclass(frozen=True)
class Finding:
    """A verdict, its sentence, and what qualifies it. The texts hold users' level names."""

    pattern: StepPattern
    sentence: str
    detail: str = ""

    @property
    def is_news(self) -> bool:
        return self.pattern in (StepPattern.STEPPED, StepPattern.TURNS, StepPattern.UNEVEN)

    @property
    def is_shown(self) -> bool:
        return self.pattern not in (StepPattern.UNSURE, StepPattern.NO_EFFECT)

    @property
    def text(self) -> str:
        return f"{self.sentence} {self.detail}".strip()


_NOT_SHOWN = Finding(StepPattern.NO_EFFECT, "Not shown to matter, and given no points.")
_UNUSED = Finding(StepPattern.NO_EFFECT, "Hardly used by the ranking, and given no points.")
_UNSURE = {
    Basis.STATED: "Counted as stated beforehand. The examples do not show what it is worth.",
    Basis.UNSURE: "Counted by the ranking, but the examples leave open what it is worth.",
}
_OPPOSED = "The ranking, and so the scorecard, counts it the other way round."


def find_spacings(
    steps: Mapping[str, Steps],
    weights: Iterable[Weight],
    written: Callable[[str, float], str] = lambda _, value: in_full(value),
) -> dict[str, Finding]:
    """News first, then what is shown, then what counts, each in the order of the weights.

    ``written`` gives a feature's value in its units.
    """
    found = {}
    for weight in weights:
        name, standing = weight.column.name, weight.standing
        if not weight.points:
            found[name] = _UNUSED if standing.basis in (Basis.SHOWN, Basis.SHARED) else _NOT_SHOWN
        elif standing.basis is Basis.SHOWN:
            own = find_spacing(steps[name], partial(written, name))
            is_opposed = weight.column.role is not Role.NOMINAL and weight.opposes(steps[name])
            found[name] = replace(own, detail=_joined(own.detail, _OPPOSED if is_opposed else ""))
        elif standing.basis is Basis.SHARED:
            together = f"It matters together with {listed(standing.partners)}."
            found[name] = Finding(StepPattern.UNSURE, together, "They are too alike to tell apart.")
        else:
            found[name] = Finding(StepPattern.UNSURE, _UNSURE[standing.basis])

    def turn(name: str) -> tuple[bool, bool, bool]:
        own = found[name]
        return not own.is_news, not own.is_shown, own.pattern is StepPattern.NO_EFFECT

    return {name: found[name] for name in sorted(found, key=turn)}


def find_spacing(steps: Steps, written: Callable[[float], str] = in_full) -> Finding:
    """What the examples say of one feature, whatever the ranking makes of it."""
    if not (steps.thresholds or steps.turns or steps.sureness >= SURE):
        return _NOT_SHOWN
    if steps.curve:
        return _of_number(steps, steps.curve, written)
    if steps.role is Role.NOMINAL or len(steps.levels) == 2:
        return _of_categories(steps)
    return _of_scale(steps)


def _of_number(steps: Steps, curve: Curve, written: Callable[[float], str]) -> Finding:
    if jumps := curve.thresholds:
        rises = [
            f"From {written(jump.value)}, {change_between(steps, jump.before, jump.after)}."
            for jump in jumps
        ]
        places = [f"between {written(jump.low)} and {written(jump.high)}" for jump in jumps]
        lie = "The step lies" if len(places) == 1 else "The steps lie"
        levels = np.searchsorted(curve.cuts, [jump.value for jump in jumps], side="right")
        fewest = min(steps.counts[: levels[0]].sum(), steps.counts[levels[-1] :].sum())
        thin = f"Only {fewest} examples lie on one side." if fewest < 2 * LEAST_LEVEL_ROWS else ""
        detail = _joined(f"{lie} {', and '.join(places)}.", thin)
        return Finding(StepPattern.STEPPED, " ".join(rises), detail)
    if steps.turns:
        return _of_turn(steps, "")
    ends = curve.place(0.1), curve.place(0.9)
    first, last = ends if ends[0] < ends[1] else (0, len(curve.values) - 1)
    low, high = (written(curve.round_value(place)) for place in (first, last))
    start, end = curve.draws[:, first], curve.draws[:, last]
    if steps.direction_sureness < SURE:
        return Finding(StepPattern.UNSETTLED, "It matters, but neither simply rises nor falls.")
    sentence = f"At {high} rather than {low}, {change_between(steps, start, end)}."
    return Finding(
        StepPattern.MATTERS, sentence, "No step stands out." if len(curve.values) > 2 else ""
    )


def _of_categories(steps: Steps) -> Finding:
    """The last level against the first, among those that have enough examples, if two do."""
    common = np.flatnonzero(steps.counts >= LEAST_LEVEL_ROWS)
    first, last = common[[0, -1]] if len(common) > 1 else (0, len(steps.levels) - 1)
    start, end = steps.worth_draws[:, [first, last]].T
    if max(np.mean(end > start), np.mean(end < start)) < SURE:
        sentence = "It matters, but the common categories are not clearly apart."
        return Finding(StepPattern.UNSETTLED, sentence, _thin_levels(steps))
    change = change_between(steps, start, end)
    sentence = f"With {steps.levels[last]} rather than {steps.levels[first]}, {change}."
    return Finding(StepPattern.MATTERS, sentence, _thin_levels(steps))


def _of_turn(steps: Steps, thin: str) -> Finding:
    is_peak, worth = steps.signs[0] > 0, steps.worth
    which, level = ("best", worth.argmax()) if is_peak else ("worst", worth.argmin())
    sentence = f"Its {which} level lies in the middle, at {steps.levels[level]}."
    detail = f"Sites do {'worse' if is_peak else 'better'} on either side of it."
    return Finding(StepPattern.TURNS, sentence, _joined(detail, thin))


def _of_scale(steps: Steps) -> Finding:
    levels, thin = steps.levels, _thin_levels(steps)
    if steps.turns:
        return _of_turn(steps, thin)
    falls = f"Worth falls from {levels[0]} to {levels[-1]}." if steps.signs[0] < 0 else ""
    ends = _of_categories(steps)
    whole = ends.sentence if steps.outcome and ends.pattern is StepPattern.MATTERS else ""
    turn = "The best level may lie in the middle." if steps.turn_chances[0] > 0.5 else ""
    detail = _joined(falls, whole, turn, thin)
    equal, (low, high) = 1 / len(steps.shares), steps.share_ranges
    chance = np.mean(np.abs(steps.share_draws - equal).sum(axis=1) / 2 > _UNEVEN)
    # How far each step's whole range lies from an equal share. A long step makes better news.
    beyond = low - equal if (low > equal).any() else equal - high
    # Two or three odd sites at a rare level are no finding about the scale.
    beyond[np.minimum(steps.counts[:-1], steps.counts[1:]) < LEAST_LEVEL_ROWS] = 0
    if chance >= SURE and beyond.max() > 0:
        step = int(beyond.argmax())
        sentence = (
            f"The step from {levels[step]} to {levels[step + 1]} is "
            f"{'' if low[step] > equal else 'only '}{steps.shares[step]:.0%} of its worth "
            f"({share_range(low[step], high[step])}), where equal steps would give {equal:.0%}."
        )
        return Finding(StepPattern.UNEVEN, sentence, detail)
    if 1 - chance >= _LIKELY:
        return Finding(StepPattern.EVEN, "Its steps are about equal.", detail)
    return Finding(StepPattern.UNSETTLED, "It matters, but no step clearly stands out.", detail)


def grouped(findings: Mapping[str, Finding]) -> list[tuple[list[str], Finding]]:
    """Each feature that is shown to matter alone. Others of which the same is said go together."""
    groups: dict[object, tuple[list[str], Finding]] = {}
    for name, found in findings.items():
        groups.setdefault(name if found.is_shown else found, ([], found))[0].append(name)
    return list(groups.values())


def _joined(*sentences: str) -> str:
    return " ".join(filter(None, sentences))


def _thin_levels(steps: Steps) -> str:
    thin = [steps.levels[index] for index in np.flatnonzero(steps.counts < LEAST_LEVEL_ROWS)]
    if len(thin) == len(steps.levels):
        return f"Every level has under {LEAST_LEVEL_ROWS} examples."
    return f"Under {LEAST_LEVEL_ROWS} examples each: {listed(thin)}." if thin else ""
