"""``python -m ordmetric_core`` is the ``ordmetric`` command."""

import sys

from ordmetric_core.cli import main

if __name__ == "__main__":
    sys.exit(main())
