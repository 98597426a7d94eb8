"""What a file's content could not settle, each with the answers that would."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Protocol

from ordmetric_core.messages import Message
from ordmetric_core.reading.frames import Table
from ordmetric_core.reading.text import OFFERED
from ordmetric_core.wording import quoted

# Arguments of a `Schema`, by name.
Choices = Mapping[str, Any]
DECIMAL_LABELS = {".": "Point: 1,234.5", ",": "Comma: 1.234,5"}
_BY_COLUMN = ("decimal", "missing", "roles")


class Read(Protocol):
    """Sites, or a layer."""

    @property
    def messages(self) -> tuple[Message, ...]: ...


@dataclass(frozen=True)
class ReadingQuestion:
    """`answers` holds the choices for each answer. The first is the one that was assumed."""

    message: Message
    answers: Mapping[str, Choices]

    @property
    def key(self) -> tuple[str, str | None]:
        return self.message.code, self.message.column


def questions_about(table: Table, read: Read) -> list[ReadingQuestion]:
    found = (ReadingQuestion(message, dict(_answers(message, table))) for message in read.messages)
    return list({question.key: question for question in found if question.answers}.values())


def merged(choices: Choices, changes: Choices) -> dict[str, Any]:
    """The choices with these changes. None takes a choice back, also for a single column."""
    result = dict(choices)
    for name, value in changes.items():
        if name in _BY_COLUMN and value is not None:
            parts = (result.get(name), value)
            old, new = ({"": part} if isinstance(part, str) else dict(part or {}) for part in parts)
            value = {column: own for column, own in (old | new).items() if own is not None} or None
        result[name] = value
    return {name: value for name, value in result.items() if value is not None}


def encoding_labels(undecoded: bytes, *first: str | None) -> dict[str, str]:
    """Each encoding with the words that it gives. Those that cannot read them are left out."""
    labels = {}
    for name in dict.fromkeys(filter(None, (*first, *OFFERED))):
        try:
            words = undecoded.decode(name, "ignore" if name in first else "strict")
        except (LookupError, ValueError):
            continue
        labels[name] = f"{words} ({name})" if words else name
    return labels


def _answers(message: Message, table: Table) -> Iterator[tuple[str, Choices]]:
    name, value = message.column or "", message.value or ""
    match message.code:
        case "sheet_guessed":
            yield from ((part, {"sheet": part}) for part in dict.fromkeys([value, *table.parts]))
        case "encoding_guessed":
            for encoding, label in encoding_labels(table.undecoded, value).items():
                yield label, {"encoding": encoding}
        case "ambiguous_numbers":
            for mark in sorted(DECIMAL_LABELS, key=lambda mark: mark != value):
                yield DECIMAL_LABELS[mark], {"decimal": {name: mark}}
        case "no_data_code" | "figures_suppressed":
            yield "It means missing", {"missing": {name: value.split("; ")}}
            yield "It is a true value", {"missing": {name: []}}
        case "likely_codes" | "likely_amounts":
            answers = [("Codes: not used", "ignored"), ("Amounts: a feature", "numeric")]
            for label, role in answers[:: 1 if message.code == "likely_codes" else -1]:
                yield label, {"roles": {name: role}}
        case "positions_guessed" | "x_is_northing":
            free = {"roles": {name: None, value: None}}
            for north, east in ((name, value), (value, name)):
                yield f"{quoted(north)} runs north", free | {"lat": north, "lon": east}
            roles = dict.fromkeys((name, value), "numeric")
            if message.code == "positions_guessed":
                yield "They are features", {"lat": None, "lon": None, "roles": roles}
