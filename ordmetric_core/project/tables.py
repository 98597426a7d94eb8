"""The files that a project's sites came from: keeping, adding, revising and reading them again."""

import hashlib
import json
import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from ordmetric_core.arrays import Rows
from ordmetric_core.project.analysis import Analysis
from ordmetric_core.project.file import Project
from ordmetric_core.project.folder import project_name
from ordmetric_core.project.settings import Settings, SourceTable
from ordmetric_core.project.storage.database import damaged
from ordmetric_core.project.storage.stored_sites import to_parquet
from ordmetric_core.project.surroundings import derived, without_derived
from ordmetric_core.reading.frames import Table
from ordmetric_core.sites.columns import Role
from ordmetric_core.sites.combining import TABLE, Part, combine, store_condition
from ordmetric_core.sites.found_positions import with_earlier_positions
from ordmetric_core.sites.loading import Choices, sites_from, table_by
from ordmetric_core.sites.revision import carry_over, new_rows, with_roles_of
from ordmetric_core.sites.table import Sites
from ordmetric_core.wording import counted, listed

# A larger file is not kept, unless it is one of several. Its table then stands in for it.
MOST_KEPT_BYTES = 50_000_000
_PREFIX = "file "


@dataclass(frozen=True, eq=False)
class SiteFile:
    """A file's bytes with one way to read them, and its place among a project's tables."""

    name: str
    data: bytes = field(repr=False)
    choices: Choices = field(default_factory=dict)
    label: str = ""
    kind: str = ""
    matches: Mapping[str, str] = field(default_factory=dict)

    @cached_property
    def table(self) -> Table:
        return table_by(self.data, self.name, self.choices)

    @cached_property
    def sites(self) -> Sites:
        return sites_from(self.table, self.choices)

    @property
    def title(self) -> str:
        is_sheet = not self.label and len(self.table.parts) > 1
        return self.label or (is_sheet and self.table.part) or project_name(Path(self.name).name)

    @property
    def part(self) -> Part:
        return Part(self.title, self.sites, self.kind, self.matches)

    @cached_property
    def record(self) -> SourceTable:
        digest, choices = (
            hashlib.sha256(self.data).hexdigest(),
            json.loads(json.dumps(self.choices)),
        )
        return SourceTable(
            Path(self.name).name, digest, choices, self.title, self.kind, dict(self.matches)
        )

    def placed(self, label: str, kind: str, matches: Mapping[str, str]) -> "SiteFile":
        """The same reading in another place, without reading again."""
        other = replace(self, label=label, kind=kind, matches=matches)
        vars(other).update(table=self.table, sites=self.sites)
        return other


@dataclass(frozen=True, eq=False)
class Revision:
    """A project's next table, with the new row of each old site or -1, and the files behind it."""

    files: Sequence[SiteFile]
    sites: Sites
    rows: Rows
    settings: Settings


def keeping(files: Sequence[SiteFile], settings: Settings) -> tuple[Settings, dict[str, bytes]]:
    """The settings that name these files and their stores, and the files as attachments."""
    rules, stores = settings.shortlist, store_condition([file.part for file in files])
    # A rule of the user's own stays.
    if rules.store_condition is None or rules.store_condition.column == TABLE:
        settings = replace(settings, shortlist=replace(rules, store_condition=stores))
    if len(files) == 1 and len(files[0].data) > MOST_KEPT_BYTES:
        return replace(settings, tables=()), {}
    attachments = {_PREFIX + file.record.digest: zlib.compress(file.data, 1) for file in files}
    return replace(settings, tables=tuple(file.record for file in files)), attachments


def stored_files(project: Project, analysis: Analysis) -> list[SiteFile]:
    """The project's files, or where none was kept, its table as a file."""
    try:
        files = [
            SiteFile(
                it.file,
                zlib.decompress(project.attachment(_PREFIX + it.digest)),
                it.choices,
                it.name,
                it.kind,
                it.matches,
            )
            for it in analysis.settings.tables
        ]
    except zlib.error as error:
        raise damaged() from error
    if files:
        return files
    sites = without_derived(analysis.sites, analysis.settings)
    ids = sites.column_for(Role.ID)
    choices = {"id": ids.name if ids else False, "crs": "none"}
    choices |= dict(zip(("lat", "lon"), sites.coordinates, strict=False))
    missing = {column.name: list(column.missing) for column in sites.columns if column.missing}
    return [
        SiteFile(
            analysis.name, to_parquet(sites.frame), choices | {"missing": missing}, analysis.name
        )
    ]


def rearranged(
    analysis: Analysis, before: Sequence[SiteFile], after: Sequence[SiteFile]
) -> Revision:
    """After a table was added, removed or read in another way.

    A column keeps the role that the user gave it, unless another reading changes what it is.
    """
    old, new = analysis.sites, combine([file.part for file in after])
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
    return _finished(analysis, after, sites, rows)


def revised(analysis: Analysis, before: Sequence[SiteFile], after: Sequence[SiteFile]) -> Revision:
    """After one file was replaced by a revised one. Its sites are matched by id."""
    old = analysis.sites
    sites = carry_over(old, combine([file.part for file in after]))
    origins = _origins(before, by_id=True) if len(before) > 1 else pd.Index([])
    rows = (
        _origins(after, by_id=True).get_indexer(origins)
        if len(origins) == len(old)
        else new_rows(old, sites)
    )
    return _finished(analysis, after, sites, rows)


def apply_revision(project: Project, revision: Revision) -> None:
    def change(settings: Settings) -> tuple[Settings, dict[str, bytes | None]]:
        new, attachments = keeping(revision.files, settings)
        new = replace(
            new, derived=revision.settings.derived, derived_from=revision.settings.derived_from
        )
        return new, {**{_PREFIX + it.digest: None for it in settings.tables}, **attachments}

    project.replace_table(revision.sites, revision.rows, change)


def losses(analysis: Analysis, rows: Rows) -> Iterator[str]:
    """What the user has said about the sites that would be gone."""
    gone, settings = set(analysis.sites.keys[rows < 0]), analysis.settings
    said = {
        "mark": {key: f"{key} ({mark.verdict})" for key, mark in analysis.marks.items()},
        "note": {key: f'{key} ("{note[:40]}")' for key, note in settings.notes.items()},
        "pin": {key: key for key in settings.shortlist.pins},
        "vetoed site": {key: key for key in settings.shortlist.vetoes},
        "existing store": {key: key for key in settings.shortlist.stores},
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


def _finished(analysis: Analysis, files: Sequence[SiteFile], sites: Sites, rows: Rows) -> Revision:
    old, settings = analysis.sites, analysis.settings
    sites = with_earlier_positions(old, sites, rows)
    if settings.layers or settings.derived:

        def renaming(keys: Iterable[str]) -> dict[str, str]:
            places = ((key, rows[old.keys.get_loc(key)]) for key in keys if key in old.keys)
            return {key: str(sites.keys[row]) for key, row in places if row >= 0}

        settings = keeping(files, settings.renamed(renaming))[0]
        sites, settings = derived(sites, settings, analysis.layer_data, old)
    return Revision(files, sites, rows, settings)
