"""Cargo.toml."""

import posixpath
from collections.abc import Iterator
from functools import lru_cache

from growmos.base.errors import GrowmosError
from growmos.languages.manifests.manifest import Kind, Manifest, Source, string, table

_USES = {"dependencies": "runtime", "dev-dependencies": "development", "build-dependencies": "development"}


def _read(source: Source) -> Manifest:
    data = source.toml()
    package = source.table(data, "package")
    found = list(source.keyed("workspace.dependencies", source.table(data, "workspace", "dependencies"), "shared"))
    for holder in (data, *source.table(data, "target").values()):
        for key, use in _USES.items():
            entries = dict(source.table(holder, key))
            for name, spec in entries.items():
                if table(spec).get("workspace"):
                    entries[name] = spec | {"package": _workspace_package(source, package, name)}
            found += source.keyed(key, entries, use)
    return Manifest(source.path, source.string(package, "name"), string(package.get("description")), found)


def _workspace_package(source: Source, package: dict[str, object], name: str) -> str:
    """Return the package behind an inherited dependency, which the workspace may have renamed."""
    for text in _possible_roots(source, string(package.get("workspace"))):
        workspace = _workspace(text)
        if workspace is not None:
            return string(table(workspace, "dependencies", name).get("package")) or name
    return name


def _possible_roots(source: Source, named: str) -> Iterator[str]:
    """Yield each manifest's text that may be the workspace's root: the named one, or those above, nearest first."""
    yield source.text
    if named:
        yield source.others(posixpath.normpath(posixpath.join(source.folder, named, "Cargo.toml"))) or ""
        return
    folder = source.folder
    while folder.strip("/"):
        folder = posixpath.dirname(folder)
        yield source.others(posixpath.join(folder, "Cargo.toml")) or ""


@lru_cache(16)
def _workspace(text: str) -> object:
    """Return a manifest's `[workspace]` table, if it has one."""
    try:
        return Source("Cargo.toml", text, lambda path: None).toml().get("workspace")
    except GrowmosError:  # It is reported where that manifest is read.
        return None


KINDS = [Kind("Cargo.toml", "cargo", _read)]
