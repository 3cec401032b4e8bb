"""The bundle's entry point."""

import os

from memdesk.cli.main import run

# The bundle's libraries are loaded by now, and git, bd and editors must get the system's own.
os.environ.pop("LD_LIBRARY_PATH", None)
if "LD_LIBRARY_PATH_ORIG" in os.environ:
    os.environ["LD_LIBRARY_PATH"] = os.environ.pop("LD_LIBRARY_PATH_ORIG")
os.environ["PYINSTALLER_RESET_ENVIRONMENT"] = "1"  # For the preview, which starts the bundle again.
run()
