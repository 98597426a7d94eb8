"""The column that a ranking is judged against, as the project's "truth" setting describes it."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from ordmetric_core.arrays import Floats, Mask
from ordmetric_core.errors import InputError
from ordmetric_core.ranking.target import MOST_CLASSES, guess_classes
from ordmetric_core.sites.columns import Role
from ordmetric_core.sites.levels import level_positions
from ordmetric_core.sites.roles import column_with_levels
from ordmetric_core.sites.table import Sites
from ordmetric_core.wording import about_column

_RANK_NAME = re.compile(r"(?<![a-z])rank(ing)?(?![a-z])", re.IGNORECASE)


@dataclass(frozen=True, eq=False)
class Truth:
    """Each row's number or class position, NaN where it has none. Good is better than ``cut``."""

    column: str
    values: Floats
    classes: tuple[str, ...]
    higher_is_better: bool
    cut: float

    @property
    def merit(self) -> Floats:
        """The values, turned so that higher is better."""
        return self.values if self.higher_is_better else -self.values

    @property
    def is_good(self) -> Mask:
        return self.values > self.cut if self.higher_is_better else self.values < self.cut

    @property
    def rule(self) -> str:
        """What makes a site good, in words."""
        if not self.classes:
            side = "above" if self.higher_is_better else "below"
            return f'"{self.column}" is {side} {self.cut:,.10g}'
        cut = int(self.cut)
        good = self.classes[cut + 1 :] if self.higher_is_better else self.classes[:cut]
        return f'"{self.column}" is {" or ".join(good)}'


def truth_column(sites: Sites, settings: Mapping[str, Any]) -> str | None:
    """The chosen column, or else the outcome. None means that only the marks are used."""
    choice = settings.get("truth") or {}
    if "column" in choice and choice["column"] in (None, *sites.frame.columns):
        return None if choice["column"] is None else str(choice["column"])
    outcome = sites.column_for(Role.OUTCOME)
    return outcome.name if outcome else None


def read_truth(sites: Sites, settings: Mapping[str, Any]) -> Truth | None:
    """Read ``settings["truth"]``: its ``column``, ``higher_is_better`` and ``cut``, all optional.

    The cut is a number, or a class's name. It is the median unless given.
    """
    name = truth_column(sites, settings)
    if name is None:
        return None
    choice = settings.get("truth") or {}
    if choice.get("column") != name:
        choice = {}
    learning = _learning_options(name, settings)
    values, classes = _values(sites, name, tuple(map(str, learning.get("classes") or ())))
    usual = learning.get("higher_is_better", bool(classes) or not _RANK_NAME.search(name))
    higher = bool(choice.get("higher_is_better", usual))
    cut = choice.get("cut")
    if classes:
        cut = classes.index(cut) if cut in (classes[:-1] if higher else classes[1:]) else None
    if not isinstance(cut, int | float):
        sign = 1 if higher else -1
        cut = sign * _median_cut(sign * values[np.isfinite(values)], bool(classes)) + 0.0
    return Truth(name, values, classes, higher, float(cut))


def _values(sites: Sites, name: str, given: tuple[str, ...]) -> tuple[Floats, tuple[str, ...]]:
    classes, is_ordered = (given, True) if given else guess_classes(sites, name)
    if len(classes) > (MOST_CLASSES if is_ordered else 2):
        raise InputError(
            f"{about_column(name)}holds {len(classes):,} different labels, which do not say what "
            "is better. Choose a column of numbers or of yes and no, or give this one a few "
            "ordered levels on the Data page."
        )
    if len(classes) > 1:
        cells = sites.frame[name]
        values = level_positions(cells, column_with_levels(cells, Role.ORDINAL, classes))
    else:
        values = sites.values(name)
    if len(np.unique(values[np.isfinite(values)])) < 2:
        raise InputError(
            f"{about_column(name)}has fewer than two different values, so it cannot tell good "
            "sites from bad. Choose another column."
        )
    return values, classes


def _learning_options(name: str, settings: Mapping[str, Any]) -> Mapping[str, Any]:
    """What the user has already said about this column, if a method learns from it."""
    saved = settings.get("options", {}).values()
    return next((options for options in saved if options.get("learn_from") == name), {})


def _median_cut(merit: Floats, on_a_value: bool) -> float:
    """The median, or the next value down if nothing lies above it."""
    median = np.quantile(merit, 0.5, method="lower" if on_a_value else "linear")
    return float(merit[merit < median].max() if median == merit.max() else median)
