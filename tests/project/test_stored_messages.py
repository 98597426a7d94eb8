"""Messages survive saving, also in projects that hold only their sentences."""

import io
import json

import pandas as pd
import pyarrow.parquet as pq
import pytest

from ordmetric_core.features.points_of_interest import PointsOfInterest, read_points
from ordmetric_core.features.recipe import Recipe
from ordmetric_core.features.surroundings import enrich_sites
from ordmetric_core.sites.columns import Role
from ordmetric_core.sites.describing import conform, describe_sites
from ordmetric_core.storage.project import Project
from ordmetric_core.storage.stored_sites import read_facts, write_facts

TABLE = pd.DataFrame({"x": [302024.69, 300477.2], "y": [2768592.45, 2768134.72], "price": [5, 90]})
# As release 0.1 wrote them.
CONVERTED = (
    'Positions were converted from the coordinate system "EPSG:3826" (TWD97 / TM2 zone 121), read '
    'from "x" and "y" into the added columns "latitude" and "longitude".'
)
OUTCOME = (
    'Column "price" is taken as the outcome, so the ranking does not use it. To use it, change its '
    "role on the Data page, or name it among the features."
)
OUTSIDE = (
    'Outside the area that the points of interest cover: 1 site ("2"). Counts there may be too low '
    "and distances too long. Use points for a larger area."
)


@pytest.fixture
def saved(tmp_path):
    return Project.create(tmp_path / "a.ordmetric", "A", describe_sites(TABLE, crs="EPSG:3826"))


def as_format_1(project, sentences, has_codes):
    with project.changing() as database:
        coded = read_facts(database)["source_messages"] if has_codes else []
        database.execute("DELETE FROM facts WHERE name IN ('spec', 'remembered')")
        write_facts(database, settings={}, source_notices=sentences, source_messages=coded)
        database.execute("PRAGMA user_version = 1")


def test_messages_are_stored_whole(saved):
    assert saved.load_sites().messages == describe_sites(TABLE, crs="EPSG:3826").messages


def test_sentences_alone_are_still_acted_on(saved):
    as_format_1(saved, [CONVERTED, OUTCOME, OUTSIDE], has_codes=False)
    sites = saved.load_sites()
    assert sites.notices == (CONVERTED, OUTCOME, OUTSIDE)
    assert sites.source_crs == "EPSG:3826"
    assert conform(sites, TABLE).positions.tolist() == sites.positions.tolist()
    assert sites.with_role("price", Role.NUMERIC).notices == (CONVERTED, OUTSIDE)
    points = read_points(b"lat,lon\n25.0,121.4\n25.1,121.6\n")
    assert enrich_sites(sites, points, Recipe()).notices == (CONVERTED, OUTCOME)


def test_a_notice_that_an_older_release_retracted_stays_away(saved):
    as_format_1(saved, [CONVERTED], has_codes=True)
    assert [message.code for message in saved.load_sites().messages] == ["positions_converted"]


def test_points_with_sentences_alone_load():
    table = pq.read_table(io.BytesIO(read_points(b"lat,lon\n25.0,121.4\n").to_bytes()))
    about = {"notices": ["Left out: 1 point with no position."], "box": None}
    pq.write_table(
        table.replace_schema_metadata({"points": json.dumps(about)}), old := io.BytesIO()
    )
    assert list(PointsOfInterest.from_bytes(old.getvalue()).notices) == about["notices"]
