"""Stands in for a coding agent: scripted.py LOG MANNER..., with one manner for each start."""

import json
import os
import re
import subprocess
import sys
import time
from pathlib import Path

log, *manners = sys.argv[1:]
brief = sys.stdin.buffer.read().decode()
starts = len(Path(log).read_text().splitlines())
manner = manners[min(starts, len(manners) - 1)]
pids = [os.getpid()]
if manner == "hanging":
    pids.append(subprocess.Popen([sys.executable, "-c", "import time; time.sleep(60)"]).pid)
with open(log, "a") as file:
    print(json.dumps({"brief": brief, "folder": os.getcwd(), "pids": pids}), file=file)

asked = re.findall(r'\{"entry": "(.+?)", "version": "(\w+)"', brief)
quoted = "LIMIT = 999" if manner == "inventing" else "LIMIT = 60"
answers = [
    {
        "entry": "other.md" if manner == "straying" else entry,
        "version": version,
        "verdict": "holds",
        "summary": "The limit is {still} there.",
        "quotes": [{"file": "app/limits.py", "line": 1, "text": quoted}],
    }
    for entry, version in asked
]
answer, lines = answers[-1], "\n".join(map(json.dumps, answers))
if manner == "hanging":
    time.sleep(60)
elif manner == "logged-out":
    sys.exit(f"\x1b[31mNot logged in.\x1b[0m <b>Bad</b> key {os.environ['SCRIPTED_KEY']}")
elif manner == "flooding":
    while True:
        print("and so on " * 10_000)
elif manner == "chatting":
    print("What a <b>fine</b> question!")
elif manner == "rambling":
    print('Let me see {"broken": \nAt first: {"verdict": "outdated"}. But no:')
    print(f'```json\n{json.dumps(answer, indent=2)}\n```\nDone. {{"tokens": 3}}')
elif manner == "one-only":
    print(json.dumps(answer))
elif manner == "stalling":
    print(json.dumps(answer), flush=True)
    time.sleep(60)
elif manner == "at-its-limit":
    print(json.dumps(answer))
    sys.exit("Usage limit reached")
elif manner == "with-cost":
    print(json.dumps({"type": "result", "result": lines, "total_cost_usd": 0.25}))
else:
    print(lines)
