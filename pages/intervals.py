"""See how far apart the levels of each scale lie, under the client's own level names."""

import streamlit as st

from ordmetric_core.evaluation.intervals.thresholds import read_intervals
from ordmetric_core.project.learning import with_target
from ordmetric_core.ranking.methods import interval_method
from pages.components.intervals.views import (
    feature_view,
    metric_view,
    overview,
    refits_for,
    source_line,
)
from pages.components.runtime.training import training_status
from pages.components.runtime.workspace import require_workspace, stop_for
from pages.components.widgets.messages import guarded
from pages.components.widgets.navigation import begin_page

begin_page()
workspace = require_workspace()

st.title("Learned intervals")
training = workspace.train(interval_method().key)
if training is None and workspace.analysis.learned_column() is not None:
    st.write("How far apart do levels such as poor, fair and good lie? Your results can tell.")
    share = guarded(lambda: workspace.project.change_settings(with_target))
    st.button("Learn the intervals from the results", type="primary", on_click=share)
    st.stop()
if training is None:
    advice = (
        "Mark both good and bad sites, or choose a column of results under Method, Learn from. "
        "This page then shows how far apart levels such as poor, fair and good lie."
    )
    stop_for("Nothing is learned yet", advice, "map", "Go to the Map")
training_status(training)
ranking = training.ranking
if ranking is None or (fit := ranking.model.ordinal_fit) is None:
    st.stop()

intervals = read_intervals(fit.estimator, fit.X, fit.columns)
with st.container(gap="xsmall"):
    st.write("How far apart do levels such as poor, fair and good lie, and which features count?")
    source_line(intervals, ranking)
    refits = refits_for(workspace, training, fit, intervals)
overview(intervals, refits)
feature_view(intervals, refits)
metric_view(intervals)
