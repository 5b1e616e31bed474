"""Calls hooks as Claude Code does, each in a new session."""

import json
import uuid


def hook(repo, event, **fields):
    call = {"session_id": uuid.uuid4().hex, "cwd": str(repo.root), **fields}
    return repo.run("hook", event, "--client", "claude", stdin=json.dumps(call)).out


def command_hook(repo, command):
    return hook(repo, "command", hook_event_name="PreToolUse", tool_name="Bash", tool_input={"command": command})


def edit_hook(repo, path, content):
    written = {"file_path": str(repo.root / path), "content": content}
    return hook(repo, "edit", hook_event_name="PreToolUse", tool_name="Write", tool_input=written)
