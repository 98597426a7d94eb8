"""Reading a project's file in another way, and losing nothing by it."""

from dataclasses import replace

import numpy as np
import pytest

from ordmetric_core import rank_sites, read_sites
from ordmetric_core.ranking.marks import collect_marks
from ordmetric_core.ranking.new_sites import NewSites
from ordmetric_core.reading.schema import Schema
from ordmetric_core.reporting.lists.formats import write_file
from ordmetric_core.sites.questions import merged, questions_about
from ordmetric_core.spec import Spec
from ordmetric_core.storage.database import transaction
from ordmetric_core.storage.project import Project
from ordmetric_core.study.files import SiteFile, keeping
from ordmetric_core.study.revising import (
    apply_revision,
    losses,
    rearranged,
    stored_files,
)
from tests.codes import refused
from tests.layers import study_of


def read_again(project, **changes):
    study = study_of(project)
    [before] = stored_files(study)
    after = replace(before, schema=Schema(**merged(before.schema.choices, changes)))
    apply_revision(project, revision := rearranged(study, [before], [after]))
    return list(losses(study, revision.rows))


@pytest.mark.parametrize("is_kept", [True, False])
@pytest.mark.parametrize("ids", [["id"], []])
def test_rows_go_and_come_back_and_marks_stay_on_their_sites(tmp_path, shops, is_kept, ids):
    file = SiteFile("shops.csv", shops.drop(columns=ids).to_csv(index=False).encode())
    sites = file.sites.with_role("frontage", "ignored")
    first, _, third = sites.keys[:3]
    settings = Spec(notes={first: "Corner"})
    settings = settings.changed(rules={"pins": (first, third)})
    kept = keeping([file], settings) if is_kept else (settings,)
    project = Project.create(tmp_path / "p", "P", sites, collect_marks(sites, [third]), *kept)

    lost = read_again(project, leave_out=[1 + is_kept])
    assert [text.split(" would")[0] for text in lost] == ["1 note", "1 pin"]
    for count in (59, 60):
        now = project.load_sites()
        assert (len(now), now.column("frontage").role) == (count, "ignored")
        assert now.names[now.rows(project.read().marks)[0]] == sites.names[2]
        read_again(project, leave_out=None, missing={"frontage": [0]})
    assert project.load_sites().column("frontage").missing == ("0",)


def test_each_answer_settles_its_question(shops):
    table = shops.rename(columns={"lat": "p", "lon": "q"}).assign(
        town="León", z=range(41003, 47003, 100)
    )
    table.loc[:1, "frontage"] = -9999
    file = SiteFile("shops.csv", table.to_csv(index=False).encode("cp1252"))
    questions = questions_about(file.table, file.sites)
    assert {it.message.code for it in questions} == {
        *("encoding_guessed", "positions_guessed", "no_data_code", "likely_amounts")
    }
    for question in questions:
        for place, answer in enumerate(list(question.answers.values())[:3]):
            other = replace(file, schema=Schema(**merged({}, answer)))
            assert question.key not in [it.key for it in questions_about(other.table, other.sites)]
            is_same = other.sites.columns == file.sites.columns
            assert is_same == (place == 0)


def test_an_order_outlives_a_change_of_role(tmp_path, shops):
    sites = read_sites(
        shops.to_csv(index=False).encode(), ordinal={"view": ["good", "poor", "fair"]}
    )
    for role in ("ignored", "nominal", "outcome"):
        project = Project.create(tmp_path / role, "P", sites.with_role("view", role))
        assert project.load_sites().with_role("view", "ordinal").column("view") == sites.column(
            "view"
        )


def test_a_new_site_out_of_place_is_warned_of_where_position_counts(shops, clicks):
    new = shops[:4].copy()
    new.loc[1, ["lat", "lon"]] = np.nan
    new.loc[2, ["lat", "lon"]] = shops.loc[2, ["lon", "lat"]].to_numpy()
    new.loc[3, "lat"] += 2
    fine, *warnings = NewSites(rank_sites(shops, **clicks), new).warnings
    assert not fine
    for warning, words in zip(warnings, ("no position", "exchanged", "km from"), strict=True):
        assert words in warning
    assert not any(NewSites(rank_sites(shops, **clicks, options={"position": False}), new).warnings)


def test_no_export_replaces_a_project_or_a_read_only_file(tmp_path, shops):
    project = Project.create(tmp_path / "work.csv", "P", read_sites(shops.to_parquet()))
    (locked := tmp_path / "final.csv").write_text("final")
    locked.chmod(0o444)
    for path in (project.path, locked):
        before = path.read_bytes()
        with refused("file_kept"):
            write_file(path, b"new")
        assert path.read_bytes() == before
    with transaction(project.path) as database:
        pragmas = [
            database.execute(f"PRAGMA {it}").fetchone()[0] for it in ("synchronous", "fullfsync")
        ]
        assert pragmas == [3, 1]
