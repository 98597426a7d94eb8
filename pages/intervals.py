"""See how far apart the levels of each scale lie, under the client's own level names."""

import streamlit as st

from ordmetric_core.evaluation.intervals.thresholds import describe_columns, read_intervals
from pages.components.intervals.views import (
    feature_view,
    metric_view,
    overview,
    refits_for,
    source_line,
)
from pages.components.runtime.training import training_status
from pages.components.runtime.workspace import require_workspace, stop_for
from pages.components.widgets.navigation import begin_page

begin_page()
workspace = require_workspace()

st.title("Learned intervals")
training = workspace.ordinal_training()
if not training.has_examples:
    advice = (
        "Mark both good and bad sites, or choose Ordinal LMNN as the method and let it learn from "
        "a column. This page then shows how far apart levels such as poor, fair and good lie."
    )
    stop_for("Nothing is learned yet", advice, "map", "Go to the Map")
training_status(workspace)
ranking, model = training.ranking, training.model
if ranking is None or model is None:
    st.stop()

columns = describe_columns(model, ranking.ranker.prepared.features)
intervals = read_intervals(model.estimator, model.X, columns)
with st.container(gap="xsmall"):
    st.write("How far apart do levels such as poor, fair and good lie, and which features count?")
    source_line(intervals, ranking)
    refits = refits_for(workspace, model, columns, intervals)
overview(intervals, refits)
feature_view(intervals, refits)
metric_view(intervals)
