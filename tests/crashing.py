"""Runs a command line, and dies or fails just before its Nth change to anything on disk."""

import errno
import os
import signal
import sqlite3
import subprocess
import sys

from memdesk.cli.main import main

_CHANGES = {
    "os.rename",
    "os.link",
    "os.remove",
    "os.mkdir",
    "os.rmdir",
    "os.chmod",
    "ctypes.dlsym",
    "subprocess.Popen",
}


def interrupted(step, how, *arguments):
    """The exit code. It is 99 if the command finished without reaching that step."""
    command = [sys.executable, __file__, str(step), how, *map(str, arguments)]
    return subprocess.run(command, capture_output=True).returncode


def _run(step, how, arguments):
    seen = 0

    def reach():
        nonlocal seen
        seen += 1
        if seen >= step and how == "kill":
            os.kill(os.getpid(), signal.SIGKILL)
        if seen >= step:  # A full disk stays full, and a read-only folder stays read-only.
            raise OSError(getattr(errno, how), os.strerror(getattr(errno, how)))

    def audit(event, details):
        writing = (
            event == "open"
            and details[2] & (os.O_WRONLY | os.O_RDWR)
            and "pycache" not in str(details[0])
        )
        if writing or (
            event in _CHANGES
            and "pycache" not in str(details[0])
            and (how == "kill" or event != "ctypes.dlsym")
        ):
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
    os._exit(99 if seen < step else code)


if __name__ == "__main__":
    _run(int(sys.argv[1]), sys.argv[2], sys.argv[3:])
