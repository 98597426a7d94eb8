"""``ordmetric export``."""

from typing import Annotated

import typer

from ordmetric_core.cli.delivery_options import DELIVERY, with_delivery
from ordmetric_core.cli.options import Out, ProjectFile, given_options, sharing
from ordmetric_core.cli.output import check_targets, deliver_study
from ordmetric_core.cli.planning_options import AllowOutside


@sharing(DELIVERY, {"allow_outside": AllowOutside})
def export(
    context: typer.Context,
    project: ProjectFile,
    out: Out = None,
    scenario: Annotated[
        str | None, typer.Option(metavar="NAME", help="Use this saved scenario.")
    ] = None,
) -> None:
    """Rank a saved PROJECT again, and write its list, report, deck, map or figures.

    Where the project has a shortlist, a table holds the picks. The project is not changed.
    """
    from ordmetric_core.storage.scenarios import find_scenario
    from ordmetric_core.study.study import Study

    check_targets([project], out, None, documents=True)
    study, given = Study.open(project), given_options(context)
    if scenario is not None:
        study = study.with_scenario(find_scenario(study.sources.scenarios, scenario))
    if "allow_outside" in given:
        study = study.with_settings(rules={"allow_outside": True})
    deliver_study(with_delivery(study, given), out, "all_sites" in given, is_saved=True)
