"""The files in which teams keep rules for agents: which they are, who loads them, and for which files they hold."""

import re
from typing import Any, NamedTuple

from growmos.base import globs, inputs
from growmos.base.errors import GrowmosError
from growmos.formats import front_matter

# The kind of rule file at each path. What stands before the match is the folder that the file speaks for.
_KINDS = {
    "claude rule": r"\.claude/rules/.+\.md",
    "copilot rule": r"\.github/instructions/.+\.instructions\.md",
    "cursor rule": r"\.cursor/rules/.+\.mdc",
    "windsurf rule": r"\.(?:windsurf|devin)/rules/.+\.md",
    "cline rule": r"\.clinerules/(?!workflows/|hooks/).+\.(?:md|txt)",
    "grok rule": r"\.grok/rules/.+\.md",
    "coderabbit": r"\.coderabbit\.ya?ml",
    "bugbot": r"\.cursor/BUGBOT\.md",
    "claude": r"(?:\.claude/)?CLAUDE\.md",
    "gemini": r"GEMINI\.md",
    "copilot": r"\.github/copilot-instructions\.md",
    "cursor": r"\.cursorrules",
    "windsurf": r"\.windsurfrules",
    "cline": r"\.clinerules",
    "agents": r"AGENTS(?:\.override)?\.md",
}
_SCOPE_KEYS = {
    "claude rule": "paths",
    "cline rule": "paths",
    "copilot rule": "applyto",
    "cursor rule": "globs",
    "windsurf rule": "globs",
}
# For these clients `*.ts` means the top folder alone. For the others it means any folder, as in .gitignore.
_ANCHORING = ("cursor rule", "cline rule", "coderabbit")
_EVERY_FILE = {"*", "**", "**/*", "/**", "/**/*", "**/**"}
_KEY_LINE = re.compile(r"([A-Za-z][\w-]*)\s*:(.*)")


class Place(NamedTuple):
    """A rule file's kind, and the folder that it speaks for, which is "" at the top."""

    kind: str
    folder: str


class Section(NamedTuple):
    """Markdown that holds rules, with blank lines in place of front matter."""

    text: str
    # Globs as in .gitignore. Empty where the rules hold for any file.
    scope: tuple[str, ...]
    # Whether its client gives it to the agent at the start of every session.
    is_always_loaded: bool = False


def place_of(path: str) -> Place | None:
    """None unless a client reads rules from this path."""
    for kind, pattern in _KINDS.items():
        found = re.fullmatch(rf"(?:(.*?)/)??{pattern}", path, re.IGNORECASE if kind.endswith(" rule") else 0)
        if found:
            return Place(kind, found[1] or "")
    return None


def _raw_settings(head: str) -> dict[str, Any]:
    """Front matter that is not YAML, such as an unquoted `globs: **/*.py`, read line by line as the clients do."""
    settings: dict[str, Any] = {}
    key = ""
    for line in head.split("\n"):
        found = _KEY_LINE.fullmatch(line)
        if found:
            key = found[1].lower()
            settings[key] = found[2].strip().removeprefix("[").removesuffix("]")
        elif key and line.strip().startswith("- "):
            settings[key] += "," + line.strip()[2:]
    return settings


def _settings(head: str, kind: str) -> dict[str, Any]:
    try:
        parsed = inputs.parse_yaml(head, "the front matter")
    except GrowmosError:
        return {} if kind == "cline rule" else _raw_settings(head)
    if not isinstance(parsed, dict):
        return {}
    return {str(key).lower(): value for key, value in parsed.items()}


def kind_by_front_matter(text: str) -> str | None:
    """The kind of a rule file that lies where no client looks, if its front matter names a scope."""
    settings = _settings(front_matter.part(text).yaml, "")
    return next((kind for kind, key in _SCOPE_KEYS.items() if settings.get(key)), None)


def _patterns(value: object) -> list[str]:
    items = value if isinstance(value, list) else [value]
    patterns = []
    for item in items:
        if isinstance(item, str):
            patterns += [part.strip().strip("\"'") for part in globs.split_at_commas(item)]
    return [pattern for pattern in patterns if pattern]


def _as_in_gitignore(pattern: str, place: Place) -> str:
    negation = "!" if pattern.startswith("!") else ""
    pattern = pattern.removeprefix("!")
    is_anchored = "/" in pattern.rstrip("/") or place.kind in _ANCHORING
    pattern = pattern.removeprefix("./").removeprefix("/")
    if place.folder and not pattern.startswith(f"{place.folder}/"):
        pattern = f"{place.folder}/{pattern}" if is_anchored else f"{place.folder}/**/{pattern}"
    elif is_anchored and "/" not in pattern.rstrip("/"):
        pattern = f"/{pattern}"
    return negation + pattern


def _scope(patterns: list[str], place: Place) -> tuple[str, ...]:
    if place.kind == "claude rule":  # An exclusion has no effect there.
        patterns = [pattern for pattern in patterns if not pattern.startswith("!")]
    scope = tuple(dict.fromkeys(_as_in_gitignore(pattern, place) for pattern in patterns))
    for glob in scope:
        globs.check(glob)
    if not scope and place.folder:
        return (f"{place.folder}/**",)
    if _EVERY_FILE.intersection(scope) and not any(glob.startswith("!") for glob in scope):
        return ()
    return scope


def _coderabbit_sections(text: str, label: str, place: Place) -> list[Section]:
    settings = inputs.parse_yaml(text, label)
    reviews = settings.get("reviews") if isinstance(settings, dict) else None
    entries = reviews.get("path_instructions") if isinstance(reviews, dict) else None
    sections = []
    for entry in inputs.shaped(entries or [], list[dict[str, Any]], f"{label}: path_instructions"):
        instructions = str(entry.get("instructions") or "")
        start = max(text.find(instructions.strip().partition("\n")[0]), 0)
        lines_before = "\n" * text.count("\n", 0, start)
        sections.append(Section(lines_before + instructions, _scope(_patterns(entry.get("path")), place)))
    return sections


def sections(text: str, place: Place, label: str) -> list[Section]:
    """The parts of a rule file, each with the scope that its client gives it. None, if the file is turned off."""
    if place.kind == "coderabbit":
        return _coderabbit_sections(text, label, place)
    parts = front_matter.part(text)
    settings = _settings(parts.yaml, place.kind)
    given = settings.get(_SCOPE_KEYS.get(place.kind, ""))
    if place.kind == "cline rule" and given == []:
        return []
    patterns = _patterns(given)
    if place.kind == "cursor rule":
        is_always = str(settings.get("alwaysapply")).lower() == "true"
    elif place.kind == "windsurf rule":
        is_always = settings.get("trigger") == "always_on"
    else:
        is_always = not patterns and place.kind != "bugbot"
    if is_always:
        patterns = []
    return [Section(parts.blanked, _scope(patterns, place), is_always and not place.folder)]
