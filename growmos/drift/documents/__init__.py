"""Checks what documents say against the repository. Each check stays quiet where the text may mean another project."""

from growmos.drift.documents import commands, dependencies, instructions, links, paths
from growmos.drift.documents.repository import Repository
from growmos.drift.findings import Finding


def document_findings(repository: Repository, *, age_too: bool = True) -> list[Finding]:
    """The faults in the repository's pages, by path and line. `age_too` adds pages that their code has outgrown."""
    checks = [
        paths.missing_paths,
        paths.deleted_paths,
        links.broken_links,
        links.wiki_index,
        commands.dead_commands,
        dependencies.wrong_dependencies,
        instructions.disagreements,
    ]
    if age_too:
        checks.append(paths.stale_pages)
    found = {}
    for check in checks:
        for finding in check(repository):
            found[finding.path, finding.line, finding.code, finding.message] = finding
    return [found[key] for key in sorted(found)]
