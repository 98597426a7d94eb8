"""The manual names what the code has, and its links lead somewhere."""

import re
import runpy

import pytest
import typer

import ordmetric_core
from ordmetric_core.cli.program import app
from ordmetric_core.ranking.methods import METHODS
from tests.manual import PAGES, ROOT, code_spans, prose, text_of

PROGRAM = typer.main.get_group(app)
rewritten = runpy.run_path(str(ROOT / ".ci" / "reference.py"))["rewritten"]


def source_of(*patterns):
    paths = [path for pattern in patterns for path in ROOT.glob(pattern)]
    return "\n".join(path.read_text(encoding="utf-8") for path in paths)


def flags_in(text):
    return set(re.findall(r"(?<![\w-])--[a-z][a-z-]*", " ".join(code_spans(text))))


def flags_of(command):
    names = [name for option in command.params for name in (*option.opts, *option.secondary_opts)]
    return {name for name in names if name.startswith("--")}


def links(page):
    """Each local link's file and anchor."""
    targets = re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose(text_of(page)))
    return [((page.parent / file).resolve() if file else page, anchor) for file, anchor in targets]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(text_of(page)), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", ["command-line.md", "python.md"])
def test_the_generated_tables_are_up_to_date(page):
    text = text_of(page)
    emptied = re.sub(r"(?s)(<!-- \w+ [\w ]+ -->\n).*?(?=<!-- end -->)", r"\1", text)
    assert emptied != text
    assert rewritten(emptied) == text, "Run python .ci/reference.py"


def test_the_manual_names_every_flag_and_none_that_the_program_lacks():
    known = {"--help"}.union(*map(flags_of, [PROGRAM, *PROGRAM.commands.values()]))
    assert known <= flags_in(text_of("command-line.md"))
    known |= set(re.findall(r'add_argument\(\s*"(--[\w-]+)', source_of("benchmarks/*.py")))
    alone = [span for page in PAGES for span in code_spans(text_of(page)) if span.startswith("--")]
    assert {re.match(r"[\w.-]+", span)[0] for span in alone if "." not in span} - known == set()


def test_environment_variables_are_listed():
    used = re.findall(r"ORDMETRIC_[A-Z_]+", source_of("ordmetric_core/**/*.py", "pages/**/*.py"))
    assert set(used) == set(re.findall(r"ORDMETRIC_[A-Z_]+", text_of("command-line.md")))


def test_every_public_name_and_every_method_is_in_the_manual():
    named = {span.partition("(")[0] for span in code_spans(text_of("python.md"))}
    assert set(ordmetric_core.__all__) - named == set()
    assert set(METHODS) - set(code_spans(text_of("methods.md"))) == set()


@pytest.mark.parametrize("page", ["first-engagement.md", "dashboard.md", "market.md"])
def test_controls_in_bold_have_those_labels_in_the_dashboard(page):
    source = source_of("pages/**/*.py", "assets/web/*.js", "ordmetric_core/reporting/**/*.py")
    bold = re.findall(r"\*\*([^*]+)\*\*", prose(text_of(page)))
    labels = {label for path in bold for label in " ".join(path.split()).split(" → ")}
    labels -= {method.label for method in METHODS.values()}
    assert labels
    assert {label for label in labels if f'"{label}"' not in source} == set()


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CHANGELOG.md"], ids=lambda page: page.name)
def test_links_lead_to_files_and_headings(page):
    for file, anchor in links(page):
        assert file.exists()
        assert not anchor or anchor in anchors(file), f"{file.name} has no heading #{anchor}"


def test_every_page_is_within_two_links_of_the_readme():
    near = {file for file, _ in links(PAGES[0])} & set(PAGES)
    reached = {PAGES[0], *near, *(file for page in near for file, _ in links(page))}
    assert set(PAGES) - reached == set()
