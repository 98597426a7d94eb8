"""Semi-supervised distance metric learning, in its kernel form."""

from dataclasses import dataclass

from ordmetric_core.arrays import Floats
from ordmetric_core.learners.concepts import ConceptLearner
from ordmetric_core.learners.kernels import KERNELS
from ordmetric_core.learners.parameters import check_choice, check_count, check_number
from ordmetric_core.learners.smooth_basis import SmoothBasis

_LANDMARKS_PER_AXIS = 300
_MOST_LANDMARKS = 2000
_SCALE_NEIGHBOURS = 10
# Three concepts or more are classes rather than the ends of a scale. The graph can find those,
# given few edges between them and a ridge small enough to let it lead.
_CLASS_WIDTH, _CLASS_RIDGE, _CLASS_NEIGHBOURS = 0.75, 1e-5, 6


@dataclass(repr=False, eq=False, kw_only=True)
class SSKDML(ConceptLearner):
    """Find curved axes that part the labelled concepts and change slowly between neighbours.

    Parameters
    ----------
    kernel : {"rbf", "linear", "polynomial"}, default="rbf"
        With rows centred on their median and measured in typical (median) distances, these are
        ``exp(-|x - z|² / width²)``, ``x·z`` and ``(1 + x·z) ** degree``.
    width : float or "auto", default="auto"
        The RBF kernel's width, as a multiple of the typical distance. "auto" is narrow for data
        along a curve and wide for a cloud; with three concepts or more it is 0.75.
    ridge : float or "auto", default="auto"
        What is added to the diagonal of ``ΦᵀLΦ``, as a share of its trace. The larger it is, the
        less the graph matters. "auto" is small for data along a curve and large for a cloud;
        with three concepts or more it is always small.
    n_neighbors : int or None, default=None
        Neighbours of each row in the graph. None means 10, or 6 with three concepts or more.
    n_landmarks : int or None, default=None
        The kernel is exact up to this many distinct rows, and a Nyström approximation beyond.
        None means 300 for each concept after the first, up to 2,000.
    degree : int, default=2
        The polynomial kernel's degree.
    n_components : int or None, default=None
        The most axes to keep. There are never more than one fewer than the concepts.

    Attributes
    ----------
    basis_ : SmoothBasis
        The label-free work, with the settings that were used.
    classes_ : ndarray of shape (n_concepts,)
        The labels, in ascending order.
    axes_ : ndarray of shape (basis_.n_coordinates, n_axes)
        The learned axes in that basis. If all concepts have the same mean, one axis of zeros.
    eigenvalues_ : ndarray of shape (n_axes,)
        Each axis's ratio of separation to roughness, largest first.

    References
    ----------
    Y. Song, B. Zhang, W. Yin, C. Zhang and J. Dong (2007). Ranking with semi-supervised distance
    metric learning and its application to housing potential estimation. CIKM '07.

    Examples
    --------
    >>> import numpy as np
    >>> angles = np.linspace(0, 1.5 * np.pi, 100)
    >>> X = np.column_stack([np.cos(angles), np.sin(angles)])
    >>> y = np.full(100, -1)
    >>> y[0], y[-1] = 0, 1
    >>> scores = SSKDML().fit(X, y).decision_function(X)
    >>> bool(np.all(np.diff(scores[::10]) > 0))
    True
    """

    kernel: str = "rbf"
    width: float | str = "auto"
    ridge: float | str = "auto"
    n_neighbors: int | None = None
    n_landmarks: int | None = None
    degree: int = 2
    n_components: int | None = None

    def _build_basis(self, X: Floats, n_concepts: int) -> SmoothBasis:
        check_choice("kernel", self.kernel, KERNELS)
        width, ridge = self.width, self.ridge
        n_neighbors, n_landmarks = self.n_neighbors, self.n_landmarks
        if n_concepts > 2:
            width = _CLASS_WIDTH if width == "auto" else width
            ridge = _CLASS_RIDGE if ridge == "auto" else ridge
        if n_neighbors is None:
            n_neighbors = _CLASS_NEIGHBOURS if n_concepts > 2 else _SCALE_NEIGHBOURS
        if n_landmarks is None:
            n_landmarks = min(_LANDMARKS_PER_AXIS * (n_concepts - 1), _MOST_LANDMARKS)
        check_number("width", self.width, auto=True)
        check_number("ridge", self.ridge, zero_allowed=True, auto=True)
        check_count("n_neighbors", n_neighbors)
        check_count("n_landmarks", n_landmarks)
        check_count("degree", self.degree)
        return SmoothBasis(
            X,
            kernel=self.kernel,
            width=width,
            ridge=ridge,
            n_neighbors=n_neighbors,
            n_landmarks=n_landmarks,
            degree=self.degree,
        )
