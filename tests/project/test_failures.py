"""Whatever goes wrong, the message is plain and no saved mark is lost."""

import os
import sqlite3
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from ordmetric_core import InputError, Study
from ordmetric_core.ranking.marks import Mark, Verdict
from ordmetric_core.resources import APP_FOLDER
from ordmetric_core.storage import database
from ordmetric_core.storage.library import Library
from ordmetric_core.storage.project import Project, ProjectError
from tests.codes import refused

GOOD = Mark(Verdict.GOOD)

# Marks two sites a step, and prints each step's number once it is saved.
WRITER = """
import sys
from ordmetric_core.storage.project import Project
from ordmetric_core.ranking.marks import Mark, Verdict
project, mark = Project(sys.argv[1]), Mark(Verdict.GOOD)
for step in range(project.acknowledged("writer") + 1, int(sys.argv[2]) + 1):
    pair = {f"s{2 * step - 2}": mark, f"s{2 * step - 1}": mark}
    project.set_marks(pair, receipt=("writer", step))
    print(step, flush=True)
"""


def start_writer(project, steps):
    command = [sys.executable, "-c", WRITER, str(project.path), str(steps)]
    return subprocess.Popen(command, stdout=subprocess.PIPE, text=True, cwd=APP_FOLDER)


def sql(statement):
    def spoil(path):
        with closing(sqlite3.connect(path, isolation_level=None)) as connection:
            connection.execute(statement)

    return spoil


def rewrite(change):
    return lambda path: path.write_bytes(change(path.read_bytes()))


SPOILERS = {
    "empty": (rewrite(lambda data: b""), "not_a_project"),
    "text": (rewrite(lambda data: b"id,rent\n1,2\n" * 99), "not_a_project"),
    "foreign": (sql("PRAGMA application_id = 0"), "not_a_project"),
    "newer": (sql("PRAGMA user_version = 3"), "project_too_new"),
    "cut short": (rewrite(lambda data: data[: len(data) // 2]), "project_damaged"),
    "zeroed page": (rewrite(lambda data: data[:-4096] + bytes(4096)), "project_damaged"),
    "changed table": (rewrite(lambda data: data.replace(b"PAR1", b"PAR2")), "project_damaged"),
    "lost table": (sql("DROP TABLE receipts"), "project_damaged"),
    "lost fact": (sql("DELETE FROM facts WHERE name = 'columns'"), "project_damaged"),
    "strange mark": (sql("""UPDATE marks SET mark = '{"verdict": "odd"}'"""), "project_damaged"),
    "stray mark": (sql("UPDATE marks SET row = 99999"), "project_damaged"),
    "strange history": (sql("UPDATE steps SET changes = '[1]'"), "project_damaged"),
}


@pytest.mark.parametrize("kind", SPOILERS)
def test_a_bad_file_is_explained_and_left_untouched(project, tmp_path, kind):
    spoil, code = SPOILERS[kind]
    project.set_marks({"s1": GOOD})
    spoil(project.path)
    # A clock that ticks coarsely could give the spoiling the same time as the mark.
    os.utime(project.path, (0, 0))
    before = project.path.read_bytes()
    library = Library(tmp_path)
    for attempt in (
        lambda: library.open(project.id),
        lambda: library.add_file(before),
        lambda: project.set_marks({"s2": GOOD}),
        lambda: project.rename("New"),
        project.undo,
    ):
        with refused(code, kind=ProjectError):
            attempt()
    assert library.entries()[0].problem.code == code
    assert project.path.read_bytes() == before
    assert list(tmp_path.iterdir()) == [project.path]


def test_a_deleted_project_is_not_brought_back_empty(project):
    project.path.unlink()
    for attempt in (project.read, project.load_sites, project.to_bytes, project.undo):
        with refused("project_missing"):
            attempt()
    assert not project.path.exists()


def test_a_locked_file(project, monkeypatch):
    monkeypatch.setattr(database, "BUSY_SECONDS", 0.05)
    with closing(sqlite3.connect(project.path)) as other:
        other.execute("BEGIN EXCLUSIVE")
        with refused("project_locked"):
            project.set_marks({"s1": GOOD})
    assert project.read().marks == {}


@pytest.mark.parametrize(
    ("limit", "code"),
    [("query_only = ON", "project_read_only"), ("max_page_count = 1", "disk_full")],
)
def test_a_file_that_cannot_be_written(project, monkeypatch, limit, code):
    """SQLite's own limits give the same errors as the real thing, also for the root user."""
    connect = sqlite3.connect

    def connect_with_limit(*arguments, **options):
        connection = connect(*arguments, **options)
        connection.execute(f"PRAGMA {limit}")
        return connection

    monkeypatch.setattr(sqlite3, "connect", connect_with_limit)
    before = project.path.read_bytes()
    with refused(code, kind=ProjectError):
        project.set_marks({f"s{row}": GOOD for row in range(2000)})
    assert project.path.read_bytes() == before
    assert project.read().marks == {}


def test_a_failed_creation_leaves_nothing(tmp_path, shops, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    with refused("cannot_write", "No space"):
        Project.create(tmp_path / "p.ordmetric", "P", shops)
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("pause", [0.0007, 0.011])
def test_a_killed_writer_loses_no_saved_mark(project, pause):
    with start_writer(project, 1000) as writer:
        lines = [writer.stdout.readline() for _ in range(10)]
        time.sleep(pause)
        writer.kill()
        saved = int("".join([*lines, writer.stdout.read()]).split()[-1])
    project.check()
    stored = project.acknowledged("writer")
    assert 10 <= saved <= stored <= saved + 1 < 1000
    assert list(project.read().marks) == [f"s{row}" for row in range(2 * stored)]


def test_threads_and_a_process_write_at_once(project):
    def count(old):
        return old.with_options("auto", count=old.options_of("auto").get("count", 0) + 1)

    def mark(row):
        Project(project.path).set_marks({f"s{row}": GOOD})
        Project(project.path).change_spec(lambda old: old.with_note(f"s{row}", "seen"))
        Project(project.path).change_spec(count)
        Project(project.path).remember_also("skipped", [f"s{row}"])

    with start_writer(project, 60) as writer, ThreadPoolExecutor(3) as threads:
        writer.stdout.readline()
        list(threads.map(mark, range(120, 160)))
        writer.communicate()
    state = project.read()
    assert writer.returncode == 0
    assert set(state.marks) == {f"s{row}" for row in range(160)}
    assert len(state.spec.notes) == 40
    assert state.spec.options_of("auto") == {"count": 40}
    assert len(state.remembered.skipped) == 40


def test_the_draft_of_a_killed_writer_is_removed_once_it_is_old(tmp_path, shops):
    old, new = (tmp_path / f".ordmetric-{name}.part" for name in ("old", "new"))
    old.touch()
    new.touch()
    os.utime(old, (0, 0))
    project = Project.create(Library(tmp_path).new_path(), "Shops", shops)
    assert set(tmp_path.iterdir()) == {new, project.path}


def test_a_size_limit_is_not_called_damage(shops, tmp_path, monkeypatch):
    connect = sqlite3.connect

    def with_a_low_limit(*arguments, **options):
        (database := connect(*arguments, **options)).setlimit(sqlite3.SQLITE_LIMIT_LENGTH, 2000)
        return database

    monkeypatch.setattr(sqlite3, "connect", with_a_low_limit)
    with pytest.raises(InputError, match="too large"):
        Study(shops).save(tmp_path / "a.ordmetric")
