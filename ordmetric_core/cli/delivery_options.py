"""The options that word and shape what goes to the client."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ordmetric_core.cli.options import by_column, option, switch
from ordmetric_core.wording import split

if TYPE_CHECKING:
    from ordmetric_core.study.study import Study

DELIVERY = {
    "all_sites": switch("--all-sites", "List every site, not only the shortlist's picks."),
    "title": option(str, "TEXT", "The title of the documents and the workbook."),
    "client": option(str, "NAME", "The client whom they are for."),
    "recommendation": option(str, "TEXT", "Your own words, for page one."),
    "currency": option(str, "SIGN", "The currency of results and costs."),
    "label": option(list[str], "COLUMN=TEXT", "The client's name for a column. Can be repeated."),
    "unit": option(list[str], "COLUMN=UNIT", "A column's unit. Can be repeated."),
    "logo": option(Path, "FILE", "A PNG or JPEG logo."),
    "template": option(Path, "FILE", "A PowerPoint template for the deck."),
    "sections": option(list[str], "A,B", "Some of map, money, profiles, why, sure and appendix."),
    "include": option(list[str], "A,B", "What is private by default: notes, results, tiles."),
    "shade": option(str, "COLUMN", "Shade the maps' areas by this column."),
    "size_stores": option(str, "BY", 'Size the maps\' stores by "result" or "gap".'),
}
_AS_GIVEN = ("recommendation", "currency", "logo", "template", "shade", "size_stores")


def with_delivery(study: "Study", given: Mapping[str, Any]) -> "Study":
    choices = {name: given[name] for name in _AS_GIVEN if name in given}
    choices |= {name: split(given[name]) for name in ("sections", "include") if name in given}
    for name, example in (("label", '"pop=Residents"'), ("unit", "size=m²")):
        if name in given:
            choices[f"{name}s"] = dict(by_column(f"--{name}", example, given[name]))
    titles = {name: given[name].strip() for name in ("title", "client") if name in given}
    return (study.with_delivery(**choices) if choices else study).with_settings(**titles)
