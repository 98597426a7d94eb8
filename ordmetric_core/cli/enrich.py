"""``ordmetric enrich``."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from ordmetric_core.cli.options import (
    Crs,
    Decimal,
    Encoding,
    Headings,
    Keep,
    LeaveOut,
    Missing,
    NumberRows,
    Out,
    Roles,
    Sheet,
    column_option,
    reading_choices,
    split,
)
from ordmetric_core.cli.output import check_targets, deliver, print_messages
from ordmetric_core.cli.progress import show_progress
from ordmetric_core.errors import InputError, OpenQuestionError


def enrich(
    context: typer.Context,
    pois: Annotated[
        Path, typer.Option(metavar="FILE", help="A table of points, or an .osm.pbf extract.")
    ],
    file: Annotated[Path | None, typer.Argument(metavar="FILE", help="A table of sites.")] = None,
    radius: Annotated[
        list[str] | None,
        typer.Option(metavar="METRES", help="Count within these; by default a square kilometre."),
    ] = None,
    hexagons: Annotated[
        int | None,
        typer.Option(
            metavar="RESOLUTION", help="In place of FILE, cover the points with H3 cells."
        ),
    ] = None,
    category: Annotated[str | None, column_option("The points' categories.")] = None,
    pois_sheet: Annotated[
        str | None, typer.Option(metavar="NAME", help="The sheet or layer of the points.")
    ] = None,
    groups: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Your own table of OpenStreetMap tags.")
    ] = None,
    crs: Crs = None,
    sheet: Sheet = None,
    decimal: Decimal = None,
    encoding: Encoding = None,
    headings: Headings = None,
    leave_out: LeaveOut = None,
    keep: Keep = None,
    missing: Missing = None,
    roles: Roles = None,
    number_rows: NumberRows = False,
    out: Out = None,
) -> None:
    """Add features from the points of interest around each site in FILE.

    For each category: counts, shares of the count, and the distance to the nearest.
    """
    from ordmetric_core.features.hexagons import cover
    from ordmetric_core.features.points_of_interest import read_points
    from ordmetric_core.features.recipe import Recipe
    from ordmetric_core.features.surroundings import enrich_sites
    from ordmetric_core.reporting.lists.listings import Unranked
    from ordmetric_core.sites.loading import read_sites

    if (file is None) == (hexagons is None):
        raise InputError("Give either a FILE of sites, or --hexagons with a resolution such as 9.")
    check_targets([file, pois, groups], out, None)
    try:
        radii = tuple(map(float, split(radius)))
    except ValueError:
        raise InputError("--radius takes numbers of metres, such as 250,1000.") from None
    recipe = Recipe(radii, square_km=not radii)
    with show_progress(f"Reading {pois.name}"):
        try:
            points = read_points(pois, category=category, crs=crs, groups=groups, sheet=pois_sheet)
        except OpenQuestionError as question:
            hint = question.message.hint.replace("--sheet", "--pois-sheet")
            raise InputError(replace(question.message, hint=hint)) from None
    choices = reading_choices(context)
    with show_progress(f"Reading {file.name}" if file else "Laying out hexagons"):
        sites = read_sites(file, **choices) if file else cover(points.bounds, hexagons or 0)
    with show_progress("Looking around each site"):
        enriched = enrich_sites(sites, points, recipe)
    print_messages([*points.notices, *enriched.notices])
    deliver(Unranked(enriched), out)
