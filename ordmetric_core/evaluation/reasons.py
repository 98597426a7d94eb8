"""A site's nearest examples, and the main reasons for many sites at once."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.utils import gen_batches

from ordmetric_core.arrays import Floats, Rows
from ordmetric_core.evaluation.importance import Response, responses
from ordmetric_core.evaluation.places import place_phrases
from ordmetric_core.progress import Progress, no_progress
from ordmetric_core.ranking.contributions import background, factor_columns, position_name
from ordmetric_core.ranking.marks import Verdict
from ordmetric_core.ranking.ranking import Ranking
from ordmetric_core.sites.columns import Role

# Scores are rounded to nine decimals, so anything this small is rounding.
NO_EFFECT = 1e-7
# A reason this much smaller than a site's largest is not worth naming.
_MINOR = 0.15
_THIRDS = ("missing", "low", "high", "mid-range")
_CELLS_AT_ONCE = 2**20

_Phrases = NDArray[np.object_]
# For some rows: one feature's effect on each, and what to call it there.
_Factor = Callable[[Rows], tuple[Floats, _Phrases]]


def nearest_examples(ranking: Ranking, row: int, count: int = 3) -> dict[Verdict, list[int]]:
    """The rows of the other good and bad marks that are nearest under the learned distance."""
    nearest = {}
    for verdict in (Verdict.GOOD, Verdict.BAD):
        keys = sorted(key for key, mark in ranking.marks.items() if mark.verdict is verdict)
        rows = [other for other in ranking.sites.rows(keys).tolist() if other != row]
        points = ranking.geometry.points([row, *rows])
        distances = np.linalg.norm(points[1:] - points[0], axis=1).round(9)
        nearest[verdict] = [rows[place] for place in np.argsort(distances, kind="stable")[:count]]
    return nearest


def leading(effects: Floats) -> tuple[list[int], list[int]]:
    """The places of up to two main effects on the side that wins, and of one on the other side."""
    first, second, counter = _leading_places(effects[None])[0].tolist()
    return [place for place in (first, second) if place >= 0], [counter] if counter >= 0 else []


def _leading_places(effects: Floats) -> Rows:
    """For each row, the places of two main effects and one to the contrary; -1 for none."""
    signed = np.where(effects.sum(axis=1, keepdims=True) >= 0, effects, -effects)
    floor = np.maximum(_MINOR * np.abs(signed).max(axis=1, keepdims=True), NO_EFFECT)
    places = np.argsort(-signed, axis=1, kind="stable")[:, [0, min(1, signed.shape[1] - 1), -1]]
    is_named = np.take_along_axis(signed, places, axis=1) * [1, 1, -1] >= floor
    is_named[:, 1] &= signed.shape[1] > 1
    return np.where(is_named, places, -1)


def thirds(cells: Floats, rows: Rows) -> NDArray[np.str_]:
    """Whether each row's number is in the low, middle or high third of its column."""
    return np.array(_THIRDS)[_third_numbers(cells[rows], _middle_third(cells))]


def _middle_third(cells: Floats) -> tuple[float, float]:
    """The greatest low value of a column and its least high one. Ties share their mean place."""
    distinct, counts = np.unique(cells[np.isfinite(cells)], return_counts=True)
    share = (np.cumsum(counts) - counts / 2) / counts.sum()
    return distinct[share < 1 / 3].max(initial=-np.inf), distinct[share > 2 / 3].min(initial=np.inf)


def _third_numbers(own: Floats, third: tuple[float, float]) -> Rows:
    return np.select([np.isnan(own), own <= third[0], own >= third[1]], [0, 1, 2], 3)


def main_reasons(ranking: Ranking, rows: ArrayLike, progress: Progress = no_progress) -> list[str]:
    """A line for each row, such as "For: high footfall, view Good. Against: high rent."

    The effects are read off the response curves, so many rows cost little more than one. Where
    features act together, these reasons can differ from the site's own contributions.
    """
    rows = np.asarray(rows, dtype=np.intp)
    if not len(rows):
        return []
    known, places = ranking.prepared.features, factor_columns(ranking)
    mean = float(ranking.values.mean())
    factors = [
        _feature_factor(response, known.values[:, places[response.column.name]], mean)
        for response in responses(ranking, list(places))
    ]
    if position_name(ranking):
        factors.append(_position_factor(ranking))
    lines: list[str] = []
    for batch in gen_batches(len(rows), max(_CELLS_AT_ONCE // len(factors), 1)):
        progress(batch.start / len(rows))
        effects, phrases = zip(*(factor(rows[batch]) for factor in factors), strict=True)
        lines += _lines(np.column_stack(effects), np.column_stack(phrases))
    return lines


def _feature_factor(response: Response, cells: Floats, mean: float) -> _Factor:
    column, order = response.column, np.argsort(response.values)
    third = None if column.levels else _middle_third(cells)
    words = [f"{column.title} {level}" for level in column.levels]
    words = words or [f"{word} {column.title}" for word in _THIRDS]
    phrases = np.array(words, dtype=object)

    def factor(rows: Rows) -> tuple[Floats, _Phrases]:
        own = cells[rows]
        effect = np.interp(own, response.values[order], response.scores[order]) - mean
        if column.role is Role.NOMINAL:
            effect[~np.isin(own, response.values)] = 0.0
        which = _third_numbers(own, third) if third else np.nan_to_num(own).astype(int)
        return np.nan_to_num(effect), phrases[which]

    return factor


def _position_factor(ranking: Ranking) -> _Factor:
    """What the median site would gain at each row's position, over a typical position."""
    known = ranking.prepared.features
    typical, weights = background(ranking)

    def scores_at(rows: Rows) -> Floats:
        median = known.take(np.full(len(rows), typical[len(typical) // 2]))
        return ranking.model.score(replace(median, positions=known.positions[rows]))

    usual = scores_at(typical) @ weights

    def factor(rows: Rows) -> tuple[Floats, _Phrases]:
        effects = scores_at(rows) - usual
        return effects, place_phrases(ranking, rows, effects)

    return factor


def _lines(effects: Floats, phrases: _Phrases) -> list[str]:
    places = _leading_places(effects)
    first, second, counter = np.take_along_axis(phrases, places, axis=1).T
    sides = np.array(["Against: ", "For: "], dtype=object)
    side = sides[(np.take_along_axis(effects, places, axis=1) > 0).astype(int)]
    has_first, has_second, has_counter = (places >= 0).T
    main = side[:, 0] + first + np.where(has_second, ", " + second, "") + "."
    against = np.where(has_first, " " + side[:, 2], side[:, 2]) + counter + "."
    return list(np.where(has_first, main, "") + np.where(has_counter, against, ""))
