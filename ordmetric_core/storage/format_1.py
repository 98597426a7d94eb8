"""Format 1, in all its variants, as format 2. Only JSON differs: the tables are the same."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from ordmetric_core.spec import Remembered, Spec
from ordmetric_core.storage.folder import project_name

Stored = dict[str, Any]

_RENAMED = {"report_title": "title", "report_client": "client", "hide_known": "hide_marked"}
_TARGET = {"learn_from": "column", "classes": "classes", "higher_is_better": "higher_is_better"}
_LEARN_FROM_RESULTS = ("auto", "ordinal_lmnn", "ridge_regression", "random_forest", "extra_trees")
_OF_THE_TABLE = ("derived", "derived_from")
# The settings that the spec does not have under these names.
SETTINGS = (*_RENAMED, *_OF_THE_TABLE, *Remembered.model_fields, "shortlist")


def facts(stored: Mapping[str, Any]) -> Stored:
    settings = _with_layers(stored["settings"])
    new = spec(settings)
    layers = [layer["name"] for layer in new.get("layers", ())]
    columns = [
        column | {"origin": _origin(column["name"], layers)}
        if column["name"] in settings.get("derived", ())
        else column
        for column in stored["columns"]
    ]
    kept = stored.keys() - {"settings", "source_notices"}
    return {name: stored[name] for name in kept} | {
        "spec": new,
        "remembered": {key: settings[key] for key in Remembered.model_fields if key in settings},
        "columns": columns,
        "source_messages": list(_messages(stored)),
        "features_version": Spec.from_stored(new).features_version,
    }


def spec(stored: Mapping[str, Any]) -> Stored:
    """Each method had its own copy of the target, and the shortlist held stores and market."""
    settings = _with_layers(stored)
    rules, targets = dict(settings.pop("shortlist", {})), _targets(settings)
    method = settings.get("method", "auto")
    target = targets.get(method if method in _LEARN_FROM_RESULTS else "auto")
    stores = {"ids": rules.pop("stores", []), "condition": rules.pop("store_condition", None)}
    condition = stores["condition"] or {}
    if target and (condition.get("column"), condition.get("check")) == (target["column"], "filled"):
        stores["condition"] = None
    options = {
        key: {name: value for name, value in own.items() if name not in _TARGET}
        for key, own in settings.get("options", {}).items()
    }
    layers = [
        {"attachment" if name == "digest" else name: value for name, value in layer.items()}
        for layer in settings.get("layers", ())
    ]
    tables = [
        {"reading" if name == "choices" else name: value for name, value in table.items()}
        for table in settings.get("tables", ())
    ]
    truth = settings.get("truth") or {}
    others = settings.keys() - {*_OF_THE_TABLE, *Remembered.model_fields}
    return {_RENAMED.get(name, name): settings[name] for name in others} | {
        "target": target,
        "stores": stores,
        "layers": layers,
        "tables": tables,
        "recipe": settings.get("recipe", {"shares": False}),
        "market": rules.pop("market", None) or {},
        "options": {key: own for key, own in options.items() if own},
        "rules": rules,
        "truth": truth if "column" in truth else None,
    }


def scenario(stored: Mapping[str, Any]) -> Stored:
    others = {name: value for name, value in stored.items() if name != "settings"}
    return others | {"spec": spec(stored["settings"])}


def other_targets(stored: Mapping[str, Any], marks: Stored) -> Iterator[Stored]:
    """A scenario for each column that only a method which is not in use learned from."""
    settings = _with_layers(stored["settings"])
    seen = [spec(settings)["target"]]
    for method, target in _targets(settings).items():
        if target not in seen:
            seen.append(target)
            yield {
                "name": f"{method} from {target['column']}",
                "saved": stored["modified"],
                "marks": marks,
                "columns": stored["columns"],
                "spec": spec(settings | {"method": method}),
            }


def after_step(present: Stored, left: Mapping[str, Any], entered: Mapping[str, Any]) -> Stored:
    """The spec on a step's other side. A step held a scenario, or the statuses that differed."""
    now, gone = Spec.from_stored(present), Spec.from_stored(spec(left["settings"]))
    come = Spec.from_stored(spec(entered["settings"]))
    if "columns" in entered:
        return now.with_scenario(come).to_stored()
    for name, keys in gone.statuses.items():
        now = now.with_status([key for key in keys if key in now.statuses[name]], None)
    for name, keys in come.statuses.items():
        now = now.with_status(keys, name)
    if come.stores.condition != gone.stores.condition:
        now = now.changed(stores={"condition": come.stores.condition})
    return now.to_stored()


def _targets(settings: Mapping[str, Any]) -> dict[str, Stored]:
    return {
        method: {"classes": [], "higher_is_better": True}
        | {new: own[old] for old, new in _TARGET.items() if own.get(old) is not None}
        | {"classes": list(map(str, own.get("classes") or ()))}
        for method, own in settings.get("options", {}).items()
        if own.get("learn_from") is not None
    }


def _with_layers(stored: Mapping[str, Any]) -> Stored:
    """The earliest files kept one file of points, as "surroundings"."""
    settings = {name: value for name, value in stored.items() if value is not None}
    is_shown = settings.pop("show_points", True)
    if old := settings.pop("surroundings", None):
        source = old["source"]
        layer = {"name": project_name(source), "source": source, "digest": "surroundings"}
        settings["layers"] = [layer | {"is_shown": is_shown}]
        settings |= {"recipe": old["recipe"], "derived": old["columns"]}
    return settings


def _origin(heading: str, layers: list[str]) -> list[str]:
    """A heading names its layer only if another layer had it first."""
    layer = next((name for name in layers if heading.endswith(f" ({name})")), "")
    return [layer, heading.removesuffix(f" ({layer})")]


def _messages(stored: Mapping[str, Any]) -> Iterator[Stored]:
    """The earliest files kept the sentences alone, so those decide which messages still hold."""
    coded = {
        " ".join(filter(None, [message["fact"], message["hint"]])): message
        for message in stored.get("source_messages", ())
    }
    names = [column["name"] for column in stored["columns"]]
    for text in stored["source_notices"]:
        crs = re.match(r'(?s)Positions were converted from the coordinate system "(.*?)" \(', text)
        if text in coded:
            yield coded[text]
        elif crs:
            yield {"fact": text, "code": "positions_converted", "value": crs[1]}
        elif text.startswith("Outside the area that the points of interest cover: "):
            yield {"fact": text, "code": "sites_uncovered"}
        else:
            about = (name for name in names if text.startswith(f'Column "{name}" '))
            yield {
                "fact": text,
                "code": "saved_notice",
                "column": max(about, key=len, default=None),
            }
