"""The audit that a lead hands on, as one HTML page, a CSV table or JSON."""

from __future__ import annotations

import csv
import io
import json
from collections.abc import Iterator, Sequence
from datetime import date
from pathlib import Path

from memdesk.assets import asset
from memdesk.context.audit import instruction_rows, instructions_json
from memdesk.errors import MemdeskError
from memdesk.model.harm import RULE_HARMS, Harm
from memdesk.model.verification import Status, Trust
from memdesk.records.recalls import DAYS_KEPT
from memdesk.reports import data
from memdesk.reports.data import Json
from memdesk.reports.measures import Measures
from memdesk.reports.output_file import write_output
from memdesk.review.result import ScanResult
from memdesk.service.stores import Stores
from memdesk.text.encoding import well_formed
from memdesk.text.invisible import reveal
from memdesk.text.secrets import redact
from memdesk.version import __version__
from memdesk.worklist.health import Health, tied
from memdesk.worklist.inbox import inbox_of
from memdesk.worklist.rows import InboxRow

FORMATS = (".html", ".csv", ".json")
_COLUMNS = (
    "store",
    "record",
    "id",
    "file",
    "line",
    "status",
    "date",
    "actor",
    "detail",
    "text",
    "project",
    "owner",
)


def write_audit(
    scans: Sequence[ScanResult], path: Path, stores: Stores, *, with_text: bool = False
) -> None:
    suffix = path.suffix.lower()
    if suffix not in FORMATS:
        raise MemdeskError(
            f"{path.name} is not a report's name.", f"End it in {', '.join(FORMATS)}."
        )
    measures = Measures(scans, stores)
    rows = [_store(scan, with_text) | measures.of([scan]) for scan in scans]
    inbox = [_to_decide(row) for row in inbox_of(scans)]
    if not with_text:
        rows, inbox = json.loads(
            data.without_headings(json.dumps([rows, inbox], ensure_ascii=False))
        )
    audit = data.document(
        date=str(scans[0].today),
        version=__version__,
        with_text=with_text,
        projects=measures.projects(),
        inbox=inbox,
        stores=rows,
    )
    audit["instructions"] = instructions_json(scans, with_outside=with_text)
    render = {".html": _html, ".csv": _csv, ".json": _json}[suffix]
    modes = (mode for scan in scans for mode in scan.snapshot.sources.modes.values())
    private = with_text and any(not mode & 0o044 for mode in modes)
    codec = "utf-8-sig" if suffix == ".csv" else "utf-8"  # Excel needs the byte-order mark.
    write_output(path, well_formed(render(audit)).encode(codec), scans, stores, private=private)


def _store(scan: ScanResult, with_text: bool) -> Json:
    policy, health, entries = scan.snapshot.policy, Health.of([scan]), []
    for entry_id in scan.by_doubt:
        entry = scan.snapshot.by_id[entry_id]
        row = data.entry_json(entry, scan) | {"line": entry.line}
        # A title can be a memory's whole sentence, so it counts as text.
        entries.append(
            row | {"text": redact(entry.body)}
            if with_text
            else _without(row, "title", "description", "code_why")
        )
    items = [data.item_json(item, scan) for item in scan.items]
    return data.store_json(scan) | {
        "name": tied(scan.store).name,
        "name_in_project": tied(scan.store).name_in_project,
        "label": scan.label,
        "owner_from": scan.owner.source or None,
        "readers": policy.readers,
        "review_days": policy.review_days,
        "verdict": next(iter(health.reasons), "clear"),
        "tone": health.tone,
        "statuses": {status.value: scan.statuses[status] for status in Status},
        "authorized": scan.store.authorized,
        "verification": {state.value: scan.states[state] for state in Trust},
        "entries": entries,
        "items": items if with_text else [_without(item, "title") for item in items],
        "operations": [data.operation_json(operation, scan) for operation in scan.history],
        "dismissed": [
            {"rule": f.rule.id, "file": f.file, "reason": reason} for f, reason in scan.dismissed
        ],
    }


def _to_decide(row: InboxRow) -> Json:
    """Without the titles of entries, which count as text."""
    files = [item.file for matter in row.matters if (item := matter.item)]
    what = row.entry or (", ".join(files[:3]) if row.item else row.title)
    return {"group": row.harm, "badge": row.badge, "where": tied(row.store).name, "what": what}


def _without(row: Json, *keys: str) -> Json:
    return {key: value for key, value in row.items() if key not in keys}


def _json(audit: Json) -> str:
    return json.dumps(audit, indent=2) + "\n"


def _html(audit: Json) -> str:
    from jinja2 import Environment, FileSystemLoader

    def visible(value: object) -> object:
        if isinstance(value, str) and not hasattr(
            value, "__html__"
        ):  # Markup from a macro is safe.
            return reveal(value)
        return "" if value is None else value

    environment = Environment(
        loader=FileSystemLoader(asset("templates")),
        autoescape=True,
        finalize=visible,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    template = environment.from_string(asset("templates/audit.html.jinja").read_text("utf-8"))
    return template.render(
        **audit,
        statuses=list(Status),
        harms=list(Harm),
        harm_of=lambda rule: RULE_HARMS.get(rule, Harm.FORM),
        recall_days=DAYS_KEPT,
        ordinal=lambda day: date.fromisoformat(day).toordinal(),
    )


def _csv(audit: Json) -> str:
    output = io.StringIO()
    writer = csv.writer(output)
    writer.writerow(_COLUMNS)
    for store in (audit["stores"][at] for each in audit["projects"] for at in each["stores"]):
        for row in _rows(store):
            row |= {"store": store["path"], "project": store["project"], "owner": store["owner"]}
            writer.writerow(_cell(row.get(column)) for column in _COLUMNS)
    for row in instruction_rows(audit["instructions"]):
        row["project"] = row["store"]
        writer.writerow(_cell(row.get(column)) for column in _COLUMNS)
    return output.getvalue()


def _rows(store: Json) -> Iterator[Json]:
    for name, count in store["measures"].items():
        yield {"record": "measure", "id": name, "detail": count}
    for sample in store["trend"]:
        for name in ("budget", "entries", "out_of_date", "verified"):
            yield {"record": "trend", "id": name, "date": sample["day"], "detail": sample[name]}
    for budget in store["budgets"]:
        status = "over" if budget["used"] > budget["limit"] else "fits"
        detail = "{used} of {limit} {unit}".format(**budget)
        yield budget | {
            "record": "budget",
            "line": budget["first_line_over"],
            "status": status,
            "detail": detail,
        }
    for finding in store["findings"]:
        yield finding | {
            "record": "finding",
            "id": finding["rule"],
            "status": finding["severity"],
            "detail": finding["message"],
        }
    for entry in store["entries"]:
        yield entry | {
            "record": "entry",
            "status": entry["verification"],
            "date": entry["last_verified"],
            "detail": f"{entry['why']}. Written {entry['written']}; {entry['code']}",
        }
        yield {"record": "status"} | {key: entry[key] for key in ("id", "file", "line", "status")}
    for item in store["items"]:
        yield item | {
            "record": "waiting",
            "status": item["change"],
            "date": item["at"],
            "text": item.get("title"),
        }
    for done in store["operations"]:
        file = " ".join(done["entries"] or done["files"])
        yield done | {
            "record": "decision",
            "file": file,
            "status": done["op"],
            "date": done["at"],
            "detail": done["reason"],
        }


def _cell(value: object) -> str:
    """A spreadsheet runs a cell that starts like a formula, so such a cell gets an apostrophe."""
    text = "" if value is None else reveal(str(value))
    return (
        f"'{text}"
        if text.lstrip()[:1] in tuple("=+-@＝＋－＠") or text[:1] in ("\t", "\r")
        else text
    )
