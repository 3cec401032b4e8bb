"""A small project in git, whose memory mentions two of its functions."""

from tests.support import Scratch, git, topic

CODE = '''\
"""Devices."""


def guess_kind(maker):
    if maker in PRINTERS:
        return "printer"
    return "other"


LIMIT = 30


def old_total(rows):
    return sum(rows)
'''
RENAMED = CODE.replace("guess_kind", "classify")
SAID = "- Call `guess_kind` to sort a device.\n- Add up with `old_total`."


def project(folder, name, said=SAID):
    root = Scratch(folder / name).write("devices.py", CODE).root
    store = Scratch(root / "memory").tidy().write("devices.md", topic("devices", said))
    store.replace("MEMORY.md", "- [Ports]", "- [Devices](devices.md)\n- [Ports]")
    git(root, "init", "-q")
    git(root, "add", "-A")
    git(root, "commit", "-qm", "Start", days_ago=50)
    return store.add()


def commit(store, code):
    Scratch(store.root.parent).write("devices.py", code)
    git(store.root.parent, "commit", "-qm", "Rework the devices", "devices.py")
