"""Reads what a client sends to a hook, in each client's spelling."""

import json
import os
import re
from contextlib import suppress
from typing import Any, NamedTuple

from growmos.formats.prompt_text import after_machine_text

CLIENTS = ("claude", "codex", "gemini", "cursor", "copilot", "grok", "windsurf", "opencode")
_GEMINI_EVENTS = ("BeforeAgent", "AfterAgent", "BeforeTool", "AfterTool")
_EDITING = re.compile("edit|write|create|replace|patch", re.IGNORECASE)
_SHELLS = re.compile("bash|shell|terminal|exec", re.IGNORECASE)


class Call(NamedTuple):
    """A hook's input, in the same form for every client."""

    client: str
    # The client that the hook's command names, which may be another.
    registered: str
    session: str
    # A subagent, which shares the session but not the conversation.
    agent: str
    transcript: str
    folder: str
    # The person's own words.
    prompt: str
    # The prompt came from a machine, and no person added to it.
    is_notice: bool
    # The prompt as Copilot is about to send it, which is the one place where it takes text at a prompt.
    outgoing: str
    tool: str
    arguments: dict[str, Any]
    # The conversation goes on from where it was left.
    is_resumed: bool
    # The agent is going on because of a stop hook, or is shutting down.
    must_stop: bool

    @property
    def may_edit(self) -> bool:
        """Whether the tool may edit files. VS Code runs a hook for every tool, whatever the matcher says."""
        return not self.tool or bool(_EDITING.search(self.tool))

    @property
    def command(self) -> str:
        """The shell command that the tool runs, if it is a shell."""
        if self.tool and not _SHELLS.search(self.tool):
            return ""
        return text_at(self.arguments, "command", "cmd")

    @property
    def tool_folder(self) -> str:
        """The folder in which the tool runs."""
        return os.path.join(self.folder, text_at(self.arguments, "workdir", "dir_path", "working_directory", "cwd"))


def forked_from(call: Call) -> str:
    """The id of the agent whose conversation this one inherited. Only Codex's transcript tells, in its header."""
    if call.client != "codex" or not os.path.isfile(call.transcript):
        return ""
    with open(call.transcript, "rb") as transcript:
        header = _payload(transcript.readline()).get("payload")
    return text_at(header, "forked_from_id") if isinstance(header, dict) else ""


def text_at(source: dict[str, Any], *keys: str) -> str:
    """The first text that is not empty under any of the keys."""
    for key in keys:
        value = source.get(key)
        if isinstance(value, str) and value:
            return value
    return ""


def _calling_client(registered: str | None, said: dict[str, Any]) -> str:
    """Detect the client. Several also run the hooks that are registered for Claude Code, and Grok those for Cursor."""
    if registered in (None, "claude", "cursor") and "GROK_HOOK_EVENT" in os.environ:
        return "grok"
    if registered not in (None, "claude"):
        return str(registered)
    if "cursor_version" in said:
        return "cursor"
    if "DEVIN_PROJECT_DIR" in os.environ:
        return "windsurf"
    if text_at(said, "hook_event_name") in _GEMINI_EVENTS:
        return "gemini"
    return "copilot" if "timestamp" in said else "claude"


def _folder(said: dict[str, Any]) -> str:
    folder = text_at(said, "cwd", "workspaceRoot")
    roots = said.get("workspace_roots")
    if not folder and isinstance(roots, list) and roots:
        folder = str(roots[0])
    # On Windows, Cursor spells a folder /c:/like/this.
    return re.sub(r"^/(?=[A-Za-z]:/)", "", folder or os.environ.get("DEVIN_PROJECT_DIR", ""))


def _arguments(said: dict[str, Any]) -> dict[str, Any]:
    given = said.get("tool_input") or said.get("toolInput") or said.get("toolArgs")
    if isinstance(given, str):
        with suppress(ValueError):
            given = json.loads(given)
    if isinstance(given, str):
        return {"command": given}
    return given if isinstance(given, dict) else {}


def _payload(sent: bytes) -> dict[str, Any]:
    """Parse a hook's JSON. Anything but an object counts as empty."""
    try:
        # On Windows, Cursor opens with one byte-order mark, or two.
        said = json.loads(sent.decode(errors="replace").lstrip("\ufeff"))
    except ValueError:
        return {}
    return said if isinstance(said, dict) else {}


def _must_stop(said: dict[str, Any]) -> bool:
    was_kept_going = any(said.get(key) for key in ("stop_hook_active", "stopHookActive", "loop_count"))
    is_ending = text_at(said, "reason") not in ("", "end_turn") or text_at(said, "status") in ("aborted", "error")
    return was_kept_going or is_ending


def read_call(registered: str | None, sent: bytes) -> Call:
    """Read a hook's input. `registered` is the client that the hook's command names."""
    said = _payload(sent)
    whole_prompt = text_at(said, "prompt")
    prompt = after_machine_text(whole_prompt)
    client = _calling_client(registered, said)
    session = text_at(said, "session_id", "sessionId", "conversation_id")
    agent = text_at(said, "agent_id", "agentId")
    if agent and "parentAgentId" in said:
        session = agent  # Copilot names a subagent's session so at every event but its start.
    return Call(
        client,
        registered=registered or client,
        session=session,
        agent=agent,
        transcript=text_at(said, "transcript_path"),
        folder=_folder(said),
        prompt=prompt,
        is_notice=bool(whole_prompt) and not prompt,
        outgoing=text_at(said, "transformedPrompt"),
        tool=text_at(said, "tool_name", "toolName"),
        arguments=_arguments(said),
        is_resumed=said.get("source") == "resume",
        must_stop=_must_stop(said),
    )
