"""Cutting a number into about equally full bands at round values, and naming those bands."""

from collections.abc import Sequence

import numpy as np

from ordmetric_core.arrays import Floats


def round_cuts(ordered: Floats, count: int) -> Floats:
    """For up to this many bands of these sorted values, which must not all be equal.

    >>> round_cuts(np.arange(1003.0, 2040), 5).tolist()
    [1200.0, 1400.0, 1600.0, 1800.0]
    """
    cuts = []
    for share in np.arange(1, count) / count:
        near = (share + np.array([-0.25, 0, 0.25]) / count) * len(ordered)
        low, exact, high = ordered[near.astype(np.intp)]
        if exact == ordered[0]:
            # A value that many sites share, such as 0, gets a band of its own.
            exact = high = ordered[np.searchsorted(ordered, exact, side="right")]
        cuts.append(roundest(exact, max(low, np.nextafter(ordered[0], np.inf)), high))
    return _filled(ordered, np.unique(cuts))


def with_cuts_at(ordered: Floats, cuts: Floats, wanted: Sequence[float]) -> Floats:
    """Each wanted cut takes the place of the nearest, by the number of values between them.

    >>> with_cuts_at(np.arange(100.0), np.array([25.0, 50, 75]), [44]).tolist()
    [25.0, 44.0, 75.0]
    """
    apart = np.searchsorted(ordered, cuts)[:, None] - np.searchsorted(ordered, wanted)
    return _filled(ordered, np.union1d(np.delete(cuts, np.abs(apart).argmin(axis=0)), wanted))


def roundest(value: float, low: float, high: float) -> float:
    """The value with as few digits as keep it from ``low`` to ``high``."""
    rounded = (float(f"{value:.{digits}g}") for digits in range(1, 18))
    return next((near for near in rounded if low <= near <= high), float(value))


def _filled(ordered: Floats, cuts: Floats) -> Floats:
    """Without those that would leave a band empty."""
    below, firsts = np.unique(np.searchsorted(ordered, cuts), return_index=True)
    return np.asarray(cuts[firsts[(below > 0) & (below < len(ordered))]])


def band_name(low: float | None, high: float | None, is_whole: bool) -> str:
    """None is an open end.

    >>> [band_name(*ends, True) for ends in ((None, 1.0), (1.0, 2.0), (2.0, 5.0), (5.0, None))]
    ['under 1', '1', '2 to 4', '5 or more']
    """
    if low is None or high is None:
        return f"{in_full(low)} or more" if low is not None else f"under {in_full(high or 0.0)}"
    if not is_whole:
        return f"{in_full(low)} to under {in_full(high)}"
    return " to ".join(map(in_full, sorted({low, high - 1})))


def in_full(value: float) -> str:
    """With all its digits, since it decides a band. Four digits get no comma: many are years."""
    whole, point, decimals = np.format_float_positional(value, trim="-").partition(".")
    return f"{int(whole):,}{point}{decimals}" if abs(value) >= 10_000 else whole + point + decimals
