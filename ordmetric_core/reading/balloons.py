"""The attributes that ArcGIS and Google My Maps write into a KML placemark's description."""

from collections import Counter
from html.parser import HTMLParser

Row = dict[str, str | None]


def with_balloons(rows: list[Row]) -> list[Row]:
    """The rows with the fields that most of their descriptions share."""
    balloons = [_Balloon(row.get("description") or "").fields() for row in rows]
    counts = Counter(name for fields in balloons for name in fields)
    shared = {name for name, count in counts.items() if count > len(rows) / 2}
    for row, fields in zip(rows, balloons, strict=True):
        if fields and fields.keys() <= shared:
            del row["description"]
        row |= {name: text for name, text in fields.items() if name in shared and name not in row}
    return rows


class _Balloon(HTMLParser):
    """Table rows of two cells, and lines such as "Footfall: 4721"."""

    def __init__(self, html: str) -> None:
        super().__init__()
        self.lines: list[list[str]] = [[""]]
        self.feed(html)
        self.close()

    def handle_starttag(self, tag: str, attrs: object) -> None:
        if tag in ("tr", "br", "p", "li", "div"):
            self.lines.append([] if tag == "tr" else [""])
        elif tag in ("td", "th"):
            self.lines[-1].append("")

    def handle_data(self, data: str) -> None:
        if self.lines[-1]:
            self.lines[-1][-1] += data

    def fields(self) -> Row:
        pairs = [cells for cells in self.lines if len(cells) == 2]
        texts = [line for cells in self.lines if len(cells) == 1 for line in cells[0].splitlines()]
        pairs += [text.replace(" = ", ": ", 1).split(": ", 1) for text in texts]
        named = (pair for pair in pairs if len(pair) == 2 and pair[0].strip())
        return {name.strip().rstrip(":"): text.strip() or None for name, text in named}
