"""A Parquet file, or a folder of them, as one table that is never in memory at once."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from ordmetric_core.errors import InputError
from ordmetric_core.messages import Message
from ordmetric_core.reading import limits
from ordmetric_core.reading.frames import unique_headings
from ordmetric_core.reading.headings import id_likeness
from ordmetric_core.streaming.parts import Keys, find_parts, partition_keys
from ordmetric_core.wording import counted, listed, quoted

# Without a buffer, Arrow loads a row group's whole column before it gives the first batch.
_BUFFER_BYTES = 2**16
_PREVIEW_ROWS = 256
# What pandas and Dask call an index that has no name.
_UNNAMED_INDEX = re.compile(r"__index_level_\d+__|__null_dask_index__")
_SAME_COLUMNS = "Write all parts with the same columns, or move the odd one out of the folder."


@dataclass(frozen=True)
class _Part:
    path: Path
    rows: int
    keys: Keys


class DataSet:
    """Reading the files' footers gives these attributes, or an InputError.

    Attributes
    ----------
    schema : pyarrow.Schema
        That of every batch: types that hold the cells of all parts.
    rows, unpacked_bytes : int
    has_shapes : bool
        Whether it is GeoParquet.
    messages : list of Message
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        self.messages: list[Message] = []
        self.unpacked_bytes, self.has_shapes = 0, False
        self._parts: list[_Part] = []
        self._stored = pa.schema([])
        indexes: list[str] | None = None
        for file_path, keys in self._find():
            with self._opened(file_path) as file:
                about = file.metadata
                if not about.num_rows:
                    continue
                self.has_shapes |= b"geo" in (about.metadata or {})
                part = _Part(file_path, about.num_rows, keys)
                empty = _completed(file.schema_arrow.empty_table(), file, part, 0)
                groups = map(about.row_group, range(about.num_row_groups))
                self.unpacked_bytes += sum(group.total_byte_size for group in groups)
            own = [name for name in empty.column_names if _UNNAMED_INDEX.fullmatch(name)]
            indexes = own if indexes is None or own == indexes else []
            self._add(part, empty.drop_columns(own).schema)
            index_fields = [empty.schema.field(name) for name in indexes]
        self.rows = sum(part.rows for part in self._parts)
        if not self.rows:
            raise self._error("It holds no sites.", "Give it one row for each site.", "no_sites")
        limits.check_shape(1, len(self._stored))
        self.schema = self._stored
        # An unnamed index is kept only where it may be all that tells the sites apart.
        if len(index_fields) == 1 and max(map(id_likeness, self.schema.names), default=0) < 2:
            self._stored = self.schema.insert(0, index_fields[0])
            self.schema = self.schema.insert(0, index_fields[0].with_name("id"))

    @cached_property
    def row_bytes(self) -> float:
        """About what a row takes in memory. The footers count a repeated text only once."""
        first = next(self.batches(_PREVIEW_ROWS))
        return float(max(self.unpacked_bytes / self.rows, first.nbytes / len(first)))

    def batches(self, size: int, names: Sequence[str] | None = None) -> Iterator[pa.Table]:
        """All rows in order, `size` at a time, however they are cut into files and row groups."""
        held: list[pa.Table] = []
        count = 0
        for chunk in (chunk for part in self._parts for chunk in self._chunks(part, size, names)):
            held.append(chunk)
            count += len(chunk)
            if count >= size:
                joined = pa.concat_tables(held)
                yield joined.slice(0, size).combine_chunks()
                count -= size
                held = [joined.slice(size)] if count else []
        if count:
            yield pa.concat_tables(held).combine_chunks()

    def _find(self) -> list[tuple[Path, Keys]]:
        if not self.path.is_dir():
            return [(self.path, {})]
        try:
            parts, others = find_parts(self.path)
        except InputError as error:
            raise self._error(error.message.fact, error.message.hint, error.code) from None
        except OSError as error:
            fact = f'"{error.filename}": {error.strerror}.'
            raise self._error(fact, "Check that you may open it.", "cannot_open") from None
        if not parts:
            hint = "Name a folder of them, or one file of sites."
            raise self._error("The folder holds no Parquet files.", hint, "no_table")
        if others:
            names = listed(map(self._name, others[:5]), len(others))
            fact = f"Left out, as not Parquet: {counted(len(others), 'file')} ({names})."
            self.messages.append(Message(fact, code="files_left_out"))
        return list(zip(parts, partition_keys(self.path, parts), strict=True))

    def _add(self, part: _Part, schema: pa.Schema) -> None:
        own = {field.name: _plain(field.type) for field in schema}
        so_far = {field.name: field.type for field in self._stored} if self._parts else own
        self._parts.append(part)
        if odd := [name for name in so_far | own if (name in own) != (name in so_far)]:
            columns = f"{'columns' if len(odd) > 1 else 'column'} {listed(map(quoted, odd))}"
            paths = f"{self._name(self._parts[0].path)} and {self._name(part.path)}"
            fact = f"Only one of {paths} has the {columns}."
            raise self._error(fact, _SAME_COLUMNS, "parts_differ")
        for name in [name for name in own if own[name] != so_far[name]]:
            both = [pa.schema({name: kinds[name]}) for kinds in (so_far, own)]
            try:
                so_far[name] = pa.unify_schemas(both, promote_options="permissive").types[0]
            except pa.ArrowException:
                here = f"Column {quoted(name)} has the type {own[name]} in {self._name(part.path)}"
                fact = f"{here}, but {so_far[name]} in the parts before it."
                raise self._error(fact, _SAME_COLUMNS, "parts_differ", name) from None
        self._stored = pa.schema(so_far)

    def _chunks(self, part: _Part, size: int, names: Sequence[str] | None) -> Iterator[pa.Table]:
        start, own = 0, names or self.schema.names
        fields = [self._stored.field(self.schema.get_field_index(name)) for name in own]
        with self._opened(part.path) as file:
            # An index or a folder's key is not stored, and takes its length from the others.
            only = names if set(own) <= set(file.schema_arrow.names) else None
            # Asked for several row groups, Arrow keeps the buffers of those that it has read.
            for group in range(file.num_row_groups):
                for batch in file.iter_batches(size, [group], only, use_threads=False):
                    chunk = _completed(pa.table(batch), file, part, start)
                    # Text that is not UTF-8 would otherwise fail far from here.
                    chunk.validate(full=True)
                    columns = [self._cast(chunk, field, part) for field in fields]
                    yield pa.Table.from_arrays(columns, names=own)
                    start += len(chunk)
        if start != part.rows:
            fact = f"{self._name(part.path)} is damaged, or changed while it was read."
            raise self._error(fact, "Wait until it is written, or copy it again.", "damaged_file")

    def _cast(self, chunk: pa.Table, field: pa.Field, part: _Part) -> pa.ChunkedArray:
        try:
            return chunk[field.name].cast(field.type)
        except pa.ArrowException:
            column = f"Column {quoted(field.name)} of {self._name(part.path)}"
            fact = f"{column} does not fit the type {field.type}, which other parts need."
            raise self._error(fact, _SAME_COLUMNS, "parts_differ", field.name) from None

    @contextmanager
    def _opened(self, path: Path) -> Iterator[pq.ParquetFile]:
        try:
            with path.open("rb") as source:
                yield pq.ParquetFile(
                    source,
                    buffer_size=_BUFFER_BYTES,
                    pre_buffer=False,
                    page_checksum_verification=True,
                )
        except (InputError, MemoryError):
            raise
        except (pa.ArrowException, OSError, ValueError, KeyError, TypeError) as error:
            if reason := getattr(error, "strerror", None):
                fact = f"{self._name(path)} cannot be opened: {reason}."
                hint = "Check that it is there, and may be read."
                raise self._error(fact, hint, "cannot_open") from None
            fact = f"{self._name(path)} is damaged or cut off."
            raise self._error(fact, "Copy or save it again.", "damaged_file") from None

    def _name(self, path: Path) -> str:
        return "The file" if path == self.path else f'"{path.relative_to(self.path)}"'

    def _error(self, fact: str, hint: str, code: str, column: str | None = None) -> InputError:
        return InputError(f"Cannot read {self.path}. {fact}", hint, code=code, column=column)


def _completed(table: pa.Table, file: pq.ParquetFile, part: _Part, start: int) -> pa.Table:
    """A part's rows from `start` on, with its index first and its folders' keys last."""
    stored = dict(zip(unique_headings(table.column_names), table.columns, strict=True))
    columns: dict[str, Any] = {}
    for index in (file.schema_arrow.pandas_metadata or {}).get("index_columns", []):
        if isinstance(index, str) and index in stored:
            columns[index] = stored[index]
        # Of ids that count in even steps, pandas stores only the start and the step.
        elif isinstance(index, dict) and index["name"] is not None:
            numbers = range(index["start"], index["stop"], index["step"])
            if len(numbers) == part.rows:
                own = numbers[start : start + len(table)]
                columns[str(index["name"])] = np.arange(own.start, own.stop, own.step)
    columns |= stored
    keys = {name: pa.repeat(key, len(table)) for name, key in part.keys.items()}
    return pa.table(columns | {name: key for name, key in keys.items() if name not in columns})


def _plain(kind: pa.DataType) -> pa.DataType:
    """A type that means the same in every batch. A dictionary's codes do not."""
    if pa.types.is_dictionary(kind):
        return _plain(kind.value_type)
    if pa.types.is_string_view(kind):
        return pa.large_string()
    return pa.large_binary() if pa.types.is_binary_view(kind) else kind
