"""From a ranking's examples to each feature's steps."""

from dataclasses import replace

import numpy as np

from ordmetric_core.arrays import Floats, Rows
from ordmetric_core.errors import InputError
from ordmetric_core.features.encoding import MOST_CATEGORIES, Features
from ordmetric_core.learners.position_maps import PositionMaps
from ordmetric_core.learners.steps.terms import (
    Bins,
    Term,
    TermDraws,
    category_term,
    number_term,
    principal_axes,
    scale_term,
)
from ordmetric_core.messages import Message
from ordmetric_core.progress import Progress, no_progress
from ordmetric_core.ranking.methods.base import Examples, Results
from ordmetric_core.ranking.steps.numbers import read_number
from ordmetric_core.ranking.steps.worth import OutcomeUnits, Steps
from ordmetric_core.sites.columns import Column, Role

ONE_SIDED = Message(
    "What each level is worth can only be learned from both good and bad examples.",
    "Mark some of each.",
    code="too_few_marks",
)
_MOST_NUMBERS = 20_000
_FEWEST_POSITIONS, _MOST_POSITION_AXES, _ANCHORS = 30, 60, 2000


def learn_steps(
    features: Features,
    known: Examples | Results,
    progress: Progress = no_progress,
    sweeps: int = 4000,
) -> dict[str, Steps]:
    """By name, each feature's steps, with the other features and position held equal.

    A number or a category has none if all examples have the same value.
    """
    rows, y, is_classes = _outcome(known)
    if len(np.unique(y)) < 2:
        if any(column.role is Role.ORDINAL for column in features.columns):
            raise InputError(ONE_SIDED)
        return {}
    # Numba is slow to load.
    from ordmetric_core.learners.steps.model import draw_worth

    # The chain's luck must not follow the order of the table's columns, rows or categories.
    named = [
        _by_frequency(column, cells) if column.role is Role.NOMINAL else (column, cells)
        for column, cells in zip(features.columns, features.values[rows].T, strict=True)
    ]
    named.sort(key=lambda feature: feature[0].name)
    order = np.lexsort([*features.positions[rows].T, *(cells for _, cells in named), y])
    order = np.random.default_rng(0).permutation(order)
    used = [(column, cells[order]) for column, cells in named if _has_steps(column, cells)]
    if not used:
        return {}
    drawn, scale = draw_worth(
        [_term(column, cells) for column, cells in used],
        _position_blocks(features.take(rows[order])),
        y[order],
        is_classes=is_classes,
        sweeps=sweeps,
        progress=progress,
    )
    target = known.target if isinstance(known, Results) else None
    sign = -1 if target and not target.higher_is_better else 1
    outcome = OutcomeUnits(target.column, scale, sign) if target and scale else None
    found = {
        column.name: replace(_steps(column, cells, own.times(sign)), outcome=outcome)
        for (column, cells), own in zip(used, drawn, strict=True)
    }
    return {column.name: found[column.name] for column in features.columns if column.name in found}


def example_count(known: Examples | Results) -> int:
    return len(_outcome(known)[0])


def _outcome(known: Examples | Results) -> tuple[Rows, Floats, bool]:
    """The rows, their outcomes, and whether that only puts classes in order."""
    if isinstance(known, Examples):
        return known.rows, known.targets, True
    target = known.target
    rows = target.sample(known.rows) if target.classes else known.rows[:_MOST_NUMBERS]
    return rows, target.values[rows], bool(target.classes)


def _by_frequency(column: Column, cells: Floats) -> tuple[Column, Floats]:
    """With the examples' commonest categories as its levels. The rest count as missing."""
    seen, counts = np.unique(cells[np.isfinite(cells)].astype(np.intp), return_counts=True)
    common = seen[np.lexsort((np.array(column.levels)[seen], -counts))[:MOST_CATEGORIES]]
    renumbered = np.full(len(column.levels) + 1, np.nan)
    renumbered[common] = np.arange(len(common))
    levels = tuple(column.levels[level] for level in common)
    return replace(column, levels=levels), renumbered[_codes(cells)]


def _codes(cells: Floats) -> Rows:
    return np.nan_to_num(cells, nan=-1).astype(np.intp)


def _has_steps(column: Column, cells: Floats) -> bool:
    is_number = column.role is Role.NUMERIC
    return len(np.unique(cells[np.isfinite(cells)]) if is_number else column.levels) > 1


def _term(column: Column, cells: Floats) -> Term:
    if column.role is Role.NUMERIC:
        return number_term(cells, Bins.of(cells))
    make = category_term if column.role is Role.NOMINAL else scale_term
    return make(_codes(cells), len(column.levels))


def _steps(column: Column, cells: Floats, drawn: TermDraws) -> Steps:
    if column.role is Role.NUMERIC:
        names, counts, worth, curve = read_number(cells, Bins.of(cells), drawn)
        return Steps(names, counts, np.diff(worth), column.role, curve)
    worth, order = drawn.worth, np.arange(len(column.levels))
    if column.role is Role.NOMINAL:
        order = np.argsort(worth.mean(axis=0), kind="stable")
    names = tuple(column.levels[level] for level in order)
    return Steps(names, drawn.term.counts[order], np.diff(worth[:, order]), column.role)


def _position_blocks(examples: Features) -> list[Floats]:
    is_placed = np.isfinite(examples.positions).all(axis=1)
    placed = examples.take(is_placed)
    if len(np.unique(placed.positions, axis=0)) < _FEWEST_POSITIONS:
        return []
    anchors = placed.take(slice(_ANCHORS))
    maps = PositionMaps(anchors.positions, anchors.matrix).transform(placed.positions)
    blocks = []
    for name in ("broad", "local"):
        axes = principal_axes(maps[name])[:, :_MOST_POSITION_AXES]
        blocks.append(np.zeros((len(examples), axes.shape[1])))
        blocks[-1][is_placed] = axes
    return blocks
