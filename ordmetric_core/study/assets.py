"""A logo and a deck's template, checked before a study keeps them."""

import hashlib
import io
import zipfile

from PIL import Image

from ordmetric_core.errors import InputError

_MOST_BYTES, _LOGO_PIXELS = 50_000_000, 1200
_TEMPLATE, _DECK = b"presentationml.template.main", b"presentationml.presentation.main"


def checked_asset(kind: str, data: bytes) -> tuple[str, bytes]:
    """The attachment's name and content, for a "logo" or a "template"."""
    if len(data) > _MOST_BYTES:
        fact = f"The {kind} is larger than the limit of {_MOST_BYTES // 10**6} MB."
        raise InputError(fact, "Use a smaller one.", code="over_limit")
    try:
        data = _logo(data) if kind == "logo" else _template(data)
    except Exception:  # the libraries raise errors of any type for a foreign file
        wanted = "a PNG or JPEG picture" if kind == "logo" else "a .pptx or .potx file"
        raise InputError(
            f"The {kind} cannot be read.", f"Give {wanted}.", code="damaged_file"
        ) from None
    return f"asset {hashlib.sha256(data).hexdigest()}", data


def _logo(data: bytes) -> bytes:
    image = Image.open(io.BytesIO(data), formats=["PNG", "JPEG", "GIF", "WEBP"]).convert("RGBA")
    image.thumbnail((_LOGO_PIXELS, _LOGO_PIXELS))
    image.save(file := io.BytesIO(), "PNG")
    return file.getvalue()


def _template(data: bytes) -> bytes:
    """Without its slides, which may be another client's."""
    from pptx import Presentation

    with (
        zipfile.ZipFile(io.BytesIO(data)) as given,
        zipfile.ZipFile(file := io.BytesIO(), "w") as deck,
    ):
        if sum(part.file_size for part in given.infolist()) > 10 * _MOST_BYTES:
            raise ValueError("It unpacks to too much.")
        for name in given.namelist():
            part = given.read(name)
            deck.writestr(
                name, part.replace(_TEMPLATE, _DECK) if name == "[Content_Types].xml" else part
            )
    template = Presentation(file)
    for slide in list(slides := template.element.get_or_add_sldIdLst()):
        template.part.drop_rel(slide.rId)
        slides.remove(slide)
    # Its sections would name those slides.
    for sections in template.element.xpath("//*[local-name()='sectionLst']/.."):
        sections.getparent().remove(sections)
    if not len(template.slide_layouts):
        raise ValueError("It has no layout.")
    template.save(file := io.BytesIO())
    return file.getvalue()
