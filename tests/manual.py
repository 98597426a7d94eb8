"""The manual's pages, parted into code blocks and prose."""

import re
from pathlib import Path
from textwrap import dedent

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
_BLOCK = re.compile(r"^ *(```|~~~)([^\n]*)\n(.*?)^ *\1 *$", re.DOTALL | re.MULTILINE)


def text_of(page):
    return (ROOT / "docs" / page).read_text(encoding="utf-8")


def blocks(text):
    """Each code block's label, such as "python", and its content."""
    return [(label.strip(), dedent(content)) for _, label, content in _BLOCK.findall(text)]


def prose(text):
    return _BLOCK.sub("", text)


def code_spans(text):
    return [" ".join(span.split()) for span in re.findall(r"`([^`]+)`", prose(text))]
