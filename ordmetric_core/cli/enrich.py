"""``ordmetric enrich``."""

from pathlib import Path
from typing import Annotated

import typer

from ordmetric_core.cli.inputs import LAYERS, TABLES, Inputs
from ordmetric_core.cli.options import READING, Out, sharing
from ordmetric_core.cli.output import check_targets, deliver, print_messages
from ordmetric_core.cli.planning_options import STORES, with_stores
from ordmetric_core.cli.progress import show_progress
from ordmetric_core.errors import InputError


@sharing(STORES, TABLES, LAYERS, READING)
def enrich(
    context: typer.Context,
    file: Annotated[Path | None, typer.Argument(metavar="FILE", help="A table of sites.")] = None,
    hexagons: Annotated[
        int | None,
        typer.Option(
            metavar="RESOLUTION", help="In place of FILE, cover the layers with H3 cells."
        ),
    ] = None,
    out: Out = None,
) -> None:
    """Add features from what lies around each site in FILE.

    From points: counts, their shares, and the distance to the nearest. From areas: sums and means.
    """
    from ordmetric_core.reporting.lists.listings import Unranked

    inputs = Inputs(context)
    if (file is None) == (hexagons is None):
        raise InputError("Give either a FILE of sites, or --hexagons with a resolution such as 9.")
    check_targets([file, *inputs.paths], out, None)
    if not (
        inputs.layers or (file and inputs.given.keys() & {"address", "candidates", "own_stores"})
    ):
        raise InputError("Say what lies around the sites, with --pois, --areas or --streets.")
    study = with_stores(inputs.study(file), inputs.given)
    with show_progress("Looking around each site"):
        sites = study.sites
    if study.spec.recipe.own_stores and not study.is_store.any():
        raise InputError("--own-stores needs existing stores. Use --stores-where or --candidates.")
    print_messages(study.messages)
    deliver(Unranked(sites), out)
