"""The deck: the recommendation, the map, the money, a slide for each action, and how sure."""

import pandas as pd

from ordmetric_core.cores import on_all_cores
from ordmetric_core.progress import Progress, no_progress
from ordmetric_core.reporting.figures.map_picture import MapPicture
from ordmetric_core.reporting.figures.maps import plan_map, unserved_map
from ordmetric_core.reporting.lists.sheet_columns import amount_format
from ordmetric_core.reporting.prose.credits import credit_line, data_credits
from ordmetric_core.reporting.prose.market import share_in_words
from ordmetric_core.reporting.prose.method import method_in_words, rules_in_words
from ordmetric_core.reporting.report import summary
from ordmetric_core.reporting.report.contents import Contents
from ordmetric_core.reporting.report.profiles import Profile
from ordmetric_core.reporting.report.slides import Box, Line, Slides
from ordmetric_core.results.notices import Bearing, for_client
from ordmetric_core.results.results import StudyResults

_ROWS_A_SLIDE, _MOST_BARS = 10, 10
_WARNING = "#b3590a"
_WHOLE = Box(0, 0, 1, 1)
_PROFILE_MAP = Box(0, 0.35, 0.42, 0.55)


def write_deck(study: StudyResults, progress: Progress = no_progress) -> bytes:
    contents, delivery = Contents(study, lambda share: progress(0.6 * share)), study.spec.delivery
    template = study.sources.read(delivery.template) if delivery.template else None
    slides = Slides(template, study.logo, f"{study.title} · {credit_line(study)}")
    client = f"Prepared for {study.spec.client}\n" if study.spec.client else ""
    slides.begin(study.title, client + summary.date_of(study))
    _recommendation(slides, contents)
    if contents.has("map"):
        _maps(slides, contents)
    _tables(
        slides,
        "What to do" if study.spec.has_plan else "The best candidates",
        summary.action_table(contents),
    )
    if contents.has("money"):
        _money(slides, contents)
    room, profiles = slides.shape_of(_PROFILE_MAP, 250), contents.profiles
    for profile, picture in zip(
        profiles, on_all_cores(lambda it: it.picture(room), profiles), strict=True
    ):
        progress(0.6 + 0.4 * profile.action / len(profiles))
        _profile(slides, profile, picture)
    if contents.has("why"):
        sizes = study.importance()
        weights = sizes[sizes > 0].head(_MOST_BARS).rename(study.sites.title).to_frame("Points")
        if len(weights):
            slides.begin("What matters")
            slides.bars(
                _WHOLE,
                "Weight in the ranking. The features share 100 points",
                weights,
                "0",
                is_upright=False,
            )
    _how_sure(slides, contents)
    if contents.has("appendix"):
        _appendix(slides, contents)
    return slides.to_bytes(study.title, study.made_with)


def _recommendation(slides: Slides, contents: Contents) -> None:
    study = contents.study
    slides.begin(summary.advice_in_words(contents).removesuffix("."))
    slides.cards(Box(0, 0.02, 1, 0.24), summary.cards_of(contents))
    warnings = [
        Line(text, 13, False, _WARNING) for text in for_client(study.messages, Bearing.HEADLINE)
    ]
    lines = [Line(study.spec.delivery.recommendation, 20, True), Line(contents.story.result, 18)]
    lines += [Line(contents.evidence.verdict, 16), Line(summary.outcome_in_words(contents), 14)]
    slides.text(Box(0, 0.32, 1, 0.68), lines + warnings, gap=12)


def _maps(slides: Slides, contents: Contents) -> None:
    study, plan, box = contents.study, contents.story.plan, Box(0, 0, 0.78, 1)
    slides.begin("Where")
    canvas, _ = plan_map(study, plan, slides.shape_of(box, 430), contents.pick_label)
    slides.map(box, canvas.picture(), Box(0.79, 0, 0.21, 1))
    if plan.coverage:
        slides.begin("The unserved, before and after")
        for left, is_after in ((0.0, False), (0.51, True)):
            box = Box(left, 0, 0.49, 0.92)
            picture = unserved_map(study, plan, is_after, slides.shape_of(box, 380)).picture()
            slides.map(box, picture, Box(left, 0.93, 0.49, 0.06))


def _tables(slides: Slides, title: str, table: pd.DataFrame) -> None:
    size = (
        _ROWS_A_SLIDE
        if any("\n" in str(it) or len(str(it)) > 60 for it in table.to_numpy().flat)
        else 14
    )
    for start in range(0, len(table), size):
        slides.begin(f"{title}, continued" if start else title)
        slides.table(_WHOLE, table.iloc[start : start + size])


def _money(slides: Slides, contents: Contents) -> None:
    story, plan = contents.story, contents.story.plan
    if plan.priced and len(plan.changes):
        flows = plan.priced.cash_flows
        slides.begin("The money")
        slides.text(Box(0, 0, 1, 0.18), [Line(story.money, 16)])
        table = pd.DataFrame({"In the year": flows, "So far": flows.cumsum()}).apply(
            story.money_units.rounded
        )
        slides.bars(
            Box(0, 0.18, 1, 0.82),
            "Profit by year",
            table,
            amount_format(story.money_units),
            is_upright=True,
        )
        _tables(slides, "The money, action by action", story.prices)
    elif (own := plan.coverage or plan.effects) and story.total and len(plan.changes):
        slides.begin("What each action adds")
        slides.text(
            Box(0, 0, 1, 0.18),
            [Line(story.breakdown if plan.sales and not plan.coverage else story.result, 16)],
        )
        table = pd.DataFrame({story.what: story.units.adding_up(own.net)}, story.names).head(
            2 * _MOST_BARS
        )
        slides.bars(
            Box(0, 0.18, 1, 0.82), story.what, table, amount_format(story.units), is_upright=False
        )


def _profile(slides: Slides, profile: Profile, picture: MapPicture | None) -> None:
    slides.begin(f"{profile.number}. {profile.title}")
    slides.cards(Box(0, 0, 1, 0.18), profile.cards)
    lines = [
        Line(f"{profile.sentence} {profile.likeness}".strip(), 12),
        Line(profile.note, 12, True),
    ]
    slides.text(Box(0, 0.19, 1, 0.15), [*lines, Line(profile.warning, 12, False, _WARNING)], gap=0)
    if picture:
        slides.map(_PROFILE_MAP, picture, Box(0, 0.9, 0.42, 0.1))
    meaning, reasons = profile.bars
    left, width = (0.44, 0.56) if picture else (0, 1)
    if len(profile.index):
        slides.table(
            Box(left, 0.35, width, 0.3), profile.index.head(4) if reasons else profile.index, 10
        )
    if reasons := reasons[:4]:
        table = pd.DataFrame(
            {"Effect": [it.amount for it in reasons]}, [it.label for it in reasons]
        )
        look = "0%"
        if profile.forecast and not profile.study.ranking.require_forecasts().target.classes:
            table, look = table.apply(profile.units.rounded), amount_format(profile.units)
        slides.bars(
            Box(left, 0.63, width, 0.39), meaning, table, f"+{look};-{look}", is_upright=False
        )


def _how_sure(slides: Slides, contents: Contents) -> None:
    study, story, evidence = contents.study, contents.story, contents.evidence
    if not contents.has("sure"):
        if details := for_client(study.messages, Bearing.DETAIL):
            slides.begin("Warnings about some figures")
            slides.text(_WHOLE, [Line(text) for text in details])
        return
    slides.begin("How sure we are")
    lines = [
        Line(evidence.verdict, 16, True),
        Line(evidence.backtest[0] if evidence.backtest else evidence.basis),
    ]
    if story.plan.sales and story.result:
        lines.append(Line(share_in_words(story.plan.sales.market)))
    if not study.order.forecasts:
        lines.append(Line(summary.uncertainty_in_words(contents.picks)))
    slides.text(Box(0, 0, 0.48, 1), lines)
    slides.text(
        Box(0.52, 0, 0.48, 1),
        [
            Line("Caveats", 16, True),
            *(Line(it, 13) for it in summary.caveats(study, contents.picks)),
        ],
    )


def _appendix(slides: Slides, contents: Contents) -> None:
    study = contents.study
    slides.begin("Appendix: the method, the rules and the data")
    slides.text(
        Box(0, 0, 0.56, 1),
        [Line(it, 12) for it in (*method_in_words(study), contents.evidence.detail)],
    )
    facts = [*rules_in_words(study.presented), *data_credits(study)]
    slides.text(Box(0.6, 0, 0.4, 1), [Line(f"{name}: {text}", 11) for name, text in facts])
