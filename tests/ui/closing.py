"""Closes and deletes `Jobs` just as its work ends, many times over. A crash is the failure."""

import sys
import time

import shiboken6
from PySide6.QtCore import QCoreApplication, QObject

from memdesk.ui.jobs import Jobs

app = QCoreApplication([])
sys.setswitchinterval(1e-6)
for cycle in range(int(sys.argv[1])):
    owner = QObject()
    jobs = Jobs(owner)
    for queue in "abcd":
        for _ in range(20):
            jobs.run(queue, owner, int, print, print)
    time.sleep(cycle % 20 / 100_000)
    jobs.close()
    shiboken6.delete(owner)
