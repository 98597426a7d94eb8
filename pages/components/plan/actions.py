"""The aim, how many sites open and close, and the closures and moves that the user names."""

from functools import partial

import numpy as np
import streamlit as st

from ordmetric_core.errors import InputError
from ordmetric_core.planning.rules import AIMS
from ordmetric_core.planning.totals import has_amounts
from ordmetric_core.sites.browsing import find_sites
from ordmetric_core.sites.table import display_names
from ordmetric_core.study.choosing import can_have_market, with_aim, with_usual_market
from ordmetric_core.wording import quoted
from pages.components.plan.rules import set_rule
from pages.components.runtime.workspace import Workspace
from pages.components.widgets.conditions import removable
from pages.components.widgets.controls import stored, stored_count, submit_button
from pages.components.widgets.messages import show_text


def aim_controls(workspace: Workspace) -> None:
    """Only the aims that this project can have."""
    ranking, spec, change = workspace.ranking, workspace.spec, workspace.project.change_spec
    rules, has_market = spec.rules, can_have_market(spec)
    offered = {
        "score": True,
        "forecast": bool(ranking and has_amounts(ranking)),
        "net_sales": has_market,
        "profit": bool(spec.target),
        "coverage": has_market,
    }
    aim = stored("rule_aim", rules.aim, lambda new: change(lambda old: with_aim(old, new)))
    st.selectbox(
        "Aim",
        [it for it in offered if offered[it] or it == rules.aim],
        format_func=AIMS.__getitem__,
        **aim,
    )
    first, second = st.columns(2, gap="xsmall")
    limit = ", at most" if rules.aim == "profit" else ""
    count = stored_count("rule_count", rules.count, lambda new: set_rule(workspace, count=new))
    first.number_input(f"To open{limit}", min_value=0, step=1, **count)

    def close(count: int) -> None:
        change(lambda old: with_usual_market(old).changed(rules={"closures": count}))

    if has_market:
        closures = stored_count("rule_closures", rules.closures, close)
        second.number_input(f"To close{limit}", min_value=0, step=1, **closures)


def actions_controls(workspace: Workspace) -> None:
    spec, sites, update = workspace.spec, workspace.sites, workspace.project.update_spec
    rows = np.flatnonzero(workspace.study.is_store).tolist()
    names = dict(zip(sites.keys[rows], display_names(sites, rows), strict=True))
    for label, part, field in (
        ("Close in any case", "market", "closed"),
        ("Must stay", "rules", "stay"),
    ):
        chosen = [key for key in getattr(getattr(spec, part), field) if key in names]

        def save(keys: list[str], part: str = part, field: str = field) -> None:
            update(**{part: {field: keys}})

        control = stored(f"{part}_{field}", chosen, save)
        st.multiselect(
            label,
            names,
            format_func=names.__getitem__,
            placeholder="None",
            select_all=False,
            **control,
        )
    moves = spec.market.moves
    for key, target in moves.items():
        others = {other: it for other, it in moves.items() if other != key}
        text = "Move {} to {}".format(*display_names(sites, sites.rows([key, target]).tolist()))
        removable(text, f"remove_move_{hash(key)}", partial(update, market={"moves": others}))

    def add() -> None:
        store, text = st.session_state.move_store, st.session_state.move_site.strip()
        found = sites.rows([text]) if text in sites.keys else find_sites(sites, text)
        if store is None or not text or len(found) != 1:
            fact = f"{quoted(text)} names no single site." if store else "No store is chosen."
            raise InputError(
                fact, "Choose a store, and type its new site's id or name.", code="bad_move"
            )
        market = spec.market.changed(moves=moves | {store: sites.keys[found[0]]})
        workspace.study.with_settings(market=market).check_named_actions()
        update(market={"moves": market.moves})
        st.session_state.update(move_store=None, move_site="")

    show_text("Move a store", "quiet")
    st.selectbox(
        "Store",
        names,
        None,
        names.__getitem__,
        key="move_store",
        placeholder="Store",
        label_visibility="collapsed",
    )
    st.text_input(
        "New site",
        key="move_site",
        placeholder="The new site's id or name",
        label_visibility="collapsed",
    )
    submit_button("Add the move", "move_add", add)
