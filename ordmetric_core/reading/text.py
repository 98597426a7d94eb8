"""Bytes as text. chardet names the encoding, unless the user has."""

import codecs
import re
from contextlib import suppress
from functools import partial
from itertools import islice

import chardet

from ordmetric_core.errors import OpenQuestionError
from ordmetric_core.messages import Message
from ordmetric_core.reading.schema import Schema
from ordmetric_core.wording import quoted

_CERTAIN = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-32")
# Others, such as cp1250, cp1251, Big5 and GB18030, would be taken for some Western tables.
_GUESSED = ("cp1252", "cp932", "cp949", "utf-16-le")
_detect = partial(chardet.detect, include_encodings=_CERTAIN + _GUESSED, compat_names=False)
OFFERED = (
    *("utf-8", "cp1252", "mac_roman", "cp850", "cp1250", "cp1251", "cp1253", "cp1254", "cp1255"),
    *("cp1256", "cp1257", "cp874", "cp932", "cp949", "cp950", "gb18030"),
)


def as_utf8(
    data: bytes, encoding: str | None, earlier: Schema | None = None
) -> tuple[bytes, list[Message]]:
    """Text in UTF-8 with no byte-order mark, and a notice if its encoding is a guess."""
    name = encoding or _detect(data, max_bytes=len(data) or 1)["encoding"]
    if not encoding and earlier and earlier.encoding and name and name not in _CERTAIN:
        with suppress(LookupError, ValueError):
            data.decode(earlier.encoding)
            name = earlier.encoding
    try:
        # Recoding a large file that is in UTF-8 already would only cost time and memory.
        is_kept = not encoding and name in ("ascii", "utf-8", "utf-8-sig")
        text = data if is_kept or not name else data.decode(name).encode()
    except (LookupError, ValueError):
        fact = f"Its text is not in an encoding called {quoted(name)}."
        hint = "Name another with --encoding, such as utf-8, cp1252 or big5."
        no_flag = "Name another, such as utf-8, cp1252 or big5."
        question = Message(fact, hint, code="wrong_encoding", value=name, dashboard_hint=no_flag)
        choices = {offer: offer for offer in OFFERED}
        raise OpenQuestionError(question, "encoding", choices, free_text=True) from None
    fact = f"The file is not UTF-8, and was read as {name}."
    hint = "If some letters look wrong, name the encoding with --encoding."
    guess = Message(fact, hint, code="encoding_guessed", value=name, dashboard_hint="")
    is_guess = not encoding and name not in _CERTAIN and text != data
    return text.removeprefix(codecs.BOM_UTF8), [guess] if is_guess else []


def telling_words(data: bytes) -> bytes:
    """A few words that are not plain ASCII, by which a person can judge an encoding."""
    cells = re.split(rb'[\x00-\x20,;"]+', data[:200_000])
    return b" ".join(islice(dict.fromkeys(cell[:24] for cell in cells if not cell.isascii()), 3))
