"""Finding a table's positions. Where they are not plain degrees, two columns are added for them."""

from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ordmetric_core.arrays import Floats
from ordmetric_core.errors import InputError, OpenQuestionError
from ordmetric_core.geo import spotting, systems
from ordmetric_core.geo.positions import (
    are_exchanged,
    are_given,
    degrees_of,
    guessed_o,
    holds_coordinates,
    holds_points,
    points_of,
    positions_of,
    share_on_earth,
)
from ordmetric_core.messages import Message
from ordmetric_core.reading import headings
from ordmetric_core.reading.frames import unique_headings
from ordmetric_core.reading.numbers import (
    decimal_mark,
    numbers_of,
    table_decimal_mark,
    with_first_mark,
)
from ordmetric_core.reading.schema import Axes, Schema
from ordmetric_core.sites.columns import Column, Role
from ordmetric_core.wording import column_notice, listed, quoted

# The value of the notice with this code is the record of the system that a project keeps.
CONVERTED = "positions_converted"
_AXES = (Role.LATITUDE, Role.LONGITUDE)
_EXCHANGED = "so latitude and longitude were exchanged."


@dataclass(frozen=True)
class Placed:
    """The table with any added columns, and the roles of the columns that hold positions."""

    frame: pd.DataFrame
    columns: tuple[Column, ...] = ()
    notices: tuple[Message, ...] = ()
    axes: Axes | None = None


def place_sites(
    frame: pd.DataFrame,
    named: tuple[str, str] | None,
    crs: str | None,
    taken: Collection[str] = (),
    by_content: bool = False,
) -> Placed:
    """Positions from the `named` north and east columns, or else from the likeliest not `taken`.

    Projected coordinates need `crs`: None raises OpenQuestionError, and "none" leaves them unused.
    `by_content` also looks under headings that say nothing of a position.
    """
    if crs is not None:
        crs = str(crs).strip() or None
    if crs and crs.lower() == systems.NO_MAP:
        crs = systems.NO_MAP
    elif crs:
        systems.system_named(crs)
    free = [name for name in frame.columns if name not in taken]
    points = [name for name in free if holds_points(frame[name])]
    if named:
        placed = _from_named(frame, *named, crs)
    else:
        names = [name for name in free if name not in points]
        placed = _from_likeliest(frame, names, points, crs)
        if by_content and not placed.columns and (pair := spotting.unnamed_pair(frame, names)):
            placed = _from_unnamed(frame, *pair, crs)
    held = {column.name: column.role for column in placed.columns}
    notices = [notice for name in held if (notice := _letter_notice(placed.frame[name]))]
    spare = [name for name in points if name not in held]
    drawn = [name for role in _AXES for name in held if held[name] is role]
    others = [name for name in free if name not in held and name not in points]
    if (
        by_content
        and drawn
        and (copies := spotting.copies_of_positions(placed.frame, drawn, others))
    ):
        fact = f"These repeat the position, and are no features: {listed(map(quoted, copies))}."
        notices.append(Message(fact, code="position_copies"))
        spare += copies
    columns = (*placed.columns, *(Column(name, Role.IGNORED) for name in spare))
    return Placed(placed.frame, columns, (*placed.notices, *notices), placed.axes)


def earlier_source(
    frame: pd.DataFrame, earlier: Schema
) -> tuple[tuple[str, str] | None, str | None]:
    """The north and east columns of a replayed schema, if they hold positions, and their system."""
    if earlier.lat and earlier.lon and holds_coordinates(frame[earlier.lat], frame[earlier.lon]):
        # Degrees under these headings have been converted already.
        return (earlier.lat, earlier.lon), None if _is_other_datum(earlier.crs) else earlier.crs
    if earlier.axes and len(earlier.axes.columns) == 2:
        north, east = earlier.axes.columns
        if holds_coordinates(frame[north], frame[east]):
            return (north, east), earlier.crs
    return None, earlier.crs


def positions_by(axes: Axes, frame: pd.DataFrame) -> Floats:
    """Latitudes and longitudes, with nothing left for these rows to decide."""
    cells = [frame[name] for name in axes.columns]
    if len(cells) == 1:
        points = points_of(cells[0], axes.are_shapes).pairs
        cells = list(map(pd.Series, points.T[::-1] if axes.east_first else points.T))
    if axes.mark:
        pairs = np.column_stack([numbers_of(own, axes.mark) for own in cells])
    else:
        pairs = positions_of(cells[0], cells[1], axes.wraps)
    if axes.crs is None:
        return pairs
    pairs[~are_given(pairs)] = np.nan
    return systems.converted(pairs[:, ::-1], systems.system_named(axes.crs))


def may_wrap(longitudes: pd.Series) -> bool:
    """Longitudes are taken to run to 360 unless one is negative."""
    return not (degrees_of(longitudes) < 0).any()


def source_axes(frame: pd.DataFrame, positions: Floats, crs: str) -> Axes | None:
    """The northing and the easting that these positions were converted from."""
    rows = np.flatnonzero(np.isfinite(positions[:, 0]))[:20]
    for pair in headings.coordinate_pairs(list(frame.columns)):
        for north, east in (pair, pair[::-1]):
            axes = Axes((north, east), crs, _projected_mark(frame.iloc[rows], north, east))
            if len(rows) and np.allclose(positions_by(axes, frame.iloc[rows]), positions[rows]):
                return None if _are_degrees(frame[north], frame[east]) else axes
    return None


def _letter_notice(cells: pd.Series) -> Message | None:
    if cells.dtype.kind in "mM" or not (side := guessed_o(cells)):
        return None
    fact = (
        f"has the letter O, which is read as {side}. It means east in German, and west in Spanish."
    )
    hint = "If the map is wrong, write E or W in its place."
    return column_notice(str(cells.name), fact, hint, code="letter_o")


def _from_unnamed(frame: pd.DataFrame, north: str, east: str, crs: str | None) -> Placed:
    if are_exchanged(frame[north], frame[east]):
        north, east = east, north
    placed = _from_pair(frame, north, east, crs)
    guess = Message(
        f"By their numbers, {quoted(north)} is taken as the latitude and {quoted(east)} as the "
        "longitude.",
        "If they are not, name the columns with --lat and --lon, or with --features.",
        code="positions_guessed",
        column=north,
        value=east,
        dashboard_hint="",
    )
    return replace(placed, notices=(guess, *placed.notices))


def _from_projected(frame: pd.DataFrame, y: str, x: str, crs: str | None) -> Placed:
    """Surveyors in some countries call the northing x, while GIS programs never do."""
    if crs is None or crs == systems.NO_MAP or not headings.is_bare_x(x):
        return _from_pair(frame, y, x, crs)
    system = systems.system_named(crs)
    pairs = positions_by(Axes((x, y), mark=_projected_mark(frame, x, y)), frame)
    if not (systems.calls_northing_x(system) and systems.fits(pairs[:, ::-1], system)):
        return _from_pair(frame, y, x, crs)
    placed = _from_pair(frame, x, y, crs)
    guess = Message(
        f"In {quoted(system.name)}, X is the northing, so {quoted(x)} was read as that.",
        f'Check the map. If it is the easting, say --lat "{y}" --lon "{x}".',
        code="x_is_northing",
        column=x,
        value=y,
        dashboard_hint="",
    )
    return replace(placed, notices=(*placed.notices, guess))


def _projected_mark(frame: pd.DataFrame, north: str, east: str) -> str:
    marks = (decimal_mark(frame[name]) for name in (east, north))
    return next(filter(None, marks), None) or table_decimal_mark(frame) or "."


def _lost_decimals(frame: pd.DataFrame, north: str, east: str) -> OpenQuestionError | None:
    """The question about "48.137.154" under a heading that promises degrees."""
    if not all(headings.names_degrees(name) for name in (north, east)):
        return None
    cells = frame[[north, east]].dropna().astype("str")
    for mark in ".,":
        first, second = (with_first_mark(cells[name], mark) for name in (north, east))
        if holds_coordinates(first, second) and _are_degrees(first, second):
            flags = f'--decimal "{north}={mark}" --decimal "{east}={mark}"'
            question = Message(
                f"Columns {quoted(north)} and {quoted(east)} look like degrees whose decimal mark "
                f"a spreadsheet took for thousands, as in {quoted(cells.iat[0, 0])}.",
                f"Export them again as text, or take their first mark as decimal with {flags}.",
                code="decimals_lost",
                dashboard_hint="Export them again as text, or put the mark back and check the map.",
            )
            label = f"The first site is at {first.iloc[0]}, {second.iloc[0]}"
            return OpenQuestionError(question, "decimal", {label: {north: mark, east: mark}})
    return None


def _from_named(frame: pd.DataFrame, north: str, east: str, crs: str | None) -> Placed:
    if north == east:
        if not holds_points(frame[north].rename("position")):
            fact = (
                f'Column "{north}" cannot be both the latitude and the longitude, as its cells are '
                'no pairs such as "25.03, 121.5".'
            )
            raise InputError(fact, "Name two columns.", code="two_roles", column=north)
        return _from_points(frame, north, crs)
    for name in (north, east):
        if not holds_coordinates(frame[name], frame[name]):
            fact = f'Column "{name}" holds no numbers, so it cannot give a position.'
            raise InputError(fact, "Choose another column.", code="not_numeric", column=name)
    return _from_pair(frame, north, east, crs)


def _from_likeliest(
    frame: pd.DataFrame, names: list[str], points: list[str], crs: str | None
) -> Placed:
    pairs = [
        (north, east)
        for north, east in headings.coordinate_pairs(names)
        if holds_coordinates(frame[north], frame[east])
    ]
    for north, east in pairs:
        if _are_degrees(frame[north], frame[east]):
            return _from_pair(frame, north, east, crs)
    # Positions in degrees need no question, so they come first.
    for name in points:
        first, second = map(pd.Series, points_of(frame[name]).pairs.T)
        if holds_coordinates(first, second) and _are_degrees(first, second):
            return _from_points(frame, name, crs)
    if pairs:
        return _from_projected(frame, *pairs[0], crs)
    return _from_points(frame, points[0], crs) if points else Placed(frame)


def _are_degrees(first: pd.Series, second: pd.Series) -> bool:
    return share_on_earth(first, second) >= 0.5 or share_on_earth(second, first) >= 0.5


def _from_pair(frame: pd.DataFrame, north: str, east: str, crs: str | None) -> Placed:
    if not _are_degrees(frame[north], frame[east]):
        if crs is None and (question := _lost_decimals(frame, north, east)):
            raise question
        return _converted(frame, Axes((north, east), mark=_projected_mark(frame, north, east)), crs)
    notices: tuple[Message, ...] = ()
    if are_exchanged(frame[north], frame[east]):
        fact = f"holds longitudes and {quoted(east)} latitudes, {_EXCHANGED}"
        notices = (column_notice(north, fact, code="coordinates_exchanged"),)
        north, east = east, north
    if _is_other_datum(crs):
        placed = _converted(frame, Axes((north, east), wraps=may_wrap(frame[east])), crs)
        return replace(placed, notices=(*notices, *placed.notices))
    return Placed(frame, (Column(north, Role.LATITUDE), Column(east, Role.LONGITUDE)), notices)


def _from_points(frame: pd.DataFrame, name: str, crs: str | None) -> Placed:
    points = points_of(frame[name])
    crs = points.crs or crs if crs in (None, systems.NO_MAP) else crs
    first, second = map(pd.Series, points.pairs.T)
    axes = Axes((name,), east_first=bool(points.east_first), are_shapes=points.are_shapes)
    if not _are_degrees(first, second):
        return _converted(
            frame, axes.changed(mark=".", east_first=points.east_first is not False), crs
        )
    north, east = (second, first) if points.east_first else (first, second)
    notices = []
    if are_exchanged(north, east):
        north, east, axes = east, north, axes.changed(east_first=not axes.east_first)
        fact = f"is possible only the other way round, {_EXCHANGED}"
        notices.append(column_notice(name, fact, code="coordinates_exchanged"))
    axes = axes.changed(wraps=may_wrap(east))
    if _is_other_datum(crs):
        return _converted(frame, axes, crs)
    read = Message("Positions were read", code="positions_read")
    return _with_added(frame, axes, positions_of(north, east), read, notices)


def _is_other_datum(crs: str | None) -> bool:
    if not crs or crs.strip().lower() == systems.NO_MAP:
        return False
    system = systems.system_named(crs)
    return system.is_geographic and not systems.is_wgs84(system)


def _converted(frame: pd.DataFrame, axes: Axes, crs: str | None) -> Placed:
    sources = axes.columns[::-1]
    verb = f"and column {quoted(sources[1])} look" if sources[1:] else "looks"
    problem = f'Column "{sources[0]}" {verb} like projected coordinates, not degrees'
    if crs is None:
        if all(map(headings.names_degrees, sources)):
            problem += ", or like degrees that have lost their decimal mark"
        raise systems.ask_for_system(f"{problem}.", "crs_needed")
    pairs = positions_by(axes, frame)[:, ::-1]
    if crs == systems.NO_MAP or not are_given(pairs).any():
        fact = f"{problem}, so they are neither drawn nor used as features."
        hint = "To see the sites on a map, read the table again with its coordinate system (crs)."
        notice = Message(fact, hint, code="projected_unused", column=sources[0])
        return Placed(frame, tuple(Column(name, Role.IGNORED) for name in sources), (notice,))
    system = systems.system_named(crs)
    positions, exchanged = systems.to_degrees(pairs, system)
    notices = [systems.exchange_notice(system)] if exchanged else []
    if exchanged:
        axes = axes.changed(columns=sources, east_first=not axes.east_first)
    start = f'Positions were converted from the coordinate system "{crs}" ({system.name}), read'
    return _with_added(
        frame, axes.changed(crs=crs), positions, Message(start, code=CONVERTED, value=crs), notices
    )


def _with_added(
    frame: pd.DataFrame, axes: Axes, positions: Floats, how: Message, more: list[Message]
) -> Placed:
    """`how` begins the notice about the two columns that are added."""
    sources = axes.columns[::-1]
    # Spreadsheets and GIS programs take "Latitude" and "latitude" for the same heading.
    lower_case = dict.fromkeys(name.lower() for name in frame.columns)
    north, east = unique_headings([*lower_case, "latitude", "longitude"])[-2:]
    added = f"the added columns {quoted(north)} and {quoted(east)}"
    notice = replace(how, fact=f"{how.fact} from {listed(map(quoted, sources))} into {added}.")
    columns = [Column(name, Role.IGNORED) for name in sources]
    columns += [Column(north, Role.LATITUDE), Column(east, Role.LONGITUDE)]
    frame = pd.concat([frame, pd.DataFrame(positions, frame.index, [north, east])], axis=1)
    return Placed(frame, tuple(columns), (notice, *more), axes)
