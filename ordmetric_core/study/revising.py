"""Changing the tables and the layers of a project."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from ordmetric_core.arrays import Rows
from ordmetric_core.errors import InputError
from ordmetric_core.features.layer_reading import read_layer
from ordmetric_core.features.layer_use import Layer
from ordmetric_core.features.layers import LayerData
from ordmetric_core.geo.systems import NO_MAP
from ordmetric_core.reading.frames import unique_headings
from ordmetric_core.reading.schema import Schema
from ordmetric_core.results.layers import packed, with_features, without_derived
from ordmetric_core.results.results import StudyResults
from ordmetric_core.sites.columns import Role
from ordmetric_core.sites.found_positions import found_rows, with_earlier_positions
from ordmetric_core.sites.revision import carry_over, id_column, new_rows, with_roles_of
from ordmetric_core.sites.table import Sites
from ordmetric_core.spec import Spec
from ordmetric_core.storage.project import Attachments, Project
from ordmetric_core.storage.site_references import renamed, renaming_of
from ordmetric_core.storage.stored_sites import to_parquet
from ordmetric_core.study.cities import hexagons_over, like_layer, travelling
from ordmetric_core.study.combining import combine
from ordmetric_core.study.files import CANDIDATES, SiteFile, keeping
from ordmetric_core.wording import counted, listed

_WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")


@dataclass(frozen=True, eq=False)
class Revision:
    """A project's next table, with the new row of each old site or -1, and the files behind it.

    ``layers`` are those that were revised with it.
    """

    files: Sequence[SiteFile]
    sites: Sites
    rows: Rows
    layers: Sequence[tuple[Layer, LayerData]] = ()
    is_new_city: bool = False


def stored_files(study: StudyResults) -> list[SiteFile]:
    """The study's files, or where none was kept, its table as a file."""
    if tables := study.spec.kept_tables:
        files = [
            SiteFile(
                table.file,
                study.sources.read(table.attachment),
                table.reading,
                table.name,
                table.kind,
                table.matches,
            )
            for table in tables
        ]
        return [_with_first_headings(file, study.sites) for file in files]
    sites = without_derived(study.sites)
    own, earlier = sites.schema, next((table.reading.earlier for table in study.spec.tables), None)
    schema = Schema(
        id=own.id or False,
        lat=own.lat,
        lon=own.lon,
        crs=NO_MAP,
        missing=own.missing,
        earlier=earlier,
    )
    return [SiteFile(study.name, to_parquet(sites.frame), schema, study.name)]


def _with_first_headings(file: SiteFile, sites: Sites) -> SiteFile:
    """Projects of format 1 took only the lower row of a workbook's merged headings."""
    if file.schema.headings or file.schema.earlier or not file.name.lower().endswith(_WORKBOOKS):
        return file
    joined = (
        replace(file, schema=Schema(sheet=file.schema.sheet)) if file.schema.decimal else file
    ).table
    known = {*sites.frame.columns, *file.matches}
    if len(joined.headings) < 2 or known.issuperset(joined.frame.columns):
        return file
    lower = replace(file, schema=file.schema.changed(headings=joined.headings[-1]))
    with suppress(InputError):
        if known.issuperset(lower.table.frame.columns):
            return lower
    return file


def schema_for_revising(study: StudyResults, files: Sequence[SiteFile], file: SiteFile) -> Schema:
    """The roles of a project's only table may have been corrected since it was read."""
    sites = without_derived(study.sites) if len(files) == 1 else file.sites
    id_column(sites)
    return file.fitted(sites)


def revised_sheets(
    files: Sequence[SiteFile], old: SiteFile, new: SiteFile
) -> Iterator[tuple[SiteFile, SiteFile]]:
    """The project's tables from the other sheets of a revised workbook that differ, with those."""
    for file in files:
        if file.table.parts == old.table.parts and _is_other_sheet(file.table.part, old, new):
            schema = Schema(earlier=file.fitted(file.sites))
            other = SiteFile(new.name, new.data, schema)
            if not other.table.frame.equals(file.table.frame):
                yield file, other


def revised_layers(
    study: StudyResults, old: SiteFile, new: SiteFile
) -> Iterator[tuple[Layer, LayerData]]:
    """Likewise its layers. One that came from a sheet has that sheet's name."""
    for layer in study.spec.layers:
        is_from_book = Path(layer.source).suffix == Path(old.name).suffix
        if is_from_book and _is_other_sheet(layer.name, old, new):
            before = study.layer_data(layer)
            choices = {"sheet": layer.name, "category": before.category, "crs": old.schema.crs}
            data = read_layer(new.data, new.name, choices)
            if not data.holds_the_same(before):
                yield layer.changed(source=Path(new.name).name), data


def _is_other_sheet(name: str | None, old: SiteFile, new: SiteFile) -> bool:
    return name != old.table.part and name in old.table.parts and name in new.table.parts


def with_file(files: Sequence[SiteFile], old: SiteFile, new: SiteFile) -> list[SiteFile]:
    """The files with `new` in the place of `old`."""
    matches = {own: theirs for own, theirs in old.matches.items() if own in new.sites.frame}
    return [new.placed(old.title, old.kind, matches) if file is old else file for file in files]


def rearranged(
    study: StudyResults,
    before: Sequence[SiteFile],
    after: Sequence[SiteFile],
    layers: Sequence[tuple[Layer, LayerData]] = (),
) -> Revision:
    """After a table was added, removed or read in another way.

    A column keeps the role that the user gave it, unless another reading changes what it is.
    """
    old, new = study.sites, combine(after)
    same = set(new.frame.columns)
    if [file.title for file in before] == [file.title for file in after]:
        guessed = {(c.name, c.role, c.levels) for c in combine(before).columns}
        same = {c.name for c in new.columns if (c.name, c.role, c.levels) in guessed}
    taken = {c.role for c in new.columns if c.name not in same and not c.role.is_feature}
    kept = [
        replace(column, missing=())
        for column in old.columns
        if column.name in same and column.role not in taken - {Role.IGNORED}
    ]
    sites, origins = with_roles_of(kept, new), _origins(before, by_id=False)
    if len(origins) == len(old):
        rows = _origins(after, by_id=False).get_indexer(origins)
    else:
        rows = (
            sites.keys.get_indexer(old.keys) if old.column_for(Role.ID) else np.full(len(old), -1)
        )
    return _finished(study, after, sites, rows, layers)


def revised(
    study: StudyResults,
    before: Sequence[SiteFile],
    after: Sequence[SiteFile],
    layers: Sequence[tuple[Layer, LayerData]] = (),
) -> Revision:
    """After files, and perhaps layers, were replaced by revised ones. Sites are matched by id."""
    old = study.sites
    sites = carry_over(old, combine(after))
    origins = _origins(before, by_id=True) if len(before) > 1 else pd.Index([])
    rows = (
        _origins(after, by_id=True).get_indexer(origins)
        if len(origins) == len(old)
        else new_rows(old, sites)
    )
    return _finished(study, after, sites, rows, layers)


def with_city(
    study: StudyResults,
    candidates: SiteFile | None,
    layers: Sequence[tuple[str, LayerData]],
    resolution: int | None = None,
) -> Revision:
    """With another city's candidates, or else hexagons over its first layer. Those go by file."""
    extended: dict[str, tuple[Layer, LayerData]] = {}
    for file, data in layers:
        layer = like_layer(study, file, data)
        layer, old = extended.get(layer.name) or (layer, study.layer_data(layer))
        extended[layer.name] = (
            layer.changed(source=f"{layer.source} and {file}"),
            old.extended(data),
        )
    new = candidates or hexagons_over([data for _, data in layers], resolution)
    before = stored_files(study)
    title = unique_headings([*(file.title for file in before), new.title])[-1]
    after = [*before, new.placed(title, CANDIDATES, {})]
    return replace(rearranged(study, before, after, list(extended.values())), is_new_city=True)


def apply_revision(project: Project, revision: Revision) -> None:
    def change(old: Spec) -> tuple[Spec, Attachments]:
        new, attachments = keeping(revision.files, travelling(old) if revision.is_new_city else old)
        for layer, data in revision.layers:
            new = new.with_layers([*new.layers, layer])
            attachments[layer.attachment] = packed(layer, data)
        return new, {**{table.attachment: None for table in old.tables}, **attachments}

    project.replace_table(revision.sites, revision.rows, change)


def losses(study: StudyResults, rows: Rows) -> Iterator[str]:
    """What the user has said about the sites that would be gone."""
    gone, spec = set(study.sites.keys[rows < 0]), study.spec
    said = {
        "mark": {key: f"{key} ({mark.verdict})" for key, mark in study.marks.items()},
        "note": {key: f'{key} ("{note[:40]}")' for key, note in spec.notes.items()},
        "pin": {key: key for key in spec.rules.pins},
        "vetoed site": {key: key for key in spec.rules.vetoes},
        "existing store": {key: key for key in spec.stores.ids},
    }
    for noun, texts in said.items():
        if lost := [text for key, text in texts.items() if key in gone]:
            yield f"{counted(len(lost), noun)} would go with the sites removed: {listed(lost)}."


def moved_sites(old: Sites, revision: Revision) -> Iterator[str]:
    """What becomes of the found positions of sites that now have another address."""
    was = found_rows(old)
    was = was[revision.rows[was] >= 0]
    before, after = old.positions[was], revision.sites.positions[revision.rows[was]]
    is_lost = np.isnan(after[:, 0])
    for fact, rows in (
        ("Placed anew: {}.", was[~is_lost & (before != after).any(axis=1)]),
        ("With another address, and to be placed again under Positions: {}.", was[is_lost]),
    ):
        if len(rows):
            yield fact.format(f"{counted(len(rows), 'site')} ({listed(old.keys[rows])})")


def _origins(files: Sequence[SiteFile], by_id: bool) -> pd.Index:
    """For each site, its table, and its id or its sheet and row there."""
    return pd.Index(
        [
            f"{file.title}\n{'' if by_id else file.table.part}\n{place}"
            for file in files
            for place in (file.sites.keys if by_id else file.table.row_numbers)
        ]
    )


def _finished(
    study: StudyResults,
    files: Sequence[SiteFile],
    sites: Sites,
    rows: Rows,
    layers: Sequence[tuple[Layer, LayerData]] = (),
) -> Revision:
    old, draft = study.sites, study
    for layer, data in layers:
        draft = draft.with_layer_data(layer, data)
    sites = with_earlier_positions(old, sites, rows, study.surroundings.finders)
    spec = Spec.from_stored(renamed(draft.spec.to_stored(), renaming_of(old, sites, rows)))
    sites = with_features(sites, keeping(files, spec)[0], draft.layer_data, draft.history_of, old)
    fresh = [layer for layer in draft.spec.layers if layer not in study.spec.layers]
    return Revision(files, sites, rows, [(layer, draft.layer_data(layer)) for layer in fresh])
