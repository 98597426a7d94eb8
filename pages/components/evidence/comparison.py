"""The comparison of all methods, as a background job."""

from collections.abc import Hashable

import streamlit as st

from ordmetric_core.evaluation.comparison import Comparison, MethodResult
from ordmetric_core.evaluation.cross_validation import BASELINE
from ordmetric_core.evaluation.estimates import Estimate
from ordmetric_core.evaluation.evidence import MARKS_ONLY
from ordmetric_core.evaluation.truth import Truth
from ordmetric_core.jobs import JOBS, Job, State
from ordmetric_core.ranking.methods import METHODS
from ordmetric_core.ranking.methods.base import PAPER_BASELINES
from ordmetric_core.ranking.ranking import has_good_and_bad
from ordmetric_core.ranking.target import TARGET_OPTIONS
from ordmetric_core.reporting.figures.evidence import MOST_HIGHLIGHTS, comparison_figure
from ordmetric_core.reporting.figures.palette import ACCENT, MUTED
from ordmetric_core.reporting.figures.style import GRID
from ordmetric_core.reporting.prose.evidence import lead
from ordmetric_core.spec import Spec
from ordmetric_core.wording import listed
from pages.components.runtime.jobs import job_progress
from pages.components.runtime.workspace import Workspace
from pages.components.widgets.figures import show_figure
from pages.components.widgets.messages import guarded, in_words, note, show_text
from pages.components.widgets.navigation import link_to
from pages.components.widgets.weights import weights_editor

_WIDTHS = (3.1, 3.3, 2, 2.1, 1.3)


def comparison_view(workspace: Workspace, truth: Truth | None) -> None:
    st.subheader("Would another method do better?")
    target, entries = workspace.study.target, workspace.study.contenders()
    if not (target or has_good_and_bad(workspace.state.marks)):
        note(
            "Methods differ only once there are both good and bad marks, or results to learn from."
        )
        link_to("map", "Go to the Map")
        return
    path, version = workspace.project.path, _version(workspace, truth, entries)
    job = JOBS.current(path, "comparison")
    is_running = job is not None and job.state is State.RUNNING
    finished = JOBS.last_finished(path, "comparison")
    is_fresh = finished is not None and finished.version == version

    def work(job: Job[Comparison]) -> Comparison:
        def progress(share: float, doing: str) -> None:
            job.doing = doing
            job.advance(share)

        return workspace.study.compare_methods(progress)

    with st.container(horizontal=True, vertical_alignment="center"):
        is_under_way = is_running and job is not None and job.version == version
        if st.button(
            "Compare again" if finished and not is_fresh else f"Compare {len(entries)} methods",
            key="compare",
            type="primary",
            disabled=is_fresh or is_under_way,
        ):
            JOBS.run(path, "comparison", version, work, "Getting ready", retry=True)
            st.rerun()
        with st.popover("Weighted sum's weights"):
            weights_editor(workspace)
        st.caption(
            "All learn from the same results and are judged on the same sites. Methods that "
            "need marks are left out."
            if target
            else "All methods get your marks and are judged on the same sites."
        )
    with st.container(gap="xsmall"):
        if job and is_running:
            job_progress(job, "comparison")
        elif job and job.version == version and job.state is not State.DONE:
            note(job.error or "The comparison was cancelled.", "error" if job.error else "info")
        if finished and not is_fresh:
            note(
                "Stale: the marks, columns or settings have changed since this comparison.",
                "warning",
            )
    if finished and finished.result:
        with st.container(key="comparison"):
            _result(workspace, finished.result, is_fresh)


def _version(workspace: Workspace, truth: Truth | None, entries: list[MethodResult]) -> Hashable:
    """The comparison's inputs. Adopting a row changes none of them, and so keeps it fresh."""
    options = repr([(entry.key, entry.options) for entry in entries])
    marks = frozenset(workspace.state.marks.items())
    return workspace.study.sites_version, marks, truth and truth.rule, options


def _result(workspace: Workspace, comparison: Comparison, is_fresh: bool) -> None:
    trial, is_by_order = comparison.trial, comparison.is_by_order
    rule = f" A site is good if {trial.held.truth.rule}." if trial and not is_by_order else ""
    with st.container(gap="xsmall"):
        show_text(lead(comparison), "strong" if trial else "quiet")
        show_text(f"On {comparison.sample}.{rule}", "quiet")
    for warning in comparison.warnings:
        is_repeated = warning.code == MARKS_ONLY.code
        note("As above, clear-cut marks flatter these figures." if is_repeated else warning)
    with st.container(border=True, gap="xsmall"):
        name = "Spearman" if is_by_order else "AUROC" if trial else "Leave-pair-out AUROC"
        scale = f"{'−1' if _scale(comparison)[0] else 0} to 1, with a tick at chance"
        headings = ("Method", scale, f"{name} (95% interval)")
        for cell, text in zip(st.columns(_WIDTHS), (*headings, "Against the best"), strict=False):
            cell.caption(text)
        aside = [
            entry
            for entry in comparison.entries[1:]
            if entry.key
            and entry.key != workspace.method.key
            and METHODS[entry.key].family == PAPER_BASELINES
        ]
        for entry in comparison.entries:
            if not any(entry is it for it in aside):
                _row(workspace, comparison, entry, is_fresh)
        if aside:
            with st.expander(f"The papers' baselines ({len(aside)})"):
                for entry in aside:
                    _row(workspace, comparison, entry, is_fresh)
    source = "results" if trial and trial.target else "marks"
    st.caption(
        f"This holds for your present {source}; others may favour another method. The best of many "
        f"tries is partly lucky, so expect a little less on new sites. {_forecasting(comparison)}"
    )
    if trial:
        _curves(workspace, comparison)


def _forecasting(comparison: Comparison) -> str:
    """What adopting most rows would cost, if they learned from results."""
    if not (comparison.trial and comparison.trial.target):
        return ""
    able = listed(method.label for method in METHODS.values() if method.forecasts)
    return f"Only {able} gives forecasts, and learns from marks on other sites as well."


def _row(workspace: Workspace, comparison: Comparison, entry: MethodResult, is_fresh: bool) -> None:
    is_first = entry is comparison.entries[0]
    with st.container(key=f"method_{entry.key or entry.label}", gap=None):
        name, bar, figure, verdict, action = st.columns(_WIDTHS, vertical_alignment="center")
        name.markdown(
            f"**{entry.label}**" if entry.key == workspace.method.key else entry.label,
            help=f"{method.family}. {method.summary}"
            if (method := METHODS.get(entry.key or ""))
            else None,
        )
        if entry.measures is None:
            verdict.markdown("Failed")
            note(entry.problem or "", "warning")
            return
        colour = MUTED if entry.is_behind else ACCENT
        bar.html(_interval_bar(entry.figure, *_scale(comparison), colour))
        figure.markdown(f"{entry.figure:.3f}")
        verdict.markdown(
            "Best here" if is_first else "Clearly behind" if entry.is_behind else "Within noise"
        )
        if entry.key:
            in_use = entry.key == workspace.method.key
            action.button(
                "In use" if in_use else "Adopt",
                key=f"adopt_{entry.key}",
                size="small",
                width="stretch",
                # A stale row's figure belongs to a model that can no longer be installed.
                disabled=in_use or not is_fresh,
                on_click=guarded(lambda: _adopt(workspace, entry)),
            )
        if entry.messages:
            show_text(in_words(*entry.messages), "quiet")


def _adopt(workspace: Workspace, entry: MethodResult) -> None:
    """Install the method with exactly the options that its row was judged with."""

    def adopted(old: Spec) -> Spec:
        assert entry.key
        own = {name: it for name, it in entry.options.items() if name not in TARGET_OPTIONS}
        return old.changed(method=entry.key, options={**old.options, entry.key: own})

    workspace.project.change_spec(adopted)


def _scale(comparison: Comparison) -> tuple[float, float]:
    """Where the bars start, and where chance lies."""
    if not comparison.is_by_order:
        return 0, 0.5
    return -1 if any(entry.figure.low < 0 for entry, _ in comparison.measured) else 0, 0


def _interval_bar(figure: Estimate, lowest: float, chance: float, colour: str) -> str:
    places = (figure.value, figure.low, figure.high, chance)
    value, low, high, tick = ((at - lowest) / (1 - lowest) for at in places)

    def part(left: float, width: str, height: int, fill: str, more: str = "") -> str:
        return (
            f'<div style="position:absolute;left:{left:.2%};top:50%;width:{width};'
            f'height:{height}px;margin-top:{-height / 2}px;background:{fill};{more}"></div>'
        )

    parts = (
        part(0, "100%", 2, GRID),
        part(tick, "1px", 14, MUTED),
        part(low, f"{high - low:.2%}", 4, colour),
        part(value, "10px", 10, colour, "margin-left:-5px;border-radius:50%"),
    )
    return f'<div aria-hidden="true" style="position:relative;height:16px">{"".join(parts)}</div>'


def _curves(workspace: Workspace, comparison: Comparison) -> None:
    entries = [entry for entry, _ in comparison.measured]
    usual = [entry for entry in entries if entry.key in (workspace.method.key, BASELINE, None)]
    chart, choice = st.columns((3, 2), gap="large")
    highlighted = choice.multiselect(
        "Curves to highlight",
        [entry.label for entry in entries],
        default=list(dict.fromkeys(entry.label for entry in (entries[0], *usual)))[
            :MOST_HIGHLIGHTS
        ],
        max_selections=MOST_HIGHLIGHTS,
    )
    choice.caption("The other methods are grey. Point at a curve to see its name.")
    with chart:
        show_figure(comparison_figure(comparison, highlighted), "roc_of_all_methods")
