"""The comparison of all methods, as a background job."""

from collections.abc import Hashable

import streamlit as st

from ordmetric_core.evaluation.comparison import Comparison, MethodResult
from ordmetric_core.evaluation.estimates import Estimate
from ordmetric_core.evaluation.evidence import BASELINE, MARKS_ONLY
from ordmetric_core.evaluation.truth import Truth
from ordmetric_core.jobs import JOBS, Job, State
from ordmetric_core.ranking.methods import METHODS
from ordmetric_core.ranking.ranking import has_good_and_bad
from ordmetric_core.reporting.figures.evidence import MOST_HIGHLIGHTS, comparison_figure
from ordmetric_core.reporting.figures.style import ACCENT, GRID, MUTED
from ordmetric_core.reporting.prose.evidence import lead
from pages.components.runtime.jobs import job_progress
from pages.components.runtime.workspace import Workspace
from pages.components.widgets.figures import show_figure
from pages.components.widgets.messages import guarded, in_words, note, show_text
from pages.components.widgets.navigation import link_to
from pages.components.widgets.weights import weights_editor

_WIDTHS = (3.1, 3.3, 2, 2.1, 1.3)


def comparison_view(workspace: Workspace, truth: Truth | None) -> None:
    st.subheader("Would another method do better?")
    if not has_good_and_bad(workspace.state.marks):
        note("Most methods learn from marks. Mark a few good and a few bad sites to compare them.")
        link_to("map", "Go to the Map")
        return
    path, version = workspace.project.path, _version(workspace, truth)
    job = JOBS.current(path, "comparison")
    is_running = job is not None and job.state is State.RUNNING
    finished = JOBS.last_finished(path, "comparison")
    is_fresh = finished is not None and finished.version == version

    def work(job: Job[Comparison]) -> Comparison:
        def progress(share: float, doing: str) -> None:
            job.doing = doing
            job.advance(share)

        return workspace.analysis.compare_methods(progress)

    with st.container(horizontal=True, vertical_alignment="center"):
        is_under_way = is_running and job is not None and job.version == version
        if st.button(
            "Compare again" if finished and not is_fresh else f"Compare {len(METHODS)} methods",
            key="compare",
            type="primary",
            disabled=is_fresh or is_under_way,
        ):
            JOBS.run(path, "comparison", version, work, "Getting ready", retry=True)
            st.rerun()
        with st.popover("Weighted sum's weights"):
            weights_editor(workspace)
        st.caption("All methods get your marks and are judged on the same sites.")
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
            _result(workspace, finished.result)


def _version(workspace: Workspace, truth: Truth | None) -> Hashable:
    """The comparison's inputs. The method in use is not one, so adopting another keeps it fresh."""
    options = [
        {
            name: value
            for name, value in workspace.settings.options_of(key).items()
            if value is not None
        }
        for key in METHODS
    ]
    marks = frozenset(workspace.state.marks.items())
    return workspace.sites_version, marks, truth and truth.rule, repr(options)


def _result(workspace: Workspace, comparison: Comparison) -> None:
    rule = f" A site is good if {comparison.truth.rule}." if comparison.truth else ""
    with st.container(gap="xsmall"):
        show_text(lead(comparison), "strong")
        show_text(f"On {comparison.sample}.{rule}", "quiet")
    for warning in comparison.warnings:
        is_repeated = warning.code == MARKS_ONLY.code
        note("As above, clear-cut marks flatter these figures." if is_repeated else warning)
    with st.container(border=True, gap="xsmall"):
        auroc = "AUROC" if comparison.truth else "Leave-pair-out AUROC"
        headings = ("Method", "0 to 1, with a tick at chance", f"{auroc} (95% interval)")
        for cell, text in zip(st.columns(_WIDTHS), (*headings, "Against the best"), strict=False):
            cell.caption(text)
        for entry in comparison.entries:
            _row(workspace, entry, is_first=entry is comparison.entries[0])
    st.caption(
        "This holds for your present marks; other marks may favour another method. "
        "The best of many tries is partly lucky, so expect a little less on new sites."
    )
    if comparison.truth:
        _curves(workspace, comparison)


def _row(workspace: Workspace, entry: MethodResult, is_first: bool) -> None:
    with st.container(key=f"method_{entry.key}", gap=None):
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
        bar.html(_interval_bar(entry.measures.auroc, MUTED if entry.is_behind else ACCENT))
        figure.markdown(f"{entry.measures.auroc:.3f}")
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
                disabled=in_use,
                on_click=guarded(lambda: workspace.project.update_settings(method=entry.key)),
            )
        if entry.messages:
            show_text(in_words(*entry.messages), "quiet")


def _interval_bar(auroc: Estimate, colour: str) -> str:
    def part(left: float, width: str, height: int, fill: str, more: str = "") -> str:
        return (
            f'<div style="position:absolute;left:{left:.2%};top:50%;width:{width};'
            f'height:{height}px;margin-top:{-height / 2}px;background:{fill};{more}"></div>'
        )

    parts = (
        part(0, "100%", 2, GRID),
        part(0.5, "1px", 14, MUTED),
        part(auroc.low, f"{auroc.high - auroc.low:.2%}", 4, colour),
        part(auroc.value, "10px", 10, colour, "margin-left:-5px;border-radius:50%"),
    )
    return f'<div aria-hidden="true" style="position:relative;height:16px">{"".join(parts)}</div>'


def _curves(workspace: Workspace, comparison: Comparison) -> None:
    entries = [entry for entry, _ in comparison.measured]
    usual = [entry for entry in entries if entry.key in (workspace.method.key, BASELINE)]
    chart, choice = st.columns((3, 2), gap="large")
    highlighted = choice.multiselect(
        "Curves to highlight",
        [entry.label for entry in entries],
        default=list(dict.fromkeys(entry.label for entry in (entries[0], *usual))),
        max_selections=MOST_HIGHLIGHTS,
    )
    choice.caption("The other methods are grey. Point at a curve to see its name.")
    with chart:
        show_figure(comparison_figure(comparison, highlighted), "roc_of_all_methods")
