"""The libraries and versions that pages name, against the manifests."""

import re
from collections.abc import Container, Iterator
from functools import cached_property
from typing import NamedTuple

from growmos.drift.documents.repository import Repository
from growmos.drift.findings import Finding
from growmos.formats.markdown_page import Page, Passage
from growmos.languages.manifests import NAMES, package_key

_STACK = re.compile(r"\b(?:stack|dependencies|libraries|technolog\w+|built with|requirements)\b", re.I)
_LIBRARIES = re.compile(r"\b(?:libraries|crates)\b[^/]*$|(?:^|/ )(?:key |runtime |dev\w* )?dependencies$", re.I)
_NAME = r"(?:@[\w.-]+/)?[A-Za-z][\w.-]*"
_VERSIONED = re.compile(
    rf"(?<![\w./-])({_NAME})(?:@| \(?|==)[v^~]?(\d{{1,4}}(?:\.\d{{1,6}})*)(?![\w%-]|[.,]\d|\.[^x\s])"
    r"(\+| or (?:later|newer|higher|above))?"
)

# Standards that share a package's name, with the versions that they have.
_STANDARD = re.compile(
    r"(?:uuid \(?v[1-8]|uuid [1-8](?= ?\(?(?:ids?|identifiers?)\b)|oauth \(?v?(?:1\.0|2|2\.[01])"
    r"|(?:https?|tls|ssl|html|css|xml|yaml|toml|soap|saml|ldap|snmp|mqtt|amqp|socks|ipv?|openid|oidc|openapi|swagger"
    r"|asyncapi|json-?rpc|json-?api|json-ld|semver|unicode|rss|atom|svg|pdf|webgl|opengl|bluetooth|usb|spdx)"
    r" \(?v?\d+(?:\.\d)?)(?!\.?\d)",
    re.I,
)

Version = tuple[int, ...]


class StatedVersion(NamedTuple):
    """A name that a page gives with a version."""

    name: str
    version: str
    # Whether the version is only a minimum.
    or_later: bool
    line: int


def _version(text: str) -> Version:
    return tuple(map(int, text.split(".")))


def _is_in_stack(page: Page, passage: Passage) -> bool:
    return _STACK.search(f"{page.path} {passage.headings}") is not None


def stated_versions(page: Page) -> Iterator[StatedVersion]:
    """The versions in a page's stack section, or anywhere in a page that is about this repository alone."""
    for passage in page.passages:
        in_stack = _is_in_stack(page, passage)
        if not in_stack and not page.is_internal:
            continue
        for found in _VERSIONED.finditer(passage.text):
            if _STANDARD.match(passage.text, found.start()):
                continue
            # In "retry 3 times" the number is no version.
            if in_stack or found[1][0].isupper() or not re.fullmatch(r"\S+ \d+", found[0]):
                yield StatedVersion(found[1], found[2], bool(found[3]), passage.line)


def _key(name: str, known: Container[str]) -> str:
    """The package that a name means. Prose writes Next.js or NextJS for `next`, while chart.js is a package's name."""
    key = package_key(name)
    return key if key in known else re.sub(r"(?<=\w)-?js$", "", key)


def _allows(versions: str, stated: Version, or_later: bool) -> bool:
    """Whether the stated version's release line fits the range. One that cannot be read allows any."""
    bounds = re.findall(r"([<>=~^!]*)\s*v?(\d{1,9}(?:\.\d{1,9})*)", versions)
    if not bounds or re.search(r"[:/@]| - ", versions):
        return True
    for operator, number in bounds:
        bound = _version(number)
        release_line = 2 if bound[0] == 0 or operator in ("==", "~") else 1
        size = min(len(stated), len(bound), release_line)
        ours, theirs = stated[:size], bound[:size]
        if operator.startswith(">"):
            fits = or_later or ours >= theirs
        elif operator.startswith("<"):
            fits = operator == "<=" or (*stated, 0, 0)[: len(bound)] < bound
        else:
            fits = operator == "!=" or ours == theirs or (or_later and ours < theirs)
        if not fits:
            return False
    return True


class _Packages:
    """The packages that the manifests declare, or once did."""

    def __init__(self, repository: Repository) -> None:
        self.repository = repository
        # For each package, its ranges of versions, each with the manifest that gives it.
        self.ranges: dict[str, list[tuple[str, str]]] = {}
        self.known: set[str] = set()
        for manifest in repository.manifests:
            self.known.add(package_key(manifest.name))
            for dependency in manifest.dependencies:
                ranges = self.ranges.setdefault(package_key(dependency.name), [])
                if dependency.alias:
                    self.known.add(package_key(dependency.alias))
                if dependency.versions:  # `workspace = true` leaves the version to another manifest.
                    ranges.append((dependency.versions, manifest.path))
        for name in [*self.known, *self.ranges]:
            self.known.update([name, *name.lstrip("@").split("/")])

    @cached_property
    def _once_declared(self) -> set[str]:
        removed = "\n".join(text for _, text in self.repository.removals(list(NAMES)))
        entry = rf"""^\s*["']?({_NAME})(?:["']?\s*[:=]\s*[{{"'][\s\d^~<>=v]|[<>=~]=)"""
        return set(map(package_key, re.findall(entry, removed, re.M))) - {"version", "node", "python", "edition"}

    def wrong_versions(self, page: Page) -> Iterator[Finding]:
        for name, version, or_later, line in stated_versions(page):
            ranges = self.ranges.get(_key(name, self.ranges))
            if not ranges:
                continue
            options = "||".join(versions for versions, _ in ranges).split("||")
            if not any(_allows(option, _version(version), or_later) for option in options):
                versions, manifest = ranges[0]
                message = f"says {name} {version}, but {manifest} has {versions}"
                yield Finding("VERSION_MISMATCH", "warning", message, page.path, line)

    def missing(self, page: Page) -> Iterator[Finding]:
        for passage in page.passages:
            lead = re.fullmatch(rf"({_NAME})(?:[ @][v^~]?\d[\w.+]*)?:?", passage.lead)
            if not lead or not _is_in_stack(page, passage):
                continue
            name = lead[1]
            if _key(name, self.known) in self.known or self.repository.ending_in(name):
                continue
            # A stack also lists languages, databases and services, which no manifest has.
            is_library = page.is_internal and name.islower() and _LIBRARIES.search(passage.headings)
            if is_library or _key(name, self._once_declared) in self._once_declared:
                yield Finding("DEPENDENCY_MISSING", "warning", f"no manifest has {name}", page.path, passage.line)


def wrong_dependencies(repository: Repository) -> Iterator[Finding]:
    """The packages and versions in pages that the manifests do not bear out."""
    if not repository.can_judge(*NAMES):
        return
    packages = _Packages(repository)
    for page in repository.pages:
        yield from packages.wrong_versions(page)
        yield from packages.missing(page)
