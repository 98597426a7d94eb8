"""All features' steps as one table, for Python."""

from collections.abc import Iterator, Mapping

import numpy as np
import pandas as pd

from ordmetric_core.ranking.steps.worth import Steps

_COLUMNS = [
    *("feature", "from_level", "to_level", "share", "low", "high", "role"),
    *(name + end for name in ("effect", "threshold", "jump") for end in ("", "_low", "_high")),
]
_NONE = (np.nan,) * 3


def steps_table(features: Mapping[str, Steps]) -> pd.DataFrame:
    named = features.items()
    rows = [(name, *row) for name, steps in named for row in _rows(steps)]
    table = pd.DataFrame(rows, columns=_COLUMNS)
    table.attrs["best_level"] = {name: steps.levels[steps.worth.argmax()] for name, steps in named}
    table.attrs["turns"] = [name for name, steps in named if steps.turns]
    outcome = next((steps.outcome for steps in features.values()), None)
    table.attrs["effect_unit"] = outcome and ("share" if outcome.is_relative else outcome.name)
    return table


def _rows(steps: Steps) -> Iterator[tuple[object, ...]]:
    outcome, worth, curve = steps.outcome, steps.worth_draws, steps.curve
    cuts = curve.cuts if curve else np.empty(0)
    at_step = {int(np.sum(cuts <= jump.value)) - 1: jump for jump in steps.thresholds}
    for step, share in enumerate(zip(steps.shares, *steps.share_ranges, strict=True)):
        effect = outcome.change(worth[:, step], worth[:, step + 1]) if outcome else _NONE
        found = at_step.get(step)
        place = (found.value, found.low, found.high) if found else _NONE
        jump = outcome.change(found.before, found.after) if found and outcome else _NONE
        yield (*steps.levels[step : step + 2], *share, steps.role.value, *effect, *place, *jump)
