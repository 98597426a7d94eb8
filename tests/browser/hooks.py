"""Installed as the shared server starts. Tests steer it with files in its projects folder."""

import os
import time
from pathlib import Path


def install():
    from streamlit.runtime.pages_manager import PagesManager

    from ordmetric_core.jobs import Job, State
    from ordmetric_core.storage import database

    home = Path(os.environ["ORDMETRIC_HOME"])
    advance, open_pages = Job.advance, PagesManager.__init__

    def advance_unless_held(job, *values):
        """While "hold" exists, training stalls after two steps."""
        while len(job.losses) > 1 and job.state is State.RUNNING and (home / "hold").exists():
            time.sleep(0.05)
        advance(job, *values)

    def open_pages_cold(*arguments, **options):
        """If "cold" exists, the next session is served as a new server's first one is."""
        if (home / "cold").exists():
            (home / "cold").unlink()
            assert hasattr(PagesManager, "uses_pages_directory")
            PagesManager.uses_pages_directory = None
        open_pages(*arguments, **options)

    Job.advance, PagesManager.__init__ = advance_unless_held, open_pages_cold
    # A save waits for a test's lock however busy the computer is.
    database.BUSY_SECONDS = 60
