"""Semi-supervised distance metric learning, in its linear form."""

from ordmetric_core.arrays import Floats
from ordmetric_core.learners.concepts import ConceptLearner
from ordmetric_core.learners.smooth_basis import SmoothBasis
from ordmetric_core.learners.sskdml import SSKDML


class SSDML(ConceptLearner):
    """Find linear axes that part the labelled concepts and change slowly between neighbours.

    Parameters
    ----------
    ridge : float or "auto", default="auto"
        What is added to the diagonal of ``XᵀLX``, as a share of its trace. The larger it is, the
        less the graph matters. "auto" is small for data along a curve and large for a cloud;
        with three concepts or more it is always small.
    n_neighbors : int or None, default=None
        Neighbours of each row in the graph. None means 10, or 6 with three concepts or more.
    n_components : int or None, default=None
        The most axes to keep. There are never more than one fewer than the concepts.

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

    def __init__(
        self,
        *,
        ridge: float | str = "auto",
        n_neighbors: int | None = None,
        n_components: int | None = None,
    ) -> None:
        self.ridge = ridge
        self.n_neighbors = n_neighbors
        self.n_components = n_components

    def _build_basis(self, X: Floats, n_concepts: int) -> SmoothBasis:
        linear = SSKDML(kernel="linear", ridge=self.ridge, n_neighbors=self.n_neighbors)
        return linear._build_basis(X, n_concepts)
