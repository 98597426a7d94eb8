"""``ordmetric rank``."""

from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from ordmetric_core.cli import shortlist_options as picking
from ordmetric_core.cli.inputs import LAYERS, TABLES, Inputs
from ordmetric_core.cli.market_options import MARKET, with_market
from ordmetric_core.cli.options import (
    READING,
    AllSites,
    Client,
    Levels,
    Out,
    Title,
    column_option,
    ids_option,
    sharing,
    split,
    with_title,
)
from ordmetric_core.cli.output import (
    check_targets,
    check_writable_as,
    deliver_engagement,
    pick_shortlist,
    print_messages,
    table_notices,
)
from ordmetric_core.cli.progress import show_progress
from ordmetric_core.errors import InputError
from ordmetric_core.messages import Message
from ordmetric_core.project.folder import project_name
from ordmetric_core.ranking import DEFAULT_METHOD
from ordmetric_core.wording import listed, quoted


@sharing(READING, TABLES, LAYERS, MARKET)
def rank(
    context: typer.Context,
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A table with one site a row.")],
    good: Annotated[list[str] | None, ids_option("Sites that are certainly good.")] = None,
    kind: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME=ID,ID", help="Good sites of one kind. Repeat for each kind."),
    ] = None,
    bad: Annotated[list[str] | None, ids_option("Sites that are certainly bad.")] = None,
    neutral: Annotated[list[str] | None, ids_option("Middling sites.")] = None,
    learn_from: Annotated[
        str | None, column_option("Learn from these classes or numbers, beside any marks.")
    ] = None,
    classes: Annotated[
        list[str] | None, typer.Option(metavar="A,B", help="That column's classes, worst first.")
    ] = None,
    lower_is_better: Annotated[
        bool, typer.Option("--lower-is-better", help="That column's low values are the best.")
    ] = False,
    method: Annotated[
        str, typer.Option(metavar="NAME", help="The ranking method.")
    ] = DEFAULT_METHOD,
    no_position: Annotated[
        bool, typer.Option("--no-position", help="Do not let position shape the ranking.")
    ] = False,
    more_is_better: Annotated[
        list[str] | None, typer.Option(metavar="A,B", help="Features of which more is better.")
    ] = None,
    less_is_better: Annotated[
        list[str] | None, typer.Option(metavar="A,B", help="Features of which less is better.")
    ] = None,
    features: Annotated[
        list[str] | None, typer.Option(metavar="A,B", help="The columns to rank by.")
    ] = None,
    outcome: Annotated[str | None, column_option("A known result, never used to rank.")] = None,
    id: Annotated[str | None, column_option("The sites' ids.")] = None,
    lat: Annotated[str | None, column_option("The latitudes.")] = None,
    lon: Annotated[str | None, column_option("The longitudes.")] = None,
    levels: Levels = None,
    out: Out = None,
    save: Annotated[
        Path | None, typer.Option(metavar="PROJECT", help="Also save a new project file.")
    ] = None,
    shortlist: picking.Count = None,
    where: picking.Where = None,
    apart: picking.Apart = None,
    stores: picking.Stores = None,
    stores_where: picking.StoresWhere = None,
    from_stores: picking.FromStores = None,
    quota: picking.Quotas = None,
    budget: picking.Spending = None,
    pin: picking.Pins = None,
    veto: picking.Vetoes = None,
    time_limit: picking.TimeLimit = None,
    travel: picking.Travel = None,
    allow_outside: picking.AllowOutside = False,
    all_sites: AllSites = False,
    title: Title = None,
    client: Client = None,
) -> None:
    """Rank every site in FILE, best first, or pick a shortlist of them.

    The result is CSV on standard output, unless --out is given. Columns that are not named are
    guessed.
    """
    from ordmetric_core.features.surroundings import check_placed
    from ordmetric_core.project.analysis import Analysis
    from ordmetric_core.project.file import Project
    from ordmetric_core.project.learning import with_stores
    from ordmetric_core.project.settings import Settings
    from ordmetric_core.project.surroundings import with_layers
    from ordmetric_core.project.tables import keeping
    from ordmetric_core.ranking.api import rank_sites
    from ordmetric_core.ranking.marks import collect_marks
    from ordmetric_core.sites.combining import combine

    directions = _directions(split(more_is_better), split(less_is_better))
    options = _method_options(method, learn_from, classes, lower_is_better, no_position, directions)
    if learn_from is None and not good and not kind:
        raise InputError("Name some good sites with --good, or a column with --learn-from.")
    marks = _good_by_kind(split(good), kind or []), split(bad), split(neutral)
    wanted = picking.ShortlistOptions(
        shortlist,
        where,
        apart,
        stores,
        stores_where,
        from_stores,
        quota,
        budget,
        pin,
        veto,
        time_limit,
        travel,
        allow_outside,
    )
    inputs = Inputs(context)
    wanted.check("candidates" in inputs.given or learn_from is not None)
    check_targets([file, *inputs.paths], out, save, documents=True)

    with show_progress(f"Reading {file.name}"):
        files = inputs.files(file)
        sites = inputs.placed(combine([it.part for it in files]))
    check_writable_as(sites, out)
    kept = Settings(
        shortlist=wanted.rules(sites),
        recipe=inputs.recipe if inputs.layers or inputs.recipe.own_stores else Settings().recipe,
    )
    kept, attachments = keeping(files, kept) if save or files[1:] else (kept, {})
    # A large file would take up as much memory again.
    del files
    rules = with_stores(kept.shortlist, sites, learn_from)
    kept = replace(kept, shortlist=with_market(rules, inputs.given, sites, inputs.layers))
    if inputs.layers:
        check_placed(sites)
    with show_progress("Looking around each site") if inputs.layers else nullcontext():
        sites, kept, layers = with_layers(sites, kept, inputs.layers)
    with show_progress(f"Ranking {len(sites):,} sites"):
        ranking = rank_sites(sites, *marks, method=method, options=options)
        notices: list[Message | str] = [
            *table_notices(sites.messages, ranking),
            *ranking.messages,
            *ranking.shortcuts,
        ]
    used = ", ".join(column.name for column in ranking.prepared.features.columns)
    print_messages([*notices, f"Features: {used}."])

    # A mark on a site with a result is not learned from, but it is still the user's.
    given = collect_marks(sites, *marks)
    if ranking.results and ranking.results.target.classes:
        # The saved column is no feature, so it no longer holds an order that --levels gave it.
        options["classes"] = list(ranking.results.target.classes)
    chosen = replace(
        kept, method=ranking.method, options={ranking.method: options} if options else {}
    )
    settings, name = with_title(chosen, title, client), project_name(file.name)
    held = {it.digest: data for it, (_, data) in zip(kept.layers, inputs.layers, strict=True)}
    analysis = Analysis(name, lambda: ranking.sites, given, settings, layers=held)
    deliver_engagement(analysis, pick_shortlist(analysis, ranking), out, all_sites)
    if save is not None:
        with show_progress("Saving the project"):
            Project.create(
                save, analysis.name, ranking.sites, given, settings, attachments | layers
            )
        print_messages([f'Saved the project as "{save}".'])


def _method_options(
    method: str,
    learn_from: str | None,
    classes: list[str] | None,
    lower_is_better: bool,
    no_position: bool,
    directions: dict[str, int],
) -> dict[str, object]:
    from ordmetric_core.ranking.methods import METHODS, method_for

    options: dict[str, object] = {}
    if learn_from is not None:
        options["learn_from"] = learn_from
        options |= {"classes": split(classes) or None, "higher_is_better": not lower_is_better}
    elif classes or lower_is_better:
        raise InputError("--classes and --lower-is-better describe a column. Add --learn-from.")
    own: dict[str, object] = {"position": False} if no_position else {}
    own |= {"directions": directions} if directions else {}
    able = [key for key, it in METHODS.items() if own.keys() <= {o.key for o in it.options}]
    if method_for(method, options).key not in able:
        raise InputError(
            "--no-position, --more-is-better and --less-is-better belong to the method "
            f"{listed(map(quoted, able))}. Leave them out, or leave out --method."
        )
    return options | own


def _good_by_kind(unnamed: list[str], kinds: list[str]) -> dict[str, list[str]]:
    good = {"": unnamed}
    for text in kinds:
        name, _, ids = text.partition("=")
        if not name.strip() or not split([ids]):
            raise InputError(f'--kind "{text}" needs a name and ids, as in --kind mall=12,40.')
        good.setdefault(name, []).extend(split([ids]))
    return good


def _directions(more: list[str], less: list[str]) -> dict[str, int]:
    if both := [name for name in more if name in less]:
        raise InputError(
            f'"{both[0]}" is in both --more-is-better and --less-is-better. Take it out of one.'
        )
    return dict.fromkeys(more, 1) | dict.fromkeys(less, -1)
