import pytest

from ordmetric_core.cli import main
from ordmetric_core.ranking.marks import collect_marks
from ordmetric_core.sites.describing import describe_sites
from ordmetric_core.storage.library import Library
from ordmetric_core.storage.project import Project
from ordmetric_core.storage.scenarios import list_scenarios, save_scenario
from ordmetric_core.study.improvements import improvement_notices
from tests import conftest

# The shops that have a revenue, not those of this folder.
shops = conftest.shops


def improvement_notice(project):
    return next(iter(improvement_notices(project.read(), list_scenarios(project))), None)


def record_revisions(project):
    project.remember(revisions=project.read().remembered.present_revisions)


def older(shops, marks, **settings):
    sites = describe_sites(shops)
    project = Project.create(Library().new_path(), "Shops", sites, collect_marks(sites, **marks))
    assert improvement_notice(project) is None
    project.update_spec(**settings)
    project.remember(revisions={})
    return project


def test_an_older_project_is_told_until_the_revisions_are_recorded(shops, clicks):
    project = older(shops, clicks)
    data, modified = project.path.read_bytes(), project.read().modified
    assert improvement_notice(project).code == "method_improved"
    assert project.path.read_bytes() == data
    record_revisions(project)
    assert improvement_notice(project) is None and project.read().modified == modified


@pytest.mark.parametrize(
    ("has_marks", "settings", "is_told"),
    [
        (False, {}, False),
        (True, {"method": "ssdml"}, False),
        (False, {"target": {"column": "revenue"}}, True),
    ],
)
def test_only_an_affected_project_is_told(shops, clicks, has_marks, settings, is_told):
    project = older(shops, clicks if has_marks else {}, **settings)
    assert bool(improvement_notice(project)) == is_told


def test_a_scenario_alone_can_be_affected(shops, clicks):
    project = older(shops, clicks)
    save_scenario(project, "Cautious")
    project.update_spec(method="ssdml")
    assert '"Cautious"' in improvement_notice(project).fact


def test_a_later_releases_revision_is_kept(shops, clicks):
    project = older(shops, clicks)
    project.remember(revisions={"auto": 99})
    record_revisions(project)
    assert project.read().remembered.revisions["auto"] == 99


def test_the_command_line_says_so_too(shops, clicks, tmp_path, capsys):
    project = older(shops, clicks)
    assert main(["export", str(project.path), "--out", str(tmp_path / "ranked.csv")]) == 0
    assert "has been improved" in capsys.readouterr().err
