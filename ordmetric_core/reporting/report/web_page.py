"""Self-contained HTML pages, from the templates in assets/report."""

import base64
import hashlib
from collections.abc import Sequence
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from ordmetric_core.resources import ASSETS
from ordmetric_core.results.notices import Bearing, for_client, warning_record
from ordmetric_core.results.results import StudyResults


def asset(name: str) -> str:
    return (ASSETS / name).read_text(encoding="utf-8")


def render_page(
    template: str,
    study: StudyResults,
    scripts: Sequence[str],
    styles: Sequence[str],
    image_source: str = "",
    **values: Any,
) -> bytes:
    """Fill a template. Only these scripts may run, and only ``image_source`` may be reached.

    ``scripts`` and ``styles`` are inlined as they are, so they must hold no user's text.
    """
    # A browser hashes a script after it has turned all line ends into line feeds.
    scripts = [script.replace("\r\n", "\n") for script in scripts]
    digests = [base64.b64encode(hashlib.sha256(text.encode()).digest()) for text in scripts]
    allowed = " ".join(f"'sha256-{digest.decode()}'" for digest in digests)
    policy = (
        f"default-src 'none'; script-src {allowed}; style-src 'unsafe-inline'; "
        f"base-uri 'none'; form-action 'none'; img-src data: blob: {image_source}"
    )
    environment = Environment(
        loader=FileSystemLoader(ASSETS / "report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(
        css_text=_css_text, commas="{:,}".format, for_client=for_client, png=_png_address
    )
    page = environment.get_template(template).render(
        study=study,
        record=study.record | warning_record(study.messages),
        Bearing=Bearing,
        policy=policy,
        scripts=list(map(Markup, scripts)),
        styles=list(map(Markup, styles)),
        **values,
    )
    return page.encode()


def _png_address(picture: bytes) -> str:
    return f"data:image/png;base64,{base64.b64encode(picture).decode()}"


def _css_text(text: str) -> Markup:
    r"""A CSS string in which every character is an escape, so that none can end it.

    >>> print(_css_text('a"<'))
    "\000061\000022\00003c"
    """
    return Markup('"' + "".join(f"\\{ord(letter):06x}" for letter in text) + '"')
