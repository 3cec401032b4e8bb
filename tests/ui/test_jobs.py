import subprocess
import sys
from pathlib import Path

import pytest


@pytest.mark.exhaustive
def test_closing_just_as_a_job_ends_never_crashes():
    script = Path(__file__).with_name("closing.py")
    ended = subprocess.run([sys.executable, script, "3000"], capture_output=True, text=True)
    assert (ended.returncode, ended.stdout, ended.stderr) == (0, "", "")
