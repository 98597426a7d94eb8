"""Everything that a user should know about a study's results, as one list.

The code of a notice says how far it bears on the figures, and so where deliverables show it.
"""

from collections.abc import Iterable, Mapping
from enum import IntEnum
from textwrap import shorten

import numpy as np

from ordmetric_core.arrays import Mask, Rows
from ordmetric_core.features.surroundings import Layers
from ordmetric_core.messages import Audience, Message
from ordmetric_core.ranking.marks import Mark
from ordmetric_core.ranking.order import Order
from ordmetric_core.ranking.ranking import Ranking
from ordmetric_core.wording import quoted

_NO_FAULTS = {"empty_cells", "outcome_guessed"}
_OF_CATEGORIES = {"category_guessed", "points_without_category"}
STALE = Message(
    "This ranking is stale: the marks or settings have changed since it was learned.",
    "Export it again when training has ended.",
    code="stale_ranking",
)


class Bearing(IntEnum):
    """What a notice puts in doubt, the gravest first. All but a ``NOTE`` are warnings."""

    HEADLINE = 1
    # Some sites' figures, or their precision.
    DETAIL = 2
    NOTE = 3


# A code that is in neither set bears on the headline, so that a new one cannot be missed.
_DETAILS = {
    # Cells and rows
    *("empty_cells", "no_data_code", "capped_values", "ambiguous_numbers", "level_off_scale"),
    *("likely_amounts", "categories_merged", "digits_cut", "short_lines", "sites_without_position"),
    # Layers
    *("past_edge", "far_from_streets", "areas_left_out", "objects_left_out"),
    *("points_without_position", "points_without_category", "figures_unmatched"),
    *("figures_suppressed", "sizes_unknown"),
    # The history
    *("history_gaps", "history_shock", "part_years", "usual_ramp", "history_rows_repeated"),
    *("history_cells_unread", "history_rows_left_out"),
    # The ranking and the shortlist
    *("sampled_sites", "sampled_marks", "sampled_results", "marks_unused", "marks_outweighed"),
    *("direction_unused", "weight_unused", "outside_experience", "stores_kept"),
    *("market_without_competitors", "sales_by_default_method"),
}
_NOTES = {
    # How a file was read
    *("sheet_guessed", "encoding_guessed", "title_rows", "two_headings", "headings_renamed"),
    *("total_rows", "note_rows", "heading_rows", "weight_rows", "rows_left_out", "links_left_out"),
    *("folders_joined", "ids_renamed", "levels_respelt", "blank_is_no", "category_guessed"),
    # Positions and shapes
    *("positions_read", "positions_converted", "positions_guessed", "position_copies"),
    *("projected_unused", "x_is_northing", "axes_exchanged", "coordinates_exchanged"),
    *("longitudes_to_360", "letter_o", "shapes_as_points", "areas_repaired", "broken_outlines"),
    *("grid_cells", "long_form", "figures_joined", "areas_repeated", "areas_in_pieces"),
    *("areas_nested", "own_stores_among_rivals"),
    # Which columns the ranking uses, and how
    *("outcome_guessed", "labels", "likely_codes", "exported_columns", "constant_feature"),
    *("store_label", "column_renamed", "learned_from_column", "shortcuts", "method_improved"),
    *("history_read", "closed_ids_unknown", "ranking_travels"),
}
# These change what every figure means, so they lead, and are the last to be cut for want of room.
_LEADING = {"stale_ranking", "outcome_copy", "outcome_copy_set_aside", "repeated_stores"}


def bearing(message: Message) -> Bearing:
    if message.code in _NOTES:
        return Bearing.NOTE
    return Bearing.DETAIL if message.code in _DETAILS else Bearing.HEADLINE


def _gravity(message: Message) -> tuple[Bearing, bool]:
    return bearing(message), message.code not in _LEADING


def for_client(messages: Iterable[Message], *bearings: Bearing) -> list[str]:
    """The report's words for the messages with these bearings, the gravest first, each once."""
    chosen = [message for message in messages if bearing(message) in bearings]
    texts = (message.text(Audience.REPORT) for message in sorted(chosen, key=_gravity))
    return list(dict.fromkeys(filter(None, texts)))


def warning_texts(messages: Iterable[Message]) -> list[str]:
    return for_client(messages, Bearing.HEADLINE, Bearing.DETAIL)


def warning_record(messages: Iterable[Message]) -> dict[str, list[dict[str, str | None]]]:
    """What a file's record gains, for programs."""
    entries = [
        {
            "code": message.code,
            "bears_on": bearing(message).name.lower(),
            "column": message.column,
            "text": message.text(Audience.REPORT),
        }
        for message in sorted(messages, key=_gravity)
        if bearing(message) is not Bearing.NOTE
    ]
    return {"warnings": entries}


def headline_in_brief(messages: Iterable[Message], room: int, rest: str) -> str:
    """The headline's warnings. If they need more than ``room`` letters, ``rest`` has them all."""
    text = " ".join(for_client(messages, Bearing.HEADLINE))
    return shorten(text, room, placeholder=f"… See {rest} for all warnings.")


def has_result(ranking: Order) -> Mask:
    """Which sites have a value in the column that was learned from."""
    if not isinstance(ranking, Ranking) or ranking.results is None:
        return np.zeros(len(ranking.sites), dtype=bool)
    return ranking.results.target.has_result


def table_notices(messages: Iterable[Message], ranking: Ranking) -> list[Message]:
    unused = {notice.column for notice in ranking.ranker.messages if notice.code == "store_label"}
    return beside_results(messages, {ranking.learned_from, *unused})


def beside_results(messages: Iterable[Message], columns: Iterable[str | None]) -> list[Message]:
    """Without those that learning from a column makes untrue. Its empty cells are candidates."""
    names = set(columns) - {None}
    return [found for found in messages if not (found.column in names and found.code in _NO_FAULTS)]


def layer_notices(layers: Layers, also_used: Iterable[str] = ()) -> list[Message]:
    """On the columns that are used. One file may be two layers."""
    found: list[tuple[str, Message]] = []
    for layer, data in layers:
        unused = set(data.amounts) - {*layer.columns, *also_used}
        repairs = (it for name in layer.sums for it in data.counts(name).messages)
        found += [
            (layer.source, message)
            for message in (*data.messages, *repairs)
            if message.column not in unused and (layer.counts or message.code not in _OF_CATEGORIES)
        ]
    return [message for _, message in dict.fromkeys(found)]


def unused_marks(ranking: Ranking, marks: Mapping[str, Mark]) -> list[Message]:
    if not (ranking.results and marks):
        return []
    if not ranking.ranker.method.forecasts:
        return [Message("The marks were not used.", code="marks_unused")]
    count = int(has_result(ranking)[ranking.sites.rows(marks)].sum())
    fact = f"{count:,} marked sites have results, which count in place of the marks."
    if count == 1:
        fact = "1 marked site has a result, which counts in place of the mark."
    return [Message(fact, code="marks_outweighed", column=ranking.learned_from)] if count else []


def picks_with_results(ranking: Ranking, rows: Rows) -> list[Message]:
    is_known, column = has_result(ranking), ranking.learned_from
    if is_known.all() or not (count := int(is_known[rows].sum())):
        return []
    fact = f"{quoted(column)} is already known for {count:,} of the picks."
    hint = "If they are existing stores, set them apart as such."
    return [Message(fact, hint, code="picks_with_results", column=column)]
