"""The commands, and the one place where a failure becomes a message."""

import os
import sys
from collections.abc import Sequence
from typing import Annotated

import typer

from ordmetric_core import __version__
from ordmetric_core.cli.dashboard import open_dashboard
from ordmetric_core.cli.enrich import enrich
from ordmetric_core.cli.export import export
from ordmetric_core.cli.output import print_messages
from ordmetric_core.cli.rank import rank
from ordmetric_core.cli.score import score
from ordmetric_core.errors import DISK_FULL, InputError, is_disk_full

_FAILED = 2
_INTERRUPTED = 130
_HELP = ("-h", "--help")

app = typer.Typer(
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": list(_HELP)},
)
app.command("open")(open_dashboard)
app.command()(rank)
app.command()(export)
app.command()(score)
app.command()(enrich)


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
        message = str(DISK_FULL) if is_disk_full(error) else message
    print_messages([f"Error: {message}"])
    return _FAILED
