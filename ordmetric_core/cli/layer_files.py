"""The layers that a command's options name."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from ordmetric_core.cli.planning_options import weighted
from ordmetric_core.cli.progress import show_progress
from ordmetric_core.errors import InputError, OpenQuestionError
from ordmetric_core.features.layer_reading import read_register
from ordmetric_core.features.layer_use import Layer
from ordmetric_core.features.layers import LayerData
from ordmetric_core.reading.files import load_bytes, naming_errors, read_file
from ordmetric_core.reading.schema import Schema
from ordmetric_core.results.layers import layer_from
from ordmetric_core.storage.folder import project_name
from ordmetric_core.wording import listed, quoted, unknown_column

Options = Mapping[str, Any]
_BY_COLUMN, _AXES = ("missing", "decimal"), ("lat", "lon")


def read_layers(
    given: Options, choices: Options, paths: Callable[[str], list[Path]]
) -> list[tuple[Layer, LayerData]]:
    layers: list[tuple[Layer, LayerData]] = []
    uses = {use: given.get(use[:-1], ()) for use in ("sums", "means", "values")}
    counts_streets = not given.keys() & {"pois", "areas"} and bool(
        given.keys() & {"walk", "drive", "radius"}
    )
    for kind in ("pois", "areas", "isochrones", "streets"):
        held: list[tuple[Layer, LayerData]] = []
        for path in paths(kind):
            if kind == "streets" and path in paths("pois"):
                continue
            outlines = (
                held[-1][1] if held and kind == "areas" and held[-1][1].areas is not None else None
            )
            data = _read(path, kind, given, choices, outlines)
            own: dict[str, Any] = {
                use: tuple(it for it in names if it in data.table and kind != "isochrones")
                for use, names in uses.items()
            }
            counts = kind == "pois" or (kind == "streets" and counts_streets)
            layer = Layer(
                project_name(path.name),
                path.name,
                counts=counts,
                is_catchments=kind == "isochrones",
                **own,
            )
            held.append((layer.after(held.pop()[0]) if data.joins(outlines) else layer, data))
        layers += held
    columns = [name for _, data in layers for name in data.table.columns]
    for name in sorted({name for names in uses.values() for name in names} - set(columns)):
        for found in (it for _, data in layers for it in data.messages):
            if found.column == name:
                raise InputError(replace(found, hint="Name one of those."))
        raise unknown_column(name, columns)
    demand = {weighted(text)[0] for text in given.get("demand", ())}
    for layer, data in layers:
        is_areas = any(layer.source.startswith(path.name) for path in paths("areas"))
        if is_areas and not (
            layer.columns or layer.counts or layer.is_catchments or demand & {*data.amounts}
        ):
            fact = f'Say what to take from "{layer.source}" with --sum, --mean or --value.'
            raise InputError(
                fact, f"It has {listed(map(quoted, data.table.columns)) or 'no columns'}."
            )
    for path in paths("places"):
        with naming_errors(str(path)):
            content = load_bytes(path)
        layers.append(
            (Layer.register(path.name), read_register(content, str(path), choices.get("crs")))
        )
    return layers


def _read(
    path: Path, kind: str, given: Options, choices: Options, outlines: LayerData | None
) -> LayerData:
    own: dict[str, Any] = {"crs": choices.get("crs"), "groups": given.get("groups")}
    flag, sheets = "--areas-sheet", given.get("areas_sheet", ())
    if kind == "pois":
        flag, sheets = "--pois-sheet", [given.get("pois_sheet")]
        own |= {"sheet": sheets[0], "category": given.get("category")}
    elif sheets and kind != "streets":
        parts = _parts(path)
        own["sheet"] = next(
            (it for it in sheets if it in parts), sheets[0] if len(parts) > 1 else None
        )
    if choices.get("encoding"):
        own["earlier"] = Schema(encoding=choices["encoding"])
    with show_progress(f"Reading {path.name}"):
        if named_columns(choices):
            fitting = narrowed(choices, headings_of(path, sheets))
            own |= {name: fitting[name] for name in (*_BY_COLUMN, *_AXES) if name in fitting}
            own["decimal"] = {name: mark for name, mark in own.get("decimal", {}).items() if name}
        try:
            _, data = layer_from(path, kind, own, outlines)
        except OpenQuestionError as question:
            hint = question.message.hint.replace("--sheet", flag)
            raise InputError(replace(question.message, hint=hint)) from None
    if kind == "streets" and not data.streets:
        raise InputError(f'"{path}" holds no streets. Give --streets an .osm.pbf extract.')
    if kind == "isochrones" and data.areas is None:
        raise InputError(f'"{path}" holds no areas. Give --isochrones polygons.')
    messages = tuple(replace(it, hint=it.hint.replace("--sheet", flag)) for it in data.messages)
    return replace(data, messages=messages)


def _parts(path: Path) -> Collection[str]:
    try:
        return read_file(path, str(path), Schema()).parts
    except OpenQuestionError as question:
        return list(map(str, question.choices.values())) if question.argument == "sheet" else ()


def headings_of(path: Path, sheets: Sequence[str | None]) -> set[str]:
    """None of a file that cannot be read, which says why when it is used."""
    for sheet in (*filter(None, sheets), None):
        try:
            return set(read_file(path, str(path), Schema(sheet=sheet)).frame.columns)
        except InputError:
            continue
    return set()


def named_columns(choices: Options) -> set[str]:
    names = {name for option in _BY_COLUMN for name in choices.get(option, ())}
    return (names | {choices.get(axis, "") for axis in _AXES}) - {""}


def narrowed(choices: Options, columns: Collection[str]) -> dict[str, Any]:
    """Without what the choices say about any other column."""
    kept = {name: it for name, it in choices.items() if name not in _AXES or it in columns}
    for option in set(_BY_COLUMN) & kept.keys():
        kept[option] = {name: it for name, it in kept[option].items() if name in ("", *columns)}
    return kept
