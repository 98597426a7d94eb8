"""The file that a project's sites came from: keeping it, and reading it in another way."""

import hashlib
import json
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from ordmetric_core.arrays import Rows
from ordmetric_core.project.analysis import Analysis
from ordmetric_core.project.file import Project
from ordmetric_core.project.settings import Settings, SourceTable
from ordmetric_core.project.storage.database import damaged
from ordmetric_core.project.storage.stored_sites import to_parquet
from ordmetric_core.project.surroundings import without_surroundings
from ordmetric_core.reading.frames import Table
from ordmetric_core.sites.columns import Role
from ordmetric_core.sites.loading import Choices, sites_from, table_by
from ordmetric_core.sites.revision import with_roles_of
from ordmetric_core.sites.table import Sites
from ordmetric_core.wording import counted, listed

# A larger file is not kept. Its table then stands in for it.
MOST_KEPT_BYTES = 50_000_000
_PREFIX = "file "


@dataclass(frozen=True, eq=False)
class SiteFile:
    """A file's bytes with one way to read them."""

    name: str
    data: bytes = field(repr=False)
    choices: Choices = field(default_factory=dict)

    @cached_property
    def table(self) -> Table:
        return table_by(self.data, self.name, self.choices)

    @cached_property
    def sites(self) -> Sites:
        return sites_from(self.table, self.choices)

    @cached_property
    def record(self) -> SourceTable:
        digest = hashlib.sha256(self.data).hexdigest()
        return SourceTable(Path(self.name).name, digest, json.loads(json.dumps(self.choices)))

    def kept_in(self, settings: Settings) -> tuple[Settings, dict[str, bytes]]:
        """The settings that name this file, and its attachment."""
        if len(self.data) > MOST_KEPT_BYTES:
            return replace(settings, tables=()), {}
        attachments = {_PREFIX + self.record.digest: zlib.compress(self.data, 1)}
        return replace(settings, tables=(self.record,)), attachments


def stored_file(project: Project, analysis: Analysis) -> SiteFile:
    """The project's file, or where none was kept, its table as a file."""
    if analysis.settings.tables:
        [source] = analysis.settings.tables
        try:
            data = zlib.decompress(project.attachment(_PREFIX + source.digest))
        except zlib.error as error:
            raise damaged() from error
        return SiteFile(source.file, data, source.choices)
    sites = without_surroundings(analysis.sites, analysis.settings.surroundings)
    ids = sites.column_for(Role.ID)
    choices = {"id": ids.name if ids else False, "crs": "none"}
    choices |= dict(zip(("lat", "lon"), sites.coordinates, strict=False))
    missing = {column.name: list(column.missing) for column in sites.columns if column.missing}
    return SiteFile(analysis.name, to_parquet(sites.frame), choices | {"missing": missing})


def reread(analysis: Analysis, before: SiteFile, after: SiteFile) -> tuple[Sites, Rows]:
    """The project's sites under another reading, and the new row of each old site, or -1.

    A column keeps the role that the user gave it, unless the new reading changes what it is.
    """
    old, new = analysis.sites, after.sites
    guessed = {(it.name, it.role, it.levels) for it in before.sites.columns}
    same = {it.name for it in new.columns if (it.name, it.role, it.levels) in guessed}
    taken = {it.role for it in new.columns if it.name not in same and not it.role.is_feature}
    taken -= {Role.IGNORED}
    kept = [
        replace(it, missing=()) for it in old.columns if it.name in same and it.role not in taken
    ]
    enriched = analysis.enrich(with_roles_of(kept, new))
    made = set(enriched.frame.columns) - set(new.frame.columns)
    sites = with_roles_of([column for column in old.columns if column.name in made], enriched)
    if before.table.part == after.table.part and len(before.sites) == len(old):
        return sites, pd.Index(after.table.row_numbers).get_indexer(
            pd.Index(before.table.row_numbers)
        )
    have_ids = old.column_for(Role.ID) and sites.column_for(Role.ID)
    return sites, sites.keys.get_indexer(old.keys) if have_ids else np.full(len(old), -1)


def replace_file(project: Project, file: SiteFile, sites: Sites, rows: Rows | None = None) -> None:
    def change(settings: Settings) -> tuple[Settings, dict[str, bytes | None]]:
        new, attachments = file.kept_in(settings)
        return new, {**{_PREFIX + it.digest: None for it in settings.tables}, **attachments}

    project.replace_table(sites, rows, change)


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
