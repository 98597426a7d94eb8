from dataclasses import replace

import pytest

from ordmetric_core.errors import InputError
from ordmetric_core.ranking.marks import Mark, Verdict
from ordmetric_core.spec import Spec
from ordmetric_core.storage.project import Project

GOOD, BAD = Mark(Verdict.GOOD, "mall"), Mark(Verdict.BAD)


def test_marks_and_history_follow_their_sites(project, shops, tmp_path):
    project.update_spec(title="Malls")
    for step in ({"s1999": GOOD, "s5": GOOD}, {"s1998": BAD}, {"s2": BAD}, {"s7": BAD}):
        project.set_marks(step)
    project.undo()
    project.replace_table(replace(shops, frame=shops.frame[9::-1].reset_index(drop=True)))

    state = Project.from_bytes(tmp_path / "copy.ordmetric", project.to_bytes()).read()
    assert list(state.marks.items()) == [("s5", GOOD), ("s2", BAD)]
    assert (state.site_count, state.spec) == (10, Spec(title="Malls"))
    project.redo()
    assert list(project.read().marks) == ["s5", "s2", "s7"]
    for left in (["s5", "s2"], ["s5"], []):
        project.undo()
        assert list(project.read().marks) == left
    assert project.read().undoes == "setting the title"


def test_a_refused_table_changes_nothing(project, shops):
    project.set_marks({"s1": GOOD})
    before = project.read()
    with pytest.raises(InputError, match="lacks the id column"):
        project.replace_table(shops.with_role("code", "id"))
    assert project.read() == before
