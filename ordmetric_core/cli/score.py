"""``ordmetric score``."""

from pathlib import Path
from typing import Annotated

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
        bool, typer.Option("--stream", help="Score Parquet in batches, even if it is small.")
    ] = False,
    cluster: Annotated[
        str | None,
        typer.Option(
            metavar="ADDRESS",
            help="Score Parquet on this Dask cluster. It is sent the model, and no result.",
        ),
    ] = None,
) -> None:
    """Score the sites in NEW_FILE with the model of a saved PROJECT.

    Each gets a score, the rank that it would take, its most similar known sites, and a warning if
    it is unlike anything seen. A project that learns from results adds forecasts. A large Parquet
    file is scored in batches.
    """
    from ordmetric_core.cli.score_batches import data_to_stream, score_if_quicker, score_in_batches
    from ordmetric_core.reporting.lists.listings import ScoredList
    from ordmetric_core.results.notices import table_notices
    from ordmetric_core.study.files import read_new_sites

    check_targets([project, file], out, None)
    choices = reading_choices(context)
    flag = "--cluster" if cluster is not None else "--stream" if stream else None
    if data := data_to_stream(file, out, flag):
        return score_in_batches(project, data, choices, out, cluster)
    study = ranked_project(project)
    if score_if_quicker(study, file, choices, out):
        return None
    with show_progress(f"Reading {file.name}"):
        table = read_new_sites(study, file, choices)
    with show_progress("Scoring") as advance:
        scored = study.score_new(table, advance)
    print_messages([*table_notices(scored.sites.messages, study.ranking), *scored.messages])
    return deliver(ScoredList(scored, study), out)
