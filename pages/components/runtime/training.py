"""What pages say about the ranking's training, or its failure."""

import streamlit as st

from ordmetric_core.jobs import State
from pages.components.runtime.jobs import job_progress, loss_chart
from pages.components.runtime.training_job import Training
from pages.components.runtime.workspace import Workspace
from pages.components.widgets.messages import guarded, note


def training_status(training: Training, key: str = "training") -> None:
    """Progress with a way to cancel, a warning if the result is stale, and a way to train again."""
    with st.container(gap="xsmall"):
        if training.stale:
            note(
                "Stale: the marks, columns or settings have changed since this result was learned.",
                "warning",
            )
        if training.error:
            note(training.error, "error")
        if training.job and training.state is State.RUNNING:
            job_progress(training.job, key)
        elif training.restart and training.state is not State.DONE:
            with st.container(horizontal=True, vertical_alignment="center"):
                if training.state is State.CANCELLED:
                    st.caption("Training was cancelled.")
                st.button(
                    "Train again",
                    key=f"{key}_again",
                    size="small",
                    on_click=guarded(training.restart),
                )


def ranking_status(workspace: Workspace) -> None:
    """Why ranking failed or, if the ranking on this page comes from training, how that stands."""
    if workspace.error:
        note(workspace.error, "error")
    if workspace.training:
        training_status(workspace.training)


def last_loss_curve(workspace: Workspace) -> None:
    training = workspace.training
    if training and training.job and training.state is State.DONE and training.job.losses:
        with st.expander("Loss during training"):
            loss_chart(training.job, "finished_training")
