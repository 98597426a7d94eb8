"""Forecasts and known results in the outcome's units, for cards, lists and tables."""

from collections.abc import Sequence
from html import escape
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from ordmetric_core.arrays import Rows
from ordmetric_core.features.encoding import Features
from ordmetric_core.ranking.forecasts import USUAL_LEVEL, Forecasts
from ordmetric_core.ranking.ranking import Ranking
from ordmetric_core.reporting.prose.forecasts import EXPECTED_MEANING, RANGE_NAME, Units
from ordmetric_core.sites.table import display_names

_RANGE_MEANING = f"About {USUAL_LEVEL * 10:.0f} in 10 true results should fall in the {RANGE_NAME}."


class ShownForecasts:
    """Forecasts with no more digits than they can bear. Ask only for the rows on screen."""

    def __init__(self, ranking: Ranking, forecasts: Forecasts) -> None:
        self._ranking, self._forecasts = ranking, forecasts
        self.target = forecasts.target
        self.units = Units.of(ranking.sites, forecasts)

    @classmethod
    def of(cls, ranking: Ranking | None) -> "ShownForecasts | None":
        return cls(ranking, ranking.forecasts) if ranking and ranking.forecasts else None

    def actuals(self, rows: Sequence[int] | Rows) -> list[str]:
        """Empty for a site with no result."""
        classes = self.target.classes
        return [
            "" if np.isnan(value) else classes[int(value)] if classes else self.units.exact(value)
            for value in self.target.values[list(rows)].tolist()
        ]

    def table(self, rows: Sequence[int] | Rows) -> pd.DataFrame:
        return self._forecasts.table(self._features(rows), self._ranking.values[list(rows)])

    def warnings(self, rows: Sequence[int] | Rows) -> list[str]:
        found = self._forecasts.warnings(self._features(rows))
        has_result = np.isfinite(self.target.values[list(rows)])
        return ["" if known else text for text, known in zip(found, has_result, strict=True)]

    def similar_stores(self, rows: Sequence[int] | Rows) -> Rows:
        return self._forecasts.similar_stores(self._features(rows), np.asarray(rows))

    def with_results(self, stores: Rows) -> list[str]:
        """For each row of stores, their names with their results."""
        rows = stores.ravel().tolist()
        named = zip(display_names(self._ranking.sites, rows), self.actuals(rows), strict=True)
        texts = np.array([f"{name} ({actual})" for name, actual in named], dtype=object)
        return [", ".join(line) for line in texts.reshape(stores.shape)]

    def details(self, rows: Sequence[int]) -> list[tuple[str, str]]:
        """For a list: each site's result or else its forecast, and a longer text to hover over."""
        if not rows:
            return []
        name, found = self.target.column, self.table(rows).to_numpy().tolist()
        return [
            (actual, f"Actual {name}")
            if actual
            else (
                self.units.rough(middle),
                f"Forecast {name}. {RANGE_NAME}: {self.units.span(low, high)}",
            )
            for actual, (middle, low, high, *_) in zip(self.actuals(rows), found, strict=True)
        ]

    def columns(self, rows: Rows) -> dict[str, tuple[Any, Any]]:
        """Values and column settings for a table of known sites."""
        if not len(rows):
            return {}
        columns, actual = self.range_columns(self.table(rows)), self.target.values[rows]
        if np.isfinite(actual).any():
            meaning = "The forecast has seen this result, so their agreement proves nothing."
            cells = self.actuals(rows) if self.target.classes else actual
            columns["actual"] = (cells, self.column("Actual", meaning))
        if any(warnings := self.warnings(rows)):
            flags = ["⚠ " + text.partition(": ")[2] if text else "" for text in warnings]
            label = "Outside experience"
            meaning = "How the site lies outside the stores' experience. Trust its forecast less."
            columns["outside"] = (
                flags,
                st.column_config.TextColumn(label, width=150, help=meaning),
            )
        return columns

    def range_columns(self, table: pd.DataFrame) -> dict[str, tuple[Any, Any]]:
        cells = table if self.target.classes else table.apply(self.units.rounded) + 0.0
        meanings = dict.fromkeys(table.columns, _RANGE_MEANING) | {"expected": EXPECTED_MEANING}
        return {
            name: (cells[name].to_numpy(), self.column(name.capitalize(), meanings[name]))
            for name in table.columns
        }

    @property
    def title(self) -> str:
        return self._forecasts.title

    def year_columns(self, rows: Rows) -> dict[str, tuple[Any, Any]]:
        years = self._forecasts.by_year(self.table(rows)["forecast"].to_numpy())
        return {
            name: (self.units.rounded(cells), self.column(f"Year {year}", "A forecast"))
            for year, (name, cells) in enumerate(years.items(), start=1)
        }

    def column(self, label: str, meaning: str | None = None) -> Any:
        """Settings for a column in the outcome's units."""
        if self.target.classes:
            return st.column_config.TextColumn(label, help=meaning)
        digits = f"%,.{max(self.units.most_decimals, 0)}f"
        # The grid sizes a column by its first rows. If those are empty, it would cut off digits.
        largest = f"{np.nanmax(np.abs(self.target.values)):,.{max(self.units.most_decimals, 0)}f}"
        width = 20 + 8 * max(len(largest), len(label))
        return st.column_config.NumberColumn(label, help=meaning, format=digits, width=width)

    def headline(self, row: int) -> str:
        """HTML for a card: a store's result, or else the forecast with its range and any flag."""
        (actual,), flag = self.actuals([row]), ""
        if actual:
            kind, figure, aside = "Actual", actual, self._surprise(row)
        else:
            middle, low, high, *_ = self.table([row]).iloc[0]
            kind, figure = "Forecast", self.units.rough(middle)
            aside = f"{RANGE_NAME}: {self.units.span(low, high)}"
            if growth := self._forecasts.growth:
                years = " · ".join(self.units.rough(share * middle) for share in growth.shares)
                flag = f'<div class="quiet">Years 1 to 5: {escape(years)}</div>'
            if warning := self.warnings([row])[0]:
                flag += f'<div class="note warning" role="note">{escape(warning)}.</div>'
        better = "" if self.target.higher_is_better or self.target.classes else " (lower is better)"
        return (
            f'<div class="forecast"><div class="quiet">{kind} {escape(self.title)}{better}'
            f"</div><b>{escape(figure)}</b> <span>{escape(aside)}</span></div>{flag}"
        )

    def stores_table(self, row: int) -> str:
        """HTML for a card: the most similar stores with their results."""
        stores = self.similar_stores([row])[0].tolist()
        named = zip(display_names(self._ranking.sites, stores), self.actuals(stores), strict=True)
        lines = "".join(
            f'<tr><td title="{escape(name)}">{escape(name)}</td><td>{escape(actual)}</td></tr>'
            for name, actual in named
        )
        head = "<tr><th>Most similar stores</th><th>Actual</th></tr>"
        return f'<table class="facts similar-stores">{head}{lines}</table>'

    def _surprise(self, row: int) -> str:
        surprises = self._forecasts.surprises
        if row not in surprises.index:
            return ""
        (expected, is_better), *_ = surprises.loc[[row], ["forecast", "is_better"]].to_numpy()
        side = "better" if is_better else "worse"
        return f"Much {side} than the expected {self.units.rough(expected)}"

    def _features(self, rows: Sequence[int] | Rows) -> Features:
        return self._ranking.prepared.features.take(np.asarray(rows, dtype=np.intp))
