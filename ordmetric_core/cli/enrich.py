"""``ordmetric enrich``."""

from pathlib import Path
from typing import Annotated

import typer

from ordmetric_core.cli.options import (
    Crs,
    Decimal,
    Encoding,
    NumberRows,
    Out,
    Sheet,
    column_option,
    reading_choices,
    split,
)
from ordmetric_core.cli.output import check_targets, deliver, print_messages
from ordmetric_core.cli.progress import show_progress
from ordmetric_core.errors import InputError


def enrich(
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
    groups: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Your own table of OpenStreetMap tags.")
    ] = None,
    crs: Crs = None,
    sheet: Sheet = None,
    decimal: Decimal = None,
    encoding: Encoding = None,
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
    for source in filter(None, (file, pois)):
        check_targets(source, out, None)
    try:
        radii = tuple(map(float, split(radius)))
    except ValueError:
        raise InputError("--radius takes numbers of metres, such as 250,1000.") from None
    recipe = Recipe(radii, square_km=not radii)
    with show_progress(f"Reading {pois.name}"):
        points = read_points(pois, category=category, crs=crs, groups=groups)
    choices = reading_choices(crs, sheet, decimal, encoding, number_rows)
    with show_progress(f"Reading {file.name}" if file else "Laying out hexagons"):
        sites = read_sites(file, **choices) if file else cover(points.bounds, hexagons or 0)
    with show_progress("Looking around each site"):
        enriched = enrich_sites(sites, points, recipe)
    print_messages([*points.notices, *enriched.notices])
    deliver(Unranked(enriched), out)
