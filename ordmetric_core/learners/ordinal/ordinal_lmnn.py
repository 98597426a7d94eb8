"""Large-margin nearest neighbours that also learns how far apart ordinal levels lie."""

from dataclasses import KW_ONLY, dataclass

from numpy.typing import ArrayLike

from ordmetric_core.learners.ordinal.large_margin import LargeMarginClassifier


@dataclass(repr=False, eq=False)
class OrdinalLMNN(LargeMarginClassifier):
    """Learn a metric together with the latent interval that each ordinal level stands for.

    Parameters
    ----------
    distribution : {"skewed", "uniform", "beta", "beta_rectangular"}, default="skewed"
        How a latent value is spread over its interval. "skewed" is a fixed Beta that keeps it near
        the lower threshold, so that each interval's width is about the step to the next level. The
        last two have parameters, which are learned.
    push_weight : float, default=1.0
        λ in the paper's equation 7: the weight of pushing impostors away.
    margin : float, default=1.0
        γ in equation 7. The loss grows with it and the prior does not, so a smaller margin keeps
        the result nearer the identity and equal spacing.
    n_neighbors : int, default=3
        The neighbours that vote in ``predict``.
    n_targets : int or None, default=None
        The target neighbours of each row. None means ``n_neighbors``.
    n_impostors : int, "auto" or None, default="auto"
        How many of a row's impostors push at most, the nearest first. "auto" is 16, or 16 over a
        ``push_weight`` below 1. None counts up to 1,000, which stands for the paper's all.
    levels : "auto" or array-like of shape (n_features,), default="auto"
        Each column's number of levels, which are then numbered from 0; or 0 for a numeric column.
        "auto" takes whole numbers that span at most 32 values as levels.
    scales : array-like of shape (n_features,) or None, default=None
        Each column's typical spread: the metric starts at ``diag(1 / scales²)``. None means 1 for
        levels, and the standard deviation for numbers.
    n_bins : int or None, default=None
        If given, numeric columns are cut into this many equally full levels.
    shrinkage : float, default=30.0
        The strength of a prior for the first metric and equal spacing. It is fixed, so it fades as
        rows are added. 0, with ``n_impostors=None``, gives the paper's objective.
    learn_metric : bool, default=True
        False learns the thresholds alone, which is the paper's Thresh-Eucl.
    solver : {"fast", "paper"}, default="fast"
        L-BFGS on everything at once, or the paper's alternation.
    target_rounds : int, default=4
        How often the targets are chosen anew under the metric so far. 0 keeps the first choice.
    max_rounds : int or None, default=None
        The most rounds on the final targets. None means 10, or 2 for the fast solver if
        ``n_impostors`` sets a limit.

    Attributes
    ----------
    thresholds_ : list of ndarray
        For each column with k levels, k + 1 rising thresholds; empty for a numeric column. They are
        scaled to a mean width of 1, and start half a level below the first level's number.
    positions_ : list of ndarray
        Each level's latent mean, on the scale of ``thresholds_``. Their differences are the steps.
    metric_, components_ : ndarray of shape (n_features, n_features)
        M and L, with ``M = LᵀL``, for latent values on the scale of ``thresholds_``.
    shapes_ : ndarray of shape (n_features, 3)
        Each ordinal column's (α, β, θ), where θ is the Beta part's share.
    targets_ : ndarray of shape (n_samples, n_targets)
        Each training row's final target neighbours, padded with -1.
    objective_ : float
        Equation 7 at the end, with the exact hinge and the impostors that count, plus the prior.
    loss_curve_ : ndarray
        The loss after each step.

    Notes
    -----
    A missing cell counts as its column's median. A level that training never saw keeps its place in
    the order; beyond the known levels, each lies one average step further out.

    References
    ----------
    Y. Shi, W. Li and F. Sha (2016). Metric learning for ordinal data. AAAI-16.

    Examples
    --------
    >>> import numpy as np
    >>> X = [[size, colour] for size in range(4) for colour in range(4)] * 3
    >>> y = [size >= 1 for size, _ in X]
    >>> model = OrdinalLMNN().fit(X, y)
    >>> model.predict([[0, 2], [1, 2]])
    array([False,  True])
    >>> int(np.diff(model.positions_[0]).argmax())
    0
    """

    distribution: str = "skewed"
    push_weight: float = 1.0
    margin: float = 1.0
    n_neighbors: int = 3
    _: KW_ONLY
    n_targets: int | None = None
    n_impostors: int | str | None = "auto"
    levels: str | ArrayLike = "auto"
    scales: ArrayLike | None = None
    n_bins: int | None = None
    shrinkage: float = 30.0
    learn_metric: bool = True
    solver: str = "fast"
    target_rounds: int = 4
    max_rounds: int | None = None
