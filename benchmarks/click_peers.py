"""What a consultant could use instead, given the same marks and the same encoded features.

Most of these are also among Ordmetric's methods. They are written out again so that no change to
those methods can move the bar that Ordmetric is measured against.
"""

from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.ensemble import ExtraTreesRegressor, RandomForestRegressor
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import scale

from benchmarks.click_protocol import BAD, GOOD, Marks, Scorer
from ordmetric_core.ranking.prepared import PreparedSites
from ordmetric_core.sites.table import Sites

LOGISTIC = "Logistic regression"


def peer_matrices(sites: Sites) -> dict[str, NDArray[np.float64]]:
    """The encoded features without and with coordinates, by the ending of a peer's name."""
    matrix = PreparedSites(sites).features.matrix
    located = matrix
    if sites.has_positions:
        located = np.hstack([matrix, np.nan_to_num(scale(sites.positions))])
    return {"": matrix, ", with coordinates": located}


def peer_scorers(sites: Sites) -> dict[str, Scorer]:
    """Each peer by name, ready to score these sites."""
    matrix, located = peer_matrices(sites).values()
    forest = RandomForestRegressor(max_features="sqrt", random_state=0)
    extra = ExtraTreesRegressor(random_state=0)
    return {
        "Distance to the good mean": partial(_distance_to_good, matrix),
        "Equal weights, signs from the marks": partial(_equal_weights, matrix),
        LOGISTIC: partial(_logistic, matrix),
        f"{LOGISTIC}, with coordinates": partial(_logistic, located),
        "Random forest": partial(_trees, forest, matrix),
        "Random forest, with coordinates": partial(_trees, forest, located),
        "Extra trees": partial(_trees, extra, matrix),
        "Extra trees, with coordinates": partial(_trees, extra, located),
    }


def _mean(matrix: NDArray[np.float64], marks: Marks, kind: int) -> NDArray[np.float64]:
    return matrix[[row for row, mark in marks.items() if mark == kind]].mean(axis=0)


def _distance_to_good(matrix: NDArray[np.float64], marks: Marks) -> NDArray[np.float64]:
    return -np.linalg.norm(matrix - _mean(matrix, marks, GOOD), axis=1)


def _equal_weights(matrix: NDArray[np.float64], marks: Marks) -> NDArray[np.float64]:
    # Rounding keeps noise from giving a sign to a feature on which the marks agree.
    return matrix @ np.sign(np.round(_mean(matrix, marks, GOOD) - _mean(matrix, marks, BAD), 12))


def _logistic(matrix: NDArray[np.float64], marks: Marks) -> NDArray[np.float64]:
    rows = [row for row, mark in marks.items() if mark in (GOOD, BAD)]
    model = LogisticRegression().fit(matrix[rows], [marks[row] for row in rows])
    return model.decision_function(matrix)


def _trees(model: Any, matrix: NDArray[np.float64], marks: Marks) -> NDArray[np.float64]:
    # On two kinds of mark this is the usual classifier; as a regressor it can use middling too.
    return model.fit(matrix[list(marks)], list(marks.values())).predict(matrix)
