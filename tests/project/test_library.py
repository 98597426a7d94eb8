import pytest

from ordmetric_core.ranking.marks import Mark, Verdict
from ordmetric_core.storage.library import Library
from ordmetric_core.storage.project import Project
from tests.codes import refused

GOOD = Mark(Verdict.GOOD)


@pytest.fixture
def library(tmp_path):
    return Library(tmp_path / "data" / "projects")


def test_the_folder_follows_the_environment(tmp_path, monkeypatch):
    monkeypatch.setenv("ORDMETRIC_HOME", str(tmp_path))
    assert Library().folder == tmp_path
    monkeypatch.delenv("ORDMETRIC_HOME")
    assert Library().folder.name == "ordmetric"


def test_projects_are_listed_newest_first_and_can_be_deleted(library, shops):
    assert library.entries() == []
    first, second = (
        Project.create(library.new_path(), "A", shops),
        Project.create(library.new_path(), "B", shops),
    )
    assert [entry.name for entry in library.entries()] == ["B", "A"]
    library.open(first.id).set_marks({"s1": GOOD})
    listed = [(e.id, e.site_count, e.mark_count, e.problem) for e in library.entries()]
    assert listed == [(first.id, 2000, 1, None), (second.id, 2000, 0, None)]
    library.delete(first.id)
    assert [entry.id for entry in library.entries()] == [second.id]


def test_a_damaged_file_hides_no_other_and_can_be_deleted(library, shops):
    Project.create(library.new_path(), "A", shops)
    (library.folder / "my copy.ordmetric").write_text("spoilt")
    assert sorted(entry.problem is None for entry in library.entries()) == [False, True]
    library.delete("my copy")
    assert [entry.name for entry in library.entries()] == ["A"]


def test_an_id_cannot_reach_outside_the_folder(library, project, shops):
    Project.create(library.new_path(), "A", shops)
    outside = project.path.with_suffix("")
    for id in (f"../../{project.id}", str(outside), "", "*", "\0", "x" * 5000):
        for action in (library.open, library.delete):
            with refused("project_missing"):
                action(id)
    assert project.path.exists()


def test_an_upload_is_a_new_project_with_its_history(library, shops):
    original = Project.create(library.new_path(), "A", shops)
    original.set_marks({"s1": GOOD})
    copy = library.add_file(original.to_bytes())
    assert copy.read() == original.read()
    copy.undo()
    assert (copy.read().marks, original.read().marks) == ({}, {"s1": GOOD})


def test_a_path_is_copied_in_unless_it_is_in_the_folder(library, project):
    copy = library.add_path(project.path)
    assert copy.path.parent == library.folder and copy.read() == project.read()
    assert library.add_path(copy.path).id == copy.id


def test_a_folder_that_cannot_be_made(project, shops):
    with refused("folder_unusable", "ORDMETRIC_HOME"):
        Project.create(Library(project.path / "below a file").new_path(), "A", shops)
