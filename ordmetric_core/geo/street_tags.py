"""What OpenStreetMap's tags say of who may use a way or pass a barrier, and how fast."""

import re
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

Tags = Mapping[str, str]
ROADS = (
    *("motorway", "trunk", "primary", "secondary", "tertiary", "unclassified", "residential"),
    *("living_street", "service"),
)
FERRY = "ferry"
_PATHS = (
    *("pedestrian", "footway", "path", "steps", "track", "cycleway", "corridor", "bridleway"),
    *("platform", "elevator"),
)
# The most particular key decides.
_ON_FOOT, _BY_CAR = ("foot", "access"), ("motorcar", "motor_vehicle", "vehicle", "access")
_SHUT = {
    *("no", "private", "agricultural", "forestry", "emergency", "military", "use_sidepath"),
    *("psv", "bus", "taxi", "delivery", "permit", "residents", "employees", "hgv", "restricted"),
}
_CARS_PASS = {
    *("no", "gate", "lift_gate", "swing_gate", "sliding_gate", "bump_gate", "hampshire_gate"),
    *("toll_booth", "border_control", "cattle_grid", "entrance", "sally_port", "arch", "kerb"),
    *("height_restrictor", "checkpoint", "coupure"),
}
_NOBODY_PASSES = {"wall", "fence", "hedge", "retaining_wall", "city_wall"}
# These delays, and the slowing on rough ground and in roundabouts, are those of Valhalla's profile.
_SECONDS = {"traffic_signals": 2.0, "toll_booth": 15.0, "gate": 30.0, "lift_gate": 30.0}
_ROUGH = {
    *("cobblestone", "unhewn_cobblestone", "brick", "bricks", "compacted", "wood", "unpaved"),
    *("gravel", "fine_gravel", "pebblestone", "dirt", "earth", "ground", "mud", "sand", "grass"),
}
_KM_A_MILE = 1.609344
# The limits of a kind of zone, and of the countries in which they differ.
_ZONES = {"urban": 50, "rural": 90, "living_street": 10, "walk": 7, "bicycle_road": 30}
_ZONES |= {"nsl_restricted": 48, "nsl_single": 97, "nsl_dual": 113, "ru:urban": 60}
_ZONES |= dict.fromkeys(("de:rural", "at:rural"), 100)
_ZONES |= dict.fromkeys(("fr:rural", "ch:rural", "nl:rural", "dk:rural", "fi:rural"), 80)
_LIMIT_KEYS = ("maxspeed", "maxspeed:type", "source:maxspeed", "zone:maxspeed", "zone:traffic")


class Way(NamedTuple):
    """Limits are in km/h, along the way and against it. ``oneway`` is 1, -1 or 0.

    A site cannot join a way that ``is_sealed``, such as a motorway, a tunnel or a bridge.
    With no limit, cars go at this ``share`` of its kind's usual speed.
    """

    kind: str
    name: str
    limit: float
    back_limit: float
    oneway: int
    walk: bool
    drive: bool
    is_sealed: bool
    share: float = 1.0


def way_from(tags: Tags) -> Way | None:
    if tags.get("route") == FERRY and "highway" not in tags:
        has_cars = any(key in tags for key in _BY_CAR[:-1]) and bool(_is_open(tags, _BY_CAR))
        return Way(
            FERRY, "", np.nan, np.nan, 0, _is_open(tags, _ON_FOOT) is not False, has_cars, True
        )
    highway = tags.get("highway", "")
    kind = "unclassified" if highway == "road" else highway.removesuffix("_link")
    if kind not in ROADS and kind not in _PATHS:
        return None
    is_fast = kind == "motorway" or tags.get("motorroad") == "yes"
    walk = _is_open(tags, _ON_FOOT) is not False and (not is_fast or "foot" in tags)
    is_implied = highway == "motorway" or tags.get("junction") in ("roundabout", "circular")
    oneway = tags.get("oneway:motor_vehicle") or tags.get("oneway", "yes" if is_implied else "no")
    drive = _is_open(tags, _BY_CAR)
    if drive is None:
        drive = tags.get("service") not in ("emergency_access", "bus")
    # Which way a reversible street runs depends on the hour.
    drive &= kind in ROADS and tags.get("area") != "yes" and oneway != "reversible"
    drive &= tags.get("smoothness") != "impassable" and tags.get("impassable") != "yes"
    direction = 1 if oneway in ("yes", "true", "1") else -1 if oneway in ("-1", "reverse") else 0
    for side, other in (("forward", -1), ("backward", 1)):
        if _is_open(tags, tuple(f"{key}:{side}" for key in _BY_CAR)) is False:
            drive, direction = drive and direction != -other, other
    is_rough, is_round = tags.get("surface") in _ROUGH, tags.get("junction") == "roundabout"
    share = 0.85 if highway.endswith("_link") else 0.5 ** (is_rough + is_round)
    limits = (_limit(tags, side) for side in ("forward", "backward"))
    limits = (it - (10 if it >= 50 else 5) if is_rough and it > 15 else it for it in limits)
    is_buried = tags.get("tunnel", "no") not in ("no", "building_passage")
    is_sealed = is_fast or is_buried or tags.get("bridge", "no") != "no"
    return Way(
        kind,
        tags.get("name", ""),
        next(limits),
        next(limits),
        direction,
        walk,
        drive,
        is_sealed,
        share,
    )


def delay(tags: Tags) -> float:
    """The seconds that a car loses at a node."""
    return _SECONDS.get(tags.get("barrier") or tags.get("highway", ""), 0.0)


def passage(tags: Tags) -> tuple[bool, bool]:
    """Whether a barrier lets people on foot through, and cars."""
    if "barrier" not in tags:
        return True, True
    if tags.get("locked") == "yes":
        return bool(_is_open(tags, _ON_FOOT[:1])), False
    walk, kind = _is_open(tags, _ON_FOOT), tags["barrier"]
    # That a bollard is open to the public does not say that cars fit past it.
    drive = _is_open(tags, _BY_CAR if kind in _CARS_PASS else _BY_CAR[:-1])
    return (
        kind not in _NOBODY_PASSES if walk is None else walk,
        kind in _CARS_PASS if drive is None else drive,
    )


def minutes_of(duration: str) -> float:
    """
    >>> [minutes_of(it) for it in ("15", "01:30", "00:07:30", "PT1H5M", "short")]
    [15.0, 90.0, 7.5, 65.0, nan]
    """
    if found := re.fullmatch(
        r"PT(?:(\d+)H)?(?:(\d+)M)?(?:(\d+)S)?|(?:(\d+):)?(\d+)(?::(\d+))?", duration
    ):
        parts = np.array([float(part or 0) for part in found.groups()])
        return float(parts @ ([60, 1, 1 / 60] * 2)) or np.nan
    return np.nan


def _is_open(tags: Tags, keys: tuple[str, ...]) -> bool | None:
    """None if nothing is said. A list is open if any of its values is."""
    said = next(filter(None, map(tags.get, keys)), None)
    return None if said is None else not {it.strip() for it in said.split(";")} <= _SHUT


def _limit(tags: Tags, side: str) -> float:
    for key in (f"maxspeed:{side}", *_LIMIT_KEYS):
        if text := tags.get(key, "").lower():
            if found := re.findall(r"([1-9][0-9]*(?:\.[0-9]+)?) ?(mph)?", text):
                is_british = text.startswith(("gb:", "uk:"))
                return min(
                    float(it) * (_KM_A_MILE if mph or is_british else 1) for it, mph in found
                )
            if limit := _ZONES.get(text) or _ZONES.get(text.rpartition(":")[2]):
                return limit
    return np.nan
