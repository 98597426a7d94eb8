"""The open project, and what this run shows of its analysis.

The project file is the only truth: every run reads it again, so that tabs agree. Results are cached
by content and shared by all tabs. Reading an attribute starts and cancels no job.
"""

from collections.abc import Callable
from contextlib import suppress
from functools import cached_property, partial
from typing import Any, NoReturn

import numpy as np
import streamlit as st

from ordmetric_core.arrays import Mask, Rows
from ordmetric_core.errors import InputError, explain
from ordmetric_core.messages import Message
from ordmetric_core.planning.zones import has_zones
from ordmetric_core.project.analysis import Analysis, digest
from ordmetric_core.project.engagement import hides_marked
from ordmetric_core.project.file import Project, ProjectError
from ordmetric_core.project.improvements import improvement_notice
from ordmetric_core.project.library import Library
from ordmetric_core.project.surroundings import are_outdated, change_layers, feature_inputs
from ordmetric_core.ranking.methods import find_method
from ordmetric_core.ranking.ranking import Ranking, can_rank
from ordmetric_core.reporting.figures.palette import Colouring, colour_by_rank, colour_unranked
from ordmetric_core.sites.table import Sites
from pages.components.runtime.memory import CACHE, note_use
from pages.components.runtime.stability_job import cancel_outdated
from pages.components.runtime.training_job import Training, train
from pages.components.widgets.messages import (
    announce,
    note,
    plain_errors,
    show_announcement,
    show_problem,
)
from pages.components.widgets.navigation import link_to


class Workspace:
    """A project as it stands at the start of this run.

    Attributes
    ----------
    ranking, training, error
        What :meth:`rank` found. A ranking from background training may be stale, or not there yet,
        so a page that shows it must also show ``ranking_status``.
    """

    def __init__(self, project: Project) -> None:
        self.project = project
        self.state = project.read()
        self.analysis = Analysis.of(project, self.state, CACHE)
        self.settings = self.state.settings
        self.method = find_method(self.settings.method)
        self.options = self.settings.options_of(self.method.key)
        self.rules, self.notes = self.settings.shortlist, self.settings.notes
        self.sites_version = self.analysis.sites_version
        self.ranking: Ranking | None = None
        self.training: Training | None = None
        self.error: Message | None = None
        self._trainings: dict[str, Training] = {}
        note_use(project.path, self.sites_version, self.state.table_digest)

    def save_options(self, **values: Any) -> None:
        """Change these options of the chosen method."""
        self.project.change_settings(lambda old: old.with_options(self.method.key, **values))

    def change_columns(self, change: Callable[[Sites], Sites]) -> None:
        with st.spinner("Saving the change…"):
            self.project.change_columns(change)

    def rank(self) -> Ranking | None:
        """Rank by the chosen method, and stop the jobs that belong to an older ranking."""
        try:
            self.training = self.train(self.method.key)
            cancel_outdated(self.project.path, self.ranking_version)
            self.ranking = self.rank_by(self.method.key)
        except Exception as error:
            self.error = explain(error)
        return self.ranking

    def rank_by(self, method: str) -> Ranking | None:
        """Any method's ranking, or None until there is something to learn from."""
        if training := self.train(method):
            return training.ranking
        has_input = can_rank(self.state.marks) or self.analysis.has_examples(method)
        return self.analysis.rank(method) if has_input else None

    def train(self, method: str) -> Training | None:
        """Find or start the method's background training, if it is slow and has examples."""
        is_needed = find_method(method).is_slow_to_refit and self.analysis.has_examples(method)
        if is_needed and method not in self._trainings:
            path, table = self.project.path, self.state.table_digest
            self._trainings[method] = train(path, table, self.analysis, method)
        return self._trainings.get(method)

    @property
    def ranking_version(self) -> str:
        """Changes whenever the ranking that is shown, or a mark, does."""
        return self.ranking_version_of(self.method.key)

    def ranking_version_of(self, method: str) -> str:
        training, analysis = self._trainings.get(method), self.analysis
        trained = training.shown_version if training else None
        return digest(analysis.ranker_version(method), analysis.marks_version, trained)

    @property
    def sites(self) -> Sites:
        return self.analysis.sites

    @cached_property
    def stores(self) -> Mask:
        """Which sites are existing stores. If their rule no longer fits, the shortlist says so."""
        rules = self.rules
        try:
            version = (rules.stores, rules.store_condition)
            return self.analysis.cached(
                "stores", version, lambda: rules.existing_stores(self.sites)
            )
        except InputError:
            return np.zeros(len(self.sites), dtype=bool)

    def best_candidates(self, count: int) -> Rows:
        """The best rows that are not hidden, or the best of all if every row is."""
        if self.ranking is None:
            return np.empty(0, dtype=np.intp)
        best = self.ranking.order[: count + np.count_nonzero(self.hidden)]
        return (best if self.hidden.all() else best[~self.hidden[best]])[:count]

    @cached_property
    def hides_marked(self) -> bool:
        version = self.settings.hide_known
        return self.analysis.cached(
            "hides", version, lambda: hides_marked(self.sites, self.settings)
        )

    @cached_property
    def has_zones(self) -> bool:
        return self.analysis.cached("has zones", None, lambda: has_zones(self.sites))

    @cached_property
    def hidden(self) -> Mask:
        """The sites that the top list leaves out."""
        found = self.stores.copy()
        found[self.sites.rows(list(self.state.marks) if self.hides_marked else [])] = True
        return found

    @property
    def has_candidates(self) -> bool:
        """Whether some sites are existing stores, and others are not."""
        return bool(self.stores.any() and not self.stores.all())

    @property
    def marks_count(self) -> bool:
        """Whether marks change the ranking."""
        return self.method.forecasts or self.analysis.learned_column() is None

    @cached_property
    def colouring(self) -> Colouring:
        """By rank. The Map page may set another."""
        ranking = self.ranking
        return colour_by_rank(ranking.ranks) if ranking else colour_unranked(len(self.sites))


def open_workspace() -> Workspace | None:
    """The open project, if there is one and it can be read."""
    show_problem()
    if "project" not in st.session_state:
        return None
    try:
        workspace = Workspace(Library().open(st.session_state.project))
        _tell_of_improvements(workspace)
        workspace = _with_fresh_features(workspace)
    except ProjectError as error:
        note(error.message, "error")
        return None
    show_announcement(workspace.project.id)
    return workspace


def _with_fresh_features(workspace: Workspace) -> Workspace:
    """Features from layers follow a change of positions or of stores, wherever it was made."""
    settings = workspace.settings
    inputs = (settings.derived_from, feature_inputs(settings))
    check = partial(are_outdated, workspace.sites, settings) if settings.derived else None
    if not (check and workspace.analysis.cached("outdated", inputs, check)):
        return workspace
    with plain_errors(), st.spinner("Measuring the surroundings again…"):
        change_layers(workspace.project, CACHE, lambda same: same)
    return Workspace(workspace.project)


def _tell_of_improvements(workspace: Workspace) -> None:
    project, settings = workspace.project, workspace.settings
    told: set[str] = st.session_state.setdefault("told_of_improvements", set())
    if project.id in told or settings.with_present_revisions().revisions == settings.revisions:
        return
    told.add(project.id)
    if notice := improvement_notice(project):
        announce(project.id, notice)
    # A project that cannot be written to still opens, and is told again in the next tab.
    with suppress(ProjectError):
        project.record_revisions()


def require_workspace() -> Workspace:
    if workspace := open_workspace():
        return workspace
    stop_for("No sites yet", "Open a demo or your own table first.", "data", "Go to Data")


def require_ranking(workspace: Workspace) -> Ranking:
    if workspace.ranking:
        return workspace.ranking
    if workspace.training:
        stop_for("Nothing is ranked yet", "Training has not finished.", "map", "Go to the Map")
    advice = "Mark a few good and a few bad sites, or learn from a column of known results."
    stop_for("Nothing is ranked yet", advice, "map", "Go to the Map")


def stop_for(title: str, advice: str, page: str, link: str) -> NoReturn:
    """Say what the page lacks and where it is done, and end the page."""
    with st.container(border=True, horizontal_alignment="center"):
        st.space("medium")
        st.subheader(title, text_alignment="center")
        st.markdown(advice, text_alignment="center")
        link_to(page, link)
        st.space("medium")
    st.stop()
