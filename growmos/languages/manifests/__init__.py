"""Reads what manifests declare, with a module for each ecosystem. No manifest is ever run."""

import posixpath
import re
from functools import cache

from growmos.languages.manifests import cargo, compose, composer, dotnet, go, gradle, maven, npm, python, ruby, swift
from growmos.languages.manifests.manifest import Kind, Manifest, Source, Texts, package_key, table

__all__ = ["NAMES", "Manifest", "is_manifest", "package_key", "read_manifest", "table"]

# Manifests that list all of a project's packages as plain data. In a folder with several, these name the project.
NAMES = ("package.json", "pyproject.toml", "Cargo.toml", "go.mod")
_KINDS: list[Kind] = [
    kind
    for ecosystem in (npm, python, cargo, go, ruby, maven, gradle, dotnet, composer, swift, compose)
    for kind in ecosystem.KINDS
]


@cache
def _name_pattern() -> re.Pattern[str]:
    """Return one pattern with a group for each kind. It ignores case, since npm may take Package.json too."""
    return re.compile("|".join(f"({kind.pattern or re.escape(kind.name)})" for kind in _KINDS), re.I)


def _kind(path: str) -> Kind | None:
    folder, name = posixpath.split(path)
    found = _name_pattern().fullmatch(name) or _name_pattern().fullmatch(f"{posixpath.basename(folder)}/{name}")
    if not found or not found.lastindex:
        return None
    return _KINDS[found.lastindex - 1]


def is_manifest(path: str) -> bool:
    return _kind(path) is not None


def read_manifest(path: str, text: str, others: Texts = lambda path: None) -> Manifest:
    """Parse a manifest. `others` gives the text of other files that it refers to, such as Gradle's catalog."""
    kind = _kind(path)
    assert kind
    source = Source(path, text, others)
    return kind.read(source)._replace(kind=kind.name, ecosystem=kind.ecosystem, faults=tuple(source.faults))
