"""Latitudes and longitudes."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ordmetric_core.sites.cells import distinct, holds_numbers
from ordmetric_core.sites.numbers import numbers_of, parse_numbers

LIMITS = np.array([90.0, 180.0])


def degrees_of(cells: pd.Series) -> NDArray[np.float64]:
    """Decimal degrees, such as -33.87, "-33,87" or "33.87° S"; NaN for anything else."""
    if holds_numbers(cells):
        return numbers_of(cells)
    codes, texts = distinct(cells)
    texts = texts.str.upper()
    south_or_west = texts.str.contains("^[SW]|[SW]$").to_numpy()
    texts = texts.str.replace("^[NSEW] ?| ?°? ?[NSEW]?$", "", regex=True)
    # Degrees have no thousands, so a lone comma is always the decimal mark.
    values = parse_numbers(texts.str.replace(r"^([^.,]*),([^.,]*)$", r"\1.\2", regex=True))
    return np.where(south_or_west, -np.abs(values), values)[codes]


def positions_of(latitudes: pd.Series, longitudes: pd.Series) -> NDArray[np.float64]:
    """(n, 2) positions. Impossible ones are NaN, as is 0, 0: a geocoder's way to say "unknown"."""
    positions = np.column_stack([degrees_of(latitudes), degrees_of(longitudes)])
    positions[~((np.abs(positions) <= LIMITS).all(axis=1) & positions.any(axis=1))] = np.nan
    return positions


def share_on_earth(latitudes: pd.Series, longitudes: pd.Series) -> float:
    """The share of the given positions that are possible; 1 if none is given."""
    positions = np.column_stack([degrees_of(latitudes), degrees_of(longitudes)])
    given = positions[np.isfinite(positions).all(axis=1) & positions.any(axis=1)]
    return float((np.abs(given) <= LIMITS).all(axis=1).mean()) if len(given) else 1.0


def are_exchanged(latitudes: pd.Series, longitudes: pd.Series) -> bool:
    """Whether most positions are impossible as they stand, and possible the other way round."""
    return share_on_earth(latitudes, longitudes) < 0.5 <= share_on_earth(longitudes, latitudes)
