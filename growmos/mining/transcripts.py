"""Reads the transcripts of Claude Code, Codex, Gemini CLI and Copilot into one form. None of the formats is stable."""

import codecs
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

# A longer line holds a picture or a tool's output.
_LONGEST_LINE = 16_000_000
_CHARS_KEPT = 5000
UNREADABLE = "torn or unknown lines"
_PATH_KEYS = ("file_path", "path", "notebook_path")
_CODE_KEYS = ("new_string", "content", "new_str", "file_text")
# Kinds of row that are known to hold no words of the person's, by how their names start.
_CLAUDE_OTHERS = (
    *("api-request", "attachment", "queue-operation", "last-prompt", "call-started", "cost-state", "atis-latch"),
    *("tools-used", "mode", "system", "summary", "progress", "file-history", "permission-mode", "custom-title"),
)
_CODEX_OTHERS = ("response_item", "world_state", "turn_context", "compacted")
_COPILOT_OTHERS = ("session.", "system.", "assistant.", "tool.", "hook.", "subagent.", "permission.", "abort")
_GEMINI_OTHERS = ("info", "warning", "error")

Row = dict[str, Any]


class Turn(NamedTuple):
    # "folder" (where the session works from here on), "project" (the SHA-256 of that), "user", "agent", "edit" or
    # "command".
    kind: str
    text: str
    path: str = ""


class _Unknown(Exception):
    """A kind of row that this reader has not heard of."""


def _text(content: Any) -> str:
    """The words of a message, which is a string, a part or a list of parts. A tool's result has none."""
    if isinstance(content, list):
        return "\n".join(filter(None, map(_text, content)))
    if isinstance(content, dict):
        content = content.get("text")
    return content if isinstance(content, str) else ""


def _tool_call(arguments: Any) -> Iterator[Turn]:
    if not isinstance(arguments, dict):
        return
    path = next((arguments[key] for key in _PATH_KEYS if key in arguments), "")
    code = next((arguments[key] for key in _CODE_KEYS if key in arguments), None)
    if isinstance(code, str):
        yield Turn("edit", code[:_CHARS_KEPT], str(path))
    elif isinstance(arguments.get("command"), str):
        yield Turn("command", arguments["command"][:_CHARS_KEPT])


def _claude(row: Row) -> Iterator[Turn]:
    if row["type"] not in ("user", "assistant"):
        if not row["type"].startswith(_CLAUDE_OTHERS):
            raise _Unknown
        return
    if any(row.get(flag) for flag in ("isSidechain", "isMeta", "isCompactSummary")):
        return
    if row.get("cwd"):
        yield Turn("folder", str(row["cwd"]))
    content = row["message"]["content"]
    yield Turn("user" if row["type"] == "user" else "agent", _text(content))
    for block in content if isinstance(content, list) else ():
        if block.get("type") == "tool_use":
            yield from _tool_call(block.get("input"))


def _codex_item(item: Row) -> Iterator[Turn]:
    if item["type"] == "UserMessage":
        yield Turn("user", _text(item["content"]))
    elif item["type"] == "AgentMessage":
        yield Turn("agent", _text(item["content"]))
    elif item["type"] == "CommandExecution":
        yield Turn("command", str(item["command"][-1]))
    elif item["type"] == "FileChange":
        for path, change in item["changes"].items():
            yield Turn("edit", str(change.get("content") or change.get("unified_diff") or ""), path)


def _codex(row: Row) -> Iterator[Turn]:
    payload = row.get("payload") or {}
    if row["type"] == "session_meta":
        # What a subagent is told comes from another agent.
        is_subagent = isinstance(payload.get("source"), dict) and "subagent" in payload["source"]
        yield Turn("folder", "" if is_subagent else str(payload["cwd"]))
    elif row["type"] != "event_msg":
        if not row["type"].startswith(_CODEX_OTHERS):
            raise _Unknown
    elif payload["type"] == "item_completed":
        yield from _codex_item(payload["item"])
    elif payload["type"] in ("user_message", "agent_message"):  # The legacy history mode.
        yield Turn(payload["type"].removesuffix("_message"), _text(payload["message"]))


def _copilot(row: Row) -> Iterator[Turn]:
    data = row.get("data") or {}
    if row["type"] in ("session.start", "session.resume") and data.get("context"):
        yield Turn("folder", str(data["context"]["cwd"]))
    elif row["type"] == "user.message":
        if data.get("source") in (None, "user") and not row.get("agentId"):
            yield Turn("user", _text(data["content"]))
    elif row["type"] == "assistant.message":
        yield Turn("agent", _text(data.get("content")))
        for request in data.get("toolRequests") or ():
            yield from _tool_call(request.get("arguments"))
    elif not row["type"].startswith(_COPILOT_OTHERS):
        raise _Unknown


def _gemini_message(row: Row) -> Iterator[Turn]:
    if row["type"] == "user":
        text = _text(row.get("displayContent") or row["content"])
        yield Turn("user", text.partition("--- Content from referenced files ---")[0])
    elif row["type"] == "gemini":
        yield Turn("agent", _text(row.get("content"))[-_CHARS_KEPT:])
        for call in row.get("toolCalls") or ():
            yield from _tool_call(call.get("args"))
    elif row["type"] not in _GEMINI_OTHERS:
        raise _Unknown


class _Reader:
    """Reads one file, and counts in `problems` the lines that it cannot use."""

    def __init__(self, problems: Counter[str]) -> None:
        self.problems = problems

    def rows(self, path: Path) -> Iterator[tuple[int, Row]]:
        with open(path, "rb") as file:
            if path.suffix.lower() == ".json":  # Older versions of Gemini CLI wrote one document.
                lines: Iterator[bytes] = iter([file.read(4 * _LONGEST_LINE)])
            else:
                lines = iter(lambda: file.readline(_LONGEST_LINE), b"")
            for number, line in enumerate(lines, 1):
                rest = line
                while len(rest) == _LONGEST_LINE and not rest.endswith(b"\n"):
                    rest = file.readline(_LONGEST_LINE)
                try:
                    yield number, msgspec.json.decode(line.removeprefix(codecs.BOM_UTF8), type=Row)
                except (msgspec.DecodeError, UnicodeError, RecursionError):
                    if line.strip():
                        self.problems[UNREADABLE] += 1

    def turns(self, read: Callable[[Row], Iterator[Turn]], row: Row) -> list[Turn]:
        try:
            return list(read(row))
        except (_Unknown, LookupError, TypeError, AttributeError):
            self.problems[UNREADABLE] += 1
            return []

    def gemini(self, header: Row, rows: Iterator[tuple[int, Row]]) -> Iterator[tuple[int, Turn]]:
        """A later row replaces or takes back an earlier one, so the turns are held until the end."""
        if header.get("kind") == "subagent":
            return
        yield 1, Turn("project", str(header["projectHash"]))
        messages: dict[str, tuple[int, list[Turn]]] = {}
        for number, row in chain([(1, {"$set": header})], rows):
            changed = row.get("$set")
            given: list[Row] = []
            if "$rewindTo" in row:
                while str(row["$rewindTo"]) in messages:
                    messages.popitem()
            elif isinstance(changed, dict):
                given = changed["messages"] if isinstance(changed.get("messages"), list) else []
            elif "$patch" not in row:
                given = [row]
            for message in given:
                turns = self.turns(_gemini_message, message)
                if turns:
                    messages[str(message.get("id", number))] = number, turns
        for number, turns in messages.values():
            for turn in turns:
                yield number, turn


def _client_of(row: Row) -> str | None:
    """The client that writes rows like this one."""
    if "projectHash" in row:
        return "gemini"
    if "payload" in row and row.get("type") in ("session_meta", "event_msg", *_CODEX_OTHERS):
        return "codex"
    if "data" in row and "." in str(row.get("type")):
        return "copilot"
    if "message" in row or str(row.get("type")).startswith(_CLAUDE_OTHERS):
        return "claude"
    return None


def read_transcript(path: Path, problems: Counter[str]) -> Iterator[tuple[str, int, Turn]]:
    """Each turn with its client and line, as the file is read. The first row that is known tells the client."""
    reader = _Reader(problems)
    rows = reader.rows(path)
    for first_number, first in rows:
        client = _client_of(first)
        if client is None:
            problems[UNREADABLE] += 1
        elif client == "gemini":
            for number, turn in reader.gemini(first, rows):
                yield client, number, turn
            return
        else:
            read = {"claude": _claude, "codex": _codex, "copilot": _copilot}[client]
            for number, row in chain([(first_number, first)], rows):
                for turn in reader.turns(read, row):
                    yield client, number, turn
