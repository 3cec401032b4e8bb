"""The audit's section on the instruction files of each store's project."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from memdesk.context.reader import ContextReader
from memdesk.context.repeats import memories_in
from memdesk.context.report import file_json, host_json
from memdesk.errors import MemdeskError
from memdesk.hosts.start import Start
from memdesk.model.instructions import HostContext
from memdesk.model.progress import Progress
from memdesk.review.result import ScanResult
from memdesk.storage.git import repository_around

if TYPE_CHECKING:
    from memdesk.reports.data import Json


def instructions_json(scans: Sequence[ScanResult], *, with_outside: bool) -> list[Json]:
    """One member for each project. Files from outside it are only counted, unless asked for."""
    projects: dict[Path, list[ScanResult]] = {}
    for scan in scans:
        if folder := scan.store.project or repository_around(scan.store.root):
            projects.setdefault(folder, []).append(scan)
    return [_project(folder, own, with_outside) for folder, own in projects.items()]


def _project(folder: Path, scans: Sequence[ScanResult], with_outside: bool) -> Json:
    row: Json = {"project": str(folder), "name": folder.name, "problem": None, "hosts": []}
    try:
        start, reader = Start(folder), ContextReader()
    except MemdeskError as error:
        return row | {"problem": error.problem}
    memories = [memory for scan in scans for memory in memories_in(scan.store, scan.snapshot)]
    contexts = reader.checked(start, reader.listed(start, memories), Progress())
    return row | {"hosts": [_host(each, start, with_outside) for each in contexts]}


def _host(context: HostContext, start: Start, with_outside: bool) -> Json:
    listed = [file for file in context.files if with_outside or not file.outside]
    return host_json(context) | {
        "files": [
            file_json(file, context.host) | {"name": start.name(file.path)} for file in listed
        ],
        "files_left_out": len(context.files) - len(listed),
    }


def instruction_rows(projects: Sequence[Json]) -> Iterator[Json]:
    """For the CSV form, whose first column then holds the project."""
    return (row | {"store": each["project"]} for each in projects for row in _rows(each))


def _rows(project: Json) -> Iterator[Json]:
    if project["problem"]:
        yield {"record": "instructions", "status": "unassessed", "detail": project["problem"]}
    for host in project["hosts"]:
        own = {"record": "instructions", "id": host["host"]}
        yield from (own | {"status": "unassessed", "detail": text} for text in host["unassessed"])
        for file in host["files"]:
            yield own | {"file": file["name"], "status": file["state"], "detail": file["reason"]}
            for finding in file["findings"]:
                yield {
                    "record": "instructions-finding",
                    "id": finding["rule"],
                    "file": file["name"],
                    "line": finding["line"],
                    "status": finding["severity"],
                    "detail": f"{host['label']}: {finding['message']}",
                }
