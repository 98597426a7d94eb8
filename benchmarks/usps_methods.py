"""The draws, the methods and the measure of the USPS retrieval benchmark."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from sklearn.model_selection import ParameterGrid
from sklearn.neighbors import NearestNeighbors

from ordmetric_core.arrays import Floats
from ordmetric_core.learners import projections
from ordmetric_core.learners.concepts import UNLABELLED, ConceptLearner, concept_axes
from ordmetric_core.learners.kernels import typical_distance

LINEAR = ("Plain distance", "PCA", "LDA", "LPP", "SSDML")
KERNEL = ("Plain distance", "KPCA", "KLDA", "KLPP", "SSKDML")
USUAL_LABELS = 10
_AXIS_COUNTS = (9, 15, 25, 40, 60)


@dataclass(frozen=True, eq=False)
class Draw:
    """Digits in random order. The first ``n_seen`` are seen, and the rest are the queries."""

    digits: Floats
    classes: NDArray[np.intp]
    n_seen: int

    @property
    def seen(self) -> Floats:
        return self.digits[: self.n_seen]

    def labelled(self, count: int) -> NDArray[np.intp]:
        """The first ``count`` seen rows of each class."""
        seen = self.classes[: self.n_seen]
        return np.concatenate([np.flatnonzero(seen == kind)[:count] for kind in np.unique(seen)])


def draw_digits(X: Floats, y: NDArray[np.intp], seed: int, n_seen: int = 3000) -> Draw:
    rows = np.random.default_rng(seed).permutation(len(X))[: 2 * n_seen]
    return Draw(X[rows], y[rows], n_seen)


def accuracies(draw: Draw, places: Floats, tops: Sequence[int]) -> list[float]:
    """The paper's equation 7, in %: how many of a query's nearest seen digits share its class."""
    search = NearestNeighbors(n_neighbors=max(tops), algorithm="brute").fit(places[: draw.n_seen])
    nearest = search.kneighbors(places[draw.n_seen :], return_distance=False)
    relevant = draw.classes[nearest] == draw.classes[draw.n_seen :, None]
    return [100 * float(relevant[:, :top].mean()) for top in tops]


def semi_supervised(
    estimator: ConceptLearner, draw: Draw, counts: Sequence[int]
) -> Iterator[tuple[int, Floats]]:
    """All digits' places for each label count. They share the basis, which needs no labels."""
    labels, rows = np.full(draw.n_seen, UNLABELLED), draw.labelled(USUAL_LABELS)
    labels[rows] = draw.classes[rows]
    coordinates = estimator.fit(draw.seen, labels).basis_.transform(draw.digits)
    for count in counts:
        rows = draw.labelled(count)
        yield count, coordinates @ concept_axes(coordinates[rows], draw.classes[rows])[0]


def _pca(draw: Draw, count: int, n_axes: int) -> Floats:
    return projections.pca(draw.seen, n_axes)(draw.digits)


def _lda(draw: Draw, count: int, ridge: float) -> Floats:
    rows = draw.labelled(count)
    return projections.lda(draw.digits[rows], draw.classes[rows], ridge)(draw.digits)


def _lpp(draw: Draw, count: int, n_axes: int, n_inputs: int) -> Floats:
    return projections.lpp(draw.seen, n_axes, n_inputs=n_inputs)(draw.digits)


def _kernel_pca(draw: Draw, count: int, n_axes: int, width: float) -> Floats:
    return projections.kernel_pca(draw.seen, n_axes, width)(draw.digits)


def _kernel_lda(draw: Draw, count: int, ridge: float, width: float) -> Floats:
    rows = draw.labelled(count)
    X, y = draw.digits[rows], draw.classes[rows]
    features = projections.rbf_features(X, width * typical_distance(draw.seen))
    return projections.kernel_lda(X, y, features, ridge)(draw.digits)


def _kernel_lpp(draw: Draw, count: int, n_axes: int, width: float) -> Floats:
    # SSKDML has as many landmarks for ten classes.
    return projections.kernel_lpp(draw.seen, n_axes, width=width, n_landmarks=2000)(draw.digits)


@dataclass(frozen=True)
class Baseline:
    """``embed`` takes a draw, a label count and settings. Without labels, ``n_axes`` is one."""

    embed: Callable[..., Floats]
    grid: dict[str, Sequence[float]]
    uses_labels: bool = False


_RIDGES = (0.1, 0.3, 1, 3, 10)
BASELINES = {
    "PCA": Baseline(_pca, {}),
    "LDA": Baseline(_lda, {"ridge": _RIDGES}, uses_labels=True),
    "LPP": Baseline(_lpp, {"n_inputs": (40, 80, 255)}),
    "KPCA": Baseline(_kernel_pca, {"width": (0.75, 1.5, 3)}),
    "KLDA": Baseline(_kernel_lda, {"ridge": _RIDGES, "width": (0.75, 1.5, 3)}, uses_labels=True),
    "KLPP": Baseline(_kernel_lpp, {"width": (0.75, 1.5)}),
}


def tune(draw: Draw, top: int) -> dict[str, dict[str, float]]:
    """Each baseline's best settings on one draw, judged with the class of every digit."""

    def candidates(baseline: Baseline) -> Iterator[tuple[dict[str, float], Floats]]:
        for setting in ParameterGrid(baseline.grid):
            if baseline.uses_labels:
                yield setting, baseline.embed(draw, USUAL_LABELS, **setting)
            else:
                places = baseline.embed(draw, 0, n_axes=max(_AXIS_COUNTS), **setting)
                yield from ((setting | {"n_axes": n}, places[:, :n]) for n in _AXIS_COUNTS)

    return {
        name: max(candidates(baseline), key=lambda tried: accuracies(draw, tried[1], [top]))[0]
        for name, baseline in BASELINES.items()
    }
