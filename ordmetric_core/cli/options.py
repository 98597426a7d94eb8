"""Options that several commands share, and reading their values."""

import csv
import inspect
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, get_args

import typer

from ordmetric_core.errors import InputError

if TYPE_CHECKING:
    from ordmetric_core.project.settings import Settings
    from ordmetric_core.project.tables import SiteFile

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
Decimal = Annotated[
    list[str] | None,
    typer.Option(metavar="[COLUMN=]MARK", help='The decimal mark, "." or ",". Can be repeated.'),
]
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


def option(kind: Any, metavar: str, help: str, *flags: str) -> Any:
    return Annotated[kind | None, typer.Option(*flags, metavar=metavar, help=help)]


READING = {
    "crs": Crs,
    "sheet": Sheet,
    "decimal": Decimal,
    "encoding": Encoding,
    "headings": option(str, "ROWS", "The heading rows, such as 4 or 4-5."),
    "leave_out": option(list[str], "ROWS", "Rows that are no sites, such as 7,12-14."),
    "keep": option(list[str], "ROWS", "Rows that are sites, though they look like totals."),
    "missing": option(list[str], "COLUMN=VALUE", "A value that means no data. Can be repeated."),
    "roles": option(list[str], "COLUMN=ROLE", 'A role, such as "feature" or "ignored".', "--role"),
    "number_rows": NumberRows,
}


def sharing(*groups: Mapping[str, Any]) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Give a command options that others have too. It reads them from its context."""

    def decorate(command: Callable[..., None]) -> Callable[..., None]:
        own = inspect.signature(command)

        @wraps(command)
        def run(**given: Any) -> None:
            command(**{name: given[name] for name in own.parameters})

        shared = [
            inspect.Parameter(
                name,
                inspect.Parameter.KEYWORD_ONLY,
                default=False if get_args(kind)[0] is bool else None,
                annotation=kind,
            )
            for group in groups
            for name, kind in group.items()
        ]
        run.__signature__ = own.replace(parameters=[*own.parameters.values(), *shared])  # type: ignore[attr-defined]
        run.__annotations__ = command.__annotations__ | {it.name: it.annotation for it in shared}
        return run

    return decorate


def given_options(context: typer.Context) -> dict[str, Any]:
    return {
        name: value
        for name, value in context.params.items()
        if value not in (None, (), []) and value is not False
    }


def reading_choices(context: typer.Context) -> dict[str, Any]:
    """The arguments of `read_sites` for those of a command's options that were given."""
    given = given_options(context)
    if given.get("number_rows") and "id" in given:
        raise InputError("--id and --number-rows both say what the ids are. Leave one of them out.")
    plain = (
        "id",
        "lat",
        "lon",
        "outcome",
        "crs",
        "sheet",
        "encoding",
        "headings",
        "leave_out",
        "keep",
    )
    choices = {name: given[name] for name in plain if name in given}
    choices |= {"id": False} if given.get("number_rows") else {}
    if "features" in given:
        choices["features"] = split(given["features"])
    if orders := level_orders(given.get("levels")):
        choices["ordinal"] = orders
    if "decimal" in given:
        choices["decimal"] = dict(text.rpartition("=")[::2] for text in given["decimal"])
    for name, value in by_column("--missing", "height=-9999", given.get("missing")):
        choices.setdefault("missing", {}).setdefault(name, []).append(value)
    if roles := by_column("--role", "CAP=ignored", given.get("roles")):
        choices["roles"] = dict(roles)
    return choices


def by_column(flag: str, example: str, texts: list[str] | None) -> list[tuple[str, str]]:
    pairs = [(name.strip(), it.strip()) for name, _, it in (t.rpartition("=") for t in texts or ())]
    if not all(name for name, _ in pairs):
        raise InputError(f"{flag} needs a column and a value, as in {flag} {example}.")
    return pairs


def read_given(file: Path, choices: dict[str, Any]) -> "SiteFile":
    from ordmetric_core.project.tables import SiteFile
    from ordmetric_core.reading.files import load_bytes, naming_errors

    with naming_errors(str(file)):
        return SiteFile(str(file), load_bytes(file), choices)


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
