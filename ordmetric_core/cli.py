"""The ``ordmetric`` command. Heavy modules load inside the commands, so that help is instant."""

import csv
import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated
from urllib.parse import urlencode

import typer

from ordmetric_core import __version__, launcher
from ordmetric_core.errors import InputError

if TYPE_CHECKING:
    from ordmetric_core.reporting.exports import Listing

_FAILED = 2
_INTERRUPTED = 130
_HELP = ("-h", "--help")

app = typer.Typer(
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": list(_HELP)},
)


def _print_version(asked: bool) -> None:
    if asked:
        print(f"ordmetric {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """Rank every site in a table from a few good and bad examples.

    \b
    Without a command, the dashboard opens:
      ordmetric [FILE] [--port PORT] [--no-browser]
    """


@app.command("open")
def open_dashboard(
    file: Annotated[
        Path | None, typer.Argument(metavar="FILE", help="A table of sites or a project file.")
    ] = None,
    port: Annotated[
        int | None, typer.Option(min=1, max=65535, help="By default, the first free from 8501.")
    ] = None,
    no_browser: Annotated[
        bool, typer.Option("--no-browser", help="Only print the address.")
    ] = False,
) -> None:
    """Open the dashboard. The word "open" may be left out."""
    from ordmetric_core.project.library import Library
    from ordmetric_core.sites.reading import read_sites

    port = launcher.choose_port(port)
    library = Library()
    page = ""
    if file is not None:
        if _is_project(file):
            project = library.add_path(file)
        else:
            sites = read_sites(file)
            _report(sites.notices)
            project = library.create(_project_name(file), sites)
        page = f"map?{urlencode({'project': project.id})}"
    launcher.serve(port, library.folder, page, open_browser=not no_browser)


def _ids(help: str) -> typer.models.OptionInfo:
    return typer.Option(metavar="ID,ID", help=help)


def _column(help: str) -> typer.models.OptionInfo:
    return typer.Option(metavar="COLUMN", help=help)


_Out = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Write here; the ending picks the format.")
]


@app.command()
def rank(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A table with one site a row.")],
    good: Annotated[list[str] | None, _ids("Sites that are certainly good.")] = None,
    kind: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME=ID,ID", help="Good sites of one kind. Repeat for each kind."),
    ] = None,
    bad: Annotated[list[str] | None, _ids("Sites that are certainly bad.")] = None,
    neutral: Annotated[list[str] | None, _ids("Middling sites.")] = None,
    learn_from: Annotated[
        str | None, _column("Learn from these classes or numbers, in place of marks.")
    ] = None,
    classes: Annotated[
        list[str] | None, typer.Option(metavar="A,B", help="That column's classes, worst first.")
    ] = None,
    lower_is_better: Annotated[
        bool, typer.Option("--lower-is-better", help="That column's low values are the best.")
    ] = False,
    method: Annotated[str, typer.Option(metavar="NAME", help="The ranking method.")] = "auto",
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
    outcome: Annotated[str | None, _column("A known result, never used to rank.")] = None,
    id: Annotated[str | None, _column("The sites' ids.")] = None,
    lat: Annotated[str | None, _column("The latitudes.")] = None,
    lon: Annotated[str | None, _column("The longitudes.")] = None,
    out: _Out = None,
    save: Annotated[
        Path | None, typer.Option(metavar="PROJECT", help="Also save a new project file.")
    ] = None,
) -> None:
    """Rank every site in FILE, best first.

    The result is CSV on standard output, unless --out is given. Columns that are not named are
    guessed.
    """
    from ordmetric_core.project.file import Project
    from ordmetric_core.ranking.api import rank_sites
    from ordmetric_core.sites.reading import read_sites

    options: dict[str, object] = {}
    if learn_from is not None:
        options["learn_from"] = learn_from
        options |= {"classes": _split(classes) or None, "higher_is_better": not lower_is_better}
    elif classes or lower_is_better:
        raise InputError("--classes and --lower-is-better describe a column. Add --learn-from.")
    elif not good and not kind:
        raise InputError("Name some good sites with --good, or a column with --learn-from.")
    if no_position:
        options["position"] = False
    if directions := _directions(_split(more_is_better), _split(less_is_better)):
        options["directions"] = directions
    if (no_position or directions) and (method != "auto" or learn_from is not None):
        raise InputError(
            '--no-position, --more-is-better and --less-is-better belong to the method "auto". '
            "Leave them out, or leave out --method and --learn-from."
        )
    good_by_kind = _good_by_kind(_split(good), kind or [])
    _check_targets(file, out, save)

    named_features = None if features is None else _split(features)
    sites = read_sites(file, id=id, lat=lat, lon=lon, features=named_features, outcome=outcome)
    ranking = rank_sites(
        sites,
        good=good_by_kind,
        bad=_split(bad),
        neutral=_split(neutral),
        method=method,
        options=options,
    )
    _report([*sites.notices, *ranking.notices])

    _deliver(ranking, out)
    if save is not None:
        settings: dict[str, object] = {"method": method}
        if options:
            settings = {"method": ranking.method, "options": {ranking.method: options}}
        Project.create(save, _project_name(file), ranking.sites, ranking.marks, settings)
        _report([f'Saved the project as "{save}".'])


@app.command()
def score(
    project: Annotated[Path, typer.Argument(metavar="PROJECT", help="A saved project file.")],
    file: Annotated[Path, typer.Argument(metavar="NEW_FILE", help="A table of new sites.")],
    out: _Out = None,
) -> None:
    """Score the sites in NEW_FILE with the model of a saved PROJECT.

    Each gets a score, the rank that it would take, its most similar known sites, and a warning if
    it is unlike anything seen.
    """
    from ordmetric_core.project.file import Project
    from ordmetric_core.project.saved_ranking import saved_ranking
    from ordmetric_core.ranking.new_sites import NewSites
    from ordmetric_core.sites.reading import read_sites

    for source in (project, file):
        _check_targets(source, out, None)
    table = read_sites(file)
    scored = NewSites(saved_ranking(Project(project)), table)
    _report([*scored.sites.notices, *scored.notices])
    _deliver(scored, out)


def _deliver(listing: "Listing", out: Path | None) -> None:
    from ordmetric_core.reporting import exports

    if out is None:
        _print_bytes(exports.plain_csv(listing))
    else:
        exports.export(listing, out)
        _report([f'Wrote {len(listing.order):,} ranked sites to "{out}".'])


def main(arguments: Sequence[str] | None = None) -> int:
    """Run the command and return its exit status. Every failure becomes one plain message."""
    words = list(sys.argv[1:] if arguments is None else arguments)
    command = typer.main.get_group(app)
    if not words or words[0] not in (*command.commands, *_HELP, "--version"):
        words.insert(0, "open")
    try:
        return command.main(words, prog_name="ordmetric", standalone_mode=False) or 0
    except (typer.Abort, KeyboardInterrupt):
        return _INTERRUPTED
    except typer.TyperException as error:
        topic = f"{words[0]} " if words[0] in command.commands and words[0] != "open" else ""
        message = f'{error.format_message().rstrip(".")}. See "ordmetric {topic}--help".'
    except InputError as error:
        message = str(error)
    except MemoryError:
        message = "There is not enough memory. Close other programs, or use a smaller table."
    except Exception as error:
        if os.environ.get("ORDMETRIC_DEBUG"):
            raise
        message = (
            f"Something unexpected went wrong ({type(error).__name__}: {error}). "
            "Run again with ORDMETRIC_DEBUG=1 for details to put in a bug report."
        )
    _report([f"Error: {message}"])
    return _FAILED


def _split(values: list[str] | None) -> list[str]:
    """The items of comma-separated lists. An item that holds a comma is in double quotes."""
    rows = csv.reader(
        (line for value in values or [] for line in value.splitlines()), skipinitialspace=True
    )
    return [item.strip() for row in rows for item in row if item.strip()]


def _good_by_kind(unnamed: list[str], kinds: list[str]) -> dict[str, list[str]]:
    good = {"": unnamed}
    for text in kinds:
        name, _, ids = text.partition("=")
        if not name.strip() or not _split([ids]):
            raise InputError(f'--kind "{text}" needs a name and ids, as in --kind mall=12,40.')
        good.setdefault(name, []).extend(_split([ids]))
    return good


def _directions(more: list[str], less: list[str]) -> dict[str, int]:
    if both := [name for name in more if name in less]:
        raise InputError(
            f'"{both[0]}" is in both --more-is-better and --less-is-better. Take it out of one.'
        )
    return dict.fromkeys(more, 1) | dict.fromkeys(less, -1)


def _check_targets(source: Path, out: Path | None, save: Path | None) -> None:
    """Refuse, before any work, a place to write that cannot be used or would lose something."""
    from ordmetric_core.reporting.exports import format_for

    for option, target in (("--out", out), ("--save", save)):
        if target is None:
            continue
        try:
            if target.exists() and source.exists() and target.samefile(source):
                problem = "is the input file"
            elif target.is_dir():
                problem = "is a folder"
            elif not target.parent.is_dir():
                problem = "is in a folder that does not exist"
            elif target is save and target.exists():
                problem = "exists already, and may hold marks"
            elif target is save and out is not None and target.resolve() == out.resolve():
                problem = "is also the --out file"
            else:
                continue
        except OSError as error:
            problem = f"cannot be used ({error.strerror})"
        raise InputError(f'"{target}" {problem}. Give {option} another name.')
    if out is not None:
        format_for(out)


def _is_project(file: Path) -> bool:
    from ordmetric_core.project.file import ENDING

    if file.suffix.lower() == ENDING:
        return True
    try:
        with file.open("rb") as opened:
            return opened.read(16) == b"SQLite format 3\0"
    except OSError:
        # The table reader has the words for a file that is missing or cannot be read.
        return False


def _project_name(file: Path) -> str:
    return Path(file.name.removesuffix(".gz")).stem.strip() or "Sites"


def _print_bytes(data: bytes) -> None:
    try:
        sys.stdout.buffer.write(data)
        sys.stdout.buffer.flush()
    except OSError as error:
        # Python flushes again on exit, and would complain a second time.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        # A reader such as `head` that has seen enough is no failure.
        if not isinstance(error, BrokenPipeError):
            raise InputError(
                f"The result could not be written: {error.strerror}. Send it somewhere else."
            ) from error


def _report(lines: Sequence[str]) -> None:
    for line in lines:
        # Control characters in a user's cell must not steer the terminal.
        shown = "".join(c if c.isprintable() else ascii(c)[1:-1] for c in line)
        print(shown, file=sys.stderr)
