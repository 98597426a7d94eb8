"""Which of a file's sheets, layers or packed files holds the table."""

from collections.abc import Collection

from ordmetric_core.errors import InputError, OpenQuestionError
from ordmetric_core.messages import Message
from ordmetric_core.wording import listed, quoted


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
        where = 'Name another as "Sheet or layer" under "Reading options".'
        return chosen, [
            Message(fact, hint, code="sheet_guessed", value=chosen, dashboard_hint=where)
        ]
    fact, code = f"Several {noun}s could hold the table.", "several_sheets"
    if wanted is not None:
        fact, code = f"It has no {noun} {quoted(wanted)} with data.", "unknown_sheet"
    choose = f"Choose one of {listed(map(quoted, names))}"
    question = Message(fact, f"{choose} with --sheet.", code=code, dashboard_hint=f"{choose}.")
    raise OpenQuestionError(question, "sheet", {name: name for name in names})
