"""A browser tab without the browser, used through the labels of its controls."""

import threading

from streamlit.testing.v1 import AppTest

from ordmetric_core.resources import APP_FOLDER
from ordmetric_core.storage.library import Library
from pages.components.ranking.views import view_state
from tests.pages.reading import words


class Tab:
    def __init__(self, project=None):
        self.app = AppTest.from_file(str(APP_FOLDER / "app.py"), default_timeout=120)
        if project:
            self.app.session_state["project"] = project.id
        self.open = {}
        self.app.run()

    @property
    def project(self):
        return Library().open(self.app.session_state["project"])

    @property
    def text(self):
        return words(self.app)

    def go(self, page, view=None):
        """To a page, and to a view of Ranking or Plan, a tab of Data, or a menu of the Map."""
        self.open = {}
        if view and page in ("ranking", "plan"):
            self.open = place_of(view)[1]
        elif view:
            self.open = {f"data_{self.project.id}": view} if page == "data" else {view: True}
        self.app.switch_page(f"pages/{page}.py")
        return self.run()

    def run(self):
        """Until no job is left that the page waits for."""
        while True:
            # AppTest forgets which tabs and menus are open.
            for key, value in self.open.items():
                self.app.session_state[key] = value
            assert not self.app.run().exception
            jobs = [thread for thread in threading.enumerate() if thread.name == "ordmetric-job"]
            is_waiting = any('class="working"' in part.proto.body for part in self.app.get("html"))
            if not (jobs or is_waiting or self.app.get("progress")):
                return self
            for thread in jobs:
                thread.join(120)

    def control(self, kind, label):
        found = [control for control in getattr(self.app, kind) if control.label.startswith(label)]
        assert found, self.text
        return found[0]

    def set(self, kind, label, value):
        self.control(kind, label).set_value(value)
        return self.run()

    def press(self, label):
        self.control("button", label).click()
        return self.run()

    def upload(self, path):
        self.app.file_uploader[0].upload(path.name, path.read_bytes())
        return self.run()


def place_of(view):
    """The page that has this view, and the state that opens it."""
    if view in ("Plan", "Closing each store", "Scenarios"):
        return "plan", {"plan_tab": view}
    return "ranking", view_state(view)
