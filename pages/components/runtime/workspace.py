"""The open project's study, and the ranking that this run shows.

The project file is the only truth: every run reads it again, so that tabs agree. Results are cached
by content and shared by all tabs. Reading an attribute starts and cancels no job.
"""

import time
from collections.abc import Callable, Hashable
from contextlib import suppress
from functools import cached_property
from typing import Any, NoReturn, TypeVar

import streamlit as st

from ordmetric_core.cache import digest
from ordmetric_core.errors import InputError, explain
from ordmetric_core.jobs import JOBS, Job
from ordmetric_core.messages import Message
from ordmetric_core.planning.shortlist import Shortlist
from ordmetric_core.progress import Progress
from ordmetric_core.ranking.methods import find_method
from ordmetric_core.ranking.ranking import Ranking
from ordmetric_core.reporting.figures.palette import Colouring, colour_by_rank, colour_unranked
from ordmetric_core.sites.table import Sites
from ordmetric_core.storage.library import Library
from ordmetric_core.storage.project import Project, ProjectError
from ordmetric_core.storage.scenarios import list_scenarios
from ordmetric_core.study.improvements import improvement_notices
from ordmetric_core.study.study import Study
from pages.components.runtime.memory import CACHE, note_use
from pages.components.runtime.training import Training, train
from pages.components.widgets.messages import announce, note, show_announcement, show_problem
from pages.components.widgets.navigation import link_to

T = TypeVar("T")

# These tasks give way to clicks. Unless a page waits for one, it starts after this many seconds,
# so that the next of several quick clicks cancels it unstarted.
GIVING_WAY, _PAUSE = ("chances", "review"), 0.8


class Workspace:
    """A project as it stands at the start of this run.

    Attributes
    ----------
    ranking, training, error
        What :meth:`rank` found. A ranking from background training may be stale, or not there yet,
        so a page that shows it must also show ``ranking_status``. The ``study`` then holds it.
    shortlist, search
        What :meth:`pick` found, and its job. A page that shows it must show ``shortlist_status``.
    """

    def __init__(self, project: Project) -> None:
        self.project = project
        self.state = project.read()
        self.study = Study.of_project(project, self.state, CACHE)
        self.spec, self.remembered = self.state.spec, self.state.remembered
        self.method = self.study.method
        self.ranking: Ranking | None = None
        self.training: Training | None = None
        self.error: Message | None = None
        self.shortlist: Shortlist | None = None
        self.search: Job[Shortlist | None] | None = None
        self._trainings: dict[str, Training] = {}
        note_use(project.path, self.study.sites_version, self.state.table_digest)

    def change_columns(self, change: Callable[[Sites], Sites]) -> None:
        with st.spinner("Saving the change…"):
            self.project.change_columns(change)

    def rank(self) -> Ranking | None:
        """Rank by the chosen method, and stop the jobs that belong to an older ranking."""
        try:
            self.training = self.train(self.method.key)
            for task in GIVING_WAY:
                self.current_job(task)
            self.ranking = self.rank_by(self.method.key)
        except Exception as error:
            self.error = explain(error)
        if self.ranking:
            is_stale = bool(self.training and self.training.stale)
            self.study = self.study.holding(self.ranking, is_stale)
        return self.ranking

    @property
    def can_plan(self) -> bool:
        return bool(self.ranking) or self.study.is_unranked

    def pick(self, timeout: float) -> Shortlist | None:
        """The shortlist, if one is asked for and its search has ended. All pages share that."""
        spec = self.spec
        if self.can_plan and spec.rules.is_searched:
            inputs = digest(spec.rules, spec.stores, spec.market, spec.costs, spec.layers)
            self.search = self.job("shortlist", self.study.pick, inputs, timeout=timeout)
            self.shortlist = self.search.result
            self.study = self.study.holding_picks(self.shortlist)
        return self.shortlist

    def job(
        self,
        task: str,
        work: Callable[[Progress], T],
        inputs: Hashable = None,
        doing: str = "",
        timeout: float = 0,
        retry: bool = False,
    ) -> Job[T]:
        """Find or start the task's job for the ranking that is shown, and any other ``inputs``."""

        def run(job: Job[T]) -> T:
            if task in GIVING_WAY and not timeout:
                time.sleep(_PAUSE)
                job.advance(0)
            return work(job.advance)

        version = self.ranking_version, inputs
        return JOBS.run(self.project.path, task, version, run, doing, timeout=timeout, retry=retry)

    def current_job(self, task: str, inputs: Hashable = None) -> Job[Any] | None:
        """As :meth:`job`, but it starts none. An outdated one is stopped, to free the processor."""
        job = JOBS.current(self.project.path, task)
        if job and job.version != (self.ranking_version, inputs):
            JOBS.abandon(self.project.path, task)
            return None
        return job

    def rank_by(self, method: str) -> Ranking | None:
        """Any method's ranking, or None until there is something to learn from."""
        if training := self.train(method):
            return training.ranking
        return self.study.rank(method) if self.study.can_rank(method) else None

    def train(self, method: str) -> Training | None:
        """Find or start the method's background training, if it is slow and has examples."""
        is_needed = find_method(method).is_slow_to_refit and self.study.has_examples(method)
        if is_needed and method not in self._trainings:
            path, table = self.project.path, self.state.table_digest
            self._trainings[method] = train(path, table, self.study, method)
        return self._trainings.get(method)

    @property
    def ranking_version(self) -> str:
        """Changes whenever the ranking that is shown, or a mark, does."""
        return self.ranking_version_of(self.method.key)

    def ranking_version_of(self, method: str) -> str:
        training, study = self._trainings.get(method), self.study
        trained = training.shown_version if training else None
        return digest(study.ranker_version(method), study.marks_version, trained)

    @property
    def sites(self) -> Sites:
        return self.study.sites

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
    """Features from layers follow the spec and the positions, wherever those were changed."""
    if not workspace.state.has_outdated_features:
        return workspace
    try:
        with st.spinner("Measuring the surroundings…", show_time=True):
            sites = workspace.sites
    except InputError as error:
        note(error.message.after("The features from layers are not up to date."), "error")
        workspace.study = workspace.study.keeping_features()
        return workspace
    # A project that cannot be written to still opens.
    with suppress(ProjectError):
        workspace.project.store_features(sites, workspace.state)
    return Workspace(workspace.project)


def _tell_of_improvements(workspace: Workspace) -> None:
    project, revisions = workspace.project, workspace.remembered.present_revisions
    told: set[str] = st.session_state.setdefault("told_of_improvements", set())
    if project.id in told or revisions == workspace.remembered.revisions:
        return
    told.add(project.id)
    for notice in improvement_notices(workspace.state, list_scenarios(project)):
        announce(project.id, notice)
    # If it cannot be written to, it is told again in the next tab.
    with suppress(ProjectError):
        project.remember(revisions=revisions)


def require_workspace() -> Workspace:
    if workspace := open_workspace():
        return workspace
    stop_for("No sites yet", "Open a demo or your own table first.", "data", "Go to Data")


def require_ranking(workspace: Workspace) -> Ranking:
    if workspace.ranking:
        return workspace.ranking
    advice = "Mark a few good and a few bad sites, or learn from a column of known results."
    if workspace.training:
        advice = "Training has not finished."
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
