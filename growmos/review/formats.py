"""Findings in the forms that a pull request shows: Markdown, GitHub's annotations and SARIF."""

import re
from collections.abc import Sequence
from typing import Any
from urllib.parse import quote

from growmos import __version__
from growmos.base.text import markdown_text, one_line
from growmos.review.findings import MEANINGS, Finding

_SARIF_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
# With the graph's diff this stays far below the 1 MiB of a job summary.
_MARKDOWN_BYTES = 400_000


def _inline_code(text: str) -> str:
    longest_run = max(map(len, re.findall("`+", text)), default=0)
    fence = "`" * (longest_run + 1)
    return f"{fence} {one_line(text)} {fence}"


def _markdown_item(finding: Finding) -> list[str]:
    place = f" in {_inline_code(finding.place())}" if finding.path else ""
    lines = [f"- **{finding.severity}** {finding.code}{place}: {markdown_text(one_line(finding.message, 1000))}"]
    if finding.text:
        lines.append(f"  > {markdown_text(finding.short_text())} ({_inline_code(finding.id)})")
    for when, command in finding.settle.items():
        lines.append(f"  - {when}: {_inline_code(command)}")
    return lines


def markdown_list(findings: Sequence[Finding]) -> list[str]:
    """The lines of a list of as many findings as a job summary can hold."""
    lines, room = [], _MARKDOWN_BYTES
    for number, finding in enumerate(findings):
        item = _markdown_item(finding)
        room -= len("\n".join(item).encode())
        if room < 0:
            lines.append(f"- … and {len(findings) - number:,} more: run `growmos review`")
            break
        lines += item
    return lines


def workflow_text(text: str, also: str = "") -> str:
    """Escape text for a workflow command. The runner also looks for an older form, `##[`, anywhere in a line."""
    return re.sub(f"[%\r\n{also}]", lambda found: f"%{ord(found[0]):02X}", text.replace("##[", "## ["))


def annotation(finding: Finding, folder: str) -> str:
    """The workflow command that shows a finding at its line. `folder` leads from the repository's top to its path."""
    properties: dict[str, object] = {}
    if finding.path:
        properties["file"] = folder + finding.path
    if finding.line:
        properties["line"] = finding.line
        properties["endLine"] = finding.lines[0][1] if finding.lines else finding.line
    properties["title"] = f"growmos: {finding.code}"
    spelled = ",".join(f"{key}={workflow_text(one_line(str(value)), ':,')}" for key, value in properties.items())
    return f"::{finding.severity.replace('info', 'notice')} {spelled}::{workflow_text(finding.told())}"


def _sarif_result(finding: Finding, folder: str) -> dict[str, Any]:
    # Code scanning drops a result that has no place.
    file = quote(folder + (finding.path or ".growmos/config.json"))
    place = {"artifactLocation": {"uri": file}, "region": {"startLine": max(finding.line, 1)}}
    # Brackets would be a link, and braces a placeholder.
    text = re.sub(r"[][]", r"\\\g<0>", finding.told()).replace("{", "{{").replace("}", "}}")
    return {
        "ruleId": finding.code,
        "level": finding.severity.replace("info", "note"),
        "message": {"text": text},
        "locations": [{"physicalLocation": place}],
    }


def _sarif_rule(code: str) -> dict[str, Any]:
    meaning, advice = MEANINGS.get(code, (code.replace("_", " ").capitalize(), "Run `growmos review`."))
    return {
        "id": code,
        "shortDescription": {"text": meaning},
        "fullDescription": {"text": f"{meaning}. {advice}"},
        "help": {"text": advice},
    }


def sarif(findings: Sequence[Finding], folder: str) -> dict[str, Any]:
    """A SARIF 2.1.0 log, with the parts that GitHub's code scanning requires."""
    rules = [_sarif_rule(code) for code in sorted({finding.code for finding in findings})]
    driver = {"name": "growmos", "version": __version__, "rules": rules}
    results = [_sarif_result(finding, folder) for finding in findings]
    return {"$schema": _SARIF_SCHEMA, "version": "2.1.0", "runs": [{"tool": {"driver": driver}, "results": results}]}
