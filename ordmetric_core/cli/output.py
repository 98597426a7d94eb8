"""Where results and notices go."""

import os
import sys
from collections.abc import Collection, Iterable
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING

from ordmetric_core.cli.history_options import history_in_words
from ordmetric_core.cli.progress import printable, show_progress
from ordmetric_core.errors import InputError
from ordmetric_core.messages import Message
from ordmetric_core.progress import Progress, no_progress
from ordmetric_core.storage.atomic import reason_to_keep
from ordmetric_core.wording import counted

if TYPE_CHECKING:
    import pandas as pd

    from ordmetric_core.reporting.lists.listings import Listing
    from ordmetric_core.study.study import Study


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
    from ordmetric_core.reporting.documents import DOCUMENTS, Document, kind_of
    from ordmetric_core.reporting.lists.formats import FORMATS, format_for

    if not documents and out.suffix.lower()[1:] not in DOCUMENTS:
        format_for(out)
    elif isinstance(kind_of(out), Document) and not documents:
        raise InputError(
            f'"{out}" names a document, which only "rank" and "export" make. '
            f"End it with one of {', '.join(f'.{ending}' for ending in FORMATS)}."
        )


def deliver_study(
    study: "Study", out: Path | None, all_sites: bool, is_saved: bool = False
) -> None:
    """Rank, pick and write, with the notices of each step as it ends."""
    from ordmetric_core.reporting.documents import Document, kind_of
    from ordmetric_core.reporting.lists.formats import check_positions
    from ordmetric_core.reporting.lists.listings import DeliveredList

    if out and kind_of(out).needs_positions:
        check_positions(study.sites, f'"{out}"')
    with show_progress(f"Ranking {len(study.sites):,} sites"):
        features = () if study.is_unranked else study.ranking.prepared.features.columns
        used, messages = ", ".join(column.name for column in features), study.ranking_messages
    print_messages([*messages, *history_in_words(study), *([f"Features: {used}."] if used else [])])
    try:
        study = _with_picks(study)
    except InputError as error:
        if not is_saved:
            raise
        if not all_sites:
            raise InputError(f"{error} --all-sites exports without a shortlist.") from error
        print_messages([f"There is no shortlist. {error}"])
        study = study.holding_picks(None)
    picks = None if all_sites else study.picks
    if out is None:
        listing = DeliveredList(study, only_shortlist=bool(picks), is_private=True)
        with show_progress("Working out forecasts") as advance:
            listing.find_forecasts(advance)
        return _print_csv(listing.brief_table)
    with show_progress(f"Making {out.name}") as advance:
        study.export(out, all_sites, advance)
    if isinstance(kind := kind_of(out), Document):
        return print_messages([f'{kind.label} written to "{out}".'])
    report_written(len(picks.chosen if picks else study.sites), out)
    if picks:
        print_messages(["They are the shortlist. Add --all-sites for the whole ranking."])


def _with_picks(study: "Study") -> "Study":
    from ordmetric_core.cli.muting import muted_stdout
    from ordmetric_core.reporting.prose.market import share_in_words
    from ordmetric_core.reporting.prose.plan import PlanStory

    with show_progress("Picking the shortlist") as advance, muted_stdout():
        study = study.holding_picks(study.pick(advance))
    plan, story = study.plan, PlanStory(study.plan)
    print_messages(study.plan_messages)
    if story.result or plan.rules.aim != "score":
        print_messages(filter(None, [story.headline, story.breakdown, story.proof]))
    if plan.market and len(plan.changes.left):
        print_messages(story.actions.to_string(index=False).splitlines())
    if plan.sales:
        print_messages([share_in_words(plan.sales.market)])
    return study


def ranked_project(path: Path) -> "Study":
    from ordmetric_core.study.study import Study

    study = Study.open(path)
    print_messages(study.opening_messages)
    with show_progress("Ranking the project's sites"):
        return study.holding(study.ranking)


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
