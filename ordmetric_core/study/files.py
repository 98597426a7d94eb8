"""The files that a study's sites came from. They are kept, to be read again in other ways."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from ordmetric_core.reading.files import Source, load_bytes, naming_errors, source_name
from ordmetric_core.reading.frames import Table
from ordmetric_core.sites.combining import TABLE, Part, store_condition
from ordmetric_core.sites.loading import Choices, sites_from, table_by
from ordmetric_core.sites.table import Sites
from ordmetric_core.spec import SourceTable, Spec
from ordmetric_core.storage.folder import project_name

# A larger file is not kept, unless it is one of several. Its table then stands in for it.
MOST_KEPT_BYTES = 50_000_000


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
        digest = hashlib.sha256(self.data).hexdigest()
        # Programs may give any iterable where a list will do.
        choices = json.loads(
            json.dumps(self.choices, default=lambda items: np.array([*items]).tolist())
        )
        return SourceTable(
            Path(self.name).name, digest, choices, self.title, self.kind, dict(self.matches)
        )

    def placed(self, label: str, kind: str, matches: Mapping[str, str]) -> "SiteFile":
        """The same reading in another place, without reading again."""
        other = replace(self, label=label, kind=kind, matches=matches)
        vars(other).update(table=self.table, sites=self.sites)
        return other


def read_file(source: Source, choices: Choices) -> SiteFile:
    with naming_errors(name := source_name(source, None)):
        return SiteFile(name, load_bytes(source), choices)


def keeping(files: Sequence[SiteFile], spec: Spec) -> tuple[Spec, dict[str, bytes]]:
    """The spec that names these files and their stores, and the files as attachments."""
    # A rule of the user's own stays.
    if spec.stores.condition is None or spec.stores.condition.column == TABLE:
        spec = spec.changed(stores={"condition": store_condition([file.part for file in files])})
    kept = [] if len(files) == 1 and len(files[0].data) > MOST_KEPT_BYTES else files
    attachments = {file.record.attachment: file.data for file in kept}
    return spec.changed(tables=[file.record for file in kept]), attachments
