"""``ordmetric score`` for a Parquet data set that is not read at once."""

import signal
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from ordmetric_core.cli.output import (
    print_chunks,
    print_messages,
    progress_beside_rows,
    ranked_project,
    report_written,
)
from ordmetric_core.cli.progress import show_progress
from ordmetric_core.errors import InputError
from ordmetric_core.reporting.lists.formats import write_file
from ordmetric_core.results.notices import table_notices
from ordmetric_core.results.results import StudyResults
from ordmetric_core.sites.found_positions import has_found_positions
from ordmetric_core.streaming.cluster import connect
from ordmetric_core.streaming.dataset import DataSet
from ordmetric_core.streaming.memory import are_batches_better, fits_in_memory, passes_limits
from ordmetric_core.streaming.parts import is_parquet
from ordmetric_core.streaming.scoring import Mapper, ScoredStream
from ordmetric_core.streaming.writing import WRITERS, plain_csv_chunks
from ordmetric_core.wording import counted


def data_to_stream(file: Path, out: Path | None, flag: str | None) -> DataSet | None:
    """The data set, if it cannot be read whole, or if this `flag` asks for batches."""
    can_write = _can_write(out)
    try:
        file = file.expanduser()
        is_folder = file.is_dir()
    except (OSError, RuntimeError):
        return None  # The reader of whole files says what is wrong.
    if is_folder:
        _check_outside(file, out)
    elif not is_parquet(file):
        if flag and file.exists():
            raise InputError(
                f'"{file}" is not a Parquet file that can be opened, and {flag} works only on '
                f"Parquet. Save the table as Parquet, or leave {flag} out."
            )
        return None
    elif not flag and not _is_too_large(file, can_write):
        return None
    if not can_write:
        raise InputError(
            f'"{out}" cannot be written batch by batch, which is how "{file}" is scored. '
            f"End --out with {' or '.join(WRITERS)}."
        )
    with show_progress(f"Opening {file.name}"):
        return DataSet(file)


def score_in_batches(
    project: Path, data: DataSet, choices: dict[str, Any], out: Path | None, address: str | None
) -> None:
    if "leave_out" in choices:
        fact = "--leave-out does not work on Parquet in batches."
        raise InputError(fact, "Take those rows out of the data set, or out of the result.")
    with ExitStack() as stack:
        mapper: Mapper | None = None
        where = ""
        if address is not None:
            with show_progress("Reaching the cluster"):
                cluster = stack.enter_context(connect(address))
            mapper, where = cluster.map, f" on {counted(cluster.workers, 'worker')}"
        study = ranked_project(project)
        stream = _checked(study, data, choices, out)
        manner = (
            f"Scoring {counted(data.rows, 'site')} in batches{where}. They keep their order, their "
            "cells are written as stored, and their ids are not checked for gaps or repeats."
        )
        if has_found_positions(study.sites):
            manner += " They are not placed by their addresses."
        print_messages([*data.messages, manner])
        _write(study, stream, mapper, out)


def score_if_quicker(
    study: StudyResults, file: Path, choices: dict[str, Any], out: Path | None
) -> bool:
    """Score a file that could be read whole in batches, if those do the same job better."""
    needs_whole = "leave_out" in choices or has_found_positions(study.sites)
    try:
        if needs_whole or not _can_write(out) or not is_parquet(file := file.expanduser()):
            return False
        if (data := DataSet(file)).has_shapes or not are_batches_better(data):
            return False
        if not (stream := _checked(study, data, choices, out)).has_sound_ids():
            return False
    except (InputError, RuntimeError):
        return False  # The reader of whole files says what is wrong.
    size = counted(data.rows, "site")
    print_messages([f"Scoring {size} in batches. Their cells are written as stored."])
    _write(study, stream, None, out)
    return True


def _checked(
    study: StudyResults, data: DataSet, choices: dict[str, Any], out: Path | None
) -> ScoredStream:
    with show_progress(f"Checking {data.path.name}") as advance:
        return ScoredStream(study, data, choices, advance, with_chances=out is not None)


def _write(
    study: StudyResults, stream: ScoredStream, mapper: Mapper | None, out: Path | None
) -> None:
    with _clean_up_if_terminated(), progress_beside_rows("Scoring", out) as advance:
        tables = stream.tables(mapper, advance)
        if out is None:
            print_chunks(plain_csv_chunks(stream, tables))
        else:
            write_file(out, WRITERS[out.suffix.lower()](stream, tables, study))
    print_messages(table_notices(stream.messages, study.ranking))
    if out is not None:
        report_written(stream.data.rows, out)


def _can_write(out: Path | None) -> bool:
    return out is None or out.suffix.lower() in WRITERS


def _is_too_large(file: Path, can_write: bool) -> bool:
    try:
        data = DataSet(file)
        # A format that needs the whole table gets its chance, as the need is only an estimate.
        return passes_limits(data) or (can_write and not fits_in_memory(data))
    except InputError:
        return False


def _check_outside(folder: Path, out: Path | None) -> None:
    if out is not None and any(
        path.is_relative_to(folder.resolve()) for path in (out.resolve(), out.parent.resolve())
    ):
        raise InputError(
            f'"{out}" is inside the data set "{folder}", and would be read as one of its parts '
            "next time. Give --out a name outside that folder."
        )


@contextmanager
def _clean_up_if_terminated() -> Iterator[None]:
    """End on a job scheduler's SIGTERM as on Ctrl-C, so that no huge draft is left behind."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    earlier = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, earlier)
