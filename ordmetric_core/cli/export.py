"""``ordmetric export``."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ordmetric_core.cli.options import AllSites, Client, Out, ProjectFile, Title, report_settings
from ordmetric_core.cli.output import (
    check_targets,
    check_writable_as,
    deliver_engagement,
    pick_shortlist,
    print_messages,
)
from ordmetric_core.cli.progress import show_progress
from ordmetric_core.errors import InputError

if TYPE_CHECKING:
    from ordmetric_core.project.engagement import Engagement

_RANKING = "Ranking the project's sites"


def export(
    project: ProjectFile,
    out: Out = None,
    all_sites: AllSites = False,
    scenario: Annotated[
        str | None, typer.Option(metavar="NAME", help="Use this saved scenario.")
    ] = None,
    title: Title = None,
    client: Client = None,
) -> None:
    """Rank a saved PROJECT again, and write its list, report, map or figures.

    Where the project has a shortlist, a table holds the picks. The project is not changed.
    """
    check_targets(project, out, None, documents=True)
    engagement = saved_engagement(project, scenario)
    engagement.settings = {**engagement.settings, **report_settings(title, client)}
    check_writable_as(engagement.ranking.sites, out)
    print_messages([*engagement.ranking.notices, *engagement.ranking.shortcuts])
    try:
        pick_shortlist(engagement)
    except InputError as error:
        if not all_sites:
            raise InputError(f"{error} --all-sites exports without a shortlist.") from error
        print_messages([f"There is no shortlist. {error}"])
    deliver_engagement(engagement, out, all_sites)


def saved_engagement(path: Path, scenario_name: str | None = None) -> "Engagement":
    """The project as it stands, or one of its scenarios, with no shortlist picked yet."""
    from ordmetric_core.project.engagement import Engagement
    from ordmetric_core.project.file import Project
    from ordmetric_core.project.saved_ranking import saved_ranking
    from ordmetric_core.project.scenarios import find_scenario

    project = Project(path)
    project.check()
    state = project.read()
    if scenario_name is None:
        with show_progress(_RANKING):
            return Engagement(saved_ranking(project), state.name, state.marks, state.settings)
    scenario, sites = find_scenario(project, scenario_name), project.load_sites()
    print_messages(scenario.lacking(sites))
    name, settings = f"{state.name} ({scenario.name})", state.settings | scenario.settings
    with show_progress(_RANKING):
        return Engagement(scenario.rank(sites), name, scenario.marks, settings)
