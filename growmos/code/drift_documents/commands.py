"""The package scripts and make targets that pages tell their readers to run."""

import re
from collections.abc import Iterator
from fnmatch import fnmatchcase

from growmos.code.drift_documents.pages import Page
from growmos.code.drift_documents.repository import Repository
from growmos.code.findings import Finding

_NAME = re.compile(r"[a-z0-9][\w:-]*")
_MAKEFILE = re.compile(r"(?:^|/)(?:GNUmakefile|[Mm]akefile)$")
_PROSE = {"sure", "a", "an", "the", "it", "target"}


def commands(repository: Repository, page: Page) -> Iterator[tuple[list[str], int]]:
    """The words and line of each command that is meant to be run in this repository."""
    for piece in (*page.code, *page.scripts):
        prompted = re.search(r"^\$ ", piece.text, re.M)
        elsewhere = cloned = False
        for offset, line in enumerate([] if piece.aside else piece.text.split("\n")):
            if prompted and not line.startswith("$ "):
                continue
            line = re.sub(r""""[^"]*"|'[^']*'""", "''", line.removeprefix("$ "))
            for command in re.split(r"&&|[;|]", re.sub(r"(?:^|\s)#.*", "", line)):
                words = re.sub(r"^\s*(?:(?:[A-Z_]+=\S*|sudo)\s+)*", "", command).split()
                if words[:1] == ["cd"]:
                    elsewhere = cloned or not (words[1:] and repository.ending_in(words[1].strip("./")))
                elif words[:2] == ["git", "clone"]:
                    cloned = True
                elif words[1:2] in (["create"], ["init"]) and words[0] in ("npm", "pnpm", "yarn", "bun"):
                    elsewhere = True
                elif words and not elsewhere:
                    yield words, piece.line + offset


def _make_targets(repository: Repository) -> list[str] | None:
    """Patterns for every target, or None where they cannot all be known."""
    if not any(_MAKEFILE.search(path) and "/" not in path for path in repository.files):
        return None
    patterns = []
    for path in repository.files:
        if _MAKEFILE.search(path) or path.endswith(".mk"):
            text = (repository.text(path) or "").replace("\\\n", " ")
            for included in " ".join(re.findall(r"^include +(.*)", text, re.M)).split():
                if not (included.endswith(".mk") and repository.ending_in(included)):
                    return None
            text = re.sub(r"\$[({][^)}\n]*[)}]|%", "*", text)
            for rule in re.findall(r"^([^\s#:=][^#:=\n]*):(?!:?=)", text, re.M):
                patterns += rule.split()
    return patterns


def _script(words: list[str]) -> str | None:
    if words[0] in ("npm", "pnpm", "yarn", "bun") and words[1:2] in (["run"], ["run-script"]):
        return words[2] if words[2:] and "--if-present" not in words else None
    return "test" if words[0] in ("npm", "pnpm", "yarn") and words[1:2] == ["test"] else None


def dead_commands(repository: Repository) -> Iterator[Finding]:
    targets = _make_targets(repository)
    # Those of every package, since a page seldom says where to stand.
    scripts = {script for manifest in repository.manifests for script in manifest.scripts}
    tools = {each.name.rpartition("/")[2] for manifest in repository.manifests for each in manifest.dependencies}
    tools |= {"tsc"} if "typescript" in tools else set()
    has_scripts = repository.can_judge("package.json")
    for page in repository.pages:
        for words, line in commands(repository, page):
            script = _script(words)
            if script and has_scripts and _NAME.fullmatch(script) and script not in scripts:
                # All but npm also run a dependency's program.
                if words[0] == "npm" or script not in tools:
                    yield Finding("DEAD_COMMAND", "error", f"no package.json has the script {script}", page.path, line)
            elif words[0] == "make" and targets is not None and not _PROSE.intersection(words):
                if any(re.match("-[Cf]|--(?:dir|file)", word) for word in words):
                    continue
                for word in re.split(r"[<>]", " ".join(words[1:]))[0].split():
                    if _NAME.fullmatch(word) and not word.isdigit() and not any(fnmatchcase(word, t) for t in targets):
                        yield Finding("DEAD_COMMAND", "error", f"no Makefile has the target {word}", page.path, line)
