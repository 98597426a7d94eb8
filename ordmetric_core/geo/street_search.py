"""Dijkstra's search, which stops at a time limit and so never visits the rest of the network."""

from heapq import heappop, heappush
from typing import Any

import numpy as np

from ordmetric_core.arrays import Floats, Rows
from ordmetric_core.compiling import kernel


@kernel()
def search(
    graph: tuple[Rows, Rows, Floats],
    exits: tuple[Rows, Rows, Floats],
    starts: Rows,
    delays: Floats,
    limit: float,
    scratch: tuple[Floats, Floats],
    most: int,
) -> tuple[int, Any, Any, Any]:
    """Search from each origin in turn, until about `most` pairs are found.

    `graph` and `exits` are sparse rows by node: the minutes on to other nodes, and to targets. An
    origin enters at the two nodes in its row of `starts`, after its `delays`. `scratch` holds
    infinities for the nodes and the targets, and is left so. Returns how many origins were done,
    and the origins, targets and minutes of their pairs.
    """
    first, ends, costs = graph
    first_exit, targets, extras = exits
    times, best = scratch
    sources = np.empty(most + len(best), np.int32)
    found, minutes = np.empty(len(sources), np.int32), np.empty(len(sources))
    count = 0
    for origin in range(len(starts)):
        before, touched, heap = count, [0][:0], [(0.0, 0)][:0]
        for side in range(2):
            node, time = starts[origin, side], delays[origin, side]
            if time <= limit and time < times[node]:
                times[node] = time
                touched.append(node)
                heappush(heap, (time, node))
        while heap:
            time, node = heappop(heap)
            if time > times[node]:
                continue
            for place in range(first_exit[node], first_exit[node + 1]):
                target, arrival = targets[place], time + extras[place]
                if arrival <= limit and arrival < best[target]:
                    if best[target] == np.inf:
                        sources[count], found[count] = origin, target
                        count += 1
                    best[target] = arrival
            for edge in range(first[node], first[node + 1]):
                end, arrival = ends[edge], time + costs[edge]
                if arrival <= limit and arrival < times[end]:
                    times[end] = arrival
                    touched.append(end)
                    heappush(heap, (arrival, end))
        for node in touched:
            times[node] = np.inf
        for place in range(before, count):
            minutes[place], best[found[place]] = best[found[place]], np.inf
        if count >= most:
            return origin + 1, sources[:count], found[:count], minutes[:count]
    return len(starts), sources[:count], found[:count], minutes[:count]
