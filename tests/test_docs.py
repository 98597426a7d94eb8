"""The manual's examples run: each page's blocks in order, in a folder that holds assets/demos.

Blocks labelled "python" or "sh" are run, and "csv NAME" is saved as that file. "text output" is
what the block before it prints, where "..." stands for any text. "text" is no example.
"""

import argparse
import ast
import re
import runpy
import shlex
import shutil
import sys
from contextlib import redirect_stderr, redirect_stdout
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryFile
from unittest import mock

import pytest
import typer

import ordmetric_core
from ordmetric_core.cli import main
from ordmetric_core.cli.program import app
from ordmetric_core.ranking.methods import METHODS
from tests.manual import PAGES, ROOT, blocks, code_spans, text_of

COMMANDS = typer.main.get_group(app).commands
# The commands that a test cannot run. They are only parsed.
NOT_RUN = {
    r"ordmetric( open .*)?": "starts a server",
    r"python run\.py( test)?": "installs, then starts a server or these tests",
    r"python3[.\d]* \.ci/ranges\.py .*": "installs",
    r"python -m benchmarks\..*": "takes minutes",
}
OUR_MODULES = {"app", "benchmarks", "ordmetric_core", "pages", "run", "tests"}
SCRIPT = re.compile(r"(ordmetric|python[.\d]*|pip|streamlit|dask) ")


class ParsedError(Exception):
    """Stops a script once it has accepted its arguments."""


def parse_ordmetric(words):
    name, *rest = words if words and words[0] in COMMANDS else ["open", *words]
    COMMANDS[name].make_context(name, rest)


def parse_script(path, words):
    if not re.search(r"\bparse_(known_)?arg", path.read_text(encoding="utf-8")):
        assert not [word for word in words if word.startswith("-")], f"{path.name} has no options"
        return
    really_parse = argparse.ArgumentParser.parse_known_args

    def parse_and_stop(parser, *arguments):
        assert really_parse(parser, *arguments)[1] == []
        raise ParsedError

    with (
        mock.patch.object(argparse.ArgumentParser, "parse_known_args", parse_and_stop),
        mock.patch.object(sys, "argv", [path.name, *words]),
        pytest.raises(ParsedError),
    ):
        runpy.run_path(str(path), run_name="__main__")


def parse(line):
    """Hand a command's arguments to the real program's parser, and go no further."""
    program, *words = shlex.split(line, comments=True)
    match [re.sub(r"[.\d]+$", "", program), *words]:
        case ["python", "run.py", "test" | "setup", *_]:
            pass
        case ["ordmetric", *rest] | ["python", "run.py", *rest]:
            parse_ordmetric(rest)
        case ["python", "-m", module, *rest]:
            assert find_spec(module), f"There is no module {module}"
            parse_script(Path(find_spec(module).origin), rest)
        case ["python", script, *rest]:
            parse_script(ROOT / script, rest)
        case ["pip", "install", "-r", file] | ["streamlit", "run", file]:
            assert (ROOT / file).is_file()
        case ["pip", "install", "."]:
            pass
        case _:
            raise AssertionError(f"Nothing checks this command: {line}")


def run_shell(content):
    for line in content.replace("\\\n", " ").splitlines():
        if not (words := shlex.split(line, comments=True)):
            continue
        if any(re.fullmatch(pattern, " ".join(words)) for pattern in NOT_RUN):
            parse(line)
            continue
        is_ours = words[0] == "ordmetric" and words[1] in COMMANDS
        assert is_ours, f"Make this command one that can run, or add it to NOT_RUN: {line}"
        # A shell would take these signs for itself.
        assert not re.search(r"[<>|;&$*]", re.sub(r"\"[^\"]*\"|'[^']*'", "", line)), line
        assert main(words[1:]) == 0, line
        for flag in {"--out", "--save"} & set(words):
            assert Path(words[words.index(flag) + 1]).stat().st_size, line


def printed_by(run, *arguments):
    """Both streams in the order written, as a terminal shows them."""
    with TemporaryFile("w+", buffering=1, encoding="utf-8") as screen:
        try:
            with redirect_stdout(screen), redirect_stderr(screen):
                run(*arguments)
        finally:
            screen.seek(0)
            printed = screen.read()
            print(printed)
    return printed


def matches(stated, printed):
    parts = [re.escape(" ".join(part.split())) for part in stated.split("...")]
    return re.fullmatch(".*".join(parts), " ".join(printed.split()))


def run_examples(text):
    names, printed = {"__name__": "example"}, ""
    for label, content in blocks(text):
        match label.split():
            case ["python"]:
                printed = printed_by(exec, content, names)
            case ["sh"]:
                printed = printed_by(run_shell, content)
            case ["csv", name]:
                Path(name).write_text(content, encoding="utf-8")
            case ["text", "output"]:
                assert printed.strip(), "The example printed nothing"
                assert matches(content, printed), printed
            case ["text"]:
                assert not any(map(SCRIPT.match, content.splitlines())), "Label commands as sh"
            case _:
                raise AssertionError(f"Nothing tests a block labelled {label!r}:\n{content}")


def private_imports(code):
    """What the code imports from this repository, other than the library's public names."""
    imported = set()
    for node in ast.walk(ast.parse(code)):
        if isinstance(node, ast.Import):
            imported |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom):
            imported |= {f"{node.module}.{alias.name}" for alias in node.names}
    ours = {name for name in imported if name.split(".")[0] in OUR_MODULES}
    return ours - {f"ordmetric_core.{name}" for name in ordmetric_core.__all__}


@pytest.fixture
def clone(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "assets" / "demos", tmp_path / "assets" / "demos")
    monkeypatch.chdir(tmp_path)
    with mock.patch.dict(METHODS):  # One example adds a method.
        yield


@pytest.mark.parametrize(
    "page", [page for page in PAGES if blocks(text_of(page))], ids=lambda page: page.name
)
def test_examples_run(page, clone):
    run_examples(text_of(page))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_import_only_public_names(page):
    examples = [content for label, content in blocks(text_of(page)) if label == "python"]
    assert private_imports("\n".join(examples)) == set()


@pytest.mark.parametrize(
    "line",
    [
        "from ordmetric_core.sites.table import Sites",
        "from ordmetric_core import rank_sites, moved",
        "import ordmetric_core.errors",
        "from pages import components",
    ],
)
def test_a_private_import_is_noticed(line):
    assert len(private_imports(line)) == 1


def test_commands_within_sentences_parse():
    lines = {span for page in PAGES for span in code_spans(text_of(page)) if SCRIPT.match(span)}
    # "ordmetric score" only names a command.
    lines -= {f"ordmetric {name}" for name in (*COMMANDS, "--help", "--version")}
    assert len(lines) > 10
    for line in sorted(lines):
        print(line)
        parse(line)


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("```\nordmetric rank\n```", "Nothing tests"),
        ("```text\nordmetric rank\n```", "Label commands"),
        ("```sh\nmake all\n```", "NOT_RUN"),
        ("1. Run:\n\n   ```sh\n   ordmetric rank absent.csv --good 1\n   ```", "absent.csv"),
        ("```sh\nordmetric rank a.csv --where rent<4\n```", "rent<4"),
        ("```sh\nordmetric open --prot 1\n```", "No such option"),
        ("```sh\npython -m benchmarks.absent\n```", "no module"),
        ("```sh\npython3 .ci/ranges.py oldest --evn here\n```", "--evn"),
        ("```python\nprint(1)\n```\n```text output\n2\n```", "1"),
    ],
)
def test_a_wrong_example_is_noticed(text, complaint, clone):
    with pytest.raises((AssertionError, typer.TyperException), match=complaint):
        run_examples(text)


def test_an_example_must_hold_its_assertions(clone):
    with pytest.raises(AssertionError, match="too low"):
        run_examples("```python\nassert 1 > 2, 'too low'\n```")
