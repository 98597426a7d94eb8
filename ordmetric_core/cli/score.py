"""``ordmetric score``."""

from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer

from ordmetric_core.cli.options import (
    READING,
    Out,
    ProjectFile,
    reading_choices,
    sharing,
)
from ordmetric_core.cli.output import check_targets, deliver, print_messages, ranked_project
from ordmetric_core.cli.progress import show_progress
from ordmetric_core.errors import InputError


@sharing(READING)
def score(
    context: typer.Context,
    project: ProjectFile,
    file: Annotated[
        Path,
        typer.Argument(
            metavar="NEW_FILE", help="A table of new sites, or a folder of Parquet files."
        ),
    ],
    out: Out = None,
    stream: Annotated[
        bool, typer.Option("--stream", help="Score Parquet in batches, even if it fits in memory.")
    ] = False,
    cluster: Annotated[
        str | None,
        typer.Option(
            metavar="ADDRESS",
            help="Score Parquet on this Dask cluster. The project's sites are sent to it.",
        ),
    ] = None,
) -> None:
    """Score the sites in NEW_FILE with the model of a saved PROJECT.

    Each gets a score, the rank that it would take, its most similar known sites, and a warning if
    it is unlike anything seen. A project that learns from results adds forecasts. Parquet that does
    not fit in memory is scored in batches.
    """
    from ordmetric_core.cli.score_batches import data_to_stream, score_in_batches

    check_targets([project, file], out, None)
    choices = reading_choices(context)
    flag = "--cluster" if cluster is not None else "--stream" if stream else None
    if data := data_to_stream(file, out, flag):
        if choices.keys() & {"leave_out", "missing", "roles"}:
            fact = "--leave-out, --missing and --role do not work on Parquet in batches."
            raise InputError(fact, "Leave them out: the project's own missing values apply.")
        score_in_batches(project, data, choices, out, cluster)
    else:
        _score_at_once(project, file, choices, out)


def _score_at_once(project: Path, file: Path, choices: dict[str, Any], out: Path | None) -> None:
    from ordmetric_core.ranking.new_sites import read_beside
    from ordmetric_core.reporting.lists.listings import ScoredList
    from ordmetric_core.results.notices import table_notices
    from ordmetric_core.sites.loading import read_sites

    study = ranked_project(project)
    ranking = study.ranking
    with show_progress(f"Reading {file.name}"):
        table = read_beside(ranking.sites, partial(read_sites, file), **choices)
    with show_progress("Scoring") as advance:
        scored = study.score_new(table, advance)
    print_messages([*table_notices(scored.sites.messages, ranking), *scored.messages])
    deliver(ScoredList(scored, study), out)
