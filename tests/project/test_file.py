import shutil
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from ordmetric_core.ranking.marks import Mark, Verdict
from ordmetric_core.sites.columns import Column, Role
from ordmetric_core.sites.table import Sites
from ordmetric_core.spec import Spec
from ordmetric_core.storage import stored_marks
from ordmetric_core.storage.project import Project
from tests.codes import refused

GOOD, BAD, NEUTRAL = Mark(Verdict.GOOD), Mark(Verdict.BAD), Mark(Verdict.NEUTRAL)


def marks(project):
    return list(project.read().marks.items())


def with_roles(**roles):
    def change(sites):
        columns = tuple(replace(c, role=roles.get(c.name, c.role)) for c in sites.columns)
        return Sites(sites.frame, columns, sites.source_messages)

    return change


def test_everything_comes_back(tmp_path, shops):
    settings = Spec(method="ssdml", options={"ssdml": {"ridge": 0.5}}, hide_marked=False)
    path = Project.create(tmp_path / "p.ordmetric", "Süd", shops, {"s9": BAD, "s1": GOOD}, settings)
    project = Project(path.path)
    state, sites = project.read(), project.load_sites()
    assert (project.id, state.name, state.site_count) == ("p", "Süd", 2000)
    assert marks(project) == [("s9", BAD), ("s1", GOOD)]
    assert state.spec == settings
    assert state.columns == sites.columns == shops.columns
    assert not state.undoes and not state.redoes
    assert sites.notices == shops.notices
    pd.testing.assert_frame_equal(sites.frame, shops.frame)
    assert [path.name for path in tmp_path.iterdir()] == ["p.ordmetric"]


def test_a_column_of_numbers_and_words_is_kept_as_text(tmp_path):
    frame = pd.DataFrame({"id": [1, 2, 3], "rent": [12.5, "on request", None]})
    sites = Sites(frame, (Column("id", Role.ID), Column("rent", Role.NUMERIC)))
    rent = Project.create(tmp_path / "p", "P", sites).load_sites().frame["rent"]
    assert rent[:2].tolist() == ["12.5", "on request"] and pd.isna(rent[2])


def test_creating_never_overwrites(project, shops):
    before = project.path.read_bytes()
    with refused("project_exists"):
        Project.create(project.path, "Other", shops)
    assert project.path.read_bytes() == before


def test_history_matches_a_plain_list_of_states(project):
    random = np.random.default_rng(0)
    states, now = [{}], 0
    for action in random.choice(["mark", "undo", "redo"], 120, p=[0.45, 0.35, 0.2]):
        if action == "mark":
            changes = {f"s{row}": random.choice([GOOD, BAD, None]) for row in random.choice(4, 2)}
            project.set_marks(changes)
            fresh = {key: mark for key, mark in changes.items() if states[now].get(key) != mark}
            if fresh:
                kept = {key: mark for key, mark in states[now].items() if key not in fresh}
                now += 1
                states[now:] = [kept | {key: mark for key, mark in fresh.items() if mark}]
        else:
            getattr(project, action)()
            now = max(now - 1, 0) if action == "undo" else min(now + 1, len(states) - 1)
        state = project.read()
        assert list(state.marks.items()) == list(states[now].items())
        assert (bool(state.undoes), bool(state.redoes)) == (now > 0, now < len(states) - 1)


def test_history_is_bounded(project, monkeypatch):
    monkeypatch.setattr(stored_marks, "MAX_STEPS", 3)
    for row in range(5):
        project.set_marks({f"s{row}": GOOD})
    for _ in range(5):
        project.undo()
    assert marks(project) == [("s0", GOOD), ("s1", GOOD)]


def test_an_unknown_site_changes_nothing(project):
    with refused("unknown_ids", "nowhere"):
        project.set_marks({"s1": GOOD, "nowhere": BAD}, receipt=("tab", 1))
    assert marks(project) == [] and project.acknowledged("tab") == 0


def test_a_resent_click_applies_once(project):
    project.set_marks({"s1": GOOD}, receipt=("tab", 1))
    project.undo()
    project.set_marks({"s1": GOOD}, receipt=("tab", 1))
    project.set_marks({"s2": BAD}, receipt=("other", 1))
    project.set_marks({"s2": BAD}, receipt=("other", 2))
    assert marks(project) == [("s2", BAD)]
    assert [project.acknowledged(client) for client in ("tab", "other", "new")] == [1, 2, 0]


def test_only_the_longest_silent_clients_are_forgotten(project, monkeypatch):
    monkeypatch.setattr(stored_marks, "MAX_RECEIPTS", 2)
    for receipt in [("a", 1), ("b", 1), ("a", 2), ("c", 1), ("c", 2), ("c", 3)]:
        project.set_marks({}, receipt=receipt)
    assert [project.acknowledged(client) for client in "abc"] == [2, 0, 3]


def test_marks_and_history_follow_their_rows_to_a_new_id(project):
    project.set_marks({"s0": GOOD})
    project.set_marks({"s1": BAD})
    digest = project.read().table_digest
    project.change_columns(with_roles(id=Role.IGNORED, code=Role.ID))
    assert marks(project) == [("s1999", GOOD), ("s1998", BAD)]
    project.undo()
    project.undo()
    assert marks(project) == [("s0", GOOD)]
    assert project.read().table_digest == digest


def test_two_tabs_keep_each_others_changes(project):
    other = Project(project.path)
    project.change_columns(with_roles(view=Role.NOMINAL))
    other.change_columns(with_roles(größe=Role.OUTCOME))
    project.update_spec(method="ssdml")
    other.update_spec(title="Malls")
    before = project.read().modified
    other.rename(" North ")
    state = project.read()
    assert [column.role for column in state.columns[2:]] == [Role.OUTCOME, Role.NOMINAL]
    assert state.spec == Spec(method="ssdml", title="Malls")
    assert state.name == "North" and state.modified > before


def test_a_change_of_cells_is_stored_under_a_new_digest(project):
    digest = project.read().table_digest
    project.change_columns(lambda sites: Sites(sites.frame.assign(größe=7.0), sites.columns))
    assert project.read().table_digest != digest
    assert set(project.load_sites().frame["größe"]) == {7.0}


def test_refused_changes_leave_the_file_alone(project):
    before = project.path.read_bytes()
    with refused("empty_name"):
        project.rename("  ")
    with pytest.raises(ValueError, match="every row"):
        project.change_columns(lambda sites: Sites(sites.frame[:9], sites.columns))
    assert project.path.read_bytes() == before


def test_marks_can_gain_fields_within_this_format(project, monkeypatch):
    @dataclass(frozen=True)
    class NotedMark:
        verdict: Verdict
        remark: str = ""

    project.set_marks({"s0": GOOD})
    with monkeypatch.context() as later_release:
        later_release.setattr(stored_marks, "Mark", NotedMark)
        later_release.setattr(stored_marks, "_decode", stored_marks._decode.__wrapped__)
        project.set_marks({"s1": NotedMark(Verdict.BAD, "no parking")})
        assert [mark.remark for _, mark in marks(project)] == ["", "no parking"]
    assert marks(project) == [("s0", GOOD), ("s1", BAD)]


def test_a_file_of_format_1_opens_whole(tmp_path):
    """The sample stands for users' files: never write it anew."""
    sample = Path(__file__).parent / "samples" / "format-1.ordmetric"
    project = Project(shutil.copy(sample, tmp_path))
    Project.from_bytes(tmp_path / "uploaded.ordmetric", project.to_bytes())
    state, sites = project.read(), project.load_sites()
    assert (state.name, state.spec) == (
        "Köln shops",
        Spec(method="ssdml", recipe={"shares": False}),
    )
    assert state.columns == (
        Column("id", Role.ID),
        Column("lat", Role.LATITUDE),
        Column("lon", Role.LONGITUDE),
        Column("rent", Role.NUMERIC),
        Column("view", Role.ORDINAL, ("poor", "fair", "good")),
    )
    assert list(sites.keys) == ["007", "b", "c", "d"]
    assert sites.frame["view"].tolist() == ["good", "poor", "fair", "good"]
    np.testing.assert_array_equal(sites.frame["rent"], [12.5, 30, np.nan, 18])
    np.testing.assert_array_equal(sites.positions[0], [50.94, 6.96])
    assert "One blank row was skipped." in sites.notices
    assert project.acknowledged("tab") == 2
    assert marks(project) == [("007", GOOD), ("b", BAD)]
    project.redo()
    assert marks(project) == [("007", GOOD), ("b", BAD), ("c", NEUTRAL)]
    project.undo()
    project.undo()
    assert marks(project) == [("007", GOOD)]
