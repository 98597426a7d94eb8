"""Recognising the columns that Ordmetric added, when one of its exports is read again."""

import re
from collections.abc import Sequence
from itertools import takewhile

# Many a client's table has a "score" or a "note", and some have one of these. Hardly any has two,
# or one that follows "rank" and "score".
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
        if name != headings[place] and name in {"rank", "score", *_ADDED}
    }
    telling = {place for place, name in enumerate(names) if name in _TELLING}
    for start in range(len(names)):
        if names[start : start + 2] == ["rank", "score"]:
            rest = list(takewhile(_ADDED.__contains__, names[start + 2 :]))
            run = range(start, start + 2 + len(rest))
            if (ours | telling).intersection(run):
                ours.update(run)
    # An export may have been edited since, so that they no longer follow its rank and score.
    if len(telling - ours) > 1:
        ours |= telling
    return [headings[place] for place in sorted(ours)]
