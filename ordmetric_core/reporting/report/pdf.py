"""The report, printed on A4."""

import asyncio
import base64
from typing import Any

from choreographer import Browser

from ordmetric_core.progress import Progress, no_progress
from ordmetric_core.reporting.report.browser import OfflineChromium, find_browser, finish
from ordmetric_core.reporting.report.page import write_report
from ordmetric_core.results.results import StudyResults

_OTHER_WAY = 'Or open the report, and use "Print or save as PDF".'
_A4_INCHES = {"paperWidth": 8.27, "paperHeight": 11.69}
_MOST_SECONDS = 600


def write_pdf(study: StudyResults, progress: Progress = no_progress) -> bytes:
    path = find_browser(_OTHER_WAY)
    page = write_report(study, lambda share: progress(0.5 * share), for_print=True).decode()

    async def printed() -> bytes:
        async with (
            asyncio.timeout(_MOST_SECONDS),
            Browser(path=path, browser_cls=OfflineChromium, enable_extensions=False) as browser,
        ):
            tab = await browser.create_tab("about:blank")

            async def ask(command: str, **parameters: Any) -> Any:
                answer = await tab.send_command(command, params=parameters)
                if "error" in answer:
                    raise OSError(answer["error"])
                return answer["result"]

            frame = (await ask("Page.getFrameTree"))["frameTree"]["frame"]["id"]
            await ask("Page.setDocumentContent", frameId=frame, html=page)
            is_drawn = "document.body?.dataset.drawn"
            while not (await ask("Runtime.evaluate", expression=is_drawn))["result"].get("value"):
                progress(0.7)
                await asyncio.sleep(0.1)
            made = await ask("Page.printToPDF", generateDocumentOutline=True, **_A4_INCHES)
            return base64.b64decode(made["data"])

    return finish(printed(), path, _OTHER_WAY)
