"""Everything that a user should know about a study's results, as one list."""

from collections.abc import Iterable, Mapping

import numpy as np

from ordmetric_core.arrays import Mask
from ordmetric_core.features.surroundings import Layers
from ordmetric_core.messages import Message
from ordmetric_core.planning.shortlist import Shortlist
from ordmetric_core.ranking.marks import Mark
from ordmetric_core.ranking.ranking import Ranking
from ordmetric_core.wording import counted, quoted

_NO_FAULTS = {"empty_cells", "outcome_guessed"}


def has_result(ranking: Ranking) -> Mask:
    """Which sites have a value in the column that was learned from."""
    if ranking.results is None:
        return np.zeros(len(ranking.sites), dtype=bool)
    return ranking.results.target.has_result


def table_notices(messages: Iterable[Message], ranking: Ranking) -> list[Message]:
    unused = {it.column for it in ranking.ranker.messages if it.code == "store_label"}
    return beside_results(messages, {ranking.learned_from, *unused})


def beside_results(messages: Iterable[Message], columns: Iterable[str | None]) -> list[Message]:
    """Without those that learning from a column makes untrue. Its empty cells are candidates."""
    names = set(columns) - {None}
    return [found for found in messages if not (found.column in names and found.code in _NO_FAULTS)]


def layer_notices(layers: Layers) -> list[Message]:
    """A layer's categories matter only where its points are counted. One file may be two layers."""
    found = (
        (layer.source, message)
        for layer, data in layers
        for message in data.messages
        if layer.counts or "categor" not in message.code
    )
    return [message for _, message in dict.fromkeys(found)]


def unused_marks(ranking: Ranking, marks: Mapping[str, Mark]) -> list[Message]:
    if not (ranking.results and marks):
        return []
    if not ranking.ranker.method.forecasts:
        return [Message("The marks were not used.", code="marks_unused")]
    count = int(has_result(ranking)[ranking.sites.rows(marks)].sum())
    have = "has a result, which counts" if count == 1 else "have results, which count"
    fact = f"{counted(count, 'marked site')} {have} in place of the mark{'s' * (count > 1)}."
    return [Message(fact, code="marks_outweighed", column=ranking.learned_from)] if count else []


def picks_with_results(shortlist: Shortlist) -> list[Message]:
    is_known, column = has_result(shortlist.ranking), shortlist.ranking.learned_from
    if is_known.all() or not (count := int(is_known[shortlist.rows].sum())):
        return []
    fact = f"{quoted(column)} is already known for {count:,} of the picks."
    hint = "If they are existing stores, set them apart as such."
    return [Message(fact, hint, code="picks_with_results", column=column)]
