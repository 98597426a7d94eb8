"""The ordinal LMNN paper's nine data sets, and its splits."""

import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ordmetric_core.learners.ordinal.levels import equal_cuts

SET_FILES = {
    "Car": "car.csv",
    "Nursery": "nursery.csv.gz",
    "Cancer": "cancer.csv",
    "Hayes-Roth": "hayes-roth.csv",
    "Balance": "balance.csv",
    "Vehicle": "vehicle.csv",
    "Vowel": "vowel.csv",
    "Segmentation": "segmentation.csv",
    "Magic": "magic.csv.gz",
}
_N_BINS = 8

Part = tuple[NDArray[np.float64], NDArray[np.intp]]


@dataclass(frozen=True)
class Split:
    """Level numbers from 0 with their classes, in three parts, and each column's level count."""

    features: list[str]
    n_levels: list[int]
    training: Part
    validation: Part
    test: Part


@cache
def _load(data: Path, name: str) -> tuple[pd.DataFrame, NDArray[np.intp], dict[str, int]]:
    path = data / "uci" / SET_FILES[name]
    manifest = json.loads((path.parent / "manifest.json").read_text(encoding="utf-8"))[path.name]
    table = pd.read_csv(path, dtype=str)
    for column, levels in manifest["ordinal"].items():
        table[column] = table[column].map({str(level): n for n, level in enumerate(levels)})
    counts = {column: len(levels) for column, levels in manifest["ordinal"].items()}
    classes = pd.factorize(table[manifest["label"]], sort=True)[0]
    return table[manifest["features"]].astype(float), classes, counts


def split_set(data: Path, name: str, seed: int) -> Split:
    """Split 60/20/20. Numbers are cut, and gaps filled, from the training part alone."""
    table, classes, counts = _load(data, name)
    shuffled = np.random.default_rng(seed).permutation(len(table))
    parts = np.split(shuffled, [int(0.6 * len(table)), int(0.8 * len(table))])
    X, n_levels = table.to_numpy(copy=True), []
    for column, cells in zip(table.columns, X.T, strict=True):
        cells[np.isnan(cells)] = np.nanquantile(cells[parts[0]], 0.5, method="lower")
        if column not in counts:
            cells[:] = np.searchsorted(equal_cuts(cells[parts[0]], _N_BINS), cells)
        n_levels.append(counts.get(column) or int(cells.max()) + 1)
    return Split(list(table.columns), n_levels, *((X[rows], classes[rows]) for rows in parts))
