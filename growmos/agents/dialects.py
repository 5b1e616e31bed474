"""Where each client takes text from a hook, how much of it, and in what shape."""

import json

from growmos.agents.calls import Call

BEFORE_A_TOOL = ("edit", "pre-edit", "command")
_AFTER_A_TOOL = ("read", "post-edit")
_EVENT_NAMES = {
    "session-start": "SessionStart",
    "subagent-start": "SubagentStart",
    "prompt": "UserPromptSubmit",
    "stop": "Stop",
    **dict.fromkeys(BEFORE_A_TOOL, "PreToolUse"),
    **dict.fromkeys(_AFTER_A_TOOL, "PostToolUse"),
}
_GEMINI_NAMES = {"prompt": "BeforeAgent", **dict.fromkeys(_AFTER_A_TOOL, "AfterTool")}
_USUAL = ("session-start", "prompt", *_AFTER_A_TOOL)
# The events at which injected text reaches the model.
_HEARD = {
    "claude": (*_USUAL, "subagent-start", *BEFORE_A_TOOL),
    "codex": (*_USUAL, "subagent-start", *BEFORE_A_TOOL),
    # It would put a subagent's lessons into its task, and send that to the prompt hook. They are given there.
    "copilot": (*_USUAL, *BEFORE_A_TOOL),
    "gemini": _USUAL,
    "windsurf": _USUAL,
    "opencode": _USUAL,
    "cursor": ("session-start", *_AFTER_A_TOOL),
    "grok": (),
}
_MOST_OUTPUT = 10_000


def hears(call: Call, event: str) -> bool:
    """Whether the client passes on to the model what a hook injects at this event."""
    if call.client == "copilot" and event == "prompt":
        return bool(call.outgoing)
    return event in _HEARD[call.client]


def resumes_with_brief(call: Call) -> bool:
    """Whether this is a resumed conversation that still holds the brief. Two clients do not save it."""
    return call.is_resumed and call.client not in ("copilot", "gemini")


def fits(call: Call, text: str) -> bool:
    """Whether the client passes on this text whole. It would cut a longer one, or move it to a file."""
    if call.client in ("claude", "cursor"):
        return len(text.encode("utf-16-le", "replace")) // 2 <= _MOST_OUTPUT
    if call.client in ("codex", "copilot"):
        return len(text.encode(errors="replace")) <= _MOST_OUTPUT
    return True


def silence(call: Call, event: str) -> str:
    """The reply that says nothing. Some versions of Cursor block a tool whose hook prints no JSON."""
    if call.client == "cursor" and event in BEFORE_A_TOOL:
        return "{}"  # "allow" might stand in for the person's approval.
    return ""


def inject(call: Call, event: str, text: str) -> str:
    """The reply that puts text before the agent."""
    if call.client == "opencode":
        return text
    if call.client == "cursor":
        return json.dumps({"additional_context": text})
    if call.outgoing:
        return json.dumps({"modifiedTransformedPrompt": f"{call.outgoing}\n\n{text}"})
    name = _EVENT_NAMES[event]
    if call.client == "gemini":
        name = _GEMINI_NAMES.get(event, name)
    reply: dict[str, object] = {"hookSpecificOutput": {"hookEventName": name, "additionalContext": text}}
    # Copilot's CLI reads the top level, and VS Code reads the nested key, from one file of hooks.
    if call.client == "copilot":
        reply["additionalContext"] = text
    return json.dumps(reply)


def warn(call: Call, event: str, text: str) -> str:
    """The reply that stops nothing, and tells the agent, or else the person, where the client allows either."""
    if hears(call, event):
        return inject(call, event, text)
    if call.client in ("claude", "codex", "gemini"):
        return json.dumps({"systemMessage": text})
    return silence(call, event)


def deny(call: Call, reason: str) -> str:
    """The reply that keeps a tool from running, and tells the agent why."""
    if call.client == "opencode":
        return reason
    if call.client == "cursor":
        # Its CLI is reported to pass on only the second.
        return json.dumps({"permission": "deny", "agent_message": reason, "user_message": reason})
    if call.client in ("gemini", "grok"):
        return json.dumps({"decision": "deny", "reason": reason})
    if call.client == "windsurf":
        return json.dumps({"decision": "block", "reason": reason})
    denial = {"permissionDecision": "deny", "permissionDecisionReason": reason}
    reply: dict[str, object] = {"hookSpecificOutput": {"hookEventName": "PreToolUse", **denial}}
    if call.client == "copilot":
        reply.update(denial)
    return json.dumps(reply)


def keep_going(call: Call, reason: str, *, as_context: bool) -> str:
    """The reply that keeps the agent from stopping. Claude Code labels a block as an error, but not context."""
    if call.client == "opencode":
        return reason
    if call.client == "cursor":
        return json.dumps({"followup_message": reason})
    if call.client == "claude" and as_context:
        return inject(call, "stop", reason)
    reply: dict[str, object] = {"decision": "block", "reason": reason}
    if call.client == "copilot":
        reply["hookSpecificOutput"] = {"hookEventName": "Stop", **reply}
    return json.dumps(reply)
