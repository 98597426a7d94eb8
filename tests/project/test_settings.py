import json
import shutil
from dataclasses import fields, replace
from pathlib import Path

import pandas as pd
import pytest

from ordmetric_core.evaluation.truth import TruthChoice
from ordmetric_core.planning.rules import Rules
from ordmetric_core.spec import Spec, TypedSite
from ordmetric_core.storage.project import Project
from ordmetric_core.storage.scenarios import restore_scenario
from ordmetric_core.storage.stored_sites import read_facts, write_facts
from ordmetric_core.study.study import Analysis
from tests.codes import refused


@pytest.fixture
def released(tmp_path):
    """Saved by commit bcf588d, with every setting. Never write it anew."""
    sample = Path(__file__).parent / "samples" / "format-1-settings.ordmetric"
    return Project(shutil.copy(sample, tmp_path))


def stored(project, **changes):
    with project.changing() as database:
        write_facts(database, settings=read_facts(database)["settings"] | changes)
        return read_facts(database)["settings"]


def test_every_setting_of_the_release_opens(released):
    settings = released.read().spec
    assert replace(settings, layers=(), derived=(), recipe=Spec().recipe) == Spec(
        method="ssdml",
        options={"ssdml": {"ridge": 0.03}, "auto": {"directions": {"footfall": 1}}},
        truth=TruthChoice("revenue", higher_is_better=False, cut=70),
        evidence_top=3,
        shortlist=Rules(3, apart=200, pins=("S05",)),
        notes={"S05": "Corner plot"},
        report_title="Three shops",
        report_client="Acme",
        new_sites=(TypedSite("Offer", {"footfall": 500, "format": None}),),
        kind="mall",
        skipped=("S07",),
        kept_features=("footfall",),
        kept_categories=("format",),
        demo="sindian",
    )
    [layer] = settings.layers
    assert (layer.source, layer.is_shown, settings.recipe.radii) == ("points.csv", False, (500,))


def test_the_releases_project_ranks_as_it_did_and_scores_new_sites(released):
    analysis = Analysis.of(released, released.read())
    ranking = analysis.rank()
    assert ranking.order[:6].tolist() == [9, 0, 1, 15, 23, 14]
    # New sites get the stored coordinate system, and features from the stored points.
    own = pd.DataFrame(analysis.sites.frame[["id", "easting", "northing", "footfall", "format"]])
    assert analysis.score_new(ranking, own).values.tolist() == ranking.values.tolist()


def test_every_field_survives_json(released):
    settings = released.read().spec
    written = json.loads(json.dumps(settings.to_stored()))
    assert set(written) >= set(stored(released)) - {"surroundings", "show_points"}
    assert Spec.from_stored(written) == settings
    assert all(hasattr(settings, name) for name in written) and len(fields(Spec)) >= len(written)


def test_a_later_releases_settings_are_kept(released):
    rules = stored(released)["shortlist"] | {"season": "winter"}
    stored(released, shortlist=rules, plugins=[1, 2])
    released.update_spec(kind="kiosk")
    released.change_rules(lambda old: replace(old, count=4))
    restore_scenario(released, "Base")
    released.change_columns(lambda sites: sites.with_role("id", "ignored"))
    now = stored(released)
    assert (now["plugins"], now["shortlist"]["season"], now["kind"]) == ([1, 2], "winter", "kiosk")
    assert now["shortlist"]["pins"] == ["6"]


@pytest.mark.parametrize("change", [{"notes": [1]}, {"shortlist": {"count": -1}}, {"options": 3}])
def test_settings_that_make_no_sense_are_damage(released, change):
    stored(released, **change)
    with refused("project_damaged"):
        released.read()
