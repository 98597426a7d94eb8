"""The scorecard, and how well it ranks."""

from html import escape

import streamlit as st

from ordmetric_core.evaluation.scorecard import (
    Criterion,
    Scorecard,
)
from ordmetric_core.ranking.ranking import Ranking
from ordmetric_core.reporting.prose.scorecard import (
    accuracy_basis,
    accuracy_rows,
    band_points,
    how_to_use,
    otherwise_label,
)
from pages.components.runtime.jobs import in_background
from pages.components.runtime.workspace import Workspace
from pages.components.widgets.messages import notes, show_text
from pages.components.widgets.navigation import link_to


def scorecard_panel(workspace: Workspace, ranking: Ranking) -> None:
    make = workspace.study.scorecard
    if (card := in_background(workspace, "scorecard", "Making the scorecard", make)) is None:
        return
    points, accuracy = st.columns([5, 2], gap="large")
    with points:
        st.text(how_to_use(ranking))
        st.html(_table(card))
        st.caption("A level that very few sites have gets the points of the nearest common one.")
    with accuracy:
        show_text("How well it ranks", "strong")
        _accuracy(workspace)
        st.caption("The report prints the scorecard. In the workbook, it scores a new site.")
        link_to("export", "Go to Export")


def _accuracy(workspace: Workspace) -> None:
    work, spec = workspace.study.scorecard_accuracy, workspace.spec
    tested_by = (spec.truth, spec.evidence_top)
    if found := in_background(workspace, "scorecard_test", "Testing it", work, tested_by):
        measure, rows = accuracy_rows(found)
        cells = "".join(f"<tr><th>{name}</th><td>{figure}</td></tr>" for name, figure in rows)
        st.html(f'<table class="scorecard">{cells}</table>')
        show_text(f"{measure}. {accuracy_basis(found)}", "quiet")
        notes(found.evidence.warnings)


def _table(card: Scorecard) -> str:
    rows = "".join(
        f"<tr><th>{escape(line.column.title)}</th><td><b>{line.weight}</b></td>"
        f'<td><div class="bands">{_bands(line)}</div></td></tr>'
        for line in card.lines
    )
    head = "<thead><tr><td>Feature</td><td>Weight</td><td>Points</td></tr></thead>"
    return f'<table class="scorecard">{head}{rows}</table>'


def _bands(line: Criterion) -> str:
    bands = [*band_points(line), (otherwise_label(line), line.otherwise)]
    return "".join(f"<span>{escape(label)}<b>{points}</b></span>" for label, points in bands)
