"""``ordmetric enrich``."""

from pathlib import Path
from typing import Annotated

import typer

from ordmetric_core.cli.inputs import LAYERS, TABLES, Inputs
from ordmetric_core.cli.options import (
    READING,
    Out,
    sharing,
)
from ordmetric_core.cli.output import check_targets, deliver, print_messages
from ordmetric_core.cli.progress import show_progress
from ordmetric_core.cli.shortlist_options import StoresWhere, condition_from
from ordmetric_core.errors import InputError


@sharing(READING, TABLES, LAYERS)
def enrich(
    context: typer.Context,
    file: Annotated[Path | None, typer.Argument(metavar="FILE", help="A table of sites.")] = None,
    hexagons: Annotated[
        int | None,
        typer.Option(
            metavar="RESOLUTION", help="In place of FILE, cover the layers with H3 cells."
        ),
    ] = None,
    stores_where: StoresWhere = None,
    out: Out = None,
) -> None:
    """Add features from what lies around each site in FILE.

    From points: counts, their shares, and the distance to the nearest. From areas: sums and means.
    """
    from ordmetric_core.features.hexagons import cover
    from ordmetric_core.features.surroundings import check_placed
    from ordmetric_core.planning.rules import Rules
    from ordmetric_core.project.settings import Settings
    from ordmetric_core.project.surroundings import derived
    from ordmetric_core.reporting.lists.listings import Unranked
    from ordmetric_core.sites.combining import combine, store_condition

    inputs = Inputs(context)
    if (file is None) == (hexagons is None):
        raise InputError("Give either a FILE of sites, or --hexagons with a resolution such as 9.")
    check_targets([file, *inputs.paths], out, None)
    recipe, layers = inputs.recipe, dict(inputs.layers)
    if not (
        layers or (file and (recipe.own_stores or inputs.given.keys() & {"address", "candidates"}))
    ):
        raise InputError("Say what lies around the sites, with --pois, --areas or --streets.")
    with show_progress(f"Reading {file.name}" if file else "Laying out hexagons"):
        parts = [it.part for it in inputs.files(file)] if file else []
        data = list(layers.values())
        sites = (
            inputs.placed(combine(parts)) if file else cover(data[0].bounds, hexagons or 0, data)
        )
    stores = (
        condition_from("--stores-where", stores_where) if stores_where else store_condition(parts)
    )
    if recipe.own_stores and not (stores and stores.holds(sites).any()):
        raise InputError("--own-stores needs existing stores. Use --stores-where or --candidates.")
    if layers or recipe.own_stores:
        check_placed(sites)
        settings = Settings(
            shortlist=Rules(store_condition=stores), layers=tuple(layers), recipe=recipe
        )
        with show_progress("Looking around each site"):
            sites = derived(sites, settings, layers.__getitem__)[0]
    print_messages(sites.notices)
    deliver(Unranked(sites), out)
