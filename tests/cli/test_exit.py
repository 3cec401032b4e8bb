"""The program ends with its own exit code and output, whatever its threads are doing."""

import subprocess
import sys

from tests.support import cli

# The search starts as the command ends. The shutdown is made slow, so that it ends during that.
_WHILE_SEARCHING = """
import sys, threading, time
from ahocorasick_rs import AhoCorasick
from memdesk.cli import main as program

class Slow:
    def __del__(self, sleep=time.sleep):
        sleep(5)

def search(words=AhoCorasick(["ab", "ba"]), text="a" * 10_000_000):
    while True:
        words.find_matches_as_indexes(text)

def main(arguments, command=program.main):
    code = command(arguments)
    threading.Thread(target=search, daemon=True).start()
    return code

sys.modules["slow"] = Slow()
program.main = main
program.run()
"""


def test_a_thread_in_native_code_does_not_abort_the_exit(hub):
    hub.append("MEMORY.md", "- [Gone](gone.md) — has no file\n")
    command = [sys.executable, "-c", _WHILE_SEARCHING, "check", hub.root]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=120)
    assert (done.returncode, done.stdout, done.stderr) == (1, cli("check", hub.root).out, "")
