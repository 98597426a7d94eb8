import numpy as np
import pandas as pd
import pytest

from ordmetric_core.messages import Message
from ordmetric_core.sites.columns import Column, Role
from ordmetric_core.sites.table import Sites
from ordmetric_core.storage.project import Project


@pytest.fixture
def shops():
    """2,000 sites. The columns id and code hold the same values, in opposite orders."""
    ids = [f"s{row}" for row in range(2000)]
    frame = pd.DataFrame(
        {
            "id": ids,
            "code": ids[::-1],
            "größe": np.random.default_rng(0).normal(size=2000),
            "view": ["poor", "good", None, "fair"] * 500,
        }
    )
    columns = (
        Column("id", Role.ID),
        Column("code", Role.IGNORED),
        Column("größe", Role.NUMERIC),
        Column("view", Role.ORDINAL, ("poor", "fair", "good")),
    )
    return Sites(frame, columns, (Message("Row 7 was blank.", code="blank_row"),))


@pytest.fixture
def project(tmp_path, shops):
    # SQLite is given a URI, in which these characters have a meaning.
    return Project.create(tmp_path / "a #1 100%25.ordmetric", "Shops", shops)
