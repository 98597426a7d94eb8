"""Streamlit's server, as the launcher starts it. It says when it is listening."""

import sys
from pathlib import Path

from streamlit.web import cli

from pages.components.runtime.streamlit_internals import after_server_start, stop_address_lookups

if __name__ == "__main__":
    stop_address_lookups()
    after_server_start(Path(sys.argv.pop(1)).touch)
    cli.main(prog_name="streamlit")
