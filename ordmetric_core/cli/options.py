"""Options that several commands share, and reading their values."""

import inspect
from collections.abc import Callable, Mapping
from functools import wraps
from pathlib import Path
from typing import Annotated, Any, get_args

import typer

from ordmetric_core.errors import InputError
from ordmetric_core.wording import split

Out = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Write here; the ending picks the format.")
]
ProjectFile = Annotated[Path, typer.Argument(metavar="PROJECT", help="A saved project file.")]


def option(kind: Any, metavar: str, help: str, *flags: str) -> Any:
    return Annotated[kind | None, typer.Option(*flags, metavar=metavar, help=help)]


def switch(flag: str, help: str) -> Any:
    return Annotated[bool, typer.Option(flag, help=help)]


Levels = option(list[str], "COLUMN=A,B,C", "A column's levels, lowest first. Can be repeated.")
COLUMNS = {
    "features": option(list[str], "A,B", "The columns to rank by."),
    "outcome": option(str, "COLUMN", "A known result, never used to rank."),
    "id": option(str, "COLUMN", "The sites' ids."),
    "lat": option(str, "COLUMN", "The latitudes."),
    "lon": option(str, "COLUMN", "The longitudes."),
    "levels": Levels,
}
READING = {
    "crs": option(
        str, "CODE", 'The system of projected coordinates, such as EPSG:27700, or "none".'
    ),
    "sheet": option(str, "NAME", "The sheet, the layer, or the file in an archive."),
    "decimal": option(list[str], "[COLUMN=]MARK", 'The decimal mark, "." or ",". Can be repeated.'),
    "encoding": option(str, "NAME", "A text file's encoding, such as cp1252."),
    "headings": option(str, "ROWS", "The heading rows, such as 4 or 4-5."),
    "leave_out": option(list[str], "ROWS", "Rows that are no sites, such as 7,12-14."),
    "keep": option(list[str], "ROWS", "Rows that are sites, though they look like totals."),
    "missing": option(list[str], "COLUMN=VALUE", "A value that means no data. Can be repeated."),
    "roles": option(list[str], "COLUMN=ROLE", 'A role, such as "feature" or "ignored".', "--role"),
    "number_rows": switch("--number-rows", "Number the rows from 1, in place of the file's ids."),
}
# These go to `read_sites` as they are.
_PLAIN = (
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
    choices = {name: given[name] for name in _PLAIN if name in given}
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
