"""Which of the repository's files an import names. Another project's module has none."""

from collections.abc import Callable, Collection
from functools import cache
from pathlib import Path

from growmos.languages.grammars import language_of
from growmos.languages.projects import Projects
from growmos.languages.roles import is_foreign


class Modules:
    """Resolves imports to the repository's files."""

    def __init__(self, root: Path, paths: Collection[str], warn: Callable[[str], None]) -> None:
        self.projects = Projects(root, paths, warn, is_foreign)
        self.files = cache(self._files)

    def _files(self, path: str, module: str) -> tuple[str, ...]:
        return language_of(path).files(self.projects, path, module)

    def deepest(self, path: str, module: str, name: str) -> str | None:
        """The file that an import reaches, where the name may be a module too and the module a type."""
        language = language_of(path)
        joint = language.joint
        if joint and name:
            module = language.below(module, name)
        while module:
            if files := self.files(path, module) or language.loose_files(self.projects, path, module):
                return files[0]
            if not joint or joint not in module.lstrip("."):
                break
            module = module.rpartition(joint)[0]
        return None
