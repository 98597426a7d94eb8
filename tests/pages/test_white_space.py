from ordmetric_core.demos import DEMOS
from ordmetric_core.storage.library import Library
from ordmetric_core.study.demos import demo_study
from tests.pages.tab import Tab


def test_the_zones_are_listed_and_their_best_sites_compared():
    study = demo_study(DEMOS["helsinki"])
    study.save(path := Library().new_path())
    tab = Tab(Library().open(path.stem)).go("ranking", "White space")
    assert tab.text and len(tab.app.dataframe[0].value) == len(study.zones) > 1
    tab.press("Compare").go("ranking", "Compare")
    assert tab.control("multiselect", "Sites").value == [zone.best for zone in study.zones]
