"""Taking a study to another city."""

from collections.abc import Sequence

from ordmetric_core.errors import InputError
from ordmetric_core.features.hexagons import ID_COLUMN, cover, usual_resolution
from ordmetric_core.features.layer_use import Layer
from ordmetric_core.features.layers import LayerData
from ordmetric_core.reading.schema import Schema
from ordmetric_core.results.results import StudyResults
from ordmetric_core.spec import Spec
from ordmetric_core.study.files import SiteFile
from ordmetric_core.wording import listed, quoted


def like_layer(study: StudyResults, file: str, data: LayerData) -> Layer:
    """The study's layer of the same kind and columns as this one of the new city."""

    def kind(it: LayerData) -> tuple[bool, bool]:
        return it.areas is None, it.streets is None

    def lacking(layer: Layer) -> set[str]:
        used = {
            *layer.columns,
            *(set(study.spec.market.columns) & set(study.layer_data(layer).table)),
        }
        return used - set(data.table)

    def likeness(layer: Layer) -> int:
        return len(set(study.layer_data(layer).table) & set(data.table))

    alike = [
        it
        for it in study.spec.layers
        if kind(study.layer_data(it)) == kind(data) and not it.is_register
    ]
    if fitting := [layer for layer in alike if not lacking(layer)]:
        return max(fitting, key=likeness)
    needs = f" It lacks {listed(map(quoted, sorted(lacking(alike[0]))))}." if alike else ""
    fact = f"{quoted(file)} is like none of the study's layers.{needs}"
    raise InputError(fact, "Give it the same kind of shapes and headings.", code="no_such_layer")


def hexagons_over(layers: Sequence[LayerData], resolution: int | None) -> SiteFile:
    if not layers:
        fact = "Another city needs its candidates, or a layer to lay hexagons over."
        raise InputError(fact, "Give one of them.", code="no_city")
    box = layers[0].bounds
    cells = cover(box, resolution or usual_resolution(box), layers[:1])
    return SiteFile("hexagons.csv", cells.frame.to_csv(index=False).encode(), Schema(id=ID_COLUMN))


def travelling(spec: Spec) -> Spec:
    """Position says nothing about a city with no store."""
    return spec.with_options("auto", position=False).changed(has_new_city=True)
