"""What the report and the deck say about each action, or each best candidate."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from scipy.spatial import KDTree

from ordmetric_core.arrays import Floats, Rows
from ordmetric_core.evaluation.reasons import main_reasons, nearest_examples
from ordmetric_core.geo.earth import chord, in_space, metres_between
from ordmetric_core.geo.speeds import METRES_A_MINUTE
from ordmetric_core.planning.changes import CLOSE, MOVE, OPEN
from ordmetric_core.planning.rules import distance
from ordmetric_core.ranking.chances import tiers
from ordmetric_core.ranking.contributions import explain_site, position_name
from ordmetric_core.ranking.marks import Verdict
from ordmetric_core.reporting.figures.map_picture import MapPicture
from ordmetric_core.reporting.figures.maps import action_map
from ordmetric_core.reporting.figures.reasons import contribution_figure
from ordmetric_core.reporting.lists.added_columns import known_forecasts
from ordmetric_core.reporting.prose.chances import chance_text
from ordmetric_core.reporting.prose.forecasts import RANGE_NAME, Units
from ordmetric_core.reporting.prose.plan import ALONE, IN_PLAN, Card, PlanStory
from ordmetric_core.reporting.prose.reasons import site_sentence, value_text, worth_of
from ordmetric_core.reporting.prose.values import feature_text, level_or_number
from ordmetric_core.reporting.report.charts import Chart
from ordmetric_core.results.notices import has_result
from ordmetric_core.results.results import StudyResults
from ordmetric_core.sites.columns import Role
from ordmetric_core.sites.table import display_names
from ordmetric_core.wording import listed

_MOST_REASONS, _MOST_INDEXED, _MOST_HEIRS = 6, 7, 4
# With no market, a profile's map reaches so far from its site.
_USUAL_METRES = 700


@dataclass(frozen=True)
class Reason:
    """``width`` is its size over the largest one's, with the sign of its effect on the score."""

    label: str
    amount: float
    text: str
    width: float


@dataclass(frozen=True, eq=False)
class Yardstick:
    """The sites that a profile is held against: the stores, or else the good examples or all."""

    study: StudyResults

    @cached_property
    def sites(self) -> tuple[Rows, str]:
        study = self.study
        good = study.sites.rows(
            [key for key, it in study.marks.items() if it.verdict is Verdict.GOOD]
        )
        found = (np.flatnonzero(study.is_store), "Stores"), (good, "Good sites")
        return next(
            (it for it in found if len(it[0]) > 1), (np.arange(len(study.sites)), "All sites")
        )

    @cached_property
    def metres(self) -> float:
        """About as far as customers come."""
        market = self.study.presented.market
        if not market:
            return _USUAL_METRES
        length = market.inputs.cover if self.study.presented.coverage else market.rule.half_way
        return float(f"{length * METRES_A_MINUTE.get(market.inputs.choices.travel, 1):.2g}")

    def around(self, rows: Rows) -> dict[str, Floats]:
        """The demand and the competitors near these sites."""
        if not (market := self.study.presented.market):
            return {}
        places, within = (
            in_space(self.study.sites.positions[rows]),
            f"within {distance(self.metres)}",
        )
        places = np.nan_to_num(places)
        demand, (homes, rivals) = market.inputs.trip_costs.demand, self._trees
        near = homes.query_ball_point(places, chord(self.metres))
        found = {f"{demand.name} {within}": np.array([demand.amounts[it].sum() for it in near])}
        if rivals.n:
            counts = rivals.query_ball_point(places, chord(self.metres), return_length=True)
            found[f"competitors {within}"] = np.asarray(counts, dtype=np.float64)
        return found

    @cached_property
    def _trees(self) -> tuple[KDTree, KDTree]:
        assert self.study.presented.market
        inputs = self.study.presented.market.inputs
        return KDTree(in_space(inputs.trip_costs.demand.positions)), KDTree(
            in_space(inputs.competitors)
        )

    @cached_property
    def usual_around(self) -> dict[str, float]:
        rows = self.sites[0]
        return {
            name: float(it.mean())
            for name, it in self.around(rows[:: len(rows) // 2000 + 1]).items()
        }


@dataclass(frozen=True, eq=False)
class Profile:
    """One of the ``story``'s actions. What only its own page needs is worked out on request.

    A learned ranking gives an opening its ``chance`` of the top fifth, its ``reasons`` in a line,
    and perhaps a list's ``forecast`` columns.
    """

    yardstick: Yardstick
    story: PlanStory
    action: int
    chance: float | None
    reasons: str
    forecast: dict[Any, Any]

    @property
    def study(self) -> StudyResults:
        return self.yardstick.study

    @property
    def kind(self) -> str:
        return str(self.story.plan.changes.kinds[self.action])

    @property
    def row(self) -> int:
        return int(self.story.plan.changes.rows[self.action])

    @property
    def rows(self) -> Rows:
        """Its site, and for a move then the new one."""
        changes = self.story.plan.changes
        return np.append(self.row, changes.targets[changes.moved == self.row])

    @property
    def number(self) -> int:
        return self.action + 1

    @property
    def name(self) -> str:
        return self.story.names[self.action]

    @property
    def title(self) -> str:
        return self.name if self.kind == OPEN else f"{self.kind.capitalize()} {self.name}"

    @property
    def key(self) -> str:
        return str(self.study.sites.keys[self.row])

    @property
    def tier(self) -> str:
        return "" if self.chance is None else str(tiers(np.array([self.chance]))[0])

    @property
    def note(self) -> str:
        return self.study.spec.shown_notes.get(self.key, "")

    @property
    def warning(self) -> str:
        return str(self.forecast.get("warning", ""))

    @property
    def units(self) -> Units:
        """A plan's figures are all rounded alike."""
        forecasts = self.study.ranking.require_forecasts()
        return (
            self.story.sales_units
            if self.story.total and self.story.plan.effects and self.story.plan.effects.ranking
            else Units.of(self.study.sites, forecasts)
        )

    @property
    def forecast_range(self) -> str:
        return self.units.span(self.forecast["forecast_low"], self.forecast["forecast_high"])

    @property
    def cards(self) -> list[Card]:
        line, story, found = self.story.actions.iloc[self.action], self.story, []
        if self.forecast and has_result(self.study.ranking)[self.row]:
            (result,) = self.study.ranking.require_forecasts().results(np.array([self.row]))
            found.append((self.units.exact(result), "its own result"))
        elif self.forecast:
            when = "forecast, once settled" if self.study.growth else "forecast"
            found.append(
                (
                    self.units.rough(self.forecast["forecast"]),
                    f"{when}\n{RANGE_NAME}: {self.forecast_range}",
                )
            )
        elif self.kind != OPEN and "Its sales" in line:
            found.append((line["Its sales"], f"{story.sales_name} today"))
        elif self.chance is not None:
            found.append((self.tier, f"{chance_text(self.chance)} chance of the top fifth"))
        if IN_PLAN in line:
            what = f"{story.what} newly covered" if story.plan.coverage else "net, for the network"
            found.append((line[IN_PLAN], f"{what}\n{line[ALONE]} if done alone"))
        if story.plan.priced:
            own = story.prices.iloc[self.action]
            found.append(
                (own["Present value"], f"present value\n{own['Chance of a loss']} chance of a loss")
            )
            found.append(
                (
                    own["Payback"].capitalize(),
                    f"payback\nbreaks even at {own['Break-even sales'] or 'no sales'}",
                )
            )
        elif len(found) < 2 and self.kind == OPEN:
            found.append(
                (f"{story.plan.ranking.ranks[self.row]:,}", f"rank of {len(self.study.sites):,}")
            )
        return found

    @cached_property
    def _contributions(self) -> "pd.Series[float]":
        return (
            explain_site(self.study.ranking, self.row)
            if self.chance is not None
            else pd.Series(dtype=float)
        )

    @property
    def sentence(self) -> str:
        if self.chance is not None:
            return site_sentence(self.study.ranking, self.row, self._contributions)
        if not (sales := self.story.plan.sales) or self.kind == OPEN:
            return ""
        heirs, kept = sales.heirs(self.action - len(sales.changes.opened))
        if self.kind == MOVE:
            metres = float(metres_between(*self.study.sites.positions[self.rows][:, None])[0])
            far = distance(float(f"{metres:.2g}"))
            return f"It moves {far}, and {kept:.0%} of its customers stay with the chain."
        names = display_names(self.study.sites, heirs.index[:_MOST_HEIRS].tolist())
        main = [
            f"{name} ({share:.0%})"
            for name, share in zip(names, heirs, strict=False)
            if share >= 0.01
        ]
        return f"The chain keeps {kept:.0%} of its sales" + (
            f", most at {listed(main)}." if main else "."
        )

    @property
    def facts(self) -> str:
        """For the line under its name."""
        study, positions = self.study, self.study.sites.positions
        found, (north, east) = [f"Id {self.key}"], positions[self.row]
        if not np.isnan(north):
            found.append(
                f"{abs(north):.5f}°{'S' if north < 0 else 'N'}, "
                f"{abs(east):.5f}°{'W' if east < 0 else 'E'}"
            )
        for what, rows in (
            ("pick", study.presented.rows),
            ("store", np.flatnonzero(study.is_store)),
        ):
            rows = rows[rows != self.row]
            metres = metres_between(positions[np.full(len(rows), self.row)], positions[rows])
            if np.isfinite(metres).any():
                found.append(f"{distance(float(f'{np.nanmin(metres):.2g}'))} to the nearest {what}")
        if self.key in study.presented.rules.pins:
            found.append("included by choice")
        if mark := study.order.marks.get(self.key):
            found.append(f"one of the {mark.verdict.label.lower()} examples")
        return " · ".join(found)

    @cached_property
    def bars(self) -> tuple[str, list[Reason]]:
        """What the reasons count, and the main ones."""
        if self.chance is None:
            return "", []
        ranking, parts = self.study.ranking, self._contributions
        amounts, say, meaning = worth_of(ranking, self.row, parts)
        found, largest = [], np.abs(parts).max() or 1
        for place in np.argsort(-np.abs(amounts), kind="stable")[:_MOST_REASONS]:
            name = parts.index[place]
            label = (
                "where it lies"
                if name == position_name(ranking)
                else f"{ranking.sites.title(name)}: {value_text(ranking, name, self.row)}"
            )
            if abs(width := parts.iloc[place] / largest) > 0.02:
                found.append(Reason(label, amounts[place], say(amounts[place]), width))
        return meaning, found

    def chart(self) -> Chart:
        figure = contribution_figure(self.study.ranking, [self.row], self._contributions, most=9)
        return Chart(f"pick-{self.number}-reasons", f"Why {self.name} ranks where it does", figure)

    @cached_property
    def index(self) -> pd.DataFrame:
        """As text: its people, rivals and main features, where the yardstick's mean is 100."""
        sites, (rows, name), row = self.study.sites, self.yardstick.sites, int(self.rows[-1])
        lines = [
            (label, _rough(own[0]), _rough(usual), _index(own[0], usual))
            for (label, own), usual in zip(
                self.yardstick.around(np.array([row])).items(),
                self.yardstick.usual_around.values(),
                strict=True,
            )
        ]
        strongest = self._contributions.abs().sort_values(ascending=False, kind="stable").index
        columns = {it.name: it for it in sites.feature_columns if it.role is not Role.NOMINAL}
        for key in dict.fromkeys(it for it in (*strongest, *columns) if it in columns):
            values, column = sites.values(key), columns[key]
            known = values[rows][np.isfinite(values[rows])]
            if len(lines) < _MOST_INDEXED and len(known) and np.isfinite(values[row]):
                # Levels count from 1, so that the lowest is not nothing.
                shift, mean = float(column.role is Role.ORDINAL), known.mean()
                step = f" ({mean + 1:.1f} of {len(column.levels)})" if shift else ""
                usual = (
                    f"{level_or_number(sites, key, round(mean))}{step}"
                    if column.levels
                    else feature_text(sites, key, float(f"{mean:.3g}"))
                )
                index = (
                    ""
                    if known.min() < 0 or column.role is Role.YES_NO
                    else _index(values[row] + shift, mean + shift)
                )
                lines.append((column.title, level_or_number(sites, key, values[row]), usual, index))
        return pd.DataFrame(
            lines,
            columns=["Profile", "New site" if self.kind == MOVE else "This site", name, "Index"],
        )

    @property
    def likeness(self) -> str:
        """The stores or the examples that it is most like."""
        if self.forecast:
            return f"Most like {self.forecast['similar_stores'].replace('; ', ', ')}."
        nearest = {} if self.chance is None else nearest_examples(self.study.ranking, self.row)
        return " ".join(
            f"Most similar {verdict.value} examples: "
            f"{', '.join(display_names(self.study.sites, rows))}."
            for verdict, rows in nearest.items()
            if rows
        )

    def picture(self, room: tuple[int, int]) -> MapPicture | None:
        if np.isnan(self.study.sites.positions[self.rows]).any():
            return None
        metres = self.yardstick.metres * (2 if self.kind == CLOSE else 1.3)
        return action_map(self.study, self.story.plan, self.rows, metres, room).picture()


def _rough(amount: float) -> str:
    return f"{float(f'{amount:.3g}'):,.0f}" if amount >= 10 else f"{amount:.2g}"


def _index(own: float, usual: float) -> str:
    return f"{100 * own / usual:,.0f}" if usual > 0 else ""


def profiles_of(study: StudyResults, story: PlanStory) -> list[Profile]:
    rows, yardstick = story.plan.rows, Yardstick(study)
    learned: list[tuple[float | None, str, dict[Any, Any]]] = []
    if len(rows) and not study.is_unranked:
        ranking, has_results = study.ranking, study.spec.delivery.includes("results")
        forecasts = known_forecasts(ranking, rows, with_results=has_results).to_dict("records")
        chances = ranking.chances()(ranking.values[rows]).tolist()
        learned += zip(
            chances, main_reasons(ranking, rows), forecasts or [{}] * len(rows), strict=True
        )
    learned += [(None, "", {})] * (len(story.plan.changes) - len(learned))
    return [Profile(yardstick, story, action, *own) for action, own in enumerate(learned)]
