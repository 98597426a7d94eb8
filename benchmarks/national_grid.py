"""A made-up table of any size, with the mix of columns that a country's grid of sites has."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.spatial import KDTree

FEATURES = 32
_TOWNS, _HIDDEN = 300, 5
_SCALE = np.array(["poor", "fair", "good", "excellent"], dtype=object)
_KINDS = {
    "land_use": ("residential", "retail", "office", "industrial", "mixed"),
    "road": ("street", "avenue", "highway"),
}


def national_grid(rows: int) -> pd.DataFrame:
    """Sites with an id, a position, 32 features and the outcome "revenue".

    The features are 26 numbers, three scales, a yes or no, and two sets of categories. All follow
    a few hidden qualities, which in turn follow the nearest town. Some cells are empty.
    """
    random = np.random.default_rng(0)
    towns = random.uniform((47.5, 6.0), (54.5, 15.0), (_TOWNS, 2))
    character = random.normal(size=(_TOWNS, _HIDDEN))
    loadings = random.normal(size=(FEATURES, _HIDDEN)) / np.sqrt(_HIDDEN)
    positions = towns[random.integers(_TOWNS, size=rows)] + random.normal(0, 0.15, (rows, 2))
    hidden = 0.7 * (character[KDTree(towns).query(positions)[1]] + random.normal(size=(rows, 5)))
    signals = (hidden @ loading + random.normal(0, 0.6, rows) for loading in loadings)

    def cut(parts: int) -> NDArray[np.intp]:
        return np.digitize(next(signals), np.linspace(-1, 1, parts + 1)[1:-1] * 1.5)

    table = pd.DataFrame(
        {"id": np.arange(1, rows + 1), "lat": positions[:, 0], "lon": positions[:, 1]}
    ).round(6)
    for number in range(1, 11):
        table[f"count_{number}"] = np.exp(5 + next(signals)).astype(np.int64)
    for number in range(1, 17):
        table[f"index_{number}"] = (100 + 15 * next(signals)).round(3)
    table.loc[random.random(rows) < 0.02, "index_1"] = np.nan
    for name in ("visibility", "access", "condition"):
        table[name] = _SCALE[cut(len(_SCALE))]
    table["parking"] = np.array(["no", "yes"], dtype=object)[cut(2)]
    for name, kinds in _KINDS.items():
        table[name] = np.array(kinds, dtype=object)[cut(len(kinds))]
    worth = hidden[:, 0] + 0.5 * hidden[:, 1] + random.normal(0, 0.5, rows)
    table["revenue"] = np.exp(13 + 0.4 * worth).round(-2)
    return table


def mark_options(table: pd.DataFrame, each: int = 4) -> list[str]:
    """Options that mark some sites from the best tenth by revenue, and as many from the worst."""
    share = table["revenue"].rank(pct=True)
    ends = {"good": table["id"][share > 0.9], "bad": table["id"][share < 0.1]}
    return [f"--{mark}={','.join(map(str, ids.head(each)))}" for mark, ids in ends.items()]
