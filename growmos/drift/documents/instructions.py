"""Agent instruction files that tell different agents different things."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import combinations, product

from growmos.drift.documents.commands import commands
from growmos.drift.documents.dependencies import StatedVersion, stated_versions
from growmos.drift.documents.repository import Repository
from growmos.drift.findings import Finding
from growmos.formats import front_matter
from growmos.formats.markdown_page import Page, is_instructions
from growmos.languages.manifests import package_key

_MANAGERS = ({"npm", "pnpm", "yarn", "bun"}, {"uv", "poetry", "pipenv", "pdm"})
_NOT_FOR_THE_PROJECT = {"-g", "--global", "tool", "publish", "view"}
_RUNTIMES = {"node", "node-js", "python", "rust", "go", "java", "ruby", "bun", "deno"}
_AGENT = re.compile(r"claude(?: code)?|gemini(?: cli)?|codex|cursor|windsurf|(?:github )?copilot|agents?", re.I)
_HIDDEN = re.compile(r"(?s)<!-- growmos:start.*?growmos:end -->|<!--.*?-->")


def disagreements(repository: Repository) -> Iterator[Finding]:
    """The conflicts between each two instructions files, or else a line in which two copies differ."""
    pages = [page for page in repository.pages if _is_for_whole_repository(page.path)]
    for first, second in combinations(pages, 2):
        conflicts = [*_other_managers(repository, first, second), *_other_versions(repository, first, second)]
        yield from conflicts or _differing_copies(repository, first, second)


def _is_for_whole_repository(path: str) -> bool:
    # A file in a subfolder speaks for that folder alone.
    return is_instructions(path) and ("/" not in path or path.startswith("."))


def _managers_used(repository: Repository, page: Page, rivals: set[str]) -> dict[str, int]:
    """Those of these package managers that a page runs on the project, each with its last line."""
    used = {}
    for words, line, aside in commands(repository, page):
        is_local = len(words) > 1 and _NOT_FOR_THE_PROJECT.isdisjoint(words)
        if words[0] in rivals and is_local and not aside:
            used[words[0]] = line
    return used


def _other_managers(repository: Repository, first: Page, second: Page) -> Iterator[Finding]:
    for rivals in _MANAGERS:
        theirs = _managers_used(repository, first, rivals)
        ours = _managers_used(repository, second, rivals)
        if theirs and ours and theirs.keys().isdisjoint(ours):
            message = f"uses {min(ours)}, but {first.path} uses {min(theirs)}"
            yield Finding("CROSS_FILE_CONFLICT", "warning", message, second.path, ours[min(ours)])


def _exact_versions(page: Page) -> dict[str, list[StatedVersion]]:
    by_package: dict[str, list[StatedVersion]] = {}
    for stated in stated_versions(page):
        if not stated.or_later:
            by_package.setdefault(package_key(stated.name), []).append(stated)
    return by_package


def _agree(first: StatedVersion, second: StatedVersion) -> bool:
    """Whether one version is the start of the other, as 3 is of 3.12."""
    shorter, longer = sorted([f"{first.version}.", f"{second.version}."], key=len)
    return longer.startswith(shorter)


def _other_versions(repository: Repository, first: Page, second: Page) -> Iterator[Finding]:
    known = set(_RUNTIMES)
    for manifest in repository.manifests:
        known.update(package_key(each.name) for each in manifest.dependencies)
    theirs, ours = _exact_versions(first), _exact_versions(second)
    for package in known.intersection(theirs, ours):
        there, here = theirs[package], ours[package]
        if any(_agree(*pair) for pair in product(here, there)):
            continue
        for stated in here:
            message = f"says {stated.name} {here[0].version}, but {first.path} says {there[0].version}"
            yield Finding("CROSS_FILE_CONFLICT", "error", message, second.path, stated.line)


def _compared_lines(repository: Repository, page: Page) -> tuple[list[int], list[str]]:
    """The numbers and texts of a page's lines, less headings, comments and the names of agents."""
    text = front_matter.part(repository.text(page.path) or "").blanked
    text = _HIDDEN.sub(lambda hidden: "\n" * hidden[0].count("\n"), text)
    numbers, lines = [], []
    for number, saved in enumerate(text.split("\n"), 1):
        line = " ".join(_AGENT.sub("", saved).split())
        if line and not line.startswith("#"):
            numbers.append(number)
            lines.append(line)
    return numbers, lines


def _differing_copies(repository: Repository, first: Page, second: Page) -> Iterator[Finding]:
    """Two files that are mostly the same, with a line that was changed in one. Lines for one agent alone are fine."""
    their_numbers, theirs = _compared_lines(repository, first)
    our_numbers, ours = _compared_lines(repository, second)
    matcher = SequenceMatcher(None, theirs, ours)
    if matcher.ratio() < 0.6:
        return
    for change, there, _, here, _ in matcher.get_opcodes():
        if change == "replace" and SequenceMatcher(None, theirs[there][:500], ours[here][:500]).ratio() > 0.5:
            message = f"is a copy of {first.path}, but differs from its line {their_numbers[there]}"
            yield Finding("TOOL_CONFIG_DRIFT", "warning", message, second.path, our_numbers[here])
            return
