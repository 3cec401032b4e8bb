"""What agents are given, as JSON and as a part of the audit."""

from __future__ import annotations

from typing import TYPE_CHECKING

from memdesk.model.findings import Finding
from memdesk.model.instructions import HostContext, InstructionFile
from memdesk.text.secrets import redact

if TYPE_CHECKING:
    from memdesk.reports.data import Json


def host_json(context: HostContext) -> Json:
    return {
        "host": context.host,
        "label": context.label,
        "loaded_bytes": sum(file.loaded_bytes for file in context.files),
        "estimated_tokens": context.tokens,
        "notices": list(context.notices),
        "unassessed": list(context.unassessed),
    }


def file_json(file: InstructionFile, host: str) -> Json:
    """It holds none of the file's sentences."""
    return {
        "host": host,
        "path": str(file.path),
        "state": file.state,
        "reason": redact(file.explanation),
        "remedy": file.remedy or None,
        "uncertain": bool(file.uncertain),
        "scope": file.scope,
        "outside": file.outside,
        "bytes": file.size_bytes,
        "loaded_bytes": file.loaded_bytes,
        "estimated_tokens": file.tokens,
        "imported_by": str(file.imported.importer) if file.imported else None,
        "findings": list(map(_finding_json, file.findings)),
    }


def _finding_json(finding: Finding) -> Json:
    return {
        "rule": finding.rule.id,
        "severity": finding.severity,
        "file": finding.file,
        "line": finding.line,
        "message": redact(finding.message),
    }
