"""Controls that make a condition on a column, and lines that can be removed."""

from collections.abc import Callable

import streamlit as st

from ordmetric_core.sites.columns import Column, Role
from ordmetric_core.sites.conditions import Check, Condition, groups_in
from ordmetric_core.sites.table import Sites
from pages.components.widgets.controls import submit_button
from pages.components.widgets.messages import guarded, show_text

_MOST_OFFERED = 500


def condition_form(sites: Sites, key: str, add: Callable[[Condition], object]) -> None:
    """A condition that cannot be checked on these sites is refused, and stays in the form."""
    name = column_choice(sites, f"{key}_column")
    if name is None:
        return
    column, own = sites.column(name), f"{key}_{list(sites.frame.columns).index(name)}"
    check = st.selectbox(
        "Test", _checks(sites, column), format_func=lambda test: test.label, key=f"{own}_check"
    )
    offered = [] if check is Check.CONTAINS else values_on_offer(sites, name)
    if not check.takes_values:
        field = f"{own}_nothing"
    elif offered and not check.compares:
        field = f"{own}_values"
        st.multiselect("Values", offered, key=field, placeholder="One or more")
    elif check.compares and column.levels and column.role is not Role.NOMINAL:
        field = f"{own}_level"
        st.selectbox("Value", offered, key=field)
    else:
        field = f"{own}_text"
        st.text_input("Value", key=field)

    def submit() -> None:
        value = st.session_state.get(field, [])
        condition = Condition(name, check, tuple(value) if isinstance(value, list) else (value,))
        condition.holds(sites)
        add(condition)
        del st.session_state[f"{key}_column"]
        st.session_state.pop(field, None)

    submit_button("Add", f"{key}_add", submit)


def column_choice(sites: Sites, key: str, label: str = "Column") -> str | None:
    names = list(sites.frame.columns)
    chosen: str | None = st.selectbox(label, names, None, key=key, placeholder="Choose a column")
    return chosen


def outcome_names(sites: Sites) -> list[str]:
    """The columns that could say how good a site is, the likeliest first."""
    others = (Role.ID, Role.NAME, Role.LATITUDE, Role.LONGITUDE)
    columns = [column for column in sites.columns if column.role not in others]
    columns.sort(key=lambda column: (column.role is not Role.OUTCOME, column.role.is_feature))
    return [column.name for column in columns]


def values_on_offer(sites: Sites, name: str) -> list[str]:
    """Empty for a column with too many values to choose from."""
    column = sites.column(name)
    if not column.levels and sites.frame[name].nunique() > _MOST_OFFERED:
        return []
    return list(groups_in(sites, name)[1])


def removable(text: str, key: str, remove: Callable[[], object]) -> None:
    with st.container(horizontal=True, vertical_alignment="center", wrap=False, gap="xsmall"):
        show_text(text, "rule")
        st.button("Remove", key=key, type="tertiary", size="small", on_click=guarded(remove))


def _checks(sites: Sites, column: Column) -> list[Check]:
    """The likeliest first."""
    ordered = column.role in (Role.NUMERIC, Role.ORDINAL) or (
        not column.levels and sites.frame[column.name].dtype.kind in "iufM"
    )
    return sorted(Check, key=lambda check: (not check.takes_values, check.compares != ordered))
