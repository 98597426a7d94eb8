"""The first screen does not wait for heavy libraries. Each test needs an interpreter of its own."""

import json
import subprocess
import sys

from ordmetric_core.resources import APP_FOLDER
from ordmetric_core.sites.describing import describe_sites
from ordmetric_core.storage.library import Library
from ordmetric_core.storage.project import Project

# Streamlit itself imports Plotly's front door, but none of the classes behind it.
HEAVY = {
    *("pandas", "pyarrow", "scipy", "sklearn", "numba", "folium", "plotly.graph_objs._figure"),
    *("h3", "osmium", "pyogrio", "pyproj", "shapely"),
}
FIRST_SCREEN = """
import json, sys
from streamlit.testing.v1 import AppTest
from pages.components.runtime import warm_up

app = AppTest.from_file(sys.argv[1], default_timeout=60).run()
drawn = list(sys.modules)
if sys.argv[2:]:
    warm_up.start_warm_up()
    warm_up.finish_warm_up()
print(json.dumps([[button.label for button in app.button], drawn, list(sys.modules)]))
"""
LAUNCH = """
import json, sys
from ordmetric_core import cli
from ordmetric_core.cli import launcher

launcher.serve = lambda port, folder, *_, **__: print(json.dumps([str(folder), list(sys.modules)]))
cli.main([])
"""


def answer(script, *arguments):
    command = [sys.executable, "-c", script, *map(str, arguments)]
    done = subprocess.run(command, cwd=APP_FOLDER, capture_output=True, text=True, check=True)
    return json.loads(done.stdout)


def test_the_libraries_load_only_after_the_first_screen():
    buttons, drawn, warmed = answer(FIRST_SCREEN, APP_FOLDER / "app.py", "warm up")
    assert buttons.count("Open ranked") == 6 and "streamlit" in drawn
    assert HEAVY & set(drawn) == set()
    assert {"pandas", "sklearn", "folium"} <= set(warmed)
    # Imported outside a run, its frame would never be served.
    assert "streamlit_folium" not in warmed


def test_saved_projects_are_listed_with_pandas_alone(shops):
    Project.create(Library().new_path(), "Shops", describe_sites(shops))
    buttons, drawn, _ = answer(FIRST_SCREEN, APP_FOLDER / "app.py")
    assert "Rename" in buttons
    assert HEAVY & set(drawn) == {"pandas", "pyarrow"}


def test_the_command_starts_the_server_with_nothing_heavy(home):
    folder, loaded = answer(LAUNCH)
    assert folder == str(home)
    assert (HEAVY | {"numpy", "streamlit"}) & set(loaded) == set()
