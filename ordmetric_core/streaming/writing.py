"""Scored batches as the chunks of a file. The data set's own cells are written as they are."""

import codecs
import io
import json
from collections.abc import Callable, Iterable, Iterator
from itertools import islice

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from ordmetric_core.reading.frames import frame_from_arrow, plain_frame
from ordmetric_core.reporting.lists.delimited import csv_chunks, with_origin
from ordmetric_core.reporting.lists.typed_columns import RECORD_KEY
from ordmetric_core.results.notices import warning_record
from ordmetric_core.results.results import StudyResults
from ordmetric_core.streaming.scoring import ScoredStream

# The footer lists every row group and is held until the end, so they must not be small.
_GROUP_BYTES = 2**25

BatchWriter = Callable[[ScoredStream, Iterable[pa.Table], StudyResults], Iterator[bytes]]


def parquet_chunks(
    stream: ScoredStream, tables: Iterable[pa.Table], study: StudyResults
) -> Iterator[bytes]:
    record = json.dumps(study.record | warning_record(study.ranking_messages) | {"units": {}})
    file = io.BytesIO()

    def written() -> bytes:
        chunk = file.getvalue()
        file.seek(0)
        file.truncate()
        return chunk

    with pq.ParquetWriter(file, stream.schema.with_metadata({RECORD_KEY: record})) as writer:
        group: list[pa.Table] = []
        for table in tables:
            group.append(table)
            if sum(held.nbytes for held in group) >= _GROUP_BYTES:
                writer.write_table(pa.concat_tables(group))
                group.clear()
                yield written()
        if group:
            writer.write_table(pa.concat_tables(group))
    yield written()


def excel_csv_chunks(
    stream: ScoredStream, tables: Iterable[pa.Table], study: StudyResults
) -> Iterator[bytes]:
    frames = (
        with_origin(
            frame, stream.layout.sites, study.made_with, study.ranking_messages, number == 0
        )
        for number, frame in enumerate(_frames(stream, tables))
    )
    yield codecs.BOM_UTF8
    yield from _csv(frames, "\r\n")


def plain_csv_chunks(stream: ScoredStream, tables: Iterable[pa.Table]) -> Iterator[bytes]:
    return _csv(_frames(stream, tables), "\n")


WRITERS: dict[str, BatchWriter] = {".parquet": parquet_chunks, ".csv": excel_csv_chunks}


def _csv(frames: Iterable[pd.DataFrame], line_end: str) -> Iterator[bytes]:
    for number, frame in enumerate(frames):
        # The first chunk is the headings.
        yield from islice(csv_chunks(frame, line_end), min(number, 1), None)


def _frames(stream: ScoredStream, tables: Iterable[pa.Table]) -> Iterator[pd.DataFrame]:
    sources = stream.layout.sources
    days = {name for name, source in sources.items() if _are_days(stream.sample[source])}
    for table in tables:
        columns = {name: _stable(table[name], name in days) for name in table.column_names}
        yield plain_frame(frame_from_arrow(pa.table(columns)))


def _are_days(cells: pa.ChunkedArray) -> bool:
    if not pa.types.is_timestamp(cells.type) or cells.type.tz:
        return False
    return bool(pc.all(pc.equal(cells, pc.floor_temporal(cells, unit="day"))).as_py())


def _stable(cells: pa.ChunkedArray, are_days: bool) -> pa.ChunkedArray | pa.Array:
    """As text, those types whose spelling pandas would choose from the batch's other cells."""
    if pa.types.is_timestamp(cells.type) or pa.types.is_duration(cells.type):
        values = [None if value is pd.NaT else value for value in cells.to_pandas()]
    elif pa.types.is_nested(cells.type):
        values = cells.to_pylist()
    else:
        return cells
    midnight = " 00:00:00" if are_days else ""
    texts = [None if value is None else str(value).removesuffix(midnight) for value in values]
    return pa.array(texts, pa.large_string())
