"""What each coding agent reads, and how to tell that a repository uses it."""

import re
from pathlib import Path
from typing import Any, NamedTuple

from growmos.setup.blocks import MARKDOWN
from growmos.setup.json_pieces import JsonHooks, JsonServer
from growmos.setup.pieces import SIGNATURE, Instructions, ObsoleteBlock, Piece, TomlServer, WholeFile, packaged
from growmos.setup.workspace import CannotEdit, Workspace

_TELLTALE_FILES = {
    "claude": ("CLAUDE.md", ".claude"),
    "codex": (".codex",),
    "gemini": ("GEMINI.md", ".gemini"),
    "cursor": (".cursor", ".cursorrules"),
    "grok": (".grok",),
    "copilot": (".github/copilot-instructions.md", ".github/instructions", ".github/hooks"),
    "windsurf": (".windsurf", ".windsurfrules", ".devin"),
    "opencode": ("opencode.json", "opencode.jsonc", ".opencode"),
}
CLIENTS = tuple(_TELLTALE_FILES)


class _Hook(NamedTuple):
    """The client's event, the arguments of `growmos hook` that answer it, and the tools that it is for."""

    event: str
    arguments: str
    tools: str = ""


_START = "session-start --graph auto"
_STOP = "stop --graph auto"
_HOOKS = {
    "claude": [
        _Hook("SessionStart", _START),
        _Hook("SubagentStart", "subagent-start"),
        _Hook("UserPromptSubmit", "prompt"),
        _Hook("PreToolUse", "edit", "Edit|Write|MultiEdit|NotebookEdit"),
        _Hook("PreToolUse", "command", "Bash|PowerShell"),
        _Hook("PostToolUse", "read", "Read"),
        _Hook("Stop", f"{_STOP} --as-context"),
    ],
    "codex": [
        _Hook("SessionStart", _START),
        _Hook("SubagentStart", "subagent-start"),
        _Hook("UserPromptSubmit", "prompt"),
        _Hook("PreToolUse", "edit", "apply_patch"),
        _Hook("PreToolUse", "command", "Bash"),
        _Hook("PostToolUse", "read", "Bash"),  # Codex reads files through its shell.
        _Hook("Stop", _STOP),
    ],
    "gemini": [
        _Hook("SessionStart", _START),
        _Hook("BeforeAgent", "prompt"),
        _Hook("BeforeTool", "edit", "^(replace|write_file)$"),
        _Hook("BeforeTool", "command", "^run_shell_command$"),
        _Hook("AfterTool", "read", "^read_file$"),
        _Hook("AfterTool", "post-edit", "^(replace|write_file)$"),
        _Hook("PreCompress", "compact", "manual"),  # `auto` fires before every request, whether or not it compresses.
        _Hook("AfterAgent", _STOP),
    ],
    "cursor": [
        _Hook("sessionStart", _START),
        _Hook("beforeSubmitPrompt", "prompt"),
        _Hook("preToolUse", "edit", "Write"),
        _Hook("preToolUse", "command", "Shell"),
        _Hook("postToolUse", "read", "Read"),
        _Hook("postToolUse", "post-edit", "Write"),
        _Hook("preCompact", "compact"),
        _Hook("stop", _STOP),
    ],
    "copilot": [
        _Hook("sessionStart", _START),
        _Hook("subagentStart", "subagent-start"),
        _Hook("userPromptTransformed", "prompt"),
        _Hook("preToolUse", "edit", "edit|create|apply_patch"),
        _Hook("preToolUse", "command", "bash|powershell"),
        _Hook("postToolUse", "read", "view"),
        _Hook("preCompact", "compact"),
        _Hook("agentStop", _STOP),
    ],
    # Grok takes no text at the start or at a prompt, but its stop must know what was there before the turn.
    "grok": [
        _Hook("SessionStart", _START),
        _Hook("UserPromptSubmit", "prompt"),
        _Hook("PreToolUse", "edit", "Edit|Write"),
        _Hook("PreToolUse", "command", "Bash"),
        _Hook("PostCompact", "compact"),
        _Hook("Stop", _STOP),
    ],
    "windsurf": [
        _Hook("SessionStart", _START),
        _Hook("UserPromptSubmit", "prompt"),
        _Hook("PreToolUse", "edit", "^(edit|write|apply_patch|notebook_edit)$"),
        _Hook("PreToolUse", "command", "^exec$"),
        _Hook("PostToolUse", "read", "^read$"),
        _Hook("PostToolUse", "post-edit", "^(edit|write|apply_patch|notebook_edit)$"),
        _Hook("PostCompaction", "compact"),
        _Hook("Stop", _STOP),
    ],
}
_HOOK_FILES = {
    "claude": ".claude/settings.json",
    "codex": ".codex/hooks.json",
    "gemini": ".gemini/settings.json",
    "cursor": ".cursor/hooks.json",
    "copilot": ".github/hooks/growmos.json",
    "grok": ".grok/hooks/growmos.json",
    "windsurf": ".devin/hooks.v1.json",
}
# What only reads, which `claude -p` would otherwise refuse for want of approval.
_ALLOWED = (
    *(f"Bash(growmos {name}:*)" for name in ("ask", "query", "check", "prime", "context", "status", "review")),
    *(f"mcp__growmos__growmos_{name}" for name in ("ask", "check", "review")),
)
_TIMEOUT_SECONDS = 10
_IMPORT = "@AGENTS.md"


def detect(root: Path) -> list[str]:
    """The agents whose files are in the repository."""
    found = []
    for name, files in _TELLTALE_FILES.items():
        if any((root / file).exists() for file in files):
            found.append(name)
    if (root / "AGENTS.md").exists():
        found.append("generic")
    return found


class Kit(NamedTuple):
    """The instructions and tools for a team. Until it has begun a graph, they are about lessons alone."""

    has_graph: bool

    @property
    def tools(self) -> str:
        return "core" if self.has_graph else "lessons"

    def _text(self, name: str) -> str:
        text = packaged(f"{name}.md")
        if self.has_graph:
            text += "\n" + packaged(f"{name}-graph.md")
        return text

    def instructions(self, path: str) -> Piece:
        return Instructions(path, self._text("instructions"))

    def skill(self, folder: str = ".agents") -> Piece:
        return WholeFile(f"{folder}/skills/growmos/SKILL.md", f"{self._text('skill')}\n<!-- {SIGNATURE} -->\n")

    def server(self, path: str, *, comments: bool = False) -> Piece:
        return JsonServer(path, comments, "mcpServers", {"command": "growmos", "args": ["mcp", "--tools", self.tools]})


def _entry(client: str, wanted: _Hook) -> dict[str, Any]:
    """A hook as the client's settings spell it."""
    matcher = {"matcher": wanted.tools} if wanted.tools else {}
    # `; exit 0` covers a machine without growmos, in sh and in every PowerShell, which `||` does not.
    hook = {"type": "command", "command": f"growmos hook {wanted.arguments} --client {client} ; exit 0"}
    if client == "cursor":
        return {**matcher, "command": hook["command"], "timeout": _TIMEOUT_SECONDS}
    if client == "copilot":
        return {**matcher, **hook, "timeoutSec": _TIMEOUT_SECONDS}
    timeout = _TIMEOUT_SECONDS
    if client == "gemini":
        timeout *= 1000  # It counts milliseconds.
    return {**matcher, "hooks": [{**hook, "timeout": timeout}]}


def _is_users_file(space: Workspace, path: str) -> bool:
    """Whether the file would be there without us."""
    try:
        return MARKDOWN.remove(space.read(path)) is not None
    except CannotEdit:
        return True


def _claude_instructions(space: Workspace, kit: Kit) -> list[Piece]:
    """Any CLAUDE.md hides AGENTS.md from Claude Code, and in a subfolder it follows no import, so we make none."""
    text = space.read_or_empty("CLAUDE.md")
    if text and (space.root / "CLAUDE.md").resolve() == (space.root / "AGENTS.md").resolve():
        return [kit.instructions("AGENTS.md")]
    if not _is_users_file(space, "CLAUDE.md") and _is_users_file(space, ".claude/CLAUDE.md"):
        return [kit.instructions(".claude/CLAUDE.md")]
    if not _is_users_file(space, "CLAUDE.md"):
        return [kit.instructions("AGENTS.md"), ObsoleteBlock("CLAUDE.md")]
    if MARKDOWN.wrap(_IMPORT) in text.replace("\r\n", "\n"):
        return [kit.instructions("AGENTS.md"), Instructions("CLAUDE.md", _IMPORT)]
    imports = re.search(r"(?<!\S)@(\./)?AGENTS\.md", text) and "<!-- growmos:start" not in text
    return [kit.instructions("AGENTS.md" if imports else "CLAUDE.md")]


def hides_claude_md(space: Workspace) -> bool:
    """Whether an AGENTS.md of ours would hide the user's CLAUDE.md from OpenCode."""
    return _is_users_file(space, "CLAUDE.md") and not _is_users_file(space, "AGENTS.md")


def _files(name: str, space: Workspace, kit: Kit) -> list[Piece]:
    """A client's instructions, skill and MCP server."""
    shared = [kit.instructions("AGENTS.md"), kit.skill()]
    match name:
        case "claude":
            return [*_claude_instructions(space, kit), kit.skill(".claude"), kit.server(".mcp.json")]
        case "codex" | "grok":
            return [*shared, TomlServer(f".{name}/config.toml", kit.tools)]
        case "gemini":
            return [kit.instructions("GEMINI.md"), kit.skill(), kit.server(".gemini/settings.json", comments=True)]
        case "cursor":
            rule = ".cursor/rules/growmos.mdc"  # where growmos 0.1 put its block
            path = rule if "<!-- growmos:start" in space.read_or_empty(rule) else "AGENTS.md"
            return [kit.instructions(path), kit.skill(), kit.server(".cursor/mcp.json")]
        case "copilot":
            return [kit.instructions(".github/copilot-instructions.md"), kit.skill(), kit.server(".mcp.json")]
        case "windsurf":
            return [*shared, kit.server(".devin/mcp_config.json", comments=True)]
        case "opencode":
            config = "opencode.jsonc" if (space.root / "opencode.jsonc").exists() else "opencode.json"
            return [
                kit.instructions("CLAUDE.md" if hides_claude_md(space) else "AGENTS.md"),
                kit.skill(),
                JsonServer(config, True, "mcp", {"type": "local", "command": ["growmos", "mcp", "--tools", kit.tools]}),
                WholeFile(".opencode/plugins/growmos.js", packaged("opencode.js")),
            ]
    return [kit.instructions("AGENTS.md")]


def _hooks(name: str) -> Piece:
    entries: dict[str, list[dict[str, Any]]] = {}
    for wanted in _HOOKS[name]:
        entries.setdefault(wanted.event, []).append(_entry(name, wanted))
    return JsonHooks(
        _HOOK_FILES[name],
        comments=name == "gemini",
        section=() if name == "windsurf" else ("hooks",),
        entries=entries,
        versioned=name in ("cursor", "copilot"),
        allowed=_ALLOWED if name == "claude" else (),
    )


def client_pieces(name: str, space: Workspace, kit: Kit) -> list[Piece]:
    """What a client, or `generic`, needs. Some run Claude Code's hooks too, but not always, so each has its own."""
    pieces = _files(name, space, kit)
    if name in _HOOKS:
        pieces.append(_hooks(name))
    return pieces
