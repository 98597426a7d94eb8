"""The report's figures as PNG files for slides. Kaleido draws them in the user's own browser."""

import io
import json
from pathlib import Path
from zipfile import ZipFile

import plotly
import plotly.graph_objects as go
from kaleido import Kaleido
from PIL import Image
from PIL.PngImagePlugin import PngInfo

from ordmetric_core.progress import Progress, no_progress
from ordmetric_core.reporting.report.browser import OfflineChromium, find_browser, finish
from ordmetric_core.reporting.report.charts import SLIDE_HEIGHT, SLIDE_SCALE, SLIDE_WIDTH, Chart
from ordmetric_core.reporting.report.contents import Contents
from ordmetric_core.results.notices import warning_record, warning_texts
from ordmetric_core.results.results import StudyResults

_RECORD = "settings.json"
_PLOTLY_JS = Path(plotly.__file__).parent / "package_data" / "plotly.min.js"
_OTHER_WAY = 'Or open the report, and use "Save as image" beside each figure.'


def write_images(study: StudyResults, progress: Progress = no_progress) -> bytes:
    """A zip of every figure, with the version, the settings and the titles in one JSON file."""
    browser = find_browser(_OTHER_WAY)
    contents = Contents(study, lambda share: progress(0.3 * share))
    charts = [
        *contents.all_charts,
        *(it.chart() for it in contents.profiles if it.chance is not None),
    ]
    slides = [chart.slide(study) for chart in charts]
    pictures = _draw(slides, browser, lambda share: progress(0.3 + 0.7 * share))
    file, titles = io.BytesIO(), {}
    with ZipFile(file, "w") as archive:
        for number, (chart, picture) in enumerate(zip(charts, pictures, strict=True), start=1):
            name = f"{number:0{len(str(len(charts)))}}-{chart.key}.png"
            titles[name] = chart.title
            archive.writestr(name, _labelled(picture, chart, study))
        if texts := warning_texts(study.messages):
            archive.writestr("warnings.txt", "".join(f"{text}\n" for text in texts))
        record = study.record | warning_record(study.messages) | {"figures": titles}
        archive.writestr(_RECORD, json.dumps(record, indent=2, ensure_ascii=False))
    return file.getvalue()


def image_titles(zipped: bytes) -> dict[str, str]:
    """Each figure's title by its file name, for what :func:`write_images` made."""
    return dict(json.loads(image_file(zipped, _RECORD))["figures"])


def image_file(zipped: bytes, name: str) -> bytes:
    with ZipFile(io.BytesIO(zipped)) as archive:
        return archive.read(name)


def _draw(figures: list[go.Figure], browser: str, progress: Progress) -> list[bytes]:
    async def draw() -> list[bytes]:
        size = {"width": SLIDE_WIDTH, "height": SLIDE_HEIGHT, "scale": SLIDE_SCALE}
        pictures: list[bytes] = []
        # Left to its defaults, Kaleido fetches MathJax, and plotly.js too if it finds none.
        async with Kaleido(
            path=browser,
            browser_cls=OfflineChromium,
            enable_extensions=False,
            mathjax=False,
            plotlyjs=_PLOTLY_JS.as_uri(),
        ) as kaleido:
            for figure in figures:
                progress(len(pictures) / len(figures))
                pictures.append(await kaleido.calc_fig(figure, {"format": "png", **size}))
        return pictures

    return finish(draw(), browser, _OTHER_WAY)


def _labelled(picture: bytes, chart: Chart, study: StudyResults) -> bytes:
    labels, file = PngInfo(), io.BytesIO()
    labels.add_itxt("Title", chart.title)
    labels.add_itxt("Software", study.made_with)
    if texts := warning_texts(chart.messages(study)):
        labels.add_itxt("Warning", "\n".join(texts))
    Image.open(io.BytesIO(picture)).convert("RGB").save(file, "PNG", pnginfo=labels)
    return file.getvalue()
