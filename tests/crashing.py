"""Runs a command line, and does something to it just before its Nth change to anything on disk.

`how` is "kill", the name of an error that then lasts, or "clean" to remove Memdesk's temporary
files and lock from the store.
"""

import errno
import os
import signal
import sqlite3
import sys
from pathlib import Path

from memdesk.cli.main import main

FINISHED_EARLIER = 99
_CHANGES = {
    *("os.rename", "os.link", "os.remove", "os.mkdir", "os.rmdir", "os.chmod"),
    *("ctypes.dlsym", "subprocess.Popen"),
}


def interrupted(step, how, command, root, *arguments):
    """The exit code. A fork spares each step the start of an interpreter."""
    if not (child := os.fork()):
        try:
            sys.stdout = sys.stderr = open(os.devnull, "w")  # noqa: SIM115
            os._exit(_run(step, how, Path(root), [command, str(root), *map(str, arguments)]))
        finally:
            os._exit(70)
    return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])


def _run(step, how, root, arguments):
    seen, meddling = 0, False

    def reach():
        nonlocal seen, meddling
        seen += not meddling
        if meddling or seen < step:
            return
        if how == "kill":
            os.kill(os.getpid(), signal.SIGKILL)
        if how != "clean":  # A full disk stays full.
            raise OSError(getattr(errno, how), os.strerror(getattr(errno, how)))
        meddling = True
        for path in root.rglob(".memdesk*") if seen == step else ():
            path.unlink()
        meddling = False

    def audit(event, details):
        writing = event == "open" and details[2] & (os.O_WRONLY | os.O_RDWR)
        can_fail = event != "ctypes.dlsym" or not how.startswith("E")
        if (writing or (event in _CHANGES and can_fail)) and "pycache" not in str(details[0]):
            reach()

    class Connection(sqlite3.Connection):
        def commit(self):
            if self.total_changes:
                reach()
            super().commit()

    connect, fsync = sqlite3.connect, os.fsync
    sqlite3.connect = lambda *given, **named: connect(*given, **named, factory=Connection)
    os.fsync = lambda descriptor: reach() or fsync(descriptor)
    sys.addaudithook(audit)
    code = main(arguments)
    return FINISHED_EARLIER if seen < step else code
