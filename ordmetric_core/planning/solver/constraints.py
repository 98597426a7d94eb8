"""A problem's count, quotas and budget as linear rows, in numbers of a size that suits HiGHS."""

import numpy as np
import pandas as pd
from scipy import sparse

from ordmetric_core.arrays import Floats, Rows
from ordmetric_core.planning.solver.problem import Problem, at_most, exact

# Scores are stretched over 0 to SPAN. Totals within HiGHS's own absolute gap then count as equal.
SPAN = 1e4
SAME = 1e-6
_COST_SPAN = 100


class LinearProgram:
    """Maximise ``gains @ x`` with ``lower <= matrix @ x <= upper``. No valid list breaks a row."""

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        size, count = len(problem), problem.count
        self.unit = (float(np.ptp(problem.scores)) or 1.0) / SPAN
        self.gains: Floats = (problem.scores - problem.scores.min()) / self.unit
        blocks = [sparse.csr_array(np.ones((1, size)))]
        lower, upper = [np.array([count])], [np.array([count])]
        for tally in problem.tallies:
            cells = (np.ones(size), (tally.groups, np.arange(size)))
            binding = (tally.least > 0) | (tally.most < count)
            blocks.append(sparse.csr_array(cells, shape=(len(binding), size))[binding])
            lower.append(tally.least[binding])
            upper.append(np.minimum(tally.most[binding], count))
        if count * exact(problem.costs.max()) > problem.limit:
            costs, limit = _scaled_budget(problem)
            blocks.append(sparse.csr_array(costs[None]))
            lower.append(np.zeros(1))
            upper.append(np.array([limit]))
        self.matrix = sparse.csc_array(sparse.vstack(blocks))
        self.lower: Floats = np.concatenate(lower).astype(np.float64)
        self.upper: Floats = np.concatenate(upper).astype(np.float64)

    def rows_for(self, sites: Rows) -> tuple[Rows, sparse.csr_array]:
        """The rows that matter if only these sites can be picked, and their cells."""
        matrix = self.matrix[:, sites].tocsr()
        rows = np.flatnonzero((np.diff(matrix.indptr) > 0) | (self.lower > 0))
        return rows, matrix[rows]

    def first_alike(self, sites: Rows, columns: Floats, most: int) -> Rows:
        """The first few sites of each kind. A kind shares its quota groups and these columns."""
        keys = [*(tally.groups[sites] for tally in self.problem.tallies), *columns.T]
        place = pd.Series(sites).groupby(keys, sort=False).cumcount().to_numpy()
        return sites[place < most]


def _scaled_budget(problem: Problem) -> tuple[Floats, float]:
    """Costs from 0 up, and a limit that errs on the generous side. Lists are checked later."""
    # A cost so low that it pays for any other picks need be no lower.
    enough = at_most(problem.limit - (problem.count - 1) * exact(problem.costs.max()))
    costs = np.maximum(problem.costs, enough)
    size = np.abs(costs).max() or 1.0
    costs = costs / size
    room = float(problem.limit / exact(size)) - problem.count * (costs.min() - 1e-14)
    scale = _COST_SPAN / max(np.ptp(costs), 1e-12)
    return (costs - costs.min()) * scale, room * scale + 1e-7
