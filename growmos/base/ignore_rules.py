"""Reads the rules by which people keep files from tools: ignore files, and Claude Code's read denials."""

import os
import re
import sys
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from growmos.base import inputs, limits, tracking
from growmos.base.errors import GrowmosError
from growmos.base.files import home_folder

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

IGNORE_FILES = (
    ".growmosignore",
    ".ignore",
    ".aiexclude",
    ".aiderignore",
    ".aiignore",
    ".claudeignore",
    ".clineignore",
    ".codeiumignore",
    ".continueignore",
    ".cursorignore",
    ".cursorindexingignore",
    ".geminiignore",
    ".rooignore",
)
_MANAGED_SETTINGS = {"darwin": "/Library/Application Support/ClaudeCode", "win32": "C:/Program Files/ClaudeCode"}
_IGNORES_CASE = sys.platform in ("darwin", "win32")


class Source(NamedTuple):
    """Patterns from one file, written as in .gitignore."""

    # Why a file that they match is left out.
    reason: str
    # The folder that they start from, as `absolute` spells it.
    base: str
    patterns: list[str]


def absolute(folder: Path) -> str:
    """Spell a folder with a closing slash, and a drive as Claude Code does: `C:\\work` is `/c/work/`."""
    spelled = folder.as_posix().rstrip("/") + "/"
    if folder.drive.endswith(":"):
        return f"/{spelled[0].lower()}{spelled[2:]}"
    return spelled


def _folded(text: str) -> str:
    if not text.isascii():
        from unicodedata import normalize

        text = normalize("NFC", text)
    return text.lower() if _IGNORES_CASE else text


def _longest_literal(pattern: str) -> str:
    """Return text that every path which the pattern matches must hold."""
    return max(re.split(r"[*?/\\\s]", pattern.partition("[")[0]), key=len)


class Rules:
    """Matches paths against one source's patterns."""

    def __init__(self, source: Source) -> None:
        self.reason = source.reason
        self._base = _folded(source.base)
        self._patterns = [_folded(line) for line in source.patterns if line.strip() and not line.startswith("#")]
        self._literals = {_longest_literal(line) for line in self._patterns if not line.startswith("!")}

    @cached_property
    def _spec(self) -> "GitIgnoreSpec":
        from pathspec import GitIgnoreSpec

        valid: list[Any] = []
        for pattern in self._patterns:
            try:
                valid += GitIgnoreSpec.from_lines([pattern], backend="simple").patterns
            except (ValueError, re.error):  # For git too, such a line matches nothing.
                continue
        return GitIgnoreSpec(valid)

    def match(self, path: str) -> bool:
        """Whether the rules leave out the file at this absolute path."""
        path = _folded(path)
        if not path.startswith(self._base):
            return False
        path = path[len(self._base) :]
        # Importing pathspec would slow every hook, and most paths resemble no pattern.
        for literal in self._literals:
            if literal in path:
                return self._spec.match_file(path)
        return False


def _text(file: Path) -> str:
    """Return a file's text, or "" if there is none. An unreadable one is an error, since its rules are unknown."""
    if not os.path.isfile(file):
        return ""
    return inputs.read_text(file, limits.DOCUMENT_BYTES)


def ignore_file(folder: Path, name: str, label: str) -> Source:
    return Source(f"listed in {label}", absolute(folder), _text(folder / name).split("\n"))


def _denied_reads(file: Path) -> list[str]:
    """Return what stands in the brackets of each `Read(…)` under `permissions.deny`."""
    text = _text(file)
    if "Read(" not in text or '"deny"' not in text:
        return []
    try:
        settings = inputs.parse_json(text, str(file))
    except GrowmosError:
        settings = inputs.parse_loose_json(text, str(file))
    try:
        rules = [str(rule).strip() for rule in settings["permissions"]["deny"]]
    except (LookupError, TypeError):
        return []
    return [rule[5:-1].strip() for rule in rules if rule.startswith("Read(") and rule.endswith(")")]


def _denials(file: Path, label: str, anchor: Path, project: Path) -> list[Source]:
    """Read one of Claude Code's settings files. `/path` starts at `anchor`, and `path` or `./path` at `project`."""
    by_base: dict[str, list[str]] = {}
    for pattern in _denied_reads(file):
        if pattern.startswith("//"):
            base, pattern = "/", pattern[1:]
        elif pattern.startswith("~/"):
            base, pattern = absolute(home_folder()), pattern[1:]
        elif pattern.startswith("/"):
            base = absolute(anchor)
        else:
            base, pattern = absolute(project), pattern.removeprefix("./")
            if re.fullmatch(r"[^/]+/\*\*", pattern):  # A denied `secrets/**` is a folder of that name at any depth.
                pattern = pattern.removesuffix("**")
        by_base.setdefault(base, []).append(pattern)
    return [Source(f"denied in {label}", base, patterns) for base, patterns in by_base.items()]


def _folders_to_top(root: Path) -> list[Path]:
    """Return the root and, for a store in a subfolder of its git repository, the folders above it in there."""
    folders = []
    for folder in (root, *root.parents):
        folders.append(folder)
        if os.path.lexists(folder / ".git"):
            return folders
    return [root]


@tracking.tracked
def outer_sources(root: Path) -> list[Source]:
    """Return the rules that do not come from the ignore files in or below the root."""
    user = Path(os.path.realpath(os.environ.get("CLAUDE_CONFIG_DIR") or home_folder() / ".claude"))
    managed = Path(_MANAGED_SETTINGS.get(sys.platform, "/etc/claude-code"))
    sources = _denials(user / "settings.json", "your Claude Code settings", user, root)
    sources += _denials(managed / "managed-settings.json", "Claude Code's managed settings", managed, root)
    for depth, folder in enumerate(_folders_to_top(root)):
        up = "../" * depth
        for name in (".claude/settings.json", ".claude/settings.local.json"):
            sources += _denials(folder / name, up + name, folder, folder)
        if depth:
            sources += [ignore_file(folder, name, up + name) for name in IGNORE_FILES if os.path.isfile(folder / name)]
    return sources
