"""``ordmetric score``."""

from pathlib import Path
from typing import Annotated

import typer

from ordmetric_core.cli.export import saved_engagement
from ordmetric_core.cli.options import (
    Crs,
    Decimal,
    Encoding,
    NumberRows,
    Out,
    ProjectFile,
    Sheet,
    reading_choices,
)
from ordmetric_core.cli.output import check_targets, deliver, report
from ordmetric_core.errors import OpenQuestionError


def score(
    project: ProjectFile,
    file: Annotated[Path, typer.Argument(metavar="NEW_FILE", help="A table of new sites.")],
    crs: Crs = None,
    sheet: Sheet = None,
    decimal: Decimal = None,
    encoding: Encoding = None,
    number_rows: NumberRows = False,
    out: Out = None,
) -> None:
    """Score the sites in NEW_FILE with the model of a saved PROJECT.

    Each gets a score, the rank that it would take, its most similar known sites, and a warning if
    it is unlike anything seen.
    """
    from ordmetric_core.project.file import Project
    from ordmetric_core.project.surroundings import enrich_new_sites
    from ordmetric_core.ranking.new_sites import NewSites
    from ordmetric_core.reporting.delivered_list import ScoredList
    from ordmetric_core.sites.placing import system_used
    from ordmetric_core.sites.reading import read_sites
    from ordmetric_core.sites.systems import NO_MAP

    for source in (project, file):
        check_targets(source, out, None)
    choices = reading_choices(crs, sheet, decimal, encoding, number_rows)
    engagement = saved_engagement(project)
    ranking = engagement.ranking
    try:
        table = read_sites(file, **choices)
    except OpenQuestionError as question:
        known = ranking.sites
        system = system_used(known.source_notices) if known.has_positions else NO_MAP
        if question.argument != "crs" or crs is not None or system is None:
            raise
        table = read_sites(file, crs=system, **choices)
    scored = NewSites(ranking, enrich_new_sites(Project(project), ranking.sites, table))
    report([*scored.sites.notices, *scored.notices])
    deliver(ScoredList(scored, engagement), out)
