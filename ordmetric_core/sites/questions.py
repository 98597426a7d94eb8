"""What only the user can tell about a table: whether levels have an order, and what is a leak."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ordmetric_core.reading import headings
from ordmetric_core.sites.columns import Role
from ordmetric_core.sites.levels import off_scale
from ordmetric_core.wording import about_column, quoted

if TYPE_CHECKING:
    from ordmetric_core.sites.table import Sites

_SCALE_LENGTHS = range(3, 11)
_MOST_ROWS = 5_000
# With fewer sites than this, close agreement comes about by chance.
_FEWEST_ROWS = 12
_CLOSE_CORRELATION = 0.97
_CLOSE_SHARE = 0.9


def unordered_columns(sites: "Sites") -> list[str]:
    """The columns with a few levels that may be a scale, but whose order is not known."""
    return [
        column.name
        for column in sites.feature_columns
        if column.role is Role.NOMINAL
        and len(column.levels) in _SCALE_LENGTHS
        and (off_scale(column.levels) or not headings.names_a_kind(column.name))
    ]


def outcome_copies(sites: "Sites") -> list[str]:
    """A warning for each feature whose values, whatever its name, give the outcome away."""
    outcome = sites.column_for(Role.OUTCOME)
    if outcome is None:
        return []
    results = sites.values(outcome.name)
    rows = np.flatnonzero(np.isfinite(results))
    if len(rows) > _MOST_ROWS:
        rows = np.random.default_rng(0).choice(rows, _MOST_ROWS, replace=False)
    warnings = []
    for column, values in zip(sites.feature_columns, sites.feature_values.T, strict=True):
        both = rows[np.isfinite(values[rows])]
        if reason := _likeness(values[both], results[both], column.role is not Role.NOMINAL):
            warnings.append(
                f"{about_column(column.name)}looks like a copy of the outcome "
                f"{quoted(outcome.name)}: {reason}. If it is not known before a site opens, leave "
                "it out of the features, or the ranking will look better than it is."
            )
    return warnings


def _likeness(values: NDArray[np.float64], results: NDArray[np.float64], ordered: bool) -> str:
    # Two columns that are nearly constant agree without saying anything.
    if min(_varying(values), _varying(results)) < _FEWEST_ROWS / 2 or len(values) < _FEWEST_ROWS:
        return ""
    if ordered:
        ranks = pd.DataFrame({"values": values, "results": results}).rank().to_numpy()
        correlation = np.corrcoef(ranks.T)[0, 1]
        if abs(correlation) >= _CLOSE_CORRELATION:
            return f"their rank correlation is {correlation:.2f}"
        same = np.isclose(values, results, rtol=1e-3, atol=0)
        if same.mean() >= _CLOSE_SHARE and len(np.unique(results[same])) >= _FEWEST_ROWS:
            return f"they are equal for {same.mean():.0%} of the sites"
    if _are_bands(values, results) or (ordered and _are_bands(results, values)):
        return "one of the two is the other cut into bands"
    return ""


def _are_bands(classes: NDArray[np.float64], amounts: NDArray[np.float64]) -> bool:
    """Whether each of a few classes has a range of the amounts to itself."""
    groups = pd.Series(amounts).groupby(classes)
    if groups.ngroups * 5 > len(classes):
        return False
    spans = groups.agg(["min", "max"]).sort_values(["min", "max"]).to_numpy()
    return bool((spans[1:, 0] > spans[:-1, 1]).all())


def _varying(values: NDArray[np.float64]) -> int:
    """How many values differ from the commonest."""
    return len(values) - int(np.unique(values, return_counts=True)[1].max(initial=0))
