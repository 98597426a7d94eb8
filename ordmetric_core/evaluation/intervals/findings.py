"""What may be said about the steps of a scale, in plain sentences."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import Enum, auto

import numpy as np

from ordmetric_core.messages import Message
from ordmetric_core.ranking.steps import SURE, Steps
from ordmetric_core.wording import listed

NO_SCALES = Message(
    "No feature is a scale of three or more ordered levels, such as poor, fair and good, so there "
    "are no steps to compare.",
    code="no_scales",
    dashboard_hint="To make one, give a column the role “Feature: ordered levels”.",
)
LEAST_LEVEL_ROWS = 5
# Steps are uneven if equal ones would put more than this share of the span in the wrong place.
_UNEVEN = 0.12
_LIKELY = 0.9


class StepPattern(Enum):
    """In the order in which they are told."""

    TURNS = auto()
    UNEVEN = auto()
    EVEN = auto()
    UNSETTLED = auto()
    NO_EFFECT = auto()


@dataclass(frozen=True)
class Finding:
    """A verdict, its sentence, and what qualifies it. The texts hold users' level names."""

    pattern: StepPattern
    sentence: str
    detail: str = ""

    @property
    def is_news(self) -> bool:
        return self.pattern in (StepPattern.TURNS, StepPattern.UNEVEN)


def find_spacings(steps: Mapping[str, Steps]) -> dict[str, Finding]:
    """For the scales that have steps to compare: news first, and then the larger effects."""
    found = {name: find_spacing(it) for name, it in steps.items() if len(it.levels) > 2}
    order = sorted(found, key=lambda name: (not found[name].is_news, -steps[name].effect))
    return {name: found[name] for name in order}


def find_spacing(steps: Steps) -> Finding:
    """For a scale of three or more levels."""
    levels, worth, thin = steps.levels, steps.worth, _thin_levels(steps)
    if steps.turns:
        is_peak = steps.signs[0] > 0
        which, level = ("best", worth.argmax()) if is_peak else ("worst", worth.argmin())
        sentence = f"Its {which} level lies in the middle, at {levels[level]}."
        detail = f"Sites do {'worse' if is_peak else 'better'} on either side of it. {thin}"
        return Finding(StepPattern.TURNS, sentence, detail.strip())
    if steps.sureness < SURE:
        sentence = "The examples do not show that it matters, so its steps cannot be told."
        return Finding(StepPattern.NO_EFFECT, sentence)

    falls = f"Worth falls from {levels[0]} to {levels[-1]}." if steps.signs[0] < 0 else ""
    turn = "The best level may lie in the middle." if steps.turn_chances[0] > 0.5 else ""
    detail = " ".join(filter(None, [falls, turn, thin]))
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


def share_range(low: float, high: float) -> str:
    """Rounded outwards.

    >>> share_range(0.678, 0.812)
    '67% to 82%'
    """
    return f"{np.floor(round(100 * low, 6)):.0f}% to {np.ceil(round(100 * high, 6)):.0f}%"


def grouped(findings: dict[str, Finding]) -> list[tuple[list[str], Finding]]:
    """News first, each on its own. Other features of which the same is said go together."""
    groups: dict[object, tuple[list[str], Finding]] = {}
    for name, found in findings.items():
        shown = found if found.is_news else Finding(found.pattern, found.sentence)
        groups.setdefault(name if found.is_news else shown, ([], shown))[0].append(name)
    return sorted(groups.values(), key=lambda group: group[1].pattern.value)


def _thin_levels(steps: Steps) -> str:
    thin = [steps.levels[index] for index in np.flatnonzero(steps.counts < LEAST_LEVEL_ROWS)]
    if len(thin) == len(steps.levels):
        return f"Every level has under {LEAST_LEVEL_ROWS} examples."
    return f"Under {LEAST_LEVEL_ROWS} examples each: {listed(thin)}." if thin else ""
