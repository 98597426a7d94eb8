"""The two inner loops of LMNN. They release the GIL, so that a thread pool can share the rows."""

from typing import Any

import numpy as np
from numba import njit
from numpy.typing import NDArray

from ordmetric_core.arrays import Floats
from ordmetric_core.compiling import kernel

Indices = NDArray[np.int32]
Offsets = NDArray[np.int64]
Distances = NDArray[np.floating]

# Nearly all distances are too long to matter; they are passed over this many at a time.
_STRIDE = 64


@njit(inline="always")
def _distance(points: Floats, spreads: Floats, first: int, second: Any) -> float:
    total = spreads[first] + spreads[second]
    for axis in range(points.shape[1]):
        total += (points[first, axis] - points[second, axis]) ** 2
    return total


@njit(inline="always")
def _add_gradient(
    points: Floats, first: int, second: Any, weight: float, by_points: Floats, by_spreads: Floats
) -> None:
    for axis in range(points.shape[1]):
        step = 2 * weight * (points[first, axis] - points[second, axis])
        by_points[first, axis] += step
        by_points[second, axis] -= step
    by_spreads[first] += weight
    by_spreads[second] += weight


@kernel(error_model="numpy")
def triplet_loss(
    points: Floats,
    spreads: Floats,
    targets: Indices,
    offsets: Offsets,
    impostors: Indices,
    push_weight: float,
    margin: float,
    smoothing: float,
    first_row: int,
    end_row: int,
    by_points: Floats,
    by_spreads: Floats,
) -> float:
    """The paper's equation 7 over some rows. Its gradients are added to the last two arrays.

    Within ``smoothing`` of its corner the hinge is a parabola.
    """
    reaches = np.empty(targets.shape[1])
    weights = np.empty(targets.shape[1])
    pull = push = 0.0
    for row in range(first_row, end_row):
        count, farthest = 0, 0.0
        while count < targets.shape[1] and targets[row, count] >= 0:
            distance = _distance(points, spreads, row, np.uint32(targets[row, count]))
            pull += distance
            reaches[count] = distance + margin + smoothing
            weights[count] = 1.0
            farthest = max(farthest, reaches[count])
            count += 1
        for place in range(offsets[row], offsets[row + 1]):
            other = np.uint32(impostors[place])
            distance = _distance(points, spreads, row, other)
            if distance >= farthest:
                continue
            total = 0.0
            for target in range(count):
                depth = max(reaches[target] - distance, 0.0)
                slope = min(depth / (2 * smoothing + 1e-300), 1.0)
                push += slope * (depth - smoothing * slope)
                weights[target] += push_weight * slope
                total += push_weight * slope
            _add_gradient(points, row, other, -total, by_points, by_spreads)
        for target in range(count):
            other = np.uint32(targets[row, target])
            _add_gradient(points, row, other, weights[target], by_points, by_spreads)
    return pull + push_weight * push


@njit(inline="always")
def _any_below(line: Distances, start: int, end: int, bound: float) -> bool:
    count = 0
    for place in range(np.uint64(start), np.uint64(end)):
        count += line[place] < bound
    return count > 0


@kernel()
def _keep_nearest(line: Distances, start: int, end: int, best: Distances, rows: Indices) -> None:
    """Merge ``line[start:end]`` into the rising list ``best``."""
    last = len(best) - 1
    for block in range(start, end, _STRIDE):
        block_end = min(block + _STRIDE, end)
        if not _any_below(line, block, block_end, best[last]):
            continue
        for other in range(block, block_end):
            if line[other] < best[last]:
                place = last
                while place > 0 and best[place - 1] > line[other]:
                    best[place], rows[place] = best[place - 1], rows[place - 1]
                    place -= 1
                best[place], rows[place] = line[other], other


@kernel()
def _collect(line: Distances, bound: Distances, found: Indices) -> int:
    """List the places below ``bound[0]`` and count them, also beyond the room in ``found``."""
    count = 0
    for block in range(0, len(line), _STRIDE):
        block_end = min(block + _STRIDE, len(line))
        if _any_below(line, block, block_end, bound[0]):
            for other in range(block, block_end):
                if line[other] < bound[0]:
                    if count < len(found):
                        found[count] = other
                    count += 1
    return count


@kernel()
def _trim(line: Distances, reach: float, low: float, bound: Distances, found: Indices) -> int:
    """Fill ``found`` with about the nearest, by bisection. Returns how many are within reach."""
    high = bound[0]
    for _ in range(10):
        bound[0] = (low + high) / 2
        if _collect(line, bound, found) >= len(found):
            high = bound[0]
        else:
            low = bound[0]
    bound[0] = reach
    inside = _collect(line, bound, found)
    # The certainly near go first, or an early row at the edge could crowd out the nearest of all.
    bound[0] = low
    below = bound[0]
    count = _collect(line, bound, found)
    for other in range(len(line)):
        if count < len(found) and below <= line[other] < high:
            found[count] = other
            count += 1
    return inside


@kernel()
def scan_rows(
    lines: Distances,
    first_row: int,
    class_ranges: Indices,
    retarget: bool,
    targets: Indices,
    old_offsets: Offsets,
    old_impostors: Indices,
    margin: float,
    slack: float,
    least: int,
    found: Indices,
    counts: Offsets,
) -> int:
    """From some rows' distances to all rows, choose their targets and list their near impostors.

    Rows are sorted by class. Each gets its ``least`` nearest impostors and all within ``slack`` of
    the margin, as far as ``found`` has room. Unless the targets are chosen anew, it keeps its old
    impostors too. Returns how many impostors inside the margin were not among the old ones.
    """
    missed = 0
    best = np.empty(max(least, targets.shape[1]), lines.dtype)
    nearest = np.empty(least, np.int32)
    bound = np.empty(1, lines.dtype)
    for index in range(len(lines)):
        row, line = first_row + index, lines[index]
        start, end = class_ranges[row, 0], class_ranges[row, 1]
        if retarget:
            line[row] = np.inf
            best[:] = np.inf
            _keep_nearest(line, start, end, best[: targets.shape[1]], targets[row])
        counts[row] = 0
        if targets[row, 0] < 0:
            continue
        reach = line[targets[row, 0]] + margin
        for target in targets[row]:
            if target >= 0:
                reach = max(reach, line[target] + margin)
        line[start:end] = np.inf
        best[:] = np.inf
        _keep_nearest(line, 0, len(line), best[:least], nearest)
        bound[0] = max(reach + slack, best[least - 1])
        if not retarget:
            for place in range(old_offsets[row], old_offsets[row + 1]):
                other = old_impostors[place]
                missed -= line[other] < reach
                line[other] = min(line[other], reach + slack / 2)
        count = _collect(line, bound, found[index])
        if count > found.shape[1]:
            missed += _trim(line, reach, best[0], bound, found[index])
            count = found.shape[1]
        else:
            for place in range(count):
                missed += line[found[index, place]] < reach
        counts[row] = count
    return missed
