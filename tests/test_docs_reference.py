"""The manual names what the code has, and its links lead somewhere."""

import ast
import inspect
import re

import pytest
import typer

import ordmetric_core
from ordmetric_core.cli.program import app
from ordmetric_core.ranking.methods import METHODS
from ordmetric_core.ranking.target import TARGET_OPTIONS
from tests.manual import PAGES, ROOT, code_spans, prose, text_of

PROGRAM = typer.main.get_group(app)
CALLABLES = [
    "read_sites",
    "rank_sites",
    "ranking_evidence",
    "rank_stability",
    "read_points",
    "Recipe",
    "enrich_sites",
    "travel_times",
    "tune",
]
ESTIMATORS = [
    ("`SSDML` and `SSKDML`", ["SSDML", "SSKDML"]),
    (
        "`OrdinalLMNN`, `LMNN` and `OrdinalKernelRegressor`",
        ["OrdinalLMNN", "LMNN", "OrdinalKernelRegressor"],
    ),
]


def source_of(*patterns):
    paths = [path for pattern in patterns for path in ROOT.glob(pattern)]
    return "\n".join(path.read_text(encoding="utf-8") for path in paths)


def table_under(heading):
    """The rows of a table in the Python reference, each cell as the list of its code spans."""
    section = text_of("python.md").split(f"# {heading}\n")[1].split("\n#")[0]
    rows = [line for line in section.splitlines() if line.startswith("| `")]
    return [[code_spans(cell) for cell in row.split("|")[1:-1]] for row in rows]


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


@pytest.mark.parametrize("name", PROGRAM.commands)
def test_each_command_has_a_section_with_its_flags(name):
    sections = text_of("command-line.md").split("\n## ")
    shared = [part for part in sections if part.startswith(("Say how to read", "More tables"))]
    (own,) = [part for part in sections if f"\nordmetric {name} " in part and part not in shared]
    flags = flags_of(PROGRAM.commands[name])
    assert flags - flags_in(own) - flags_in("".join(shared)) == set()
    assert flags_in(own) - flags == set()


def test_the_manual_names_no_flag_that_the_program_lacks():
    assert flags_of(PROGRAM) <= flags_in(text_of("command-line.md"))
    known = {"--help"}.union(*map(flags_of, [PROGRAM, *PROGRAM.commands.values()]))
    known |= set(re.findall(r'add_argument\(\s*"(--[\w-]+)', source_of("benchmarks/*.py")))
    alone = [span for page in PAGES for span in code_spans(text_of(page)) if span.startswith("--")]
    assert {re.match(r"[\w.-]+", span)[0] for span in alone if "." not in span} - known == set()


def test_environment_variables_are_listed():
    used = re.findall(r"ORDMETRIC_[A-Z_]+", source_of("ordmetric_core/**/*.py", "pages/**/*.py"))
    assert set(used) == set(re.findall(r"ORDMETRIC_[A-Z_]+", text_of("command-line.md")))


def test_each_public_name_has_a_heading_or_a_row():
    titles = re.findall(r"^(?:#+ .*|\| [^|]*)", prose(text_of("python.md")), re.MULTILINE)
    assert set(ordmetric_core.__all__) - set(code_spans(" ".join(titles))) == set()


@pytest.mark.parametrize("name", CALLABLES)
def test_a_functions_arguments_are_listed(name):
    listed = {argument.lstrip("*") for names, _ in table_under(f"`{name}`") for argument in names}
    assert listed == set(inspect.signature(getattr(ordmetric_core, name)).parameters)


def test_the_listed_members_exist_with_those_arguments(shops, clicks):
    ranking = ordmetric_core.rank_sites(shops, **clicks)
    for heading, owner in (("`Sites`", ranking.sites), ("`Ranking`", ranking)):
        listed = [member for names, _ in table_under(heading) for member in names]
        assert listed
        for member in listed:
            name, _, arguments = member.partition("(")
            found = getattr(owner, name)
            real = list(inspect.signature(found).parameters) if inspect.ismethod(found) else []
            assert re.findall(r"(?<!=)\b[a-z_]+", arguments) == real, member


@pytest.mark.parametrize(("heading", "classes"), ESTIMATORS)
def test_estimators_parameters_are_listed_with_their_defaults(heading, classes):
    rows = table_under(heading)
    listed = {(name, ast.literal_eval(value)) for names, (value,), _ in rows for name in names}
    estimators = [getattr(ordmetric_core, name)() for name in classes]
    assert listed == {item for estimator in estimators for item in estimator.get_params().items()}


def test_methods_and_their_options_are_listed():
    assert set(METHODS) <= set(code_spans(text_of("methods.md")))
    rows = table_under("Options of the methods")
    listed = {(key, option) for options, keys, _ in rows for key in keys for option in options}
    learners = [key for key, method in METHODS.items() if method.learns_from_results]
    real = {(key, option.key) for key, method in METHODS.items() for option in method.options}
    assert listed == real | {(key, option) for key in learners for option in TARGET_OPTIONS}


@pytest.mark.parametrize("page", ["first-engagement.md", "dashboard.md"])
def test_controls_in_bold_have_those_labels_in_the_dashboard(page):
    source = source_of("pages/**/*.py", "assets/web/*.js", "ordmetric_core/reporting/**/*.py")
    bold = re.findall(r"\*\*([^*]+)\*\*", prose(text_of(page)))
    labels = {label for path in bold for label in " ".join(path.split()).split(" → ")}
    labels -= {method.label for method in METHODS.values()}
    assert labels
    assert {label for label in labels if f'"{label}"' not in source} == set()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files_and_headings(page):
    for file, anchor in links(page):
        assert file.exists()
        assert not anchor or anchor in anchors(file), f"{file.name} has no heading #{anchor}"


def test_every_page_is_within_two_links_of_the_readme():
    near = {file for file, _ in links(PAGES[0])} & set(PAGES)
    reached = {PAGES[0], *near, *(file for page in near for file, _ in links(page))}
    assert set(PAGES) - reached == set()
