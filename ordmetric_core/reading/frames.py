"""What a file holds, and any DataFrame as a plain one, which Parquet can store."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from ordmetric_core.arrays import Rows
from ordmetric_core.errors import InputError
from ordmetric_core.messages import Message
from ordmetric_core.reading.cells import as_text

_NULLABLE = {"integer": "Int64", "boolean": "boolean"}
_FLOATING = ("floating", "mixed-integer-float")


@dataclass
class Table:
    """A file's cells. A GIS layer also has a shapely geometry for each row, and may state a CRS.

    Attributes
    ----------
    rows : ndarray or None
        Each row's number in the file. None means that they count from 1.
    headings : tuple of int
        The rows that held the headings, if the file is a grid.
    left_out : dict
        By row number, the first words of each row that is no site.
    chosen : DataFrame
        By row number, the cells of the rows that the user left out or kept.
    parts : list of str
        The file's sheets, layers or members. `part` is the one that was read.
    undecoded : bytes
        A few words that depend on the encoding.
    """

    frame: pd.DataFrame
    messages: list[Message]
    shapes: NDArray[np.object_] | None = None
    crs: str | None = None
    rows: Rows | None = None
    headings: tuple[int, ...] = ()
    left_out: dict[int, str] = field(default_factory=dict)
    chosen: pd.DataFrame = field(default_factory=pd.DataFrame)
    parts: list[str] = field(default_factory=list)
    part: str | None = None
    undecoded: bytes = b""

    @property
    def row_numbers(self) -> Rows:
        return np.arange(1, len(self.frame) + 1) if self.rows is None else self.rows

    def after(self, notices: list[Message], **changes: Any) -> "Table":
        return replace(self, messages=notices + self.messages, **changes)


def first_words(cells: Iterable[object]) -> str:
    texts = (as_text(cell) for cell in cells if not pd.isna(cell))
    return ", ".join(islice(filter(None, texts), 2))[:60]


def unique_headings(headings: Iterable[object]) -> list[str]:
    """Headings as text. A blank one becomes "Unnamed: 3", and a repeated one "rent (2)"."""
    texts = [" ".join(map(str, h)) if isinstance(h, tuple) else str(h) for h in headings]
    names: dict[str, None] = {}
    for place, text in enumerate(texts):
        name = first = text if text.strip() else f"Unnamed: {place}"
        copy = 1
        while name in names or (copy > 1 and name in texts):
            copy += 1
            name = f"{first} ({copy})"
        names[name] = None
    return list(names)


def frame_from_arrow(table: pa.Table) -> pd.DataFrame:
    frame: pd.DataFrame = table.to_pandas()
    for name, cells in zip(table.column_names, table.columns, strict=True):
        # pandas would turn whole numbers with gaps into floats, and round the long ones.
        if pa.types.is_integer(cells.type) and cells.null_count and name in frame.columns:
            whole = pd.UInt64Dtype() if cells.type == pa.uint64() else pd.Int64Dtype()
            frame[name] = pd.array(cells.to_pandas(integer_object_nulls=True), dtype=whole)
        elif (pa.types.is_binary(cells.type) or pa.types.is_large_binary(cells.type)) and (
            name in frame.columns
        ):
            frame[name] = frame[name].map(_spelt, na_action="ignore").astype("str")
    return frame


def _spelt(data: bytes) -> str:
    """Shapes (WKB) begin with their byte order, and databases write them in hexadecimal."""
    return data.hex().upper() if data[:1] in (b"\0", b"\1") else data.decode(errors="replace")


def geometry_of(table: Any) -> Any:
    """A GeoDataFrame's shapes, or None for any other table."""
    return (
        table.geometry if hasattr(type(table), "geometry") and table.active_geometry_name else None
    )


def plain_frame(table: object) -> pd.DataFrame:
    """A copy with text headings, numbered rows and simple types. A named index becomes columns."""
    if not isinstance(table, pd.DataFrame):
        kind = type(table).__name__
        fact = f"The table must be a DataFrame or what read_sites returns, not {kind}."
        raise InputError(fact, "Read a file with read_sites(path).", code="not_a_table")
    if table.empty:
        fact = "The table holds no sites."
        raise InputError(fact, "Give it one row for each site.", code="no_sites")
    named = [name for name in table.index.names if name is not None and name not in table.columns]
    frame = (table.reset_index(level=named) if named else table).reset_index(drop=True)
    names = unique_headings(frame.columns)
    return pd.DataFrame(
        {name: plain_cells(frame.iloc[:, place]) for place, name in enumerate(names)}, copy=False
    )


def plain_cells(cells: pd.Series) -> pd.Series:
    dtype = cells.dtype
    if isinstance(dtype, pd.CategoricalDtype):
        if dtype.categories.inferred_type in ("string", "integer", "floating"):
            return cells
        return cells.cat.rename_categories(unique_headings(dtype.categories))
    if isinstance(dtype, pd.SparseDtype):
        return plain_cells(pd.Series(cells.to_numpy()))
    if isinstance(dtype, pd.StringDtype):
        return cells.astype("str")
    if dtype == np.float16:
        return cells.astype("float32")
    if dtype.kind in "biufmM":
        return cells
    cells = cells.astype(object)
    kind = pd.api.types.infer_dtype(cells, skipna=True)
    if kind in _FLOATING:
        return cells.astype("Float64").astype("float64")
    if kind == "boolean" or (kind == "integer" and cells.dropna().abs().max() < 2**63):
        return cells.astype(pd.api.types.pandas_dtype(_NULLABLE[kind]))
    if kind != "string":
        cells = cells.map(as_text, na_action="ignore")
    return cells.astype("str")
