"""With a limit on the size of this process's files, writes stop half-way as on a full disk."""

import sys
from contextlib import contextmanager

import pytest

from ordmetric_core.cli import main
from ordmetric_core.demos import DEMOS
from ordmetric_core.errors import explain
from ordmetric_core.storage.library import Library
from ordmetric_core.storage.project import Project
from ordmetric_core.study.demos import demo_study
from tests.codes import refused

resource = pytest.importorskip("resource")


@contextmanager
def room_for(size):
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    with pytest.MonkeyPatch.context() as patch:
        # Python would keep a compiled module that was cut short.
        patch.setattr(sys, "dont_write_bytecode", True)
        resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
        try:
            yield
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, before)


@pytest.fixture
def rank(tmp_path, shops, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shops.frame[:40].assign(lat=52.3, lon=4.9).to_csv("in.csv", index=False)
    return lambda *words, file="in.csv": main(["rank", file, "--good=s1", "--bad=s2", *words])


@pytest.mark.parametrize(
    ("option", "name"),
    [("--out", "a.csv"), ("--out", "a.xlsx"), ("--out", "a.gpkg"), ("--save", "a.ordmetric")],
)
def test_rank_says_so_and_leaves_no_half_file(rank, tmp_path, capsys, option, name):
    if option == "--out":
        (tmp_path / name).write_text("Yesterday's")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    with room_for(500):
        status = rank(option, name)
    message = capsys.readouterr().err.splitlines()[-1]
    assert status == 2 and ("has room" in message or "Free some space" in message)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before
    assert rank(option, name) == 0
    assert (tmp_path / name).stat().st_size > 500


def test_a_file_that_is_read_through_a_copy_is_not_called_damaged(rank, capsys):
    assert rank("--out", "a.gpkg") == 0
    with room_for(500):
        status = rank(file="a.gpkg")
    assert status == 2 and "The disk is full" in capsys.readouterr().err


def test_no_folder_for_temporary_files_has_room(rank, capsys, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", None)
    with room_for(0):
        status = rank("--out", "a.xlsx")
    assert status == 2 and "The disk is full" in capsys.readouterr().err


def test_a_library_that_finds_no_room_is_no_fault_of_ours(tmp_path):
    with room_for(0), pytest.raises(OSError) as caught:
        (tmp_path / "cache").write_bytes(b"compiled")
    assert explain(caught.value).code == "disk_full"


def test_a_demo_that_half_fits_leaves_no_project(tmp_path):
    demo = next(demo for demo in DEMOS.values() if demo.hexagons)
    library = Library(tmp_path)
    study = demo_study(demo, ranked=False)
    bare = Project.create(library.new_path(), demo.title, study.sites)
    size = bare.path.stat().st_size
    library.purge(bare.id)
    with room_for(size + 8192), refused("cannot_write"):
        study.save(library.new_path())
    assert list(tmp_path.iterdir()) == []
