"""Options that several commands share, and reading their values."""

import csv
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from ordmetric_core.errors import InputError

if TYPE_CHECKING:
    from ordmetric_core.project.settings import Settings

Out = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Write here; the ending picks the format.")
]
ProjectFile = Annotated[Path, typer.Argument(metavar="PROJECT", help="A saved project file.")]
AllSites = Annotated[
    bool, typer.Option("--all-sites", help="List every site, not only the shortlist's picks.")
]
Title = Annotated[str | None, typer.Option(metavar="TEXT", help="The deliverables' title.")]
Client = Annotated[str | None, typer.Option(metavar="NAME", help="Whom they are for.")]
Crs = Annotated[
    str | None,
    typer.Option(
        metavar="CODE", help='The system of projected coordinates, such as EPSG:27700, or "none".'
    ),
]
Sheet = Annotated[str | None, typer.Option(metavar="NAME", help="The sheet or layer to read.")]
Decimal = Annotated[str | None, typer.Option(metavar="MARK", help='The decimal mark: "." or ",".')]
Encoding = Annotated[
    str | None, typer.Option(metavar="NAME", help="A text file's encoding, such as cp1252.")
]
NumberRows = Annotated[
    bool, typer.Option("--number-rows", help="Number the rows from 1, in place of the file's ids.")
]
Levels = Annotated[
    list[str] | None,
    typer.Option(metavar="COLUMN=A,B,C", help="A column's levels, lowest first. Can be repeated."),
]


def reading_choices(
    crs: str | None,
    sheet: str | None,
    decimal: str | None,
    encoding: str | None,
    number_rows: bool,
    id: str | None = None,
) -> dict[str, Any]:
    """The arguments of `read_sites` for the options that were given."""
    if number_rows and id is not None:
        raise InputError("--id and --number-rows both say what the ids are. Leave one of them out.")
    choices = {"crs": crs, "sheet": sheet, "decimal": decimal, "encoding": encoding}
    everything = choices | {"id": False if number_rows else id}
    return {name: value for name, value in everything.items() if value is not None}


def level_orders(levels: list[str] | None) -> dict[str, list[str]] | None:
    """The `ordinal` argument of `read_sites`."""
    orders: dict[str, list[str]] = {}
    for text in levels or []:
        name, _, order = (part.strip() for part in text.partition("="))
        if not name or len(split([order])) < 2:
            raise InputError(
                f'--levels "{text}" needs a column and its levels, lowest first, as in '
                "--levels view=yard,street,sea."
            )
        if name in orders:
            raise InputError(f'--levels is given twice for "{name}". List its levels once.')
        orders[name] = split([order])
    return orders or None


def with_title(settings: "Settings", title: str | None, client: str | None) -> "Settings":
    return replace(
        settings,
        report_title=settings.report_title if title is None else title.strip(),
        report_client=settings.report_client if client is None else client.strip(),
    )


def ids_option(help: str) -> typer.models.OptionInfo:
    return typer.Option(metavar="ID,ID", help=help)


def column_option(help: str) -> typer.models.OptionInfo:
    return typer.Option(metavar="COLUMN", help=help)


def split(values: list[str] | None) -> list[str]:
    """The items of comma-separated lists. An item that holds a comma is in double quotes."""
    rows = csv.reader(
        (line for value in values or [] for line in value.splitlines()), skipinitialspace=True
    )
    return [item.strip() for row in rows for item in row if item.strip()]


def project_name(file: Path) -> str:
    return Path(file.name.removesuffix(".gz")).stem.strip() or "Sites"
