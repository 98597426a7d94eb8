"""The open project, and the work that is cached for it.

The project file is the only truth: every run reads it again, so that tabs agree. Caches are keyed
by content and shared by all tabs.
"""

import hashlib
import json
from collections.abc import Callable
from functools import cached_property
from typing import Any, NoReturn

import numpy as np
import streamlit as st

from ordmetric_core.arrays import Mask
from ordmetric_core.errors import InputError
from ordmetric_core.jobs import Job
from ordmetric_core.project.file import Project, ProjectError
from ordmetric_core.project.library import Library
from ordmetric_core.project.shortlisting import stored_notes, stored_rules
from ordmetric_core.ranking.methods import find_method
from ordmetric_core.ranking.methods.ordinal.method import OrdinalMetric
from ordmetric_core.ranking.prepared import PreparedSites
from ordmetric_core.ranking.ranking import Ranker, Ranking, can_rank, has_good_and_bad
from ordmetric_core.reporting.figures.palette import (
    Colouring,
    colour_by_rank,
    colour_by_uncertainty,
    colour_unranked,
)
from ordmetric_core.sites.table import Sites
from pages.components.runtime.memory import MOST_KEPT, Cache, note_use
from pages.components.runtime.stability_job import cancel_outdated, ranges_job
from pages.components.runtime.training_job import Training, train
from pages.components.widgets.messages import note, plain_errors, show_problem
from pages.components.widgets.navigation import close_project as close_project
from pages.components.widgets.navigation import keep_project_in_address as keep_project_in_address
from pages.components.widgets.navigation import link_to
from pages.components.widgets.navigation import switch_to as switch_to

_MOST_WAITED_FOR = 50_000
_SITES = Cache[Sites](MOST_KEPT, "Opening the table…")
_FEATURES = Cache[PreparedSites](MOST_KEPT)
_RANKERS = Cache[Ranker](3, "Learning how these sites relate…")
_RANKINGS = Cache[Ranking](2, "Ranking the sites…")


class Workspace:
    """A project as it stands at the start of this run."""

    def __init__(self, project: Project) -> None:
        self.project = project
        self.state = project.read()
        self.method = find_method(self.state.method)
        self.options = self.state.options_of(self.method.key)
        self.rules = stored_rules(self.state.settings)
        self.notes = stored_notes(self.state.settings)
        self.sites_version = _digest(self.state.table_digest, self.state.columns)
        self._training: Training | None = None
        self.colouring_awaits: Job[Any] | None = None
        note_use(project.path, self.sites_version)

    def save_options(self, **values: Any) -> None:
        """Change these options of the chosen method."""
        self.project.change_options(self.method.key, lambda _old: values)

    def change_columns(self, change: Callable[[Sites], Sites]) -> None:
        with st.spinner("Saving the change…"):
            self.project.change_columns(change)

    @property
    def ranking_version(self) -> str:
        """Changes whenever the ranking that is shown, or a mark, does."""
        return self.ranking_version_of(self.method.key)

    def ranking_version_of(self, method: str) -> str:
        training = self.training_of(method)
        trained = training.shown_version if training else None
        return _digest(self._ranker_version(method), self._marks_version, trained)

    @cached_property
    def _marks_version(self) -> str:
        return _digest(self.state.marks)

    def _ranker_version(self, method: str) -> str:
        return _digest(self.sites_version, method, self.state.options_of(method))

    @cached_property
    def sites(self) -> Sites:
        return _SITES.get(self.sites_version, None, self.project.load_sites)

    @cached_property
    def prepared(self) -> PreparedSites:
        return _FEATURES.get(self.sites_version, None, lambda: PreparedSites(self.sites))

    @cached_property
    def stores(self) -> Mask:
        """Which sites are existing stores. If their rule no longer fits, the shortlist says so."""
        try:
            return self.rules.existing_stores(self.sites)
        except InputError:
            return np.zeros(len(self.sites), dtype=bool)

    def prepare(self, method: str | None = None) -> Ranker:
        key = method or self.method.key
        return _RANKERS.get(
            self.sites_version,
            self._ranker_version(key),
            lambda: Ranker(self.prepared, key, self.state.options_of(key)),
        )

    def ordinal_training(self) -> Training:
        """Ordinal LMNN for the current inputs, whichever method is chosen. Asking starts it."""
        if self._training is None:
            key, marks = OrdinalMetric.key, self.state.marks
            from_column = self.state.options_of(key).get("learn_from") is not None
            self._training = Training()
            if from_column or has_good_and_bad(marks):
                self._training = train(
                    slot=("training", self.project.path, self.state.table_digest),
                    version=_digest(self._ranker_version(key), None if from_column else marks),
                    prepare=lambda: self.prepare(key),
                    marks=marks,
                )
        return self._training

    @property
    def training(self) -> Training | None:
        """The background training behind the chosen method's ranking, if it needs one."""
        return self.training_of(self.method.key)

    def training_of(self, method: str) -> Training | None:
        if method == OrdinalMetric.key and self.ordinal_training().has_examples:
            return self.ordinal_training()
        return None

    @cached_property
    def ranking(self) -> Ranking | None:
        """None until there is something to learn from, or if ranking fails; the page says why.

        With background training it may be stale, or not there yet: show ``ranking_status``.
        """
        with plain_errors():
            cancel_outdated(self.project.path, self.ranking_version)
            return self.ranking_by(self.method.key)
        return None

    def ranking_by(self, method: str) -> Ranking | None:
        """As :attr:`ranking`, for any method, but a failure is raised."""
        if training := self.training_of(method):
            return training.ranking
        if can_rank(self.state.marks):
            ranker, version = self.prepare(method), self.ranking_version_of(method)
            return _RANKINGS.get(self.sites_version, version, lambda: ranker.rank(self.state.marks))
        return None

    @property
    def colours_uncertainty(self) -> bool:
        """Whether this tab colours sites by uncertainty, not by rank."""
        return bool(st.session_state.get("colours_uncertainty"))

    @cached_property
    def colouring(self) -> Colouring:
        if self.ranking is None:
            return colour_unranked(len(self.sites))
        if not self.colours_uncertainty:
            return colour_by_rank(self.ranking.ranks)
        # Waiting spares the map a moment in grey, but a large table would only hold up the click.
        timeout = 1.5 if len(self.sites) <= _MOST_WAITED_FOR else 0.1
        job = ranges_job(self.project.path, self.ranking_version, self.ranking, timeout)
        if job.result:
            return colour_by_uncertainty(job.result.low, job.result.high)
        self.colouring_awaits = None if job.error else job
        return colour_unranked(len(self.sites), "No rank ranges" if job.error else "Working…")


def _digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, default=repr).encode()).hexdigest()[:16]


def open_workspace() -> Workspace | None:
    """The open project, if there is one and it can be read."""
    show_problem()
    if "project" not in st.session_state:
        return None
    try:
        return Workspace(Library().open(st.session_state.project))
    except ProjectError as error:
        note(str(error), "error")
        return None


def require_workspace() -> Workspace:
    if workspace := open_workspace():
        return workspace
    stop_for("No sites yet", "Open a demo or your own table first.", "data", "Go to Data")


def require_ranking(workspace: Workspace) -> Ranking:
    if workspace.ranking:
        return workspace.ranking
    if workspace.training:
        stop_for("Nothing is ranked yet", "Training has not finished.", "map", "Go to the Map")
    advice = "Mark a few sites that are certainly good and a few that are certainly bad."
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
