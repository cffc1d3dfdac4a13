"""The `tomales` command."""

import os
import signal
import sys

from . import _native
from ._options import export_c_binding


def main() -> int:
    # Python's own handler would only note an interrupt, until the command had ended.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    if "--allow-exec" in sys.argv:
        export_c_binding()
    return _native.command(os.path.abspath(sys.argv[0]), sys.argv)
