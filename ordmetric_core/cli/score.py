"""``ordmetric score``."""

from pathlib import Path
from typing import Annotated

import typer

from ordmetric_core.cli.options import Out
from ordmetric_core.cli.output import check_targets, deliver, report


def score(
    project: Annotated[Path, typer.Argument(metavar="PROJECT", help="A saved project file.")],
    file: Annotated[Path, typer.Argument(metavar="NEW_FILE", help="A table of new sites.")],
    out: Out = None,
) -> None:
    """Score the sites in NEW_FILE with the model of a saved PROJECT.

    Each gets a score, the rank that it would take, its most similar known sites, and a warning if
    it is unlike anything seen.
    """
    from ordmetric_core.project.file import Project
    from ordmetric_core.project.saved_ranking import saved_ranking
    from ordmetric_core.project.surroundings import enrich_new_sites
    from ordmetric_core.ranking.new_sites import NewSites
    from ordmetric_core.sites.reading import read_sites

    for source in (project, file):
        check_targets(source, out, None)
    table = read_sites(file)
    ranking = saved_ranking(Project(project))
    scored = NewSites(ranking, enrich_new_sites(Project(project), ranking.sites, table))
    report([*scored.sites.notices, *scored.notices])
    deliver(scored, out)
