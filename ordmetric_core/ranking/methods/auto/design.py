"""The feature map behind ``auto``: SSKDML's, beside the plain features and maps of position."""

from collections.abc import Mapping

import numpy as np
from sklearn.utils import gen_batches

from ordmetric_core.arrays import Floats, Rows
from ordmetric_core.features.encoding import Features
from ordmetric_core.learners.amounts import Amounts
from ordmetric_core.learners.position_maps import PositionMaps
from ordmetric_core.learners.sskdml import SSKDML
from ordmetric_core.sites.columns import Role

_ANCHORS = 2000
_BATCH = 4096
_FEWEST_POSITIONS = 8
# Kernel maps keep their leading principal axes, up to this share of the variance and this many.
_KEPT_VARIANCE, _MOST_AXES = 0.99, 120
_KERNEL_MAPS = ("smooth", "broad", "local")
# In the blend, a feature's neighbourhood average counts this much beside its own value.
_BLEND = 1.5
# These blocks have columns for each feature, whose relevance scales them.
_BY_FEATURE = ("plain", "amounts", "blend")
# A rare value must not be blown up to a whole feature's variance.
_LEAST_VARIANCE = 0.25
# SSKDML's kernel is this wide, in typical distances. Beside the straight blocks, it can be narrower
# than it is alone.
_WIDTH = 0.7
# Indicators vary little, so in distances they are stretched until a category counts like a number.
_CATEGORY_STRETCH = 1.6


class Design:
    """Named blocks of columns, each centred and with a total variance of 1.

    Unless it ``extrapolates``, a number beyond those in ``features`` counts as the nearest of them.

    Attributes
    ----------
    blocks : dict of slice
        The first, "level", is a constant.
    block_of, feature_of, sizes : ndarray of shape (width,)
        Each column's block, its feature's number or -1, and its variance.
    is_nominal : ndarray
        For each feature that has columns.
    places : PositionMaps or None
        None if position is turned off, or too few sites have one.
    n_anchors : int
        How many sites the maps of position and the blocks' scales were learned from.
    is_sampled : bool
        Whether those are only some of the sites.
    dimension : float
        The features' effective number: copies and close correlates count as one.
    clustering : float
        The share of the features' variance that neighbourhoods explain, beyond chance.
    """

    def __init__(
        self, features: Features, fair_order: Rows, with_position: bool, extrapolates: bool = False
    ) -> None:
        anchors = features.take(fair_order[:_ANCHORS])
        spreads = np.linalg.eigvalsh(np.atleast_2d(np.cov(anchors.matrix.T, bias=True)))
        self.dimension = float(spreads.sum() ** 2 / max((spreads**2).sum(), 1e-300)) or 1.0
        self.n_anchors, self.is_sampled = len(anchors), len(anchors) < len(fair_order)
        used, owners = features.used, np.r_[0, np.diff(features.sources) != 0].cumsum()
        self.is_nominal = np.array([features.columns[i].role is Role.NOMINAL for i in used])
        self._is_ordered = ~self.is_nominal[owners]
        self._stretch = np.where(self._is_ordered, 1.0, _CATEGORY_STRETCH)
        self.basis = SSKDML(width=_WIDTH).prepare(features.matrix * self._stretch)
        self._numbers = features.sources[self._is_ordered]
        # The places of words on a scale depend on which of them a table happens to hold.
        levels = [features.columns[index].levels for index in self._numbers]
        self._is_number = np.array([all(map(str.isdigit, names)) for names in levels], dtype=bool)
        self._amounts = Amounts(anchors.values[:, self._numbers])
        # A column of few values varies less as ranks, and is to weigh as little here.
        self._amount_sizes = anchors.matrix[:, self._is_ordered].std(axis=0)
        ends = np.fmin.reduce(features.values), np.fmax.reduce(features.values)
        self._ends = (-np.inf, np.inf) if extrapolates else np.array(ends)[:, self._numbers]
        self.places: PositionMaps | None = None
        self.clustering = 0.0
        is_placed = np.isfinite(features.positions.sum(axis=1))
        placed = features.take(fair_order[is_placed[fair_order]][:_ANCHORS])
        if with_position and len(np.unique(placed.positions, axis=0)) >= _FEWEST_POSITIONS:
            self.places = PositionMaps(placed.positions, placed.matrix)
            maps = self.places.transform(placed.positions)
            self._nowhere = {name: block.mean(axis=0) for name, block in maps.items()}
            explained = maps["neighbourhood"].var(axis=0).sum() / max(spreads.sum(), 1e-300)
            self.clustering = float(explained - 1 / self.places.n_neighbours)

        self.blocks = {"level": slice(0, 1)}
        self._scalings: dict[str, tuple[Floats, Floats]] = {}
        self.width = 1
        for name, block in self._raw_blocks(anchors).items():
            self._scalings[name] = _scaling(block, reduce=name in _KERNEL_MAPS)
            size = self._scalings[name][1].shape[-1] if name in _KERNEL_MAPS else block.shape[1]
            self.blocks[name] = slice(self.width, self.width + size)
            self.width += size
        self.sizes = self.transform(anchors).var(axis=0)
        self.block_of, self.feature_of = np.zeros(self.width, np.intp), np.full(self.width, -1)
        self._units = np.ones(self.width)
        for number, (name, part) in enumerate(self.blocks.items()):
            self.block_of[part] = number
            if name in _BY_FEATURE:
                own = owners[self._is_ordered] if name == "amounts" else owners
                self.feature_of[part] = own
                totals = np.bincount(own, self.sizes[part])[own]
                least = _LEAST_VARIANCE * totals.max(initial=1e-12)
                self._units[part] = 1 / np.maximum(totals, least)

    def variances(self, of_blocks: Mapping[str, float]) -> Floats:
        """The columns' prior variances, if each named block, or each feature in it, has this."""
        by_block = np.array([of_blocks.get(name, 0.0) for name in self.blocks])
        return np.asarray(by_block[self.block_of] * self._units)

    def axes(self, difference: Floats) -> Floats:
        """The weights of two scores that part good sites from bad, as rows.

        ``difference`` is the good sites' mean row less the bad sites'. The first score is SSKDML's
        (equation 5 of Song et al.). The second is that of its straight form under a large ridge, on
        amounts and categories.
        """
        axes = np.zeros((2, self.width))
        smooth, plain, amounts = (self.blocks[name] for name in ("smooth", "plain", "amounts"))
        axes[0, smooth] = difference[smooth]
        # Each block's own scaling is undone, so that their columns count alike.
        by_plain, by_amounts = (
            self._scalings[name][1] ** 2 or 1.0 for name in ("plain", "amounts")
        )
        axes[1, plain] = difference[plain] * ~self._is_ordered * _CATEGORY_STRETCH**2 / by_plain
        axes[1, amounts] = difference[amounts] / by_amounts
        return axes

    def for_trees(self, features: Features) -> Floats:
        """The encoded features and, if position counts, two coordinates."""
        if self.places is None:
            return features.matrix
        return np.column_stack(
            [features.matrix, np.nan_to_num(self.places.flatten(features.positions))]
        )

    def transform(self, features: Features, dtype: type = np.float64) -> Floats:
        design: Floats = np.empty((len(features), self.width), dtype=dtype)
        design[:, 0] = 1
        for batch in gen_batches(len(features), _BATCH):
            for name, block in self._raw_blocks(features.take(batch)).items():
                mean, scale = self._scalings[name]
                design[batch, self.blocks[name]] = np.dot(block - mean, scale)
        return design

    def combine(self, features: Features, weights: Floats) -> Floats:
        """``transform(features) @ weights``, but much quicker."""
        raw = {
            name: np.dot(scale, weights[self.blocks[name]])
            for name, (_, scale) in self._scalings.items()
        }
        offset = sum(mean @ raw[name] for name, (mean, _) in self._scalings.items())
        scores = self.basis.transform(features.matrix * self._stretch, raw["smooth"][:, None])[:, 0]
        scores += self._amounts_of(features) @ raw["amounts"] + weights[0] - offset
        if self.places is None:
            return np.asarray(scores + features.matrix @ raw["plain"])
        scores += features.matrix @ (raw["plain"] + raw["blend"])
        raw["neighbourhood"] += _BLEND * raw["blend"]
        placed = np.isfinite(features.positions).all(axis=1)
        scores[~placed] += sum(mean @ raw[name] for name, mean in self._nowhere.items())
        for rows in np.split(np.flatnonzero(placed), range(_BATCH, int(placed.sum()), _BATCH)):
            scores[rows] += self.places.combine(features.positions[rows], raw)
        return np.asarray(scores)

    def _amounts_of(self, features: Features) -> Floats:
        values = features.values[:, self._numbers].clip(*self._ends)
        amounts = self._amounts.transform(values) * self._amount_sizes
        return np.where(self._is_number, amounts, features.matrix[:, self._is_ordered])

    def _raw_blocks(self, features: Features) -> dict[str, Floats]:
        blocks = {
            "smooth": self.basis.transform(features.matrix * self._stretch),
            "plain": features.matrix,
            "amounts": self._amounts_of(features),
        }
        if self.places is None:
            return blocks
        # A site with no position gets the average of each map, so position says nothing about it.
        maps = {name: np.tile(mean, (len(features), 1)) for name, mean in self._nowhere.items()}
        placed = np.isfinite(features.positions).all(axis=1)
        for name, block in self.places.transform(features.positions[placed]).items():
            maps[name][placed] = block
        return blocks | {"blend": features.matrix + _BLEND * maps["neighbourhood"]} | maps


def _scaling(block: Floats, reduce: bool) -> tuple[Floats, Floats]:
    """A block's mean, and the number or matrix that then gives it a total variance of 1."""
    mean = block.mean(axis=0)
    centred = block - mean
    total = float((centred**2).sum()) / len(block)
    scale = np.array(total**-0.5 if total > 1e-18 else 0.0)
    if not reduce:
        return mean, scale
    spreads, axes = np.linalg.eigh(centred.T @ centred / len(block))
    count = 1 + np.searchsorted(np.cumsum(spreads[::-1]), _KEPT_VARIANCE * total)
    return mean, axes[:, ::-1][:, : min(count, _MOST_AXES)] * scale
