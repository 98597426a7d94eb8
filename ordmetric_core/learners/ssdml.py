"""Semi-supervised distance metric learning, in its linear form."""

from dataclasses import dataclass

from ordmetric_core.arrays import Floats
from ordmetric_core.learners.concepts import ConceptLearner
from ordmetric_core.learners.smooth_basis import SmoothBasis
from ordmetric_core.learners.sskdml import SSKDML


@dataclass(repr=False, eq=False, kw_only=True)
class SSDML(ConceptLearner):
    """Find linear axes that part the labelled concepts and change slowly between neighbours.

    Parameters
    ----------
    ridge : float or "auto", default="auto"
    n_neighbors : int or None, default=None
    n_components : int or None, default=None
        All as for ``SSKDML``, with the features themselves as Φ.

    Attributes
    ----------
    basis_, classes_, axes_, eigenvalues_
        As for ``SSKDML``.

    References
    ----------
    Y. Song, B. Zhang, W. Yin, C. Zhang and J. Dong (2007). Ranking with semi-supervised distance
    metric learning and its application to housing potential estimation. CIKM '07.

    Examples
    --------
    >>> X = [[0.0, 1.0], [1.0, 0.9], [2.0, 1.1], [3.0, 1.0]]
    >>> SSDML().fit(X, [1, -1, -1, 0]).decision_function(X).argsort().tolist()
    [3, 2, 1, 0]
    """

    ridge: float | str = "auto"
    n_neighbors: int | None = None
    n_components: int | None = None

    def _build_basis(self, X: Floats, n_concepts: int) -> SmoothBasis:
        linear = SSKDML(kernel="linear", ridge=self.ridge, n_neighbors=self.n_neighbors)
        return linear._build_basis(X, n_concepts)
