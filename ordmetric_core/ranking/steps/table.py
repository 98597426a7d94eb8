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


def steps_table(steps: Mapping[str, Steps]) -> pd.DataFrame:
    rows = [(name, *row) for name, it in steps.items() for row in _rows(it)]
    table = pd.DataFrame(rows, columns=_COLUMNS)
    table.attrs["best_level"] = {name: it.levels[it.worth.argmax()] for name, it in steps.items()}
    table.attrs["turns"] = [name for name, it in steps.items() if it.turns]
    outcome = next((it.outcome for it in steps.values()), None)
    table.attrs["effect_unit"] = outcome and ("share" if outcome.is_relative else outcome.name)
    return table


def _rows(steps: Steps) -> Iterator[tuple[object, ...]]:
    outcome, worth, curve = steps.outcome, steps.worth_draws, steps.curve
    at_step = (
        {int(np.searchsorted(curve.cuts, it.value, "right")) - 1: it for it in curve.thresholds}
        if curve
        else {}
    )
    for step, share in enumerate(zip(steps.shares, *steps.share_ranges, strict=True)):
        effect = outcome.change(worth[:, step], worth[:, step + 1]) if outcome else _NONE
        found = at_step.get(step)
        place = (found.value, found.low, found.high) if found else _NONE
        jump = outcome.change(found.before, found.after) if found and outcome else _NONE
        yield (*steps.levels[step : step + 2], *share, steps.role.value, *effect, *place, *jump)
