"""A study's documents, and their words."""

import io
import os
import re
import shutil
import subprocess
import zipfile
from html import unescape

import openpyxl
import pytest

from ordmetric_core.reporting.documents import DOCUMENTS


def make(ending, study):
    return DOCUMENTS[ending].make(study)


def report_of(study):
    """The markup that the reader sees."""
    page = make("html", study).decode()
    return page[page.index("<main>") : page.index("</main>")]


def words(markup):
    return " ".join(unescape(re.sub(r"<[^>]*>", " ", markup)).split())


def part(page, name):
    return words(re.search(rf'id="{name}".*?>(.*?)</(section|ul)>', page, re.DOTALL)[1])


def recalculated(book, folder):
    """openpyxl saves formulas without their results, so all are LibreOffice's."""
    if not shutil.which("soffice"):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("LibreOffice was not found.")
    book.save(folder / "typed.xlsx")
    profile = f"-env:UserInstallation={(folder / 'profile').as_uri()}"
    command = ["soffice", profile, "--headless", "--convert-to", "xlsx", "--outdir", "done"]
    subprocess.run([*command, "typed.xlsx"], cwd=folder, check=True, capture_output=True)
    return openpyxl.load_workbook(folder / "done" / "typed.xlsx", data_only=True)


def everything_in(content):
    """A file's bytes, with those of any files inside it."""
    if not zipfile.is_zipfile(io.BytesIO(content)):
        return content
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return b"".join(everything_in(archive.read(name)) for name in archive.namelist())
