"""``ordmetric rank``."""

from pathlib import Path
from typing import Annotated

import typer

from ordmetric_core.cli.options import (
    Crs,
    Decimal,
    Encoding,
    Levels,
    NumberRows,
    Out,
    Sheet,
    column_option,
    level_orders,
    project_name,
    reading_choices,
    split,
)
from ordmetric_core.cli.output import check_targets, deliver, report
from ordmetric_core.errors import InputError


def _ids(help: str) -> typer.models.OptionInfo:
    return typer.Option(metavar="ID,ID", help=help)


def rank(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A table with one site a row.")],
    good: Annotated[list[str] | None, _ids("Sites that are certainly good.")] = None,
    kind: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME=ID,ID", help="Good sites of one kind. Repeat for each kind."),
    ] = None,
    bad: Annotated[list[str] | None, _ids("Sites that are certainly bad.")] = None,
    neutral: Annotated[list[str] | None, _ids("Middling sites.")] = None,
    learn_from: Annotated[
        str | None, column_option("Learn from these classes or numbers, in place of marks.")
    ] = None,
    classes: Annotated[
        list[str] | None, typer.Option(metavar="A,B", help="That column's classes, worst first.")
    ] = None,
    lower_is_better: Annotated[
        bool, typer.Option("--lower-is-better", help="That column's low values are the best.")
    ] = False,
    method: Annotated[str, typer.Option(metavar="NAME", help="The ranking method.")] = "auto",
    no_position: Annotated[
        bool, typer.Option("--no-position", help="Do not let position shape the ranking.")
    ] = False,
    more_is_better: Annotated[
        list[str] | None, typer.Option(metavar="A,B", help="Features of which more is better.")
    ] = None,
    less_is_better: Annotated[
        list[str] | None, typer.Option(metavar="A,B", help="Features of which less is better.")
    ] = None,
    features: Annotated[
        list[str] | None, typer.Option(metavar="A,B", help="The columns to rank by.")
    ] = None,
    outcome: Annotated[str | None, column_option("A known result, never used to rank.")] = None,
    id: Annotated[str | None, column_option("The sites' ids.")] = None,
    lat: Annotated[str | None, column_option("The latitudes.")] = None,
    lon: Annotated[str | None, column_option("The longitudes.")] = None,
    levels: Levels = None,
    crs: Crs = None,
    sheet: Sheet = None,
    decimal: Decimal = None,
    encoding: Encoding = None,
    number_rows: NumberRows = False,
    out: Out = None,
    save: Annotated[
        Path | None, typer.Option(metavar="PROJECT", help="Also save a new project file.")
    ] = None,
) -> None:
    """Rank every site in FILE, best first.

    The result is CSV on standard output, unless --out is given. Columns that are not named are
    guessed.
    """
    from ordmetric_core.project.file import Project
    from ordmetric_core.ranking.api import rank_sites
    from ordmetric_core.sites.reading import read_sites

    options: dict[str, object] = {}
    if learn_from is not None:
        options["learn_from"] = learn_from
        options |= {"classes": split(classes) or None, "higher_is_better": not lower_is_better}
    elif classes or lower_is_better:
        raise InputError("--classes and --lower-is-better describe a column. Add --learn-from.")
    elif not good and not kind:
        raise InputError("Name some good sites with --good, or a column with --learn-from.")
    if no_position:
        options["position"] = False
    if directions := _directions(split(more_is_better), split(less_is_better)):
        options["directions"] = directions
    if (no_position or directions) and (method != "auto" or learn_from is not None):
        raise InputError(
            '--no-position, --more-is-better and --less-is-better belong to the method "auto". '
            "Leave them out, or leave out --method and --learn-from."
        )
    good_by_kind = _good_by_kind(split(good), kind or [])
    check_targets(file, out, save)

    named_features = None if features is None else split(features)
    sites = read_sites(
        file,
        lat=lat,
        lon=lon,
        features=named_features,
        ordinal=level_orders(levels),
        outcome=outcome,
        **reading_choices(crs, sheet, decimal, encoding, number_rows, id),
    )
    ranking = rank_sites(
        sites,
        good=good_by_kind,
        bad=split(bad),
        neutral=split(neutral),
        method=method,
        options=options,
    )
    report([*sites.notices, *ranking.notices])

    deliver(ranking, out)
    if save is not None:
        settings: dict[str, object] = {"method": method}
        if options:
            settings = {"method": ranking.method, "options": {ranking.method: options}}
        Project.create(save, project_name(file), ranking.sites, ranking.marks, settings)
        report([f'Saved the project as "{save}".'])


def _good_by_kind(unnamed: list[str], kinds: list[str]) -> dict[str, list[str]]:
    good = {"": unnamed}
    for text in kinds:
        name, _, ids = text.partition("=")
        if not name.strip() or not split([ids]):
            raise InputError(f'--kind "{text}" needs a name and ids, as in --kind mall=12,40.')
        good.setdefault(name, []).extend(split([ids]))
    return good


def _directions(more: list[str], less: list[str]) -> dict[str, int]:
    if both := [name for name in more if name in less]:
        raise InputError(
            f'"{both[0]}" is in both --more-is-better and --less-is-better. Take it out of one.'
        )
    return dict.fromkeys(more, 1) | dict.fromkeys(less, -1)
