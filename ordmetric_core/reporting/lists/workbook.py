"""The Excel workbook: the shortlist, the list, the scorecard, surprises, marks and the method."""

import io
import re
from collections.abc import Sequence
from dataclasses import replace
from tempfile import TemporaryDirectory

import numpy as np

from ordmetric_core.errors import InputError, or_why_not
from ordmetric_core.messages import Message
from ordmetric_core.planning.market.net_sales import SALES_COLUMNS
from ordmetric_core.progress import Progress, no_progress
from ordmetric_core.ranking.marks import Verdict
from ordmetric_core.ranking.order import free_name
from ordmetric_core.ranking.ranking import Ranking
from ordmetric_core.reporting.figures.palette import CONTRAST
from ordmetric_core.reporting.lists.added_columns import AMOUNT_COLUMNS
from ordmetric_core.reporting.lists.history_sheets import add_history
from ordmetric_core.reporting.lists.listings import DeliveredList, Listing
from ordmetric_core.reporting.lists.market_sheets import add_market
from ordmetric_core.reporting.lists.scorecard_sheet import add_scorecard
from ordmetric_core.reporting.lists.sheet_columns import (
    about_sites,
    amount_column,
    chance_column,
    result_column,
    sheet_column,
    with_unit,
)
from ordmetric_core.reporting.lists.sheets import Sheets
from ordmetric_core.reporting.lists.typed_columns import written_dates, written_numbers
from ordmetric_core.reporting.prose.chances import RANGE_MEANING
from ordmetric_core.reporting.prose.credits import data_credits
from ordmetric_core.reporting.prose.forecasts import Units, surprises_meaning
from ordmetric_core.reporting.prose.history import which_year
from ordmetric_core.reporting.prose.market import market_in_words
from ordmetric_core.reporting.prose.method import (
    feature_in_words,
    method_in_words,
    rules_in_words,
    settings_in_words,
)
from ordmetric_core.reporting.prose.plan import PlanStory
from ordmetric_core.reporting.prose.scorecard import how_to_use
from ordmetric_core.reporting.prose.values import unit_of
from ordmetric_core.results.notices import Bearing, for_client, headline_in_brief
from ordmetric_core.results.record import MADE_BY
from ordmetric_core.results.results import StudyResults
from ordmetric_core.sites.columns import Role

_IN_UNITS = (
    *AMOUNT_COLUMNS,
    "expected",
    *SALES_COLUMNS,
    *("present_value", "break_even"),
    *(f"forecast_year_{n}" for n in range(1, 6)),
)
_SURPRISE_HEADINGS = {
    "actual": "actual",
    "forecast": "expected",
    "low": "expected_low",
    "high": "expected_high",
}
_MOST_ROWS = 1_048_575
# Up to here a workbook is built in memory. A larger one goes through scratch files row by row.
_MOST_CELLS_IN_MEMORY = 200_000
# Beside the headings, which stay in view and must leave room for the rows.
_LONGEST_WARNING = 300


def write_workbook(listing: Listing, progress: Progress = no_progress) -> bytes:
    import xlsxwriter

    if len(listing.order) > _MOST_ROWS:
        raise InputError(
            f"An Excel sheet holds at most {_MOST_ROWS:,} sites, and this list has "
            f"{len(listing.order):,}.",
            "Export the shortlist, or Parquet.",
            code="too_many_rows_for_excel",
        )
    study, file = listing.study, io.BytesIO()
    title = " – ".join(filter(None, (study.title, study.spec.client))) if study else ""
    made_with = study.made_with if study else " ".join(MADE_BY.values())
    mode = "in_memory" if listing.table.size <= _MOST_CELLS_IN_MEMORY else "constant_memory"
    with (
        TemporaryDirectory() as folder,
        xlsxwriter.Workbook(file, {mode: True, "tmpdir": folder, "use_zip64": True}) as book,
    ):
        book.set_properties({"title": title, "comments": made_with})
        sheets = Sheets(
            book, title, made_with, lambda rows: progress(rows / max(len(listing.order), 1))
        )
        if isinstance(listing, DeliveredList):
            _add_delivered(sheets, listing)
        else:
            _add_list(sheets, "New sites" if study else "Sites", listing)
        _add_warnings(sheets, listing)
        if isinstance(listing, DeliveredList):
            add_market(sheets, listing.study, listing.has_results)
        if study and not study.is_unranked:
            _add_scorecard(sheets, study)
            if study.growth:
                add_history(sheets, study, listing.has_results)
            elif listing.has_results:
                _add_surprises(sheets, study.ranking)
            if study.marks or not study.ranking.forecasts:
                _add_marks(sheets, study)
        if study:
            _add_method(sheets, study, listing.messages)
    return file.getvalue()


def _add_delivered(sheets: Sheets, listing: DeliveredList) -> None:
    shortlist, ranking = listing.study.picks, listing.study.order
    if shortlist is None:
        return _add_list(sheets, "Ranking", listing)
    picks = DeliveredList(listing.study, only_shortlist=True)
    _add_list(sheets, "Shortlist", picks, remark=PlanStory(shortlist).headline)
    if not listing.only_shortlist:
        _add_list(sheets, "Ranking", listing, set((ranking.ranks[shortlist.chosen] - 1).tolist()))
    if shortlist.left_out:
        rows, why = map(list, zip(*shortlist.left_out, strict=True))
        added = {"rank": ranking.ranks[rows], "why_left_out": why}
        sheets.table("Left out", about_sites(listing.sites, np.array(rows), added))


def _add_list(
    sheets: Sheets, name: str, listing: Listing, picks: set[int] | None = None, remark: str = ""
) -> None:
    sites, table = listing.sites, listing.table
    numbers, dates = written_numbers(listing), written_dates(listing)
    amounts = {c.name for c in sites.columns if c.role in (Role.NUMERIC, Role.OUTCOME)}
    study, units = listing.study, None
    if study and (forecasts := study.order.forecasts):
        units = Units.of(study.order.sites, forecasts)
    forecast_headings = {free_name(sites, name) for name in _IN_UNITS}
    columns = []
    for heading in table.columns:
        if units and heading in forecast_headings:
            column = result_column(heading, table[heading], units)
        elif heading == free_name(sites, "chance_in_top"):
            column = chance_column(heading, table[heading])
        elif heading in numbers:
            column = amount_column(heading, table[heading], numbers[heading])
        else:
            column = sheet_column(heading, dates.get(heading, table[heading]), heading in amounts)
        if heading in dates:
            column = replace(column, words=table[heading])
        if heading == free_name(sites, "score"):
            column = replace(column, number_format="0.000", longest=min(column.longest, 8))
        if heading in amounts and sites.column(heading).unit and column.cells.dtype.kind in "iuf":
            before, after = unit_of(sites, heading)
            digits = re.sub('".*?"', "", column.number_format)
            column = replace(
                column,
                number_format=with_unit(digits, before, after),
                longest=column.longest + len(before + after),
            )
        columns.append(replace(column, heading=sites.title(heading)))
    labels = [place for place, c in enumerate(sites.columns) if c.role in (Role.ID, Role.NAME)]
    if study:
        warning = headline_in_brief(listing.messages, _LONGEST_WARNING, "the sheet Warnings")
        remark = f"{remark} {warning}".strip()
    sheets.table(name, columns, max(labels, default=0) + 1, picks or (), len(sites.columns), remark)


def _add_warnings(sheets: Sheets, listing: Listing) -> None:
    sections = {
        "About the whole result": for_client(listing.messages, Bearing.HEADLINE),
        "About some figures": for_client(listing.messages, Bearing.DETAIL),
    }
    if any(sections.values()):
        sheets.text("Warnings", sections).set_tab_color(CONTRAST)


def _add_scorecard(sheets: Sheets, study: StudyResults) -> None:
    if isinstance(card := or_why_not(study.scorecard), Message):
        return
    ranking, features = study.ranking, study.ranking.prepared.features
    best = dict(zip(features.columns, features.values[ranking.order[0]].tolist(), strict=True))
    add_scorecard(sheets, card, how_to_use(ranking), [best[line.column] for line in card.lines])


def _add_surprises(sheets: Sheets, ranking: Ranking) -> None:
    if (forecasts := ranking.forecasts) is None or forecasts.surprises.empty:
        return
    found, units = forecasts.surprises, Units.of(ranking.sites, forecasts)
    sides = {"does": np.where(found["is_better"], "Better than expected", "Worse than expected")}
    columns = about_sites(ranking.sites, found.index.to_numpy(), sides)
    for name, heading in _SURPRISE_HEADINGS.items():
        columns.append(result_column(heading, found[name], units))
    sheets.table("Surprises", columns, remark=surprises_meaning(forecasts))


def _add_marks(sheets: Sheets, study: StudyResults) -> None:
    verdicts = [Verdict.GOOD, Verdict.NEUTRAL, Verdict.BAD]
    marks = dict(sorted(study.marks.items(), key=lambda item: verdicts.index(item[1].verdict)))
    added = {"mark": [mark.verdict.label for mark in marks.values()]}
    if any(kinds := [mark.kind for mark in marks.values()]):
        added["kind"] = kinds
    if any(sources := [mark.source for mark in marks.values()]):
        added["taken_from"] = sources
    added["note"] = [study.spec.shown_notes.get(key, "") for key in marks]
    sites = study.ranking.sites
    sheets.table("Marks", about_sites(sites, sites.rows(marks), added))


def _add_method(sheets: Sheets, study: StudyResults, messages: Sequence[Message]) -> None:
    ranking, market = study.order, study.plan.market if study.plan.sales else None
    sections: dict[str, Sequence[str | tuple[str, str]]] = {
        "How the ranking was made": [
            *method_in_words(study),
            *(
                []
                if study.is_unranked
                else [f"The columns rank_from and rank_to give a rank range. {RANGE_MEANING}"]
            ),
        ],
        "Surprises": [surprises_meaning(ranking.forecasts)] if ranking.forecasts else [],
        "The history": [which_year(study.history)] if study.history and study.growth else [],
        "The market model": market_in_words(market) if market else [],
        "Version and settings": settings_in_words(study),
        "The rules": rules_in_words(study.picks) if study.picks else [],
        "Features": [(c.title, feature_in_words(c)) for c in ranking.sites.feature_columns],
        "Notices": for_client(messages, *Bearing),
        "Data and credits": data_credits(study),
    }
    sheets.text("Method", sections)
