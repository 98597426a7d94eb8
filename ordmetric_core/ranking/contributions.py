"""Each feature's share of a score: Shapley values, for any model that can score rows.

A path turns one site into another a feature at a time, and each feature is credited with the change
of score at its step. The steps of any path add up to the whole change, so sampling paths leaves the
total exact. Each path is also walked in reverse, which is exact if features act at most in pairs.
"""

from itertools import permutations
from typing import Protocol

import numpy as np
import pandas as pd
from sklearn.utils import gen_batches

from ordmetric_core.arrays import Floats, Rows
from ordmetric_core.features.encoding import Features
from ordmetric_core.ranking.methods.base import Model
from ordmetric_core.ranking.prepared import PreparedSites
from ordmetric_core.sites.table import Sites

_BACKGROUND_SITES = 24
_CANDIDATES_IN_A_BAND = 64
_ORDERS_FOR_A_PAIR = 48
_CELLS_AT_ONCE = 2**21


class Scored(Protocol):
    """What explaining needs of a ranking."""

    sites: Sites
    prepared: PreparedSites
    model: Model
    values: Floats
    uses_position: bool

    @property
    def ranks(self) -> Rows: ...


def explain_site(ranking: Scored, row: int) -> "pd.Series[float]":
    """Contributions that add up to the score less ``attrs["baseline"]``, the table's mean score."""
    contributions = _shapley(ranking, row, *background(ranking), orders_each=8)
    contributions.attrs["baseline"] = float(ranking.values.mean())
    return contributions


def explain_difference(ranking: Scored, row: int, other: int) -> "pd.Series[float]":
    """Contributions that add up to one site's score less ``attrs["baseline"]``, the other's."""
    # Always walking the same way makes B against A the exact opposite of A against B.
    high, low = sorted((row, other), key=ranking.ranks.__getitem__)
    parts = _shapley(ranking, high, np.array([low]), np.ones(1), _ORDERS_FOR_A_PAIR)
    contributions = parts if high == row else -parts
    contributions.attrs["baseline"] = float(ranking.values[other])
    return contributions


def factor_columns(ranking: Scored) -> dict[str, int]:
    """The features that can affect a score, each with its place among the feature columns."""
    features = ranking.prepared.features
    return {features.columns[index].name: int(index) for index in np.unique(features.sources)}


def position_name(ranking: Scored) -> str | None:
    """What position is called, if it counts. The name gives way to a user's column."""
    if not (ranking.uses_position and ranking.sites.has_positions):
        return None
    taken = {column.name.casefold() for column in ranking.sites.columns}
    name = "position"
    while name in taken:
        name += " (map)"
    return name


def factor_names(ranking: Scored) -> list[str]:
    position = position_name(ranking)
    return [*factor_columns(ranking), *([position] if position else [])]


def typical_rows(ranking: Scored, count: int) -> Rows:
    """One row from each band of scores, chosen so that their features average like the table's."""
    prepared = ranking.prepared
    rows = prepared.content_order(ranking.values)
    rows = rows[np.argsort(ranking.values[rows], kind="stable")]
    chosen, total = [], np.zeros(prepared.features.matrix.shape[1])
    for band in np.array_split(rows, min(count, len(rows))):
        candidates = band[:: -(-len(band) // _CANDIDATES_IN_A_BAND)]
        totals = total + prepared.features.matrix[candidates]  # The matrix is centred.
        best = np.square(totals).sum(axis=1).round(9).argmin()
        chosen.append(candidates[best])
        total = totals[best]
    return np.array(chosen, dtype=np.intp)


def background(ranking: Scored) -> tuple[Rows, Floats]:
    """A few rows that stand for the table, and weights under which their mean score is its mean."""
    rows = typical_rows(ranking, _BACKGROUND_SITES)
    weights = np.full(len(rows), 1 / len(rows))
    own_mean = ranking.values[rows].mean()
    gap = ranking.values.mean() - own_mean
    if abs(gap) < 1e-12:
        return rows, weights
    # The best or the worst site lies beyond the mean, so a little of it always closes the gap.
    ordered = ranking.prepared.content_order(ranking.values)
    extreme = ordered[np.argmax(np.sign(gap) * ranking.values[ordered])]
    share = gap / (ranking.values[extreme] - own_mean)
    return np.append(rows, extreme), np.append((1 - share) * weights, share)


def _shapley(
    ranking: Scored, row: int, origins: Rows, weights: Floats, orders_each: int
) -> "pd.Series[float]":
    """Each factor's weighted mean credit along paths from the origins to the row."""
    names = factor_names(ranking)
    turns = _turns(len(names), len(origins), orders_each)
    repeats = len(turns) // len(origins)
    origins, weights = np.repeat(origins, repeats), np.repeat(weights / repeats, repeats)
    steps = np.diff(_scores_along(ranking, row, origins, turns), axis=1)
    return pd.Series(weights @ np.take_along_axis(steps, turns, axis=1), names, name="contribution")


def _turns(count: int, origins: int, orders_each: int) -> Rows:
    """For each path, the step at which each factor changes. Up to four factors get every order."""
    if count <= 4:
        return np.tile(np.array(list(permutations(range(count)))), (origins, 1))
    forward = np.random.default_rng(0).random((origins * orders_each // 2, count)).argsort(axis=1)
    return np.stack([forward, count - 1 - forward], axis=1).reshape(-1, count)


def _scores_along(ranking: Scored, row: int, origins: Rows, turns: Rows) -> Floats:
    """The score at every stop of every path, (paths, factors + 1)."""
    known = ranking.prepared.features
    paths, count = turns.shape
    used = list(factor_columns(ranking).values())
    scores = np.empty((paths, count + 1))
    scores[:, 0], scores[:, -1] = ranking.values[origins], ranking.values[row]
    if count == 1:
        return scores
    all_paths, all_stops = np.divmod(np.arange(paths * (count - 1)), count - 1)
    size = max(_CELLS_AT_ONCE // (known.matrix.shape[1] + len(known.columns)), 1)
    for batch in gen_batches(len(all_paths), size):
        path, stop = all_paths[batch], all_stops[batch] + 1
        changed = turns[path] < stop[:, None]
        cells = np.zeros((len(path), len(known.columns)), dtype=bool)
        cells[:, used] = changed[:, : len(used)]
        moved = changed[:, len(used) :].any(axis=1, keepdims=True)
        start = known.take(origins[path])
        mixed = Features(
            known.columns,
            np.where(cells, known.values[row], start.values),
            np.where(cells[:, known.sources], known.matrix[row], start.matrix),
            known.sources,
            np.where(moved, known.positions[row], start.positions),
        )
        scores[path, stop] = ranking.model.score(mixed)
    return scores
