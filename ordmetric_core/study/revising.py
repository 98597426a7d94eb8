"""Changing the tables and the layers of a project."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ordmetric_core.arrays import Rows
from ordmetric_core.features.layer_use import Layer
from ordmetric_core.features.layers import LayerData
from ordmetric_core.results.layers import packed, with_features, without_derived
from ordmetric_core.sites.columns import Role
from ordmetric_core.sites.combining import combine
from ordmetric_core.sites.found_positions import with_earlier_positions
from ordmetric_core.sites.revision import carry_over, new_rows, with_roles_of
from ordmetric_core.sites.table import Sites
from ordmetric_core.spec import Spec
from ordmetric_core.storage.project import Attachments, Project
from ordmetric_core.storage.site_references import renamed, renaming_of
from ordmetric_core.storage.state import ProjectState
from ordmetric_core.storage.stored_sites import to_parquet
from ordmetric_core.study.files import SiteFile, keeping
from ordmetric_core.study.study import Study
from ordmetric_core.wording import counted, listed


@dataclass(frozen=True, eq=False)
class Revision:
    """A project's next table, with the new row of each old site or -1, and the files behind it."""

    files: Sequence[SiteFile]
    sites: Sites
    rows: Rows


def stored_files(study: Study) -> list[SiteFile]:
    """The study's files, or where none was kept, its table as a file."""
    if tables := study.spec.tables:
        return [
            SiteFile(
                it.file, study.sources.read(it.attachment), it.choices, it.name, it.kind, it.matches
            )
            for it in tables
        ]
    sites = without_derived(study.sites)
    ids = sites.column_for(Role.ID)
    choices = {"id": ids.name if ids else False, "crs": "none"}
    choices |= dict(zip(("lat", "lon"), sites.coordinates, strict=False))
    missing = {column.name: list(column.missing) for column in sites.columns if column.missing}
    return [
        SiteFile(study.name, to_parquet(sites.frame), choices | {"missing": missing}, study.name)
    ]


def rearranged(study: Study, before: Sequence[SiteFile], after: Sequence[SiteFile]) -> Revision:
    """After a table was added, removed or read in another way.

    A column keeps the role that the user gave it, unless another reading changes what it is.
    """
    old, new = study.sites, combine([file.part for file in after])
    is_reread = [it.title for it in before] == [it.title for it in after]
    same = set(new.frame.columns)
    if is_reread:
        guessed = {
            (it.name, it.role, it.levels) for it in combine([file.part for file in before]).columns
        }
        same = {it.name for it in new.columns if (it.name, it.role, it.levels) in guessed}
    taken = {it.role for it in new.columns if it.name not in same and not it.role.is_feature} - {
        Role.IGNORED
    }
    kept = [
        replace(it, missing=()) for it in old.columns if it.name in same and it.role not in taken
    ]
    sites, origins = with_roles_of(kept, new), _origins(before, by_id=False)
    if len(origins) == len(old):
        rows = _origins(after, by_id=False).get_indexer(origins)
    else:
        rows = (
            sites.keys.get_indexer(old.keys) if old.column_for(Role.ID) else np.full(len(old), -1)
        )
    return _finished(study, after, sites, rows)


def revised(study: Study, before: Sequence[SiteFile], after: Sequence[SiteFile]) -> Revision:
    """After one file was replaced by a revised one. Its sites are matched by id."""
    old = study.sites
    sites = carry_over(old, combine([file.part for file in after]))
    origins = _origins(before, by_id=True) if len(before) > 1 else pd.Index([])
    rows = (
        _origins(after, by_id=True).get_indexer(origins)
        if len(origins) == len(old)
        else new_rows(old, sites)
    )
    return _finished(study, after, sites, rows)


def apply_revision(project: Project, revision: Revision) -> None:
    def change(old: Spec) -> tuple[Spec, Attachments]:
        new, attachments = keeping(revision.files, old)
        return new, {**{table.attachment: None for table in old.tables}, **attachments}

    project.replace_table(revision.sites, revision.rows, change)


def change_layers(
    project: Project,
    state: ProjectState,
    study: Study,
    change: Callable[[Spec], Spec],
    new: tuple[Layer, LayerData] | None = None,
) -> None:
    """Change the layers or the recipe, unless the features cannot be made from them.

    A `new` layer takes the place of any of the same name. Making features can take minutes, so it
    comes first, and holds no lock.
    """
    draft = study.with_layer_data(*new) if new else study
    added = [layer for layer in draft.spec.layers if layer not in study.spec.layers]

    def changed(old: Spec) -> Spec:
        spec = change(old.with_layers([*old.layers, *added]))
        is_timed = spec.recipe.walks or spec.recipe.drives
        if is_timed and not any(draft.layer_data(layer).streets for layer in spec.layers):
            return spec.changed(recipe={"walks": (), "drives": (), "nearest": True})
        return spec

    sites = draft.with_spec(changed(study.spec)).sites
    project.change_spec(changed, {it.attachment: packed(it, draft.layer_data(it)) for it in added})
    project.store_features(sites, state)


def losses(study: Study, rows: Rows) -> Iterator[str]:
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


def _origins(files: Sequence[SiteFile], by_id: bool) -> pd.Index:
    """For each site, its table, and its id or its sheet and row there."""
    return pd.Index(
        [
            f"{file.title}\n{'' if by_id else file.table.part}\n{place}"
            for file in files
            for place in (file.sites.keys if by_id else file.table.row_numbers)
        ]
    )


def _finished(study: Study, files: Sequence[SiteFile], sites: Sites, rows: Rows) -> Revision:
    old = study.sites
    sites = with_earlier_positions(old, sites, rows)
    spec = Spec.from_stored(renamed(study.spec.to_stored(), renaming_of(old, sites, rows)))
    return Revision(
        files, with_features(sites, keeping(files, spec)[0], study.layer_data, old), rows
    )
