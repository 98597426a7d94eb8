"""``ordmetric rank``."""

from collections.abc import Mapping
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from ordmetric_core.cli.delivery_options import DELIVERY, with_delivery
from ordmetric_core.cli.history_options import HISTORY
from ordmetric_core.cli.inputs import LAYERS, TABLES, Inputs
from ordmetric_core.cli.options import COLUMNS, READING, Out, option, sharing, switch
from ordmetric_core.cli.output import check_targets, deliver_study, print_messages
from ordmetric_core.cli.planning_options import (
    CITY,
    COSTS,
    MARKET,
    SHORTLIST,
    STORES,
    with_plan,
    with_stores,
)
from ordmetric_core.cli.progress import show_progress
from ordmetric_core.errors import InputError
from ordmetric_core.ranking import DEFAULT_METHOD
from ordmetric_core.wording import listed, quoted, split

if TYPE_CHECKING:
    from ordmetric_core.study.study import Study

LEARNING = {
    "good": option(list[str], "ID,ID", "Sites that are certainly good."),
    "kind": option(list[str], "NAME=ID,ID", "Good sites of one kind. Repeat for each kind."),
    "bad": option(list[str], "ID,ID", "Sites that are certainly bad."),
    "neutral": option(list[str], "ID,ID", "Middling sites."),
    "learn_from": option(str, "COLUMN", "Learn from these classes or numbers, beside any marks."),
    "classes": option(list[str], "A,B", "Its classes, worst first, unless they are a known scale."),
    "lower_is_better": switch("--lower-is-better", "That column's low values are the best."),
    "method": option(str, "NAME", f"The ranking method; by default {DEFAULT_METHOD}."),
    "no_position": switch("--no-position", "With auto: rank by the features alone."),
    "more_is_better": option(list[str], "A,B", "With auto: features of which more is better."),
    "less_is_better": option(list[str], "A,B", "With auto: features of which less is better."),
}


@sharing(
    LEARNING,
    HISTORY,
    COLUMNS,
    STORES,
    SHORTLIST,
    MARKET,
    COSTS,
    CITY,
    DELIVERY,
    TABLES,
    LAYERS,
    READING,
)
def rank(
    context: typer.Context,
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A table with one site a row.")],
    out: Out = None,
    save: Annotated[
        Path | None, typer.Option(metavar="PROJECT", help="Also save a new project file.")
    ] = None,
) -> None:
    """Rank every site in FILE, best first, or pick a shortlist of them.

    The result is CSV on standard output, unless --out is given. Columns that are not named are
    guessed.
    """
    inputs = Inputs(context)
    given = inputs.given
    if (
        not given.keys() & {"learn_from", "history", "good", "kind"}
        and given.get("aim") != "coverage"
    ):
        raise InputError(
            "Name some good sites with --good, a column with --learn-from, or --history."
        )
    method = given.get("method", DEFAULT_METHOD)
    options, good = _method_options(method, given), _good_by_kind(given)
    check_targets([file, *inputs.paths], out, save, documents=True)

    study = inputs.study(file).with_method(method, **options)
    study = study.with_marks(good, split(given.get("bad")), split(given.get("neutral")))
    study = with_stores(_with_target(study, given), given)
    with show_progress("Looking around each site") if study.spec.makes_features else nullcontext():
        study = with_delivery(with_plan(study, given), given)
    # The project comes first, since it replaces nothing and can be taken back.
    if save is not None:
        with show_progress("Saving the project"):
            study.save(save)
    try:
        deliver_study(study, out, "all_sites" in given)
    except BaseException:
        if save is not None:
            save.unlink(missing_ok=True)
        raise
    print_messages([f'Saved the project as "{save}".'] if save else [])


def _with_target(study: "Study", given: Mapping[str, Any]) -> "Study":
    if "learn_from" not in given or "history" in given:
        return study
    classes, is_higher = split(given.get("classes")), "lower_is_better" not in given
    return study.learn_from(given["learn_from"], classes, is_higher)


def _method_options(method: str, given: Mapping[str, Any]) -> dict[str, object]:
    from ordmetric_core.ranking.methods import METHODS, find_method

    more, less = split(given.get("more_is_better")), split(given.get("less_is_better"))
    if both := [name for name in more if name in less]:
        raise InputError(
            f'"{both[0]}" is in both --more-is-better and --less-is-better. Take it out of one.'
        )
    options: dict[str, object] = {"position": False} if "no_position" in given else {}
    if more or less:
        options["directions"] = dict.fromkeys(more, 1) | dict.fromkeys(less, -1)
    able = [key for key, it in METHODS.items() if options.keys() <= {o.key for o in it.options}]
    if find_method(method).key not in able:
        raise InputError(
            "--no-position, --more-is-better and --less-is-better belong to the method "
            f"{listed(map(quoted, able))}. Leave them out, or leave out --method."
        )
    return options


def _good_by_kind(given: Mapping[str, Any]) -> dict[str, list[str]]:
    good = {"": split(given.get("good"))}
    for text in given.get("kind", ()):
        name, _, ids = text.partition("=")
        if not name.strip() or not split([ids]):
            raise InputError(f'--kind "{text}" needs a name and ids, as in --kind mall=12,40.')
        good.setdefault(name, []).extend(split([ids]))
    return good
