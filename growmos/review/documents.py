"""What a change breaks in documents, and which decision records name its files."""

import posixpath
import re
from collections import Counter
from collections.abc import Iterator

from growmos.base.gate import readable_files
from growmos.drift.documents import document_findings
from growmos.drift.documents.repository import Repository
from growmos.formats.decision_records import headings_of, record_key
from growmos.formats.markdown_page import is_instructions
from growmos.formats.sections import format_of
from growmos.graph import standing
from growmos.languages.manifests import is_manifest
from growmos.review.baseline import Baseline
from growmos.review.change import Change
from growmos.review.findings import Finding
from growmos.review.report import Related

_MAKEFILE = re.compile(r"makefile$|\.mk$", re.I)


def _names_at_risk(change: Change) -> set[str]:
    """The names by which a page could refer to something that the change removes or rewrites."""
    paths = [*change.removed, *filter(format_of, change.files)]
    paths += [folder for folder in change.touched if not (change.store.root / folder).exists()]
    names = map(posixpath.basename, paths)
    return {name.partition(".")[0] or name for name in names}


def broken_documents(change: Change, before: Baseline) -> Iterator[Finding]:
    """The faults in documents that are new. Only pages that changed, or could name what did, are read again."""
    if not change.files:
        return
    concerns_all = any(is_manifest(path) or _MAKEFILE.search(path) for path in change.files)
    names = _names_at_risk(change)

    def concerns(path: str, text: str) -> bool:
        return concerns_all or path in change.touched or is_instructions(path) or any(name in text for name in names)

    # A page that moves takes its faults along, though a link from it may then be spelled otherwise.
    moved = set(change.renamed.values())
    known: Counter[tuple[str, str, str]] = Counter()
    for fault in before.documents:
        known[fault.path, fault.code, "" if fault.path in moved else fault.message] += 1
    for fault in document_findings(Repository(change.store, concerns), age_too=False):
        key = fault.path, fault.code, fault.message
        if fault.path in change.renamed:
            key = change.renamed[fault.path], fault.code, ""
        known[key] -= 1
        if known[key] < 0:
            yield Finding(fault.code, fault.severity, fault.message, fault.path, fault.line)


def related_decisions(change: Change) -> Iterator[Related]:
    """The decision records in force that name a changed file by its path."""
    for path in readable_files(change.store.root):
        if not record_key(path) or path in change.touched:
            continue
        document = change.now.shelf.get(path)
        if document is None:
            continue
        words = {word.strip("./") for word in re.findall(r"[\w./-]+", document.text)}
        named = sorted(words.intersection(change.files))
        if named and not standing.of_passage(document):
            title = next((heading.title for heading in headings_of(document.ref, document.text)), document.ref)
            yield Related(document.ref, title, named, "decision", [])
