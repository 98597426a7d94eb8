"""A study's documents, and their words."""

import re
from html import unescape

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
