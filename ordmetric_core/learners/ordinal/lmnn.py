"""Large-margin nearest neighbours on plain numbers."""

from dataclasses import KW_ONLY, dataclass

from numpy.typing import ArrayLike

from ordmetric_core.learners.ordinal.large_margin import LargeMarginClassifier


@dataclass(repr=False, eq=False)
class LMNN(LargeMarginClassifier):
    """Learn a Mahalanobis metric under which a row's nearest neighbours share its class.

    This is :class:`OrdinalLMNN` with every column numeric and ``n_impostors=None``. Its parameters
    and attributes mean the same. Columns are standardised first unless ``scales`` is given, so
    units do not matter.

    References
    ----------
    Equation 6 of Y. Shi, W. Li and F. Sha (2016), after K. Q. Weinberger and L. K. Saul (2009).

    Examples
    --------
    >>> X = [[0, 0], [0, 3], [0, 6], [1, 1], [1, 4], [1, 7]]
    >>> LMNN(n_neighbors=1).fit(X, [0, 0, 0, 1, 1, 1]).predict([[0.2, 4]])
    array([0])
    """

    distribution = "uniform"
    levels = None
    n_bins = None

    push_weight: float = 1.0
    margin: float = 1.0
    n_neighbors: int = 3
    _: KW_ONLY
    n_targets: int | None = None
    scales: ArrayLike | None = None
    shrinkage: float = 1.0
    solver: str = "fast"
    target_rounds: int = 4
    max_rounds: int = 10
