"""The package scripts and make targets that pages tell their readers to run."""

import posixpath
import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from typing import NamedTuple

from growmos.drift.documents.mentions import is_outdated
from growmos.drift.documents.repository import Repository
from growmos.drift.findings import Finding
from growmos.formats.markdown_page import Page, Piece, is_instructions

_NAME = re.compile(r"[a-z0-9][\w:-]*")
_MAKEFILES = ("GNUmakefile", "Makefile", "makefile")
_MANAGERS = ("npm", "pnpm", "yarn", "bun")
_PROSE = {"sure", "a", "an", "the", "it", "target"}
# What may follow the tool's name and is no script: its subcommands, and the words of a sentence about it.
_SHARED = (
    "add|audit|bin|cache|config|create|dedupe|dlx|exec|help|import|info|init|install|licenses|link|list|login|logout"
    "|ls|outdated|owner|pack|patch|patch-commit|publish|rebuild|remove|run|run-script|search|stage|team|unlink|up"
    r"|upgrade|version|why|env|v?\d.*|workspaces?|and|or|is"
)
_NO_SCRIPT = {
    "yarn": re.compile(
        f"{_SHARED}|access|autoclean|berry|check|classic|constraints|explain|generate-lock-entry|global|node|npm"
        "|plugin|policies|set|tag|unplug|upgrade-interactive|versions"
    ),
    "pnpm": re.compile(
        f"{_SHARED}|access|adduser|approve-builds|bugs|c|cat-file|cat-index|ci|completion|deploy|deprecate|dist-tag"
        "|docs|doctor|fetch|find-hash|get|i|ignored-builds|install-test|it|la|ll|ln|m|multi|patch-remove|ping|pkg"
        "|prefix|prune|rb|recursive|repo|restart|rm|root|self-update|server|set|setup|show|start|store|t|token|un"
        "|uninstall|unpublish|update|view|whoami"
    ),
}
# Well-known programs whose name cannot be told from their package's.
_PROGRAMS = {"typescript": ["tsc"], "@angular/cli": ["ng"], "npm-run-all": ["run-p", "run-s"]}


class Command(NamedTuple):
    words: list[str]
    line: int
    # The wording around it suggests an example, or something past or still to come.
    aside: bool


def commands(repository: Repository, page: Page) -> Iterator[Command]:
    """Each command of a page that would be run in this repository."""
    for piece in (*page.code, *page.scripts):
        is_elsewhere = has_cloned = False
        for words, line in _split(piece):
            if words[0] == "cd":
                is_our_folder = len(words) > 1 and repository.ending_in(words[1].strip("./"))
                is_elsewhere = has_cloned or not is_our_folder
            elif words[:2] == ["git", "clone"]:
                has_cloned = True
            elif words[0] in _MANAGERS and words[1:2] in (["create"], ["init"]):
                is_elsewhere = True
            elif not is_elsewhere:
                yield Command(words, line, piece.aside)


def _split(piece: Piece) -> Iterator[tuple[list[str], int]]:
    """The words and line of each command in a script, less its output, quoted text, comments and variables."""
    has_prompts = re.search(r"^\$ ", piece.text, re.M)
    for number, line in enumerate(piece.text.split("\n"), piece.line):
        if has_prompts and not line.startswith("$ "):
            continue
        unquoted = re.sub(r""""[^"]*"|'[^']*'""", "''", line.removeprefix("$ "))
        for command in re.split(r"&&|[;|]", re.sub(r"(?:^|\s)#.*", "", unquoted)):
            words = re.sub(r"^\s*(?:(?:[A-Z_]+=\S*|sudo)\s+)*", "", command).split()
            if words:
                yield words, number


def _makefiles(repository: Repository) -> list[str]:
    return sorted(path for path in repository.files if posixpath.basename(path) in _MAKEFILES or path.endswith(".mk"))


def _make_targets(repository: Repository) -> list[str] | None:
    """Patterns for every target, or None where they cannot all be known."""
    patterns = []
    for path in _makefiles(repository):
        text = repository.text(path)
        if text is None:
            return None
        text = text.replace("\\\n", " ")
        for included in " ".join(re.findall(r"^include +(.*)", text, re.M)).split():
            if not (included.endswith(".mk") and repository.ending_in(included)):
                return None
        text = re.sub(r"\$[({][^)}\n]*[)}]|%", "*", text)
        for rule in re.findall(r"^([^\s#:=][^#:=\n]*):(?!:?=)", text, re.M):
            patterns += rule.split()
    return patterns


def _targets_in(words: list[str]) -> list[str]:
    """The targets that a command asks of this repository's Makefile."""
    if words[0] != "make" or _PROSE.intersection(words):
        return []
    if any(re.match("-[Cf]|--(?:dir|file)", word) for word in words):
        return []
    before_redirection = re.split(r"[<>]", " ".join(words[1:]))[0]
    return [word for word in before_redirection.split() if _NAME.fullmatch(word) and not word.isdigit()]


def _script_in(words: list[str]) -> str:
    """The package script that a command needs, or ""."""
    if len(words) < 2:
        return ""
    tool, first, *rest = words
    if tool == "npm" and first == "test":
        return first
    if "--if-present" in words:
        return ""
    if tool in _MANAGERS and first in ("run", "run-script"):
        return rest[0] if rest else ""
    if tool in _NO_SCRIPT and not _NO_SCRIPT[tool].fullmatch(first):
        return first
    return ""


def _programs(package: str) -> set[str]:
    """What a package's program may be called: `@nestjs/cli` has `nest`, and `@changesets/cli` has `changeset`."""
    parts = package.lstrip("@").partition("@")[0].split("/")
    short = [re.sub(r"(?:-cli|-tools|js|s)$", "", part) for part in parts]
    return {*parts, *short, "-".join(short), *_PROGRAMS.get(package, ())}


def _was_removed(repository: Repository, page: Page, line: int, name: str, rule: str, files: list[str]) -> bool:
    """Whether an instructions file still names a script or target that one of these files once defined by `rule`."""
    if not is_instructions(page.path):
        return False
    last_seen = repository.last_defined(rule, files)
    return bool(last_seen) and is_outdated(repository, page, line, name, last_seen, is_sure=True)


def _dead_targets(repository: Repository, page: Page, found: list[Command], known: list[str]) -> Iterator[Finding]:
    has_makefile = not repository.files.isdisjoint(_MAKEFILES)
    for words, line, aside in found:
        for target in _targets_in(words):
            if any(fnmatchcase(target, pattern) for pattern in known):
                continue
            is_stated = has_makefile and not aside
            rule = rf"^(?:[^\s#:=][^#:=\n]* )?{re.escape(target)}(?: [^#:=\n]*)?:(?!:?=)"
            if is_stated or _was_removed(repository, page, line, target, rule, [*_MAKEFILES, *_makefiles(repository)]):
                yield Finding("DEAD_COMMAND", "error", f"no Makefile has the target {target}", page.path, line)


class _Scripts:
    """What the packages can run. Those of every package count, since a page seldom says where to stand."""

    def __init__(self, repository: Repository) -> None:
        self.repository = repository
        self.scripts: set[str] = set()
        self.programs: set[str] = set()
        for manifest in repository.manifests:
            self.scripts.update(manifest.scripts)
            self.programs.update(manifest.programs)
            for dependency in manifest.dependencies:
                self.programs.update(_programs(dependency.name))

    def _is_installed(self, program: str) -> bool:
        folders = [manifest.folder for manifest in self.repository.manifests]
        return any(self.repository.has(posixpath.join(folder, "node_modules/.bin", program)) for folder in folders)

    def dead(self, page: Page, found: list[Command]) -> Iterator[Finding]:
        repository, programs = self.repository, set(self.programs)
        files = [manifest.path for manifest in repository.manifests if manifest.path.endswith("package.json")]
        for words, line, aside in found:
            if words[1:2] in (["add"], ["install"], ["i"]):  # The page has its reader install these first.
                programs.update(*map(_programs, words[2:]))
            script = _script_in(words)
            if not _NAME.fullmatch(script) or script in self.scripts:
                continue
            rule = f'"{script}": *"'
            if re.search(rule, repository.text(page.path) or ""):  # The reader is to write it.
                continue
            # All but npm also run a dependency's program.
            if words[0] != "npm" and (script in programs or self._is_installed(script)):
                continue
            if not aside or _was_removed(repository, page, line, script, rule, files):
                yield Finding("DEAD_COMMAND", "error", f"no package.json has the script {script}", page.path, line)


def dead_commands(repository: Repository) -> Iterator[Finding]:
    """The scripts and targets that pages name and the repository does not define."""
    targets = _make_targets(repository)
    scripts = _Scripts(repository)
    has_scripts = repository.can_judge("package.json")
    for page in repository.pages:
        found = list(commands(repository, page))
        if has_scripts:
            yield from scripts.dead(page, found)
        if targets is not None:
            yield from _dead_targets(repository, page, found, targets)
