"""The files that a study's sites came from. They are kept, to be read again in other ways."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Self

from ordmetric_core.geo.systems import NO_MAP
from ordmetric_core.reading.files import Source, load_bytes, naming_errors, source_name
from ordmetric_core.reading.frames import Table
from ordmetric_core.reading.rows import remembered_rows
from ordmetric_core.reading.schema import Schema
from ordmetric_core.results.layers import without_derived
from ordmetric_core.results.results import StudyResults
from ordmetric_core.sites.conditions import Check, Condition
from ordmetric_core.sites.loading import read_table, sites_from
from ordmetric_core.sites.table import Sites
from ordmetric_core.spec import SourceTable, Spec
from ordmetric_core.storage.folder import project_name

# The column that says which of several tables a site is from, and the kinds of table.
TABLE = "site table"
STORES, CANDIDATES = "stores", "candidates"
# A larger file is not kept, unless it is one of several. Its table then stands in for it.
MOST_KEPT_BYTES = 50_000_000


@dataclass(frozen=True, eq=False)
class SiteFile:
    """A file's bytes with one way to read them, and its place among a project's tables.

    `matches` gives the earlier tables' heading for one of its own, or "" for none.
    """

    name: str
    data: bytes = field(repr=False)
    schema: Schema = field(default_factory=Schema)
    label: str = ""
    kind: str = ""
    matches: Mapping[str, str] = field(default_factory=dict)

    @cached_property
    def table(self) -> Table:
        return read_table(self.data, self.name, self.schema)

    @cached_property
    def sites(self) -> Sites:
        return sites_from(self.table, self.schema)

    @property
    def title(self) -> str:
        is_sheet = not self.label and len(self.table.parts) > 1
        return self.label or (is_sheet and self.table.part) or project_name(Path(self.name).name)

    def placed(self, label: str, kind: str, matches: Mapping[str, str]) -> Self:
        """The same reading in another place, without reading again."""
        other = replace(self, label=label, kind=kind, matches=matches)
        vars(other).update(table=self.table, sites=self.sites)
        return other

    def fitted(self, sites: Sites) -> Schema:
        """For a revision of this file, whose sites have these roles by now."""
        schema, earlier = self.schema.fitted(sites.schema), self.schema.earlier
        rows = list(remembered_rows(self.table, schema.id, earlier)) if schema.id else []
        return schema.changed(sheet=self.table.part or (earlier and earlier.sheet), rows=rows)

    @cached_property
    def record(self) -> SourceTable:
        digest = hashlib.sha256(self.data).hexdigest()
        return SourceTable(
            Path(self.name).name, digest, self.schema, self.title, self.kind, dict(self.matches)
        )


def read_file(source: Source, choices: Mapping[str, Any]) -> SiteFile:
    with naming_errors(name := source_name(source, None)):
        return SiteFile(name, load_bytes(source), Schema(**choices))


def keeping(files: Sequence[SiteFile], spec: Spec) -> tuple[Spec, dict[str, bytes]]:
    """The spec that names these files and their stores, and the files as attachments."""
    # A rule of the user's own stays.
    if spec.stores.condition is None or spec.stores.condition.column == TABLE:
        names = tuple(file.title for file in files if file.kind == STORES and len(files) > 1)
        condition = Condition(TABLE, Check.ONE_OF, names) if names else None
        spec = spec.changed(stores={"condition": condition})
    if len(files) == 1 and len((file := files[0]).data) > MOST_KEPT_BYTES:
        reading = Schema(earlier=file.fitted(file.sites))
        return spec.changed(tables=[SourceTable(Path(file.name).name, "", reading, file.title)]), {}
    attachments = {file.record.attachment: file.data for file in files}
    return spec.changed(tables=[file.record for file in files]), attachments


def fitted_schema(study: StudyResults) -> Schema:
    """The schema of the study's tables, for other sites: none of its sheets or rows is theirs."""
    schema = study.cached("schema", None, lambda: without_derived(study.sites).schema)
    for table in study.spec.tables:
        schema = table.reading.fitted(schema)
    return schema


def schema_for_scoring(study: StudyResults) -> Schema:
    """Where the known sites have no positions, the new ones' are not worth a question."""
    schema = fitted_schema(study)
    return schema if study.sites.has_positions else schema.changed(crs=NO_MAP)


def read_new_sites(study: StudyResults, source: Source, choices: Mapping[str, Any]) -> Sites:
    schema = Schema(**choices, earlier=schema_for_scoring(study))
    return sites_from(read_table(source, None, schema), schema)
