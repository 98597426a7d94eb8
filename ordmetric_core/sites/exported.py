"""Recognising the columns that Ordmetric added, when one of its exports is read again."""

import re
from collections.abc import Sequence
from itertools import takewhile

# No client's table is likely to have these, while many have a "score" or a "note" of their own.
_TELLING = {"rank_from", "rank_to", "main_reasons", "why_left_out", "similar_sites", "made_with"}
_ADDED = {*_TELLING, "mark", "note", "pick", "existing_store", "warning"}


def added_by_export(headings: Sequence[str]) -> list[str]:
    """An export adds rank and score, and then others. Those that gave way carry a prefix.

    >>> added_by_export(["rank", "note", "ordmetric_rank", "score", "rank_to", "pick", "size"])
    ['ordmetric_rank', 'score', 'rank_to', 'pick']
    >>> added_by_export(["id", "rank", "score", "note"])
    []
    """
    names = [re.sub("^(?:ordmetric_)+", "", heading) for heading in headings]
    ours = {
        place
        for place, name in enumerate(names)
        if name in _TELLING or (name != headings[place] and name in {"rank", "score", *_ADDED})
    }
    for start in range(len(names)):
        if names[start : start + 2] == ["rank", "score"]:
            rest = list(takewhile(_ADDED.__contains__, names[start + 2 :]))
            run = range(start, start + 2 + len(rest))
            if ours.intersection(run) or rest[:1] == ["pick"]:
                ours.update(run)
    return [headings[place] for place in sorted(ours)]
