"""The libraries and versions that pages name, against the manifests."""

import re
from collections import defaultdict
from collections.abc import Container, Iterator
from functools import cache

from growmos.commits.history import History
from growmos.drift.documents.repository import Repository
from growmos.drift.findings import Finding
from growmos.formats.markdown_page import Page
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


def _version(text: str) -> Version:
    return tuple(map(int, text.split(".")))


def stated_versions(page: Page) -> Iterator[tuple[str, str, bool, int]]:
    """Each name with a version after it, whether that is only a minimum, and the line."""
    for passage in page.passages:
        in_stack = _STACK.search(f"{page.path} {passage.headings}")
        for found in _VERSIONED.finditer(passage.text) if in_stack or page.is_internal else ():
            if _STANDARD.match(passage.text, found.start()):
                continue
            # In "retry 3 times" the number is no version.
            if in_stack or found[1][0].isupper() or not re.fullmatch(r"\S+ \d+", found[0]):
                yield found[1], found[2], bool(found[3]), passage.line


def _key(name: str, known: Container[str]) -> str:
    """Prose writes Next.js or NextJS for the package `next`, while chart.js is a package's own name."""
    key = package_key(name)
    return key if key in known else re.sub(r"(?<=\w)-?js$", "", key)


def _allows(versions: str, stated: Version, or_later: bool) -> bool:
    """Whether the stated version's release line fits the range. One that cannot be read allows any."""
    bounds = re.findall(r"([<>=~^!]*)\s*v?(\d{1,9}(?:\.\d{1,9})*)", versions)
    if not bounds or re.search(r"[:/@]| - ", versions):
        return True
    for operator, number in bounds:
        bound = _version(number)
        size = min(len(stated), len(bound), 2 if bound[0] == 0 or operator in ("==", "~") else 1)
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


def wrong_dependencies(repository: Repository) -> Iterator[Finding]:
    if not repository.can_judge(*NAMES):
        return
    declared = defaultdict(list)
    for manifest in repository.manifests:
        for each in manifest.dependencies:
            declared[package_key(each.name)].append((each.versions, manifest.path))
    known = {*declared, *(package_key(manifest.name) for manifest in repository.manifests)}
    known |= {part for name in known for part in name.lstrip("@").split("/")}

    @cache
    def once_declared() -> set[str]:
        history = History(repository.store, repository.commit)
        commits = [commit.id for commit in history.select("-500", paths=list(NAMES))]
        hunks = (hunk for each in history.hunks(commits, list(NAMES)).values() for hunk in each)
        removed = "\n".join(line for hunk in hunks for line in hunk.removed)
        entry = rf"""^\s*["']?({_NAME})(?:["']?\s*[:=]\s*[{{"'][\s\d^~<>=v]|[<>=~]=)"""
        return set(map(package_key, re.findall(entry, removed, re.M))) - {"version", "node", "python", "edition"}

    for page in repository.pages:
        for name, version, or_later, line in stated_versions(page):
            # `workspace = true` leaves the version to another manifest.
            ranges = [each for each in declared.get(_key(name, declared), []) if each[0]]
            options = [option for versions, _ in ranges for option in versions.split("||")]
            if ranges and not any(_allows(option, _version(version), or_later) for option in options):
                message = f"says {name} {version}, but {ranges[0][1]} has {ranges[0][0]}"
                yield Finding("VERSION_MISMATCH", "warning", message, page.path, line)
        for passage in page.passages:
            lead = re.fullmatch(rf"({_NAME})(?:[ @][v^~]?\d[\w.+]*)?:?", passage.lead)
            if not lead or _key(lead[1], known) in known or not _STACK.search(f"{page.path} {passage.headings}"):
                continue
            # A stack also lists languages, databases and services, which no manifest has.
            is_library = page.is_internal and lead[1].islower() and _LIBRARIES.search(passage.headings)
            if not repository.ending_in(lead[1]) and (is_library or _key(lead[1], once_declared()) in once_declared()):
                yield Finding("DEPENDENCY_MISSING", "warning", f"no manifest has {lead[1]}", page.path, passage.line)
