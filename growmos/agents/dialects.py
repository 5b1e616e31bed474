"""How each client's hooks are read, and answered."""

import json
from typing import Any, NamedTuple

CLIENTS = ("claude", "codex", "gemini", "cursor", "copilot", "grok", "windsurf", "opencode")
_EVENT_NAMES = {"session-start": "SessionStart", "prompt": "UserPromptSubmit", "pre-edit": "PreToolUse"}
_GEMINI_NAMES = {"prompt": "BeforeAgent", "pre-edit": "BeforeTool"}


class Call(NamedTuple):
    """What a client said, in one spelling."""

    client: str
    session: str
    folder: str
    prompt: str
    file: str
    # The agent is going on because of a stop hook, or is shutting down.
    must_stop: bool


def read_call(client: str | None, said: dict[str, Any]) -> Call:
    def text(source: object, *keys: str) -> str:
        values = (source.get(key) for key in keys) if isinstance(source, dict) else ()
        return next((value for value in values if isinstance(value, str) and value), "")

    if client is None:
        is_gemini = text(said, "hook_event_name") in ("BeforeAgent", "AfterAgent")
        client = "cursor" if "cursor_version" in said else "gemini" if is_gemini else "claude"
    if client == "claude" and "timestamp" in said:  # Copilot runs Claude Code's hooks, and dates its input.
        client = "copilot"
    roots = said.get("workspace_roots")
    return Call(
        client,
        session=text(said, "session_id", "sessionId", "conversation_id"),
        folder=text(said, "cwd", "workspaceRoot") or (str(roots[0]) if isinstance(roots, list) and roots else ""),
        prompt=text(said, "prompt"),
        file=text(said.get("tool_input"), "file_path", "notebook_path"),
        must_stop=any(said.get(key) for key in ("stop_hook_active", "stopHookActive", "loop_count"))
        or text(said, "reason") not in ("", "end_turn")
        or text(said, "status") in ("aborted", "error"),
    )


def inject(client: str, event: str, text: str) -> str:
    """The reply that puts text before the agent."""
    if client == "opencode":
        return text
    if client == "cursor":
        return json.dumps({"additional_context": text})
    name = (_EVENT_NAMES | _GEMINI_NAMES if client == "gemini" else _EVENT_NAMES)[event]
    reply: dict[str, object] = {"hookSpecificOutput": {"hookEventName": name, "additionalContext": text}}
    # Copilot's CLI reads the top level, and VS Code reads the nested key, from one file of hooks.
    return json.dumps(reply | {"additionalContext": text} if client == "copilot" else reply)


def keep_going(client: str, reason: str) -> str:
    """The reply that keeps the agent from stopping."""
    if client == "opencode":
        return reason
    if client == "cursor":
        return json.dumps({"followup_message": reason})
    block = {"decision": "block", "reason": reason}
    return json.dumps(
        block | {"hookSpecificOutput": {"hookEventName": "Stop", **block}} if client == "copilot" else block
    )
