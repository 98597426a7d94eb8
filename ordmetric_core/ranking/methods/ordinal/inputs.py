"""A table's features as the ordinal learners take them: level numbers beside encoded numbers."""

import numpy as np

from ordmetric_core.arrays import Floats
from ordmetric_core.features.encoding import Features
from ordmetric_core.learners.ordinal.levels import equal_cuts
from ordmetric_core.ranking.methods.base import InputColumn
from ordmetric_core.sites.columns import Role


class OrdinalCoder:
    """Learns from the whole table what a few marks cannot tell: cuts, medians and spreads."""

    def __init__(self, features: Features, n_bins: int | None) -> None:
        self._cuts: dict[int, Floats] = {}
        self._medians: dict[int, float] = {}
        self.scales = np.ones(len(features.sources))
        self._sources, inputs = features.sources, []
        for place, index in enumerate(features.sources.tolist()):
            column, cells = features.columns[index], features.values[:, index]
            cells = cells[np.isfinite(cells)]
            levels = column.levels if column.role in (Role.ORDINAL, Role.YES_NO) else ()
            if n_bins and column.role is Role.NUMERIC:
                self._cuts[place] = equal_cuts(cells, n_bins)
                levels = _band_names(cells, self._cuts[place])
            if levels:
                numbers = self._level_numbers(place, cells)
                self._medians[place] = float(np.quantile(numbers, 0.5, method="lower"))
                # Each feature starts with the variance that it has in the other methods. By its
                # own deviation, a rare "yes" would outweigh everything else.
                self.scales[place] = numbers.std() / features.matrix[:, place].std()
            name = column.name
            if column.role is Role.NOMINAL:
                # A category's indicator is highest at the sites that have it.
                category = features.values[features.matrix[:, place].argmax(), index]
                name += f": {column.levels[int(category)]}"
            inputs.append(InputColumn(name, column.name, levels))
        self.inputs = tuple(inputs)
        # Sums round differently as rows are shuffled, and training would magnify that.
        self.scales = self.scales.astype(np.float32).astype(np.float64)

    def code(self, features: Features) -> Floats:
        """X for any rows. A missing level counts as the table's median."""
        X = features.matrix.copy(order="F")
        for place, median in self._medians.items():
            cells = features.values[:, self._sources[place]]
            X[:, place] = np.where(np.isfinite(cells), self._level_numbers(place, cells), median)
        return X

    def _level_numbers(self, place: int, cells: Floats) -> Floats:
        if place in self._cuts:
            return np.searchsorted(self._cuts[place], cells).astype(np.float64)
        return cells


def _band_names(cells: Floats, cuts: Floats) -> tuple[str, ...]:
    distinct = np.unique(cells)
    bands = np.split(distinct, np.searchsorted(distinct, cuts, side="right"))
    return tuple(" to ".join(map(_number, np.unique(band[[0, -1]]))) for band in bands)


def _number(value: float) -> str:
    return f"{value:,.0f}" if 1e4 <= abs(value) < 1e15 else f"{value:.6g}"
