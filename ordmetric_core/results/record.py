"""The version and the inputs that made a ranking, which every deliverable carries."""

import hashlib
import json
from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from ordmetric_core import __version__
from ordmetric_core.ranking.order import Order
from ordmetric_core.ranking.ranking import Ranking
from ordmetric_core.ranking.target import TARGET_OPTIONS
from ordmetric_core.sites.columns import Role
from ordmetric_core.spec import Spec

MADE_BY = {"software": "Ordmetric", "version": __version__}
_SITE_ROLES = (Role.ID, Role.LATITUDE, Role.LONGITUDE)
_DIGITS = 12


def record_of(name: str, ranking: Order, spec: Spec) -> dict[str, Any]:
    """As JSON values. Two with the same ``fingerprint`` come from the same table and settings."""
    sites = ranking.sites
    inputs: dict[str, Any] = {
        "table": {"sites": len(sites), "digest": _table_digest(sites.frame)},
        "method": "coverage",
        "columns": {role: it.name for role in _SITE_ROLES if (it := sites.column_for(role))},
        "features": [column.stored for column in sites.feature_columns],
        "marks": {
            key: {"verdict": mark.verdict, "kind": mark.kind} for key, mark in ranking.marks.items()
        },
        **spec.model_dump(mode="json", include={"rules", "stores", "market", "costs"}),
    }
    if isinstance(ranking, Ranking):
        method = ranking.ranker.method
        inputs |= {
            "method": method.key,
            "revision": method.revision,
            "options": {**method.settings},
        }
        if ranking.learned_from and (target := ranking.ranker.target):
            column = (target.column, target.classes, target.higher_is_better)
            inputs["options"] |= dict(zip(TARGET_OPTIONS, column, strict=False))
    if history := spec.history:
        inputs["history"] = history.model_dump(mode="json", exclude={"attachment", "source"})
    text = json.dumps(inputs, sort_keys=True, default=_plain)
    return {
        **MADE_BY,
        "made": datetime.now(UTC).isoformat(timespec="seconds"),
        "project": name,
        "fingerprint": hashlib.sha256(text.encode()).hexdigest()[:_DIGITS],
        **json.loads(text),
    }


def _plain(value: Any) -> Any:
    """Options that come from Python may hold NumPy numbers, or any kind of mapping."""
    return dict(value) if isinstance(value, Mapping) else float(value)


def _table_digest(frame: pd.DataFrame) -> str:
    """A digest of the headings and the values, whichever types they are stored in."""
    digest = hashlib.sha256(json.dumps(list(frame.columns)).encode())
    for _, cells in frame.items():
        for part in _content(cells):
            digest.update(part)
    return digest.hexdigest()[:_DIGITS]


def _content(cells: pd.Series) -> list[Any]:
    if isinstance(cells.dtype, pd.CategoricalDtype):
        cells = pd.Series(np.asarray(cells))
    if cells.dtype.kind in "mM":
        if isinstance(cells.dtype, pd.ArrowDtype) and pa.types.is_date(cells.dtype.pyarrow_dtype):
            cells = cells.astype("timestamp[us][pyarrow]")
        ticks = pa.array(cells.dt.as_unit("us")).cast(pa.int64())
        cells = pd.Series(ticks.to_numpy(zero_copy_only=False), dtype="float64")
    if cells.dtype.kind in "biuf":
        numbers = cells.to_numpy("<f8", na_value=np.nan)
        # Longer whole numbers are not exact as floats, so they go by their digits.
        if cells.dtype.kind == "f" or not (np.abs(numbers) >= 2**53).any():
            return [np.where(np.isnan(numbers), np.nan, numbers).astype("<f8")]
    texts = pa.table({"": cells.astype("str").fillna("")}).column(0).cast(pa.large_string())
    _, offsets, letters = pa.concat_arrays(texts.chunks).buffers()
    ends = np.frombuffer(offsets, np.int64, len(cells) + 1)
    return [ends.astype("<i8"), letters[: ends[-1]]]
