"""Which top-level package imports which. One statement is cited for each pair."""

import posixpath
import re
from collections.abc import Iterable, Iterator, Sequence

from growmos.harvest.dependencies import by_folder, project
from growmos.harvest.facts import Fact, Thing, quotable
from growmos.index.calls_modules import Modules
from growmos.index.symbols import Index
from growmos.languages.grammars import language_of
from growmos.languages.manifests import Manifest, package_key

# Folders that hold packages and are none themselves.
_CONTAINER_FOLDERS = {"src", "lib", "internal", "pkg", "cmd", "packages", "apps", "crates", "services"}


class Layout:
    """Says which top-level package a file or an import belongs to."""

    def __init__(self, files: Sequence[str], manifests: Sequence[Manifest]) -> None:
        self.projects = by_folder(manifests)
        self.folders = {path[: slash.start()] for path in files for slash in re.finditer("/", path)}

    def _project_folder(self, path: str) -> str:
        """Return the folder of the nearest project above a path."""
        while path and path not in self.projects:
            path = posixpath.dirname(path)
        return path

    def package(self, path: str) -> Thing | None:
        """Return a file's top-level package. A file outside any package belongs to its project."""
        here = self._project_folder(path)
        module = posixpath.splitext(path)[0]
        manifest = self.projects.get(here)
        own = package_key(manifest.name) if manifest else ""
        for part in filter(None, module[len(here) :].split("/")):
            here = posixpath.join(here, part)
            if here not in self.folders:
                if manifest and language_of(path).is_package(manifest.kind, part):
                    return Thing(here, "COMPONENT")
            elif part not in _CONTAINER_FOLDERS and package_key(part) != own:
                return Thing(here, "COMPONENT")
        if manifest:
            return project(manifest)._replace(description="")
        return None

    def imported(self, modules: Modules, path: str, module: str, name: str) -> Thing | None:
        """The package that an import names. Another project that is imported by its name counts as a whole."""
        target = modules.deepest(path, module, name)
        package = self.package(target) if target else None
        folder = language_of(path).project(modules.projects, module)
        if folder is None:
            return package
        named_project = self.projects.get(folder.rstrip("/"))
        if not named_project:
            return package
        own_folder = self._project_folder(path)
        if named_project.folder == own_folder:
            # A project that imports its own name reaches one of its parts, and never itself.
            if package and package.name == project(named_project).name:
                return None
            return package
        if target and self._project_folder(target) == own_folder:
            return package
        return project(named_project)._replace(description="")


def import_facts(index: Index, modules: Modules, layout: Layout, paths: Iterable[str]) -> Iterator[tuple[str, Fact]]:
    """Yield one `imports` fact for each pair of packages, with the file whose statement is cited."""
    query = "SELECT module, name, statement, line FROM imports WHERE path = ? AND module <> '' AND statement <> ''"
    cited = set()
    for path in paths:
        importer = layout.package(path)
        for module, name, statement, line in index.db.execute(f"{query} ORDER BY rowid", [path]):
            imported = layout.imported(modules, path, module, name)
            if importer and imported and (importer, imported) not in cited:
                cited.add((importer, imported))
                yield path, Fact(importer, "imports", imported, quotable(statement), line)
