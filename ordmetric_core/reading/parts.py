"""Which of a file's sheets, layers or packed files holds the table."""

from collections.abc import Collection

from ordmetric_core.errors import InputError, OpenQuestionError
from ordmetric_core.wording import listed, quoted


def choose_part(
    names: Collection[str], likely: Collection[str], wanted: str | None, noun: str
) -> tuple[str, list[str]]:
    """The part that was asked for, or else the only likely one, with a notice about the others."""
    if not names:
        raise InputError(f"The file has no {noun} with data. Give it one row for each site.")
    choices = {name: name for name in names}
    cure = f"Choose one of {listed(map(quoted, names))} with --sheet."
    if wanted is not None:
        alike = [name for name in names if name.strip().lower() == str(wanted).strip().lower()]
        if wanted in names or len(alike) == 1:
            return wanted if wanted in names else alike[0], []
        message = f"It has no {noun} {quoted(wanted)} with data. {cure}"
        raise OpenQuestionError(message, "sheet", choices)
    if len(names) == 1:
        return next(iter(names)), []
    if len(likely) != 1:
        raise OpenQuestionError(f"Several {noun}s could hold the table. {cure}", "sheet", choices)
    [chosen] = likely
    others = listed(quoted(name) for name in names if name != chosen)
    return chosen, [f"Read the {noun} {quoted(chosen)}, not {others}. Choose another with --sheet."]
