"""``ordmetric export``."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ordmetric_core.cli.options import AllSites, Client, Out, ProjectFile, Title, with_title
from ordmetric_core.cli.output import (
    check_targets,
    check_writable_as,
    deliver_engagement,
    pick_shortlist,
    print_messages,
)
from ordmetric_core.cli.progress import show_progress
from ordmetric_core.cli.shortlist_options import AllowOutside
from ordmetric_core.errors import InputError

if TYPE_CHECKING:
    from ordmetric_core.project.analysis import Analysis
    from ordmetric_core.ranking.ranking import Ranking


def export(
    project: ProjectFile,
    out: Out = None,
    all_sites: AllSites = False,
    scenario: Annotated[
        str | None, typer.Option(metavar="NAME", help="Use this saved scenario.")
    ] = None,
    allow_outside: AllowOutside = False,
    title: Title = None,
    client: Client = None,
) -> None:
    """Rank a saved PROJECT again, and write its list, report, map or figures.

    Where the project has a shortlist, a table holds the picks. The project is not changed.
    """
    check_targets([project], out, None, documents=True)
    analysis = saved_analysis(project, scenario)
    settings = with_title(analysis.settings, title, client)
    if allow_outside:
        settings = replace(settings, shortlist=replace(settings.shortlist, allow_outside=True))
    analysis = replace(analysis, settings=settings)
    ranking = saved_ranking(analysis)
    check_writable_as(ranking.sites, out)
    print_messages([*ranking.notices, *ranking.shortcuts])
    try:
        engagement = pick_shortlist(analysis, ranking)
    except InputError as error:
        if not all_sites:
            raise InputError(f"{error} --all-sites exports without a shortlist.") from error
        print_messages([f"There is no shortlist. {error}"])
        engagement = analysis.engagement(ranking)
    deliver_engagement(analysis, engagement, out, all_sites)


def saved_analysis(path: Path, scenario_name: str | None = None) -> "Analysis":
    """The project as it stands, or one of its scenarios."""
    from ordmetric_core.project.analysis import Analysis
    from ordmetric_core.project.file import Project
    from ordmetric_core.project.improvements import improvement_notice
    from ordmetric_core.project.scenarios import find_scenario

    project = Project(path)
    project.check()
    if notice := improvement_notice(project):
        print_messages([notice])
    analysis = Analysis.of(project, project.read())
    if scenario_name is None:
        return analysis
    scenario = find_scenario(project, scenario_name)
    print_messages(scenario.lacking(analysis.sites))
    return scenario.analysis(analysis)


def saved_ranking(analysis: "Analysis") -> "Ranking":
    with show_progress("Ranking the project's sites"):
        return analysis.rank()
