"""Which top-level package imports which. One statement is cited for each pair."""

import posixpath
import re
from collections.abc import Iterator, Mapping, Sequence

from growmos.code.harvest.dependencies import project
from growmos.code.harvest.facts import Fact, Thing
from growmos.code.harvest.import_statements import SUFFIXES, Import
from growmos.code.manifests import Manifest, package_key

# Folders that hold packages and are none themselves.
_HOLDERS = {"src", "lib", "internal", "pkg", "cmd", "packages", "apps", "crates", "services"}
_TEST = re.compile(r"(?:^|/)(?:test_[^/]*|conftest\.py)$|[._](?:test|spec|min)\.\w+$")


def is_source(path: str) -> bool:
    return path.endswith(SUFFIXES) and not _TEST.search(path)


class Layout:
    def __init__(self, files: Sequence[str], manifests: Sequence[Manifest]) -> None:
        self.manifests = manifests
        self.projects = {each.folder: each for each in reversed(manifests)}
        self.folders = {path[: slash.start()] for path in files for slash in re.finditer("/", path)}
        self.modules = {posixpath.splitext(path)[0] for path in files} | self.folders

    def _base(self, path: str) -> str:
        while path and path not in self.projects:
            path = posixpath.dirname(path)
        return path

    def package(self, module: str) -> Thing | None:
        """The package of a folder, or of a file without its suffix. Loose files belong to their project."""
        here = self._base(module)
        manifest = self.projects.get(here)
        own = package_key(manifest.name) if manifest else ""
        is_rust = manifest is not None and manifest.kind == "Cargo.toml"
        for part in filter(None, module[len(here) :].split("/")):
            here = posixpath.join(here, part)
            if here not in self.folders:
                if is_rust and part not in ("lib", "main", "build"):
                    return Thing(here, "COMPONENT")
            elif part not in _HOLDERS and package_key(part) != own:
                return Thing(here, "COMPONENT")
        return project(manifest)._replace(description="") if manifest else None

    def resolve(self, path: str, module: str) -> str | None:
        """The file or folder of the repository that an import names."""
        folder, base = posixpath.dirname(path), self._base(path)
        if path.endswith(".py"):
            dots = len(module) - len(module.lstrip("."))
            roots = [posixpath.join(folder, *[".."] * (dots - 1))] if dots else [base, posixpath.join(base, "src")]
            return self._deepest(roots, module[dots:].split("."), bool(dots))
        if path.endswith(".rs"):
            first, *rest = module.split("::")
            if first == "crate":
                return self._deepest([posixpath.join(base, "src")], rest, False)
            return self._sibling("Cargo.toml", first)
        if path.endswith(".go"):
            inside = [
                posixpath.join(each.folder, module[len(each.name) + 1 :]).rstrip("/")
                for each in self.manifests
                if each.kind == "go.mod" and f"{module}/".startswith(f"{each.name}/")
            ]
            return next((each for each in inside if each in self.folders or each in self.projects), None)
        if module.startswith("."):
            target = posixpath.normpath(posixpath.join(folder, module))
            return next((each for each in (target, posixpath.splitext(target)[0]) if each in self.modules), None)
        return self._sibling("package.json", "/".join(module.split("/")[: 1 + module.startswith("@")]))

    def _deepest(self, roots: Sequence[str], parts: Sequence[str], or_root: bool) -> str | None:
        depths = range(len(parts), -1 if or_root else 0, -1)
        tried = (posixpath.normpath(posixpath.join(root, *parts[:depth])) for depth in depths for root in roots)
        return next((each for each in tried if each in self.modules), None)

    def _sibling(self, kind: str, name: str) -> str | None:
        fitting = (each for each in self.manifests if each.kind == kind and package_key(each.name) == package_key(name))
        return next((each.folder for each in fitting if each.name), None)


def import_facts(layout: Layout, imports: Mapping[str, Sequence[Import]]) -> Iterator[tuple[str, Fact]]:
    cited = set()
    for path, statements in imports.items():
        importer = layout.package(posixpath.splitext(path)[0])
        for statement in statements:
            target = layout.resolve(path, statement.module)
            imported = None if target is None else layout.package(target)
            if importer and imported and (importer, imported) not in cited:
                cited.add((importer, imported))
                yield path, Fact(importer, "imports", imported, statement.quote, statement.line)
