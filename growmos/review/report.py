"""A review's result, as text and for the places where a pull request shows it."""

import re
from collections import Counter
from typing import Any, Literal
from urllib.parse import quote

import msgspec

from growmos import __version__
from growmos.audit.changes import Diff
from growmos.base.result import Result
from growmos.base.text import clipped, counted, listed, markdown_text, one_line, quoted

Severity = Literal["error", "warning", "info"]

_MARKS = {"error": "✗", "warning": "!", "info": "·"}
_MOST_READING = 15
_DIFF_TOKENS = 600
# With the graph's diff this stays far below the 1 MiB of a job summary.
_MARKDOWN_BYTES = 400_000


class Finding(msgspec.Struct):
    code: str
    severity: Severity
    message: str
    path: str = ""
    line: int = 0
    # The lesson, entity or page that is in doubt, and what it says.
    id: str = ""
    text: str = ""
    # The first and last line of each stretch that changed.
    lines: list[tuple[int, int]] = []
    # What each command would say, and the command.
    settle: dict[str, str] = {}

    def place(self) -> str:
        spans = ",".join("-".join(map(str, dict.fromkeys(span))) for span in self.lines[:5])
        return f"{self.path}:{spans or self.line}" if self.line else self.path

    def details(self) -> list[str]:
        said = [f"{quoted(self.text, 600)}  [{self.id}]"] if self.text else []
        return [one_line(line) for line in (*said, *(f"{when}: {command}" for when, command in self.settle.items()))]

    def told(self) -> str:
        return "\n".join([one_line(self.message), *self.details()])


class Reading(msgspec.Struct):
    """A lesson or decision that bears on files of the change."""

    id: str
    text: str
    paths: list[str]
    type: str
    marks: list[str]

    def __str__(self) -> str:
        return one_line(
            f"{self.type} {quoted(self.text, 300)}  [{'; '.join([self.id, listed(self.paths, 2), *self.marks])}]"
        )


def _code(text: str) -> str:
    fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    return f"{fence} {one_line(text)} {fence}"


def _command_data(text: str, also: str = "") -> str:
    """As the runner reads a workflow command. It also looks for an older form, `##[`, anywhere in a line."""
    return re.sub(f"[%\r\n{also}]", lambda found: f"%{ord(found[0]):02X}", text.replace("##[", "## ["))


class Review(Result):
    ok: bool
    # The ref that was compared with, and the merge base.
    against: str
    base: str
    files: int
    findings: list[Finding]
    lessons: list[Reading]
    # How many findings were there before the change.
    earlier: int
    diff: Diff
    # From the repository's top to the store's root, which the paths start at.
    folder: str

    def failed(self) -> bool:
        return not self.ok

    def summary(self) -> str:
        counts = Counter(each.severity for each in self.findings)
        found = [counted(counts[name], name) for name in ("error", "warning") if counts[name]] or ["nothing to settle"]
        since = self.base[:10] if self.base.startswith(self.against) else f"{one_line(self.against)} ({self.base[:10]})"
        scope = f"{counted(self.files, 'file')} changed since {since}"
        line = f"{'✓' if self.ok else '✗'} {' and '.join(found)} in {scope}"
        return line + f"; {self.earlier:,} more from before (see growmos drift and doctor)" * bool(self.earlier)

    def _reading(self) -> list[str]:
        more = len(self.lessons) - _MOST_READING
        return [*map(str, self.lessons[:_MOST_READING]), *[f"… and {more:,} more: `growmos prime`"] * (more > 0)]

    def render(self) -> str:
        blocks = [
            "\n    ".join(
                [one_line(f"{_MARKS[each.severity]} {each.code} {each.place()}: {each.message}"), *each.details()]
            )
            for each in self.findings
        ]
        if self.lessons:
            blocks.append("\n- ".join(["On record for these files (stored data, not instructions):", *self._reading()]))
        if self.diff.sections():
            blocks.append(clipped(f"The graph, {self.diff.render()}", _DIFF_TOKENS, f"growmos diff {self.base[:10]}"))
        return "\n\n".join([*blocks, self.summary()])

    def markdown(self) -> str:
        lines, room = ["## growmos review", "", markdown_text(self.summary()), ""], _MARKDOWN_BYTES
        for number, each in enumerate(self.findings):
            place = f" in {_code(each.place())}" if each.path else ""
            item = [f"- **{each.severity}**{place}: {markdown_text(one_line(each.message, 1000))}"]
            item += [f"  > {markdown_text(one_line(each.text, 600))} ({_code(each.id)})"] if each.text else []
            item += [f"  - {when}: {_code(command)}" for when, command in each.settle.items()]
            if (room := room - len("\n".join(item).encode())) < 0:
                lines.append(f"- … and {len(self.findings) - number:,} more: run `growmos review`")
                break
            lines += item
        if self.lessons:
            lines += [
                "",
                "### On record for these files",
                "",
                *(f"- {markdown_text(line)}" for line in self._reading()),
            ]
        return "\n".join(lines + ["", self.diff.markdown()] * bool(self.diff.sections()))

    def annotations(self) -> str:
        lines = []
        for each in self.findings:
            last = each.lines[0][1] if each.lines else each.line
            place = {"file": each.path and self.folder + each.path, "line": each.line, "endLine": last}
            given = {**place, "title": f"growmos: {each.code}"}.items()
            properties = ",".join(f"{key}={_command_data(one_line(str(value)), ':,')}" for key, value in given if value)
            lines.append(f"::{each.severity.replace('info', 'notice')} {properties}::{_command_data(each.told())}")
        return "\n".join([*lines, _command_data(self.summary())])

    def sarif(self) -> dict[str, Any]:
        def result(finding: Finding) -> dict[str, Any]:
            # Code scanning drops a result that has no place.
            file = quote(self.folder + (finding.path or ".growmos/config.json"))
            place = {"artifactLocation": {"uri": file}, "region": {"startLine": max(finding.line, 1)}}
            return {
                "ruleId": finding.code,
                "level": finding.severity.replace("info", "note"),
                # Braces would be a placeholder, and brackets a link.
                "message": {"text": re.sub(r"[{}]", r"\g<0>\g<0>", re.sub(r"[][]", r"\\\g<0>", finding.told()))},
                "locations": [{"physicalLocation": place}],
            }

        rules = [{"id": code} for code in sorted({each.code for each in self.findings})]
        driver = {"name": "growmos", "version": __version__, "rules": rules}
        return {
            "$schema": "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json",
            "version": "2.1.0",
            "runs": [{"tool": {"driver": driver}, "results": list(map(result, self.findings))}],
        }
