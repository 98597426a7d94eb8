"""The controls for a shortlist's rules. Each change is saved at once."""

from collections.abc import Callable
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from ordmetric_core.planning.rules import Budget, Quota
from ordmetric_core.sites.conditions import costs_in, typed_number
from ordmetric_core.sites.table import display_names
from ordmetric_core.spec import Spec
from ordmetric_core.wording import counted, listed
from pages.components.plan.lengths import length_field, travel_choice
from pages.components.runtime.workspace import Workspace
from pages.components.widgets.conditions import (
    column_choice,
    condition_form,
    removable,
    values_on_offer,
)
from pages.components.widgets.controls import stored, stored_number, submit_button
from pages.components.widgets.site_actions import set_status

_MOST_NAMED = 6
_SITE_LISTS = {"pins": "Pinned", "vetoes": "Vetoed", "stores": "Existing store"}


def rules_editor(workspace: Workspace) -> None:
    def saving(field: str) -> Callable[[Any], None]:
        return lambda new: set_rule(workspace, **{field: new})

    rules = workspace.spec.rules
    if workspace.sites.has_positions or rules.apart or rules.from_stores:
        first, second = st.columns(2)
        with first:
            length_field(workspace, "Apart", "rules", "apart", "Any")
        with second:
            length_field(workspace, "From stores", "rules", "from_stores", "Any")
    travel_choice(workspace, "Measured", "rules")
    if rules.allow_outside or (workspace.ranking and workspace.ranking.forecasts):
        st.checkbox(
            "Allow sites outside the stores' experience",
            help="No store is like such a site, so its forecast and range are less reliable.",
            **stored("rule_outside", rules.allow_outside, saving("allow_outside")),
        )
    with st.container(gap="xxsmall", key="rules"):
        _rule_lines(workspace)
        _site_lines(workspace)
    _new_rule(workspace)
    st.text_input(
        "Time limit (s)",
        help="If the search is cut short, you get the best list found so far, with a warning.",
        **stored_number(
            "rule_seconds", rules.seconds, saving("seconds"), workspace.sites, unit="s"
        ),
    )


def set_rule(workspace: Workspace, **values: Any) -> None:
    workspace.project.update_spec(rules=values)


def _add(workspace: Workspace, field: str, item: object) -> None:
    workspace.project.change_spec(
        lambda old: old.changed(rules={field: (*getattr(old.rules, field), item)})
    )


def _remove(workspace: Workspace, field: str, gone: object) -> None:
    def change(old: Spec) -> Spec:
        return old.changed(
            rules={field: [item for item in getattr(old.rules, field) if item != gone]}
        )

    workspace.project.change_spec(change)


def _rule_lines(workspace: Workspace) -> None:
    rules = workspace.spec.rules
    for field in ("conditions", "quotas"):
        for rule in getattr(rules, field):
            # Keyed by the rule, a double click cannot remove the one that moves up.
            removable(str(rule), f"remove_{hash(rule)}", partial(_remove, workspace, field, rule))
    if rules.budget:
        removable(str(rules.budget), "remove_budget", partial(set_rule, workspace, budget=None))
    if condition := workspace.study.stores.condition:
        # Without a condition of the user's own, the sites with a result are the stores.
        change = {"condition": None} if workspace.spec.stores.condition else {"from_results": False}
        remove = partial(workspace.project.update_spec, stores=change)
        removable(f"Existing stores: {condition}", "remove_stores", remove)


def _site_lines(workspace: Workspace) -> None:
    sites = workspace.sites
    for field, label in _SITE_LISTS.items():
        keys = workspace.spec.statuses[field]
        names = {
            key: display_names(sites, [int(row)])[0] if row >= 0 else key
            for key, row in zip(
                keys, sites.keys.get_indexer(pd.Index(keys[:_MOST_NAMED])), strict=False
            )
        }
        if len(keys) > _MOST_NAMED:
            text = f"{label}: {listed(list(names.values())[:3], len(keys))}"
            removable(text, f"remove_all_{field}", partial(set_status, workspace, keys, None))
            continue
        for key, name in names.items():
            remove = partial(set_status, workspace, [key], None)
            removable(f"{label}: {name}", f"remove_{field}_{hash(key)}", remove)


def _new_rule(workspace: Workspace) -> None:
    def added(change: Callable[..., object]) -> Callable[..., None]:
        def run(*arguments: Any, **values: Any) -> None:
            change(*arguments, **values)
            st.session_state.new_rule = None

        return run

    add, put = added(partial(_add, workspace)), added(partial(set_rule, workspace))
    kinds = ("Condition", "Quota", "Budget", "Existing stores")
    kind = st.pills("Add a rule", kinds, key="new_rule")
    if kind is None:
        st.caption("To pin or veto a site, tick it in a table.")
        return
    with st.container(border=True, gap="xsmall", key="rule_form"):
        if kind == "Condition":
            st.caption("Every pick must meet it.")
            condition_form(workspace.sites, "condition", partial(add, "conditions"))
        elif kind == "Quota":
            _quota_form(workspace, partial(add, "quotas"))
        elif kind == "Budget":
            _budget_form(workspace, lambda budget: put(budget=budget))
        else:
            _stores_form(workspace, added(lambda **new: workspace.project.update_spec(stores=new)))


def _stores_form(workspace: Workspace, save: Callable[..., None]) -> None:
    spec = workspace.spec
    st.caption(
        "Say which column tells your stores from the candidates, or tick them under Ranking. "
        "They teach the model, but are never picked. So far: "
        f"{counted(int(workspace.study.is_store.sum()), 'store')}."
    )
    if spec.target and not spec.stores.condition:
        st.checkbox(
            "If only some sites have a result, those are the stores",
            **stored("from_results", spec.stores.from_results, lambda on: save(from_results=on)),
        )
    condition_form(workspace.sites, "stores", lambda condition: save(condition=condition))


def _quota_form(workspace: Workspace, add: Callable[[Quota], None]) -> None:
    if (name := column_choice(workspace.sites, "quota_column", "Region column")) is None:
        return
    offered = values_on_offer(workspace.sites, name)
    value = st.selectbox(
        "Region", offered, index=None, placeholder="Each of them", accept_new_options=not offered
    )
    first, second = st.columns(2)
    first.number_input("At least", min_value=0, step=1, key="quota_least")
    second.number_input("At most", 0, value=None, step=1, key="quota_most", placeholder="No limit")

    def submit() -> None:
        add(Quota(name, value, st.session_state.quota_least, st.session_state.quota_most))

    submit_button("Add", "quota_add", submit)


def _budget_form(workspace: Workspace, put: Callable[[Budget], None]) -> None:
    sites = workspace.sites
    has_investment = workspace.spec.costs and workspace.spec.costs.investment
    is_investment = has_investment and st.checkbox("Limit the investment", True)
    if (
        name := "" if is_investment else column_choice(sites, "budget_column", "Cost column")
    ) is None:
        return
    st.text_input("Most for all picks together", key="budget_limit")

    def submit() -> None:
        if name:
            costs_in(sites, name)
        put(Budget(name, typed_number(sites, st.session_state.budget_limit)))

    submit_button("Add", "budget_add", submit)
