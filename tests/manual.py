"""The manual's pages, parted into code blocks and prose."""

import re
from pathlib import Path
from textwrap import dedent

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
RELEASED = ROOT / "tests" / "released_examples.txt"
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


def released_examples():
    """The code blocks of the manual of release 0.1.0, by the name of their page."""
    _, *parts = re.split(r"^==> (.+) <==$", text_of(RELEASED), flags=re.MULTILINE)
    return dict(zip(parts[::2], parts[1::2], strict=True))
