"""Rewrite the manual's tables of flags and parameters from the code.

A table stands between ``<!-- KIND NAME -->`` and ``<!-- end -->``, where KIND is a key of
``KINDS``. Its words come from the commands' help and from docstrings, so change them there.
"""

import inspect
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable
from pathlib import Path
from typing import Any

import typer

import ordmetric_core
from ordmetric_core.cli.delivery_options import DELIVERY
from ordmetric_core.cli.history_options import HISTORY
from ordmetric_core.cli.inputs import LAYERS, TABLES
from ordmetric_core.cli.options import COLUMNS, READING
from ordmetric_core.cli.planning_options import CITY, COSTS, MARKET, SHORTLIST, STORES
from ordmetric_core.cli.program import app
from ordmetric_core.cli.rank import LEARNING

DOCS = Path(__file__).resolve().parents[1] / "docs"
COMMANDS = typer.main.get_group(app).commands
FLAG_GROUPS: dict[str, Collection[str]] = {
    "learning": LEARNING,
    "history": HISTORY,
    "shortlist": STORES | SHORTLIST,
    "market": MARKET | CITY,
    "costs": COSTS,
    "layers": TABLES | LAYERS,
    "reading": COLUMNS | READING,
    "output": [*DELIVERY, "out", "save"],
}
# The public members. All others may change between releases.
MEMBERS = {
    "Study": (
        "with_marks learn_from with_history with_method with_stores with_layer with_market "
        "with_costs with_city with_shortlist with_delivery with_settings forecast ramp backtest "
        "performance transfers score shortlist closures towns evidence export save open"
    ),
    "Shortlist": "table actions money total",
    "Ranking": (
        "scores table ranks shortcuts with_marks suggest explain similar chance_in_top forecast "
        "total intervals score"
    ),
    "HuffModel": "shares fit",
}
_MARKED = re.compile(r"(<!-- (\w+) ([\w ]+) -->\n).*?(<!-- end -->)", re.DOTALL)


def table(headings: tuple[str, str], rows: Iterable[tuple[str, str]]) -> str:
    lines = [headings, ("---", "---"), *rows]
    return "".join(f"| {name} | {meaning} |\n" for name, meaning in lines)


def as_markdown(text: str) -> str:
    text = re.sub(r":\w+:(?=`)", "", " ".join(text.split())).replace("``", "`")
    return re.sub(r"(?<![\w`-])--[a-z][a-z-]*", r"`\g<0>`", text).replace("|", r"\|")


def flags(name: str) -> str:
    """A group's flags, or else a command's own, in one table for each set of commands."""
    grouped = {key for group in FLAG_GROUPS.values() for key in group}
    takers: dict[tuple[str, str], list[str]] = defaultdict(list)
    for command_name, command in COMMANDS.items():
        for option in command.params:
            is_own = command_name == name and option.name not in grouped
            is_wanted = is_own or option.name in FLAG_GROUPS.get(name, ())
            if is_wanted and isinstance(option, typer.core.TyperOption):
                usage = f"{option.opts[0]} {option.metavar or ''}".strip()
                takers[f"`{usage}`", as_markdown(option.help or "")].append(f"`{command_name}`")
    by_commands = defaultdict(list)
    for row, commands in takers.items():
        by_commands[", ".join(commands)].append(row)
    return "\n".join(table((f"For {key}", "Meaning"), rows) for key, rows in by_commands.items())


def signature(function: Callable[..., Any]) -> str:
    """Without types. A default that is no plain value is shown as "..."."""
    words = []
    for parameter in inspect.signature(function).parameters.values():
        if parameter.kind is parameter.KEYWORD_ONLY and "*" not in words:
            words.append("*")
        if parameter.kind is parameter.VAR_KEYWORD:
            words.append(f"**{parameter.name}")
        elif isinstance(parameter.default, str | int | float | tuple | None):
            words.append(f"{parameter.name}={parameter.default!r}")
        elif parameter.default is not parameter.empty:
            words.append(f"{parameter.name}=...")
        elif parameter.name != "self":
            words.append(parameter.name)
    return f"({', '.join(words)})"


def call_row(name: str, member: Any) -> tuple[str, str]:
    text = inspect.getdoc(member)
    if not text:
        raise ValueError(f"{name} is in the manual, so it needs a docstring.")
    arguments = signature(member) if callable(member) else ""
    before_sections = re.split(r"\n\n(?:\w+\n---|>>>)", text)[0]
    return f"`{name}{arguments}`", as_markdown(before_sections)


def members(name: str) -> str:
    owner = getattr(ordmetric_core, name)
    rows = [call_row(member, getattr(owner, member)) for member in MEMBERS[name].split()]
    return table((f"`{name}`", "Meaning"), rows)


def functions(names: str) -> str:
    rows = [call_row(name, getattr(ordmetric_core, name)) for name in names.split()]
    return table(("Function", "Meaning"), rows)


def parameters(name: str) -> str:
    """The docstring's section Parameters, under the signature."""
    documented = getattr(ordmetric_core, name)
    section = str(inspect.getdoc(documented)).split("Parameters\n----------\n")[1].split("\n\n")[0]
    rows = []
    for heading, meaning in re.findall(r"^(\S.*)((?:\n .*)*)", section, re.MULTILINE):
        names, _, kind = heading.partition(" : ")
        if choices := re.match(r"\{(.*)\}", kind):
            text = f"One of {choices[1]}. {meaning}"
        elif " " in kind and "default=" not in kind:
            text = f"{kind[0].upper()}{kind[1:]}. {meaning}"
        else:
            text = meaning
        rows.append((f"`{names}`", as_markdown(text)))
    return f"`{name}{signature(documented)}`\n\n{table(('Parameter', 'Meaning'), rows)}"


def options(name: str) -> str:
    """The options of each method in the registry that has any."""
    rows = [
        (f"`{key}`", ", ".join(f"`{option.key}`" for option in method.options))
        for key, method in sorted(getattr(ordmetric_core, name).items())
        if method.options
    ]
    return table(("Method", "Options"), rows)


KINDS = {make.__name__: make for make in (flags, members, functions, parameters, options)}


def rewritten(text: str) -> str:
    def fresh(found: re.Match[str]) -> str:
        opening, kind, name, closing = found.groups()
        return f"{opening}\n{KINDS[kind](name)}\n{closing}"

    return _MARKED.sub(fresh, text)


if __name__ == "__main__":
    for page in DOCS.glob("*.md"):
        page.write_text(rewritten(page.read_text(encoding="utf-8")), encoding="utf-8", newline="\n")
