"""Where results and notices go."""

import os
import sys
from collections.abc import Collection, Iterable, Iterator
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING

from ordmetric_core.cli.progress import printable, show_progress
from ordmetric_core.errors import InputError
from ordmetric_core.messages import Message
from ordmetric_core.progress import Progress, no_progress
from ordmetric_core.project.storage.atomic import reason_to_keep
from ordmetric_core.wording import counted, quoted

if TYPE_CHECKING:
    import pandas as pd

    from ordmetric_core.project.analysis import Analysis
    from ordmetric_core.project.engagement import Engagement
    from ordmetric_core.ranking.ranking import Ranking
    from ordmetric_core.reporting.documents import Document
    from ordmetric_core.reporting.lists.listings import DeliveredList, Listing
    from ordmetric_core.sites.table import Sites

_NO_FAULTS = {"empty_cells", "outcome_guessed"}


def check_targets(
    sources: Collection[Path | None], out: Path | None, save: Path | None, documents: bool = False
) -> None:
    """Refuse, before any work, a place to write that cannot be used or would lose something."""
    for option, target in (("--out", out), ("--save", save)):
        if target is None:
            continue
        try:
            if target.exists() and any(_is_part_of(target, it) for it in sources if it):
                problem = "is the input file"
            elif target.is_dir():
                problem = "is a folder"
            elif not target.parent.is_dir():
                problem = "is in a folder that does not exist"
            elif target is save and target.exists():
                problem = "exists already, and may hold marks"
            elif target is save and out is not None and target.resolve() == out.resolve():
                problem = "is also the --out file"
            elif not (problem := reason_to_keep(target) or ""):
                continue
        except OSError as error:
            problem = f"cannot be used ({error.strerror})"
        raise InputError(f'"{target}" {problem}. Give {option} another name.')
    if out is not None:
        _check_ending(out, documents)


def _is_part_of(target: Path, source: Path) -> bool:
    """A folder is read as the Parquet files in it."""
    if source.is_dir():
        return target.suffix.lower() == ".parquet" and source.resolve() in target.resolve().parents
    return source.exists() and target.samefile(source)


def _check_ending(out: Path, documents: bool) -> None:
    from ordmetric_core.reporting.documents import DOCUMENTS
    from ordmetric_core.reporting.lists.formats import FORMATS, unknown_ending

    if _document_for(out) and not documents:
        raise InputError(
            f'"{out}" names a report, a map or figures, which only "rank" and "export" make. '
            f"End it with one of {', '.join(f'.{ending}' for ending in FORMATS)}."
        )
    if not _document_for(out) and out.suffix.lower()[1:] not in FORMATS:
        raise unknown_ending(out, *FORMATS, *(DOCUMENTS if documents else ()))


def _document_for(out: Path) -> "Document | None":
    from ordmetric_core.reporting.documents import DOCUMENTS

    # "map.html" is the map and "roadmap.html" is the report, but "zip" has no ending at all.
    name = f".{out.name.lower()}" if out.suffix else ""
    endings = [ending for ending in DOCUMENTS if name.endswith(f".{ending}")]
    return DOCUMENTS[max(endings, key=len)] if endings else None


def check_writable_as(sites: "Sites", out: Path | None) -> None:
    """Refuse a map of a table with no positions."""
    from ordmetric_core.reporting.lists.formats import check_positions, format_for

    if out is not None and (_document_for(out) or format_for(out)).needs_positions:
        check_positions(sites, f'"{out}"')


def pick_shortlist(analysis: "Analysis", ranking: "Ranking") -> "Engagement":
    """The engagement, with the shortlist that its rules ask for, if they do."""
    from ordmetric_core.cli.muting import muted_stdout
    from ordmetric_core.reporting.prose.market import aim_in_words, story_of, totals_in_words

    with show_progress("Picking the shortlist") as advance, muted_stdout():
        shortlist = analysis.shortlist(ranking, advance)
    print_messages(shortlist.messages if shortlist else ())
    engagement = analysis.engagement(ranking, shortlist)
    print_messages(_result_notices(engagement))
    print_messages(filter(None, [totals_in_words(engagement)]))
    if shortlist and shortlist.rules.aim != "score":
        print_messages([aim_in_words(ranking, shortlist)])
    if story := story_of(engagement):
        print_messages([*story.warnings, story.fit])
    return engagement


def _result_notices(engagement: "Engagement") -> Iterator[Message]:
    """On the marks and the picks at sites whose result is known."""
    from ordmetric_core.reporting.prose.examples import has_result, outweighed_marks

    ranking, shortlist = engagement.ranking, engagement.shortlist
    if ranking.forecasts is None:
        return
    if fact := outweighed_marks(engagement):
        yield Message(fact, code="marks_outweighed", column=ranking.learned_from)
    is_known = has_result(ranking)
    if shortlist and not is_known.all() and (count := int(is_known[shortlist.rows].sum())):
        yield Message(
            f"{quoted(ranking.learned_from)} is already known for {count:,} of the picks.",
            "If they are existing stores, set them apart as such (with rank, by --stores-where).",
            code="picks_with_results",
            column=ranking.learned_from,
        )


def table_notices(messages: Iterable[Message], ranking: "Ranking") -> list[Message]:
    """Without those that learning from a column makes untrue. Its empty cells are candidates."""
    unused = {it.column for it in ranking.ranker.messages if it.code == "store_label"}
    columns = {ranking.learned_from, *unused} - {None}
    return [it for it in messages if not (it.column in columns and it.code in _NO_FAULTS)]


def deliver_engagement(
    analysis: "Analysis", engagement: "Engagement", out: Path | None, all_sites: bool
) -> None:
    from ordmetric_core.reporting.lists.formats import write_file
    from ordmetric_core.reporting.lists.listings import DeliveredList

    only_shortlist = engagement.shortlist is not None and not all_sites
    if out is None:
        _print_csv(_with_forecasts(DeliveredList(engagement, only_shortlist)).brief_table)
    elif document := _document_for(out):
        with show_progress(f"Making {out.name}") as advance:
            write_file(out, document.make(analysis, engagement, advance))
        print_messages([f'{document.label} written to "{out}".'])
    else:
        listing = DeliveredList(engagement, only_shortlist)
        with show_progress("Working out reasons") as advance:
            listing.find_reasons(advance)
        deliver(_with_forecasts(listing), out)
        if only_shortlist:
            print_messages(["They are the shortlist. Add --all-sites for the whole ranking."])


def _with_forecasts(listing: "DeliveredList") -> "DeliveredList":
    if listing.engagement.ranking.forecasts:
        with show_progress("Working out forecasts") as advance:
            listing.find_forecasts(advance)
    return listing


def deliver(listing: "Listing", out: Path | None) -> None:
    from ordmetric_core.reporting.lists import formats
    from ordmetric_core.reporting.lists.listings import ScoredList

    if out is None:
        _print_csv(listing.brief_table if isinstance(listing, ScoredList) else listing.table)
    else:
        with show_progress(f"Writing {out.name}") as advance:
            formats.export(listing, out, advance)
        report_written(len(listing.order), out)


def report_written(sites: int, out: Path) -> None:
    print_messages([f'Wrote {counted(sites, "site")} to "{out}".'])


def progress_beside_rows(label: str, out: Path | None) -> AbstractContextManager[Progress]:
    """No progress while the rows go to a terminal, where a bar would be drawn among them."""
    return nullcontext(no_progress) if out is None and sys.stdout.isatty() else show_progress(label)


def _print_csv(table: "pd.DataFrame") -> None:
    from ordmetric_core.reporting.lists.delimited import csv_chunks

    with progress_beside_rows("Writing the list", None) as advance:
        print_chunks(csv_chunks(table, "\n", advance))


def print_chunks(chunks: Iterable[bytes]) -> None:
    try:
        sys.stdout.buffer.writelines(chunks)
        sys.stdout.buffer.flush()
    except OSError as error:
        # Python flushes again on exit, and would complain a second time.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        # A reader such as `head` that has seen enough is no failure.
        if not isinstance(error, BrokenPipeError):
            raise InputError(
                f"The result could not be written: {error.strerror}. Send it somewhere else."
            ) from error


def print_messages(lines: Iterable[Message | str]) -> None:
    for line in lines:
        print(printable(str(line)), file=sys.stderr)
