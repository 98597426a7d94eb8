"""Unpacking zip and gzip files within the limits, and choosing a file, a sheet or a layer."""

import gzip
import io
import lzma
import zipfile
import zlib
from collections.abc import Collection
from pathlib import PurePosixPath

from ordmetric_core.errors import InputError, OpenQuestionError
from ordmetric_core.messages import Message
from ordmetric_core.reading import limits
from ordmetric_core.wording import listed, quoted

_DAMAGED = Message(
    "The zip archive or workbook is damaged or cut off.",
    "Copy or save it again.",
    code="damaged_file",
)
_BEST_DEFLATE_RATIO = 1032
_ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, OSError, EOFError, RuntimeError)


def gunzipped(data: bytes) -> bytes:
    # The last four bytes state the size. In a file that is cut off they are noise.
    stated = int.from_bytes(data[-4:], "little")
    if stated <= len(data) * _BEST_DEFLATE_RATIO:
        limits.check_unpacked(stated)
    unpacked = io.BytesIO()
    try:
        with gzip.open(io.BytesIO(data)) as file:
            while chunk := file.read(2**24):
                limits.check_unpacked(unpacked.tell() + len(chunk))
                unpacked.write(chunk)
    except (OSError, EOFError, zlib.error):
        fact = "The gzip file is damaged or cut off."
        raise InputError(fact, "Copy or pack it again.", code="damaged_file") from None
    return unpacked.getvalue()


def open_zip(data: bytes) -> zipfile.ZipFile:
    try:
        archive = zipfile.ZipFile(io.BytesIO(data))
    except (*_ZIP_ERRORS, ValueError):
        raise InputError(_DAMAGED) from None
    limits.check_unpacked(sum(member.file_size for member in archive.infolist()))
    if any(member.flag_bits & 1 for member in archive.infolist()):
        fact = "The zip archive has a password."
        raise InputError(fact, "Unpack it, and give the file inside.", code="password")
    return archive


def member_bytes(archive: zipfile.ZipFile, name: str) -> bytes:
    try:
        with archive.open(name) as member:
            return member.read(archive.getinfo(name).file_size + 1)
    except (*_ZIP_ERRORS, ValueError):
        raise InputError(_DAMAGED) from None


def members(archive: zipfile.ZipFile, *endings: str) -> list[str]:
    """The packed files with these endings, without the hidden ones that macOS and Office add."""
    paths = {name: PurePosixPath(name.lower()) for name in archive.namelist()}
    return [
        name
        for name, path in paths.items()
        if path.suffix[1:] in endings and not path.name.startswith((".", "~$"))
    ]


def choose_part(
    names: Collection[str], likely: Collection[str], wanted: str | None, noun: str
) -> tuple[str, list[Message]]:
    """The part that was asked for, or else the only likely one, with a notice about the others."""
    if not names:
        fact = f"The file has no {noun} with data."
        raise InputError(fact, "Give it one row for each site.", code="no_table")
    alike = [name for name in names if name.strip().lower() == str(wanted).strip().lower()]
    if wanted is not None and (wanted in names or len(alike) == 1):
        return wanted if wanted in names else alike[0], []
    if wanted is None and len(names) == 1:
        return next(iter(names)), []
    if wanted is None and len(likely) == 1:
        [chosen] = likely
        others = listed(quoted(name) for name in names if name != chosen)
        fact = f"Read the {noun} {quoted(chosen)}, not {others}."
        hint = "Choose another with --sheet."
        return chosen, [Message(fact, hint, code="sheet_guessed", value=chosen, dashboard_hint="")]
    fact, code = f"Several {noun}s could hold the table.", "several_sheets"
    if wanted is not None:
        fact, code = f"It has no {noun} {quoted(wanted)} with data.", "unknown_sheet"
    choose = f"Choose one of {listed(map(quoted, names))}"
    question = Message(fact, f"{choose} with --sheet.", code=code, dashboard_hint=f"{choose}.")
    raise OpenQuestionError(question, "sheet", {name: name for name in names})
