"""The options for further tables, addresses and layers, and the sites that they give."""

from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import typer

from ordmetric_core.cli.history_options import HISTORY, history_choices
from ordmetric_core.cli.options import (
    by_column,
    given_options,
    option,
    reading_choices,
    switch,
)
from ordmetric_core.cli.output import print_messages
from ordmetric_core.cli.planning_options import COSTS, MARKET
from ordmetric_core.cli.progress import show_progress
from ordmetric_core.errors import InputError
from ordmetric_core.wording import counted, listed, quoted, split, unknown_column

if TYPE_CHECKING:
    from ordmetric_core.features.layer_use import Layer
    from ordmetric_core.features.layers import LayerData
    from ordmetric_core.features.recipe import Recipe
    from ordmetric_core.sites.table import Sites
    from ordmetric_core.study.files import SiteFile
    from ordmetric_core.study.study import Study

TABLES = {
    "candidates": option(
        list[str], "FILE", "A file or sheet of candidates. The first table then holds the stores."
    ),
    "match": option(
        list[str], "THEIRS=FIRST", "A heading of the candidates, and the stores' for it."
    ),
    "address": option(list[str], "COLUMN", "Find missing positions from this column."),
    "places": option(Path, "FILE", "A table of postcodes or places, for --address."),
}
LAYERS = {
    "pois": option(list[Path], "FILE", "A table of points, or an .osm.pbf extract."),
    "pois_sheet": option(str, "NAME", "The sheet or layer of the points."),
    "category": option(str, "COLUMN", "The points' categories."),
    "groups": option(Path, "FILE", "Your own table of OpenStreetMap tags."),
    "areas": option(
        list[Path],
        "FILE",
        "Areas or points with figures. A table with no shapes joins the one before.",
    ),
    "areas_sheet": option(list[str], "NAME", "The sheet or layer of the areas or isochrones."),
    "sum": option(list[str], "COLUMN", "Add this column up in each catchment."),
    "mean": option(list[str], "COLUMN", "Average it there, weighted by the first --sum."),
    "value": option(list[str], "COLUMN", "Take it from the area that the site lies in."),
    "radius": option(list[str], "METRES", "Radii of catchments, in place of the square kilometre."),
    "streets": option(Path, "FILE", "An .osm.pbf extract, for travel times and maps."),
    "walk": option(list[str], "MINUTES", "A catchment on foot."),
    "drive": option(list[str], "MINUTES", "A catchment by car."),
    "speeds": option(Path, "FILE", "Your own table of speeds: street, town, country."),
    "isochrones": option(list[Path], "FILE", "The sites' own catchments, as areas."),
    "own_stores": switch("--own-stores", "Add the distance to the nearest existing store."),
}
_FILES = (
    "competitors",
    "visits",
    "pois",
    "groups",
    "areas",
    "streets",
    "speeds",
    "isochrones",
    "places",
    "candidates",
    "history",
    "city",
    "city_layer",
    "logo",
    "template",
)
_NEEDS = {
    **dict.fromkeys(("sum", "mean", "value"), ("areas", "pois")),
    **dict.fromkeys(("walk", "drive", "speeds"), ("streets", "pois")),
    **dict.fromkeys(("pois_sheet", "category", "groups"), ("pois", "streets")),
    **dict.fromkeys(("radius", "isochrones"), ("pois", "areas", "streets")),
    **dict.fromkeys(MARKET, ("demand",)),
    **dict.fromkeys(COSTS, ("margin",)),
    **dict.fromkeys(("classes", "lower_is_better"), ("learn_from",)),
    **dict.fromkeys(HISTORY, ("history",)),
    "areas_sheet": ("areas", "isochrones"),
    "demand": ("areas", "pois"),
    "competitor_size": ("competitors",),
    "visit_count": ("visits",),
    "match": ("candidates",),
    "places": ("address",),
    "address": ("places", "streets", "pois"),
}


class Inputs:
    def __init__(self, context: typer.Context) -> None:
        self.given, self.choices = given_options(context), reading_choices(context)
        for name, needed in sorted(_NEEDS.items()):
            if name in self.given and not self.given.keys() & needed:
                raise InputError(
                    f"--{name.replace('_', '-')} needs --{needed[0]}. Add that, or leave it out."
                )

    @property
    def paths(self) -> list[Path | None]:
        return [path for name in _FILES for path in self._paths(name)]

    def study(self, file: Path | None) -> "Study":
        """Of the tables or else of hexagons, with the layers."""
        from ordmetric_core.features.hexagons import cover
        from ordmetric_core.study.combining import combine
        from ordmetric_core.study.study import Study

        held, history = [data for _, data in self.layers], self.given.get("history")
        is_one_table = (
            file
            and history
            and Path(history).resolve() == file.resolve()
            and not self.given.keys() & {"history_sheet", "candidates"}
        )
        with show_progress(f"Reading {file.name}" if file else "Laying out hexagons"):
            if file and is_one_table:
                study = Study.of_history(self.files(file)[0], **history_choices(self.given))
            elif file:
                files = self.files(file)
                study = Study.of_files(files, self.placed(combine(files)))
            else:
                study = Study(cover(held[0].bounds, self.given["hexagons"], held))
        if history and not is_one_table:
            with show_progress(f"Reading {Path(history).name}"):
                study = study.with_history(Path(history), **history_choices(self.given))
        for layer, data in self.layers:
            study = study.with_layer_data(
                layer.changed(name=study.free_layer_name(layer.name)), data
            )
        return study.with_settings(recipe=self.recipe)

    def files(self, file: Path) -> "list[SiteFile]":
        from ordmetric_core.reading.schema import Schema
        from ordmetric_core.study.files import CANDIDATES, STORES, read_file

        first = read_file(file, self._choices_for_sites(file))
        shared: dict[str, Any] = {
            name: self.choices[name] for name in ("crs", "encoding") if name in self.choices
        }
        matches = dict(by_column("--match", '"Site ID=Store No"', self.given.get("match")))
        files = [first]
        for text in self.given.get("candidates", ()):
            is_sheet = not Path(text).exists() and len(first.table.parts) > 1
            shared["earlier"] = first.schema.fitted(first.sites.schema)
            more = (
                replace(first, schema=Schema(sheet=text, **shared))
                if is_sheet
                else read_file(Path(text), shared)
            )
            own = {name: it for name, it in matches.items() if name in more.sites.frame.columns}
            is_taken = more.title in [it.title for it in files]
            files.append(
                more.placed(
                    f"{more.title} {len(files) + 1}" if is_taken else more.title, CANDIDATES, own
                )
            )
        for name in matches.keys() - {name for it in files for name in it.matches}:
            raise unknown_column(name, list(files[-1].sites.frame.columns))
        return [first.placed(first.title, STORES, {}), *files[1:]] if files[1:] else files

    def placed(self, sites: "Sites") -> "Sites":
        """With the positions that --address finds."""
        from ordmetric_core.features.surroundings import Surroundings
        from ordmetric_core.geo.addresses import first_matches
        from ordmetric_core.sites import found_positions as found

        if "address" not in self.given or not len(rows := found.unplaced_rows(sites)):
            return sites
        texts = found.address_texts(sites, self.given["address"], rows)
        if not (finders := Surroundings(self.layers, self.recipe).finders):
            raise InputError("--address needs --places, or an extract as --streets.")
        matches = first_matches(texts, finders)
        for how in sorted(set(matches.how)):
            ids = sites.keys[rows[[it == how for it in matches.how]]]
            words = f"{counted(len(ids), 'site')} ({listed(map(quoted, ids))})"
            print_messages([f"{how[0].upper()}{how[1:]}: {words}."])
        return found.with_matches(sites, rows, texts, matches)

    @cached_property
    def recipe(self) -> "Recipe":
        from ordmetric_core.features.recipe import Recipe
        from ordmetric_core.sites.lengths import typed_length
        from ordmetric_core.sites.loading import read_sites

        radii, walks, drives = (
            tuple(typed_length(None, text, unit) for text in split(self.given.get(name)))
            for name, unit in (("radius", "m"), ("walk", "min"), ("drive", "min"))
        )
        speeds = (
            read_sites(Path(self.given["speeds"]), id=False).frame.to_numpy().tolist()
            if "speeds" in self.given
            else ()
        )
        is_plain = not (radii or walks or drives or "isochrones" in self.given)
        own_stores = bool(self.given.get("own_stores"))
        return Recipe(
            radii,
            is_plain,
            walks=walks,
            drives=drives,
            own_stores=own_stores,
            speeds=tuple(speeds),
            expected_demand=bool(self.given.get("expected_demand")),
        )

    @cached_property
    def layers(self) -> "list[tuple[Layer, LayerData]]":
        from ordmetric_core.cli.layer_files import read_layers

        return read_layers(self.given, self.choices, self._paths)

    def _choices_for_sites(self, file: Path) -> dict[str, Any]:
        """Without those that name a column which only a layer has."""
        from ordmetric_core.cli.layer_files import headings_of, named_columns, narrowed

        named = named_columns(self.choices)
        if not (named and self.given.keys() & {"areas", "pois"}):
            return self.choices
        sheets = [*self.given.get("areas_sheet", ()), self.given.get("pois_sheet")]
        theirs = {
            name
            for path in (*self._paths("areas"), *self._paths("pois"))
            for name in headings_of(path, sheets)
        }
        own = headings_of(file, [self.choices.get("sheet")])
        return narrowed(self.choices, named - (theirs - own))

    def _paths(self, name: str) -> list[Path]:
        given = self.given.get(name, ())
        return list(map(Path, [given] if isinstance(given, str | Path) else given))
