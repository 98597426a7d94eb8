"""The kinds of points, and the column of a table that names them."""

import re
from typing import Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ordmetric_core.errors import OpenQuestionError
from ordmetric_core.messages import Message
from ordmetric_core.reading.cells import holds_numbers, says_missing, texts_of
from ordmetric_core.sites.columns import Role
from ordmetric_core.sites.table import Sites
from ordmetric_core.wording import counted, quoted

CategoryChoice = str | Literal[False] | None

MOST_CATEGORIES = 50
_ONLY_CATEGORY, _NO_CATEGORY = "points", "uncategorised"
_HEADINGS = ("category", "categories", "type", "kind", "group", "class", "fclass", "amenity")


def category_name(text: str) -> str:
    """One spelling for "Rail_Station" and " rail  station"."""
    return " ".join(re.sub("[_-]", " ", text).lower().split())


def table_categories(
    table: Sites, choice: CategoryChoice
) -> tuple[NDArray[np.object_], list[Message]]:
    """Each row's category, and notices. With ``choice=False`` all rows share one."""
    heading = _guess_heading(table) if choice is None else choice
    if heading is False:
        return np.full(len(table), _ONLY_CATEGORY, dtype=object), []
    codes, spellings = pd.factorize(texts_of(table.frame[table.column(heading).name]))
    names = np.array([category_name(spelling) for spelling in spellings], dtype=object)
    is_missing = says_missing(pd.Series(spellings)) | (names == "")
    names[is_missing] = _NO_CATEGORY
    if (count := len(set(names))) > MOST_CATEGORIES:
        fact = (
            f"Column {quoted(heading)} holds {count:,} categories, and each would add several "
            "features."
        )
        hint = f"Merge them into at most {MOST_CATEGORIES}, or choose another column."
        raise _question(table, Message(fact, hint, code="too_many_categories", column=heading))
    fact = f"The points' categories come from column {quoted(heading)}."
    notices = [Message(fact, code="category_guessed", column=heading)] if choice is None else []
    if gaps := int(is_missing[codes].sum()):
        fact = f'Counted as "{_NO_CATEGORY}": {counted(gaps, "point")} with no category.'
        notices.append(Message(fact, code="points_without_category", column=heading))
    return names[codes], notices


def _guess_heading(table: Sites) -> str | Literal[False]:
    headings = [c.name for c in table.columns if c.role not in (Role.LATITUDE, Role.LONGITUDE)]
    worded = [
        heading
        for heading in headings
        if not holds_numbers(table.frame[heading])
        and (texts_of(table.frame[heading]) != "").any()
        and table.column(heading).role is not Role.NUMERIC
    ]
    for usual in _HEADINGS:
        exact = [heading for heading in headings if category_name(heading) == usual]
        partly = [heading for heading in worded if usual in category_name(heading).split()]
        if len(found := exact or partly) == 1:
            return found[0]
    if not worded:
        return False
    fact = "It is not clear which column says what kind of place each point is."
    raise _question(table, Message(fact, "Choose the category column.", code="category_needed"))


def _question(table: Sites, question: Message) -> OpenQuestionError:
    headings = [name for name in table.frame.columns if name not in table.coordinates]
    choices = {**{heading: heading for heading in headings}, "All points are alike": False}
    return OpenQuestionError(question, "category", choices)
