"""A site's nearest examples, and the main reasons for many sites at once."""

from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ordmetric_core.evaluation.importance import responses
from ordmetric_core.ranking.contributions import background, factor_columns, position_name
from ordmetric_core.ranking.marks import Verdict
from ordmetric_core.ranking.methods.base import Floats, Rows
from ordmetric_core.ranking.ranking import Ranking
from ordmetric_core.sites.columns import Role

# Scores are rounded to nine decimals, so anything this small is rounding.
NO_EFFECT = 1e-7
# A reason this much smaller than a site's largest is not worth naming.
_MINOR = 0.15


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
    signed = effects if effects.sum() >= 0 else -effects
    floor = max(_MINOR * np.abs(signed).max(), NO_EFFECT)
    order = np.argsort(-signed, kind="stable")
    main = [int(place) for place in order[:2] if signed[place] >= floor]
    return main, [int(place) for place in order[-1:] if signed[place] <= -floor]


def standings(cells: Floats, rows: Rows) -> NDArray[np.str_]:
    """Whether each row's number is in the low, middle or high third of its column."""
    ordered, own = np.sort(cells[np.isfinite(cells)]), cells[rows]
    below = np.searchsorted(ordered, own, "left") + np.searchsorted(ordered, own, "right")
    share = below / 2 / len(ordered)
    return np.select(
        [np.isnan(own), share < 1 / 3, share > 2 / 3], ["missing", "low", "high"], "mid-range"
    )


def main_reasons(ranking: Ranking, rows: ArrayLike) -> list[str]:
    """A line for each row, such as "For: high footfall, view Good. Against: high rent."

    The effects are read off the response curves, so many rows cost little more than one. Where
    features act together, these reasons can differ from the site's own contributions.
    """
    rows = np.asarray(rows, dtype=np.intp)
    if not len(rows):
        return []
    known, places = ranking.ranker.prepared.features, factor_columns(ranking)
    mean = ranking.values.mean()
    effects, phrases = [], []
    for response in responses(ranking, list(places)):
        column, cells = response.column, known.values[:, places[response.column.name]]
        order = np.argsort(response.values)
        effect = np.interp(cells[rows], response.values[order], response.scores[order]) - mean
        is_known = np.isin(cells[rows], response.values) | (column.role is not Role.NOMINAL)
        effects.append(np.where(is_known, np.nan_to_num(effect), 0.0))
        if column.levels:
            levels = np.array([f"{column.name} {level}" for level in column.levels], dtype=object)
            phrases.append(levels[np.nan_to_num(cells[rows]).astype(int)])
        else:
            words, which = np.unique(standings(cells, rows), return_inverse=True)
            phrases.append(np.array([f"{word} {column.name}" for word in words], object)[which])
    if position := position_name(ranking):
        effects.append(_position_effects(ranking, rows))
        phrases.append(np.full(len(rows), position, dtype=object))
    return list(map(_line, np.column_stack(effects), np.column_stack(phrases)))


def _position_effects(ranking: Ranking, rows: Rows) -> Floats:
    """What the median site would gain at each row's position, over a typical position."""
    known = ranking.ranker.prepared.features
    typical, weights = background(ranking)
    positions = known.positions[np.concatenate([rows, typical])]
    median = known.take(np.full(len(positions), typical[len(typical) // 2]))
    scores = ranking.model.score(replace(median, positions=positions))
    return np.asarray(scores[: len(rows)] - scores[len(rows) :] @ weights)


def _line(effects: Floats, phrases: NDArray[np.object_]) -> str:
    return " ".join(
        f"{'For' if effects[places[0]] > 0 else 'Against'}: {', '.join(phrases[places])}."
        for places in leading(effects)
        if places
    )
