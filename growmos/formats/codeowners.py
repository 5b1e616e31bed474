"""CODEOWNERS, by the rules of GitHub and of GitLab."""

import glob
import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from fnmatch import fnmatchcase
from operator import attrgetter
from pathlib import Path

import msgspec

from growmos.base import limits
from growmos.base.files import inside, repository_files
from growmos.base.inputs import read_text

# Where GitHub and GitLab look, in order. Only the first file that exists is used.
PLACES = (".github/CODEOWNERS", "CODEOWNERS", "docs/CODEOWNERS", ".gitlab/CODEOWNERS")
HANDLE = re.compile(r"@@?[^@,;]+")
_ADDRESS = re.compile(r"[^@,;]+@[^@,;]+\.[^@,;]+")
_RULE = re.compile(r"\s*((?:\\.|[^\s#\\])+)([^#]*)")
_SECTION = re.compile(r"\s*(\^?)\[([^\]]+)\](?:\[\d+\])?(?=\s|$)([^#]*)")
_ESCAPE = re.compile(r"\\(.)")


class Section(msgspec.Struct, frozen=True):
    """A GitLab section heading, with the default owners for its rules."""

    name: str = ""
    line: int = 0
    optional: bool = False
    owners: tuple[str, ...] = ()


class Rule(msgspec.Struct, frozen=True):
    """One line of CODEOWNERS: a path pattern and its owners."""

    line: int
    text: str
    pattern: str
    # As typed, so not all need be valid.
    owners: tuple[str, ...]
    comment: str
    section: Section


class DecidingRule(msgspec.Struct):
    """A rule that decides who owns some of the files that were asked about."""

    file: str
    line: int
    text: str
    # Empty where the rule clears or excludes.
    owners: list[str]
    section: str
    optional: bool
    # How many of the files asked about it decides.
    files: int


class Ownership(msgspec.Struct):
    """The owners of a path, and the rules that make them so."""

    owners: list[str] = []
    rules: list[DecidingRule] = []


def read_rules(text: str) -> Iterator[Rule]:
    """Parse the text of a CODEOWNERS file."""
    section = Section()
    for number, line in enumerate(text.split("\n"), 1):
        heading = _SECTION.match(line)
        if heading:
            section = Section(heading[2], number, optional=bool(heading[1]), owners=tuple(heading[3].split()))
            continue
        rule = _RULE.match(line)
        if rule:
            yield Rule(number, rule[0], rule[1], tuple(rule[2].split()), line[rule.end() :], section)


def _find(root: Path) -> tuple[Path, str] | None:
    """Return the folder that the rules start from, and the file's place in it.

    A forge looks at the top of the repository, which may lie above the store.
    """
    root = root.resolve()
    top = next((folder for folder in (root, *root.parents) if os.path.exists(folder / ".git")), root)
    for folder in (top, root):
        for place in PLACES:
            if os.path.isfile(folder / place) and inside(folder, place):
                return folder, place
    return None


def find_file(root: Path) -> str | None:
    """Return the path from `root` of the repository's CODEOWNERS file, if it has one."""
    found = _find(root)
    if found is None:
        return None
    top, place = found
    return Path(os.path.relpath(top / place, root.resolve())).as_posix()


def new_file(folder: str) -> str:
    """Return a path that stands for a new file in the folder. No rule can name it."""
    return f"{folder.removeprefix('./')}\0"


def owners_of(root: Path, path: str) -> Ownership:
    """Who owns a file, which need not exist, or the files in a folder. Those who own most come first."""
    found = _find(root)
    if found is None:
        return Ownership()
    top, place = found
    below = root.resolve().relative_to(top).parts
    cited = "../" * len(below) + place
    rules = list(read_rules(read_text(top / place, limits.DOCUMENT_BYTES, cited)))
    forge = _GitLab(rules) if _uses_gitlab_rules(top, place, rules) else _GitHub(rules)
    counts: Counter[Rule] = Counter()
    for file in _files(root, path):
        counts.update(forge.deciding("/".join([*below, file])))
    required = {forge.section(rule).casefold() for rule in rules if not rule.section.optional}
    deciding = []
    for rule in sorted(counts, key=lambda rule: (-counts[rule], rule.line)):
        section = forge.section(rule)
        text = (rule.text + rule.comment).strip()
        optional = bool(section) and section.casefold() not in required
        deciding.append(DecidingRule(cited, rule.line, text, forge.owners(rule), section, optional, counts[rule]))
    return Ownership(list(dict.fromkeys(owner for rule in deciding for owner in rule.owners)), deciding)


def _uses_gitlab_rules(root: Path, place: str, rules: list[Rule]) -> bool:
    if place.startswith("."):
        return place.startswith(".gitlab")
    if any(rule.section.name or "@@" in rule.text for rule in rules):
        return True
    return (root / ".gitlab-ci.yml").exists() and not (root / ".github").exists()


def _files(root: Path, path: str) -> list[str]:
    """Return the files that a path stands for: itself, or those in the folder."""
    if not (path.endswith("/") or os.path.isdir(root / path)):
        return [path]
    folder = "" if path.strip("/") in ("", ".") else f"{path.strip('/')}/"
    # An empty folder belongs to whoever would own a new file in it.
    return [file for file in repository_files(root) if file.startswith(folder)] or [new_file(folder)]


def _is_owner(word: str) -> bool:
    return bool(HANDLE.fullmatch(word) or _ADDRESS.fullmatch(word))


def _segments(pattern: str) -> list[str]:
    return _ESCAPE.sub(lambda escaped: glob.escape(escaped[1]), pattern).strip("/").split("/")


def _matches(segments: list[str], parts: list[str]) -> bool:
    """Whether a pattern's segments match a path's parts. `**` stands for any number of parts, or none."""
    reached = {0}
    for segment in segments:
        if segment == "**":
            reached = set(range(min(reached), len(parts) + 1))
        else:
            reached = {at + 1 for at in reached if at < len(parts) and fnmatchcase(parts[at], segment)}
        if not reached:
            return False
    return len(parts) in reached


def _last_literal(segments: list[str]) -> str:
    """Return the last segment that has no wildcard, or an empty string."""
    for segment in reversed(segments):
        if not re.search(r"[*?\[]", segment):
            return segment
    return ""


class _GitHub:
    """Patterns are those of .gitignore, less `!`, `[ ]` and `\\#`. An invalid line is skipped."""

    def __init__(self, rules: list[Rule]) -> None:
        # A file is tried only against the rules that name one of its parts, or name none.
        self._by_name: dict[str, list[tuple[Rule, list[str]]]] = defaultdict(list)
        for rule in rules:
            segments = self.segments(rule)
            if segments:
                self._by_name[_last_literal(segments)].append((rule, segments))

    def segments(self, rule: Rule) -> list[str]:
        """Return the rule's pattern as glob segments from the root, or none for an invalid rule."""
        pattern = rule.pattern
        is_unsupported = pattern.startswith(("!", "\\#")) or "[" in _ESCAPE.sub("", pattern)
        if is_unsupported or not all(map(_is_owner, rule.owners)):
            return []
        segments = _segments(pattern)
        if "/" not in pattern.rstrip("/"):
            segments.insert(0, "**")
        if pattern.endswith(("/", "/**")):
            return [*segments, "*", "**"]
        if pattern.endswith("/*"):  # Unlike in .gitignore, `docs/*` stops at the files directly in docs.
            return segments
        return [*segments, "**"]

    def owners(self, rule: Rule) -> list[str]:
        return list(rule.owners)

    def section(self, rule: Rule) -> str:
        return ""

    def deciding(self, file: str) -> list[Rule]:
        """Return the rules that decide who owns the file. On GitHub that is the last one that matches."""
        return self._matching(file)[-1:]

    def _matching(self, file: str) -> list[Rule]:
        parts = file.split("/")
        matching = []
        for name in {"", *parts}:
            for rule, segments in self._by_name.get(name, ()):
                if _matches(segments, parts):
                    matching.append(rule)
        return sorted(matching, key=attrgetter("line"))


class _GitLab(_GitHub):
    """Patterns are globs that start anywhere unless rooted. Each section decides for itself."""

    def segments(self, rule: Rule) -> list[str]:
        pattern = rule.pattern.removeprefix("!")
        # Only `**/` crosses folders, and only a closing slash makes a pattern a folder.
        if pattern.endswith("/"):
            pattern += "**/*"
        elif pattern.endswith("**"):
            pattern = pattern[:-1]
        if not pattern.startswith("/"):
            pattern = f"**/{pattern}"
        return _segments(pattern)

    def owners(self, rule: Rule) -> list[str]:
        if rule.pattern.startswith("!"):
            return []
        # GitLab has no inline comments: whoever one mentions is an owner.
        named = [*rule.owners, *filter(_is_owner, rule.comment.lstrip("#").split())]
        return list(filter(_is_owner, named or rule.section.owners))

    def section(self, rule: Rule) -> str:
        return rule.section.name

    def deciding(self, file: str) -> list[Rule]:
        last: dict[str, Rule] = {}
        # Exclusions are applied last, since no later rule can undo one.
        for rule in sorted(self._matching(file), key=lambda rule: rule.pattern.startswith("!")):
            last[rule.section.name.casefold()] = rule
        return list(last.values())
