"""Shortest times that stop at a limit, and so never visit the rest of the network.

Nodes wait in buckets of equal width, which is quicker than a heap. A node that is reached sooner
from its own bucket is visited again, so the times are exact.

`graph` and `exits` are sparse rows by node: the minutes on to other nodes, and to targets. `direct`
has a row for each origin, with the targets on its own segment. An origin enters the graph at the
two nodes in its row of `starts`, after its `delays`.
"""

from typing import Any

import numpy as np

from ordmetric_core.arrays import Floats, Rows
from ordmetric_core.compiling import kernel

Sparse = tuple[Rows, Rows, Floats]
_BUCKETS = 4096


@kernel()
def _spread(
    graph: Sparse, starts: Rows, delays: Floats, limit: float, width: float, room: Any
) -> int:
    """Fills the room's times, and returns how many nodes it lists as touched."""
    first, ends, costs = graph
    times, touched, heads, links, is_waiting = room
    count, waiting = 0, 0
    for side in range(2):
        start, time = starts[side], delays[side]
        if time <= limit and time < times[start]:
            times[start] = time
            if not is_waiting[start]:
                touched[count], links[start] = start, heads[0]
                heads[0], is_waiting[start] = start, True
                count += 1
                waiting += 1
    origin, bucket = min(delays[0], delays[1]), 0
    while waiting:
        node = heads[bucket % _BUCKETS]
        if node < 0:
            bucket += 1
            continue
        heads[bucket % _BUCKETS], is_waiting[node], waiting = links[node], False, waiting - 1
        for edge in range(first[node], first[node + 1]):
            end, arrival = ends[edge], times[node] + costs[edge]
            if arrival < times[end] and arrival <= limit:
                if times[end] == np.inf:
                    touched[count] = end
                    count += 1
                times[end] = arrival
                if not is_waiting[end]:
                    own = min(max(int((arrival - origin) / width), bucket), bucket + _BUCKETS - 1)
                    links[end], heads[own % _BUCKETS] = heads[own % _BUCKETS], end
                    is_waiting[end], waiting = True, waiting + 1
    return count


@kernel()
def search(
    graph: Sparse,
    exits: Sparse,
    direct: Sparse,
    starts: Rows,
    delays: Floats,
    limit: float,
    width: float,
    amounts: Floats,
    lists_pairs: bool,
) -> tuple[Floats, Any, Any, Any]:
    """Each origin's sum of the reached targets' `amounts`, and its pairs with their minutes."""
    size = len(graph[0]) - 1
    times, touched = np.full(size, np.inf), np.empty(size, np.int32)
    heads, links = np.full(_BUCKETS, -1, np.int32), np.empty(size, np.int32)
    room = times, touched, heads, links, np.zeros(size, np.bool_)
    best, reached = np.full(len(amounts), np.inf), np.empty(len(amounts), np.int32)
    totals, counts = np.zeros((len(starts), amounts.shape[1])), np.zeros(len(starts), np.intp)
    found, minutes, listed = np.empty(1024, np.int32), np.empty(1024), 0
    for origin in range(len(starts)):
        count = 0
        for place in range(direct[0][origin], direct[0][origin + 1]):
            reached[count], best[direct[1][place]] = direct[1][place], direct[2][place]
            count += 1
        for node in touched[: _spread(graph, starts[origin], delays[origin], limit, width, room)]:
            for place in range(exits[0][node], exits[0][node + 1]):
                target, arrival = exits[1][place], times[node] + exits[2][place]
                if arrival <= limit and arrival < best[target]:
                    if best[target] == np.inf:
                        reached[count] = target
                        count += 1
                    best[target] = arrival
            times[node] = np.inf
        if lists_pairs:
            if listed + count > len(found):
                found = np.append(found, np.empty(listed + count, np.int32))
                minutes = np.append(minutes, np.empty(listed + count))
            found[listed : listed + count] = reached[:count]
            minutes[listed : listed + count] = best[reached[:count]]
            counts[origin], listed = count, listed + count
        for target in reached[:count]:
            best[target] = np.inf
            for column in range(amounts.shape[1]):
                totals[origin, column] += amounts[target, column]
    return totals, counts, found[:listed], minutes[:listed]
