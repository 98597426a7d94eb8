"""The margin and the costs. Each is a number or a column."""

from functools import partial

import streamlit as st

from ordmetric_core.planning.costs import COST_NAMES, SHARES
from ordmetric_core.sites.columns import Role
from ordmetric_core.study.choosing import chosen_costs
from pages.components.runtime.workspace import Workspace
from pages.components.widgets.controls import number_text, stored

_USUAL = {"margin": "Such as 25%", "horizon": "10 years", "discount": "8%"}


def cost_controls(workspace: Workspace) -> None:
    costs, sites = workspace.spec.costs, workspace.sites
    given = costs.model_dump(exclude_defaults=True) if costs else {}
    columns = [
        it.name for it in sites.columns if it.role in (Role.NUMERIC, Role.IGNORED) and not it.origin
    ]

    def save(field: str, text: str | None) -> None:
        values = {
            name: value for name, value in (given | {field: text}).items() if value is not None
        }
        workspace.project.update_spec(
            costs=chosen_costs(sites, values) if "margin" in values else None
        )

    st.caption("Type a number, or choose a column. Amounts are in the unit of the results.")
    for field, name in COST_NAMES.items():
        value = _shown(field, given.get(field))
        st.selectbox(
            name.capitalize(),
            list(dict.fromkeys([*([value] if value else []), *columns])),
            index=None,
            accept_new_options=True,
            placeholder=_USUAL.get(field, "None"),
            disabled=costs is None and field != "margin",
            **stored(f"cost_{field}", value, partial(save, field)),
        )


def _shown(field: str, value: float | str | None) -> str | None:
    if value is None or isinstance(value, str):
        return value
    return f"{number_text(100 * value)}%" if field in SHARES else number_text(value)
