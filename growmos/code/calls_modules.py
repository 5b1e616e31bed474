"""Which of the repository's files an import names. Another project's module has none."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from functools import cache

from growmos.code.index import Index
from growmos.documents.shelf import inside
from growmos.symbols.languages import family_of

_SCRIPT_ENDINGS = [stem + end for stem in (".", "/index.") for end in ("ts", "tsx", "js", "jsx", "mts", "mjs", "cjs")]


def _folders_above(path: str) -> list[str]:
    """Nearest first, each with its closing slash; the root is empty."""
    return [path[: slash.end()] for slash in re.finditer("^|/", path)][::-1]


class Modules:
    def __init__(self, index: Index) -> None:
        self.index = index
        self.folders: dict[str, list[str]] = defaultdict(list)
        for path in index.paths:
            self.folders[path[: path.rfind("/") + 1]].append(path)
        self.files = cache(self._files)

    def _first(self, candidates: Iterable[str]) -> tuple[str, ...]:
        return next(((path,) for path in candidates if path in self.index.paths), ())

    def _files(self, path: str, module: str) -> tuple[str, ...]:
        finders = {"python": self._python, "script": self._script, "rust": self._rust, "go": self._go}
        return finders[family_of(path) or ""](path, module)

    def package(self, folder: str) -> tuple[str, ...]:
        return tuple(path for path in self.folders.get(folder, ()) if path.endswith(".go"))

    def _python(self, path: str, module: str) -> tuple[str, ...]:
        above, bare = _folders_above(path), module.lstrip(".")
        if dots := len(module) - len(bare):
            roots = above[dots - 1 : dots]
        else:
            roots = [f"{each}{src}" for each in above for src in ("", "src/", "lib/")]
            roots = [root for root in roots if f"{root}__init__.py" not in self.index.paths]
        stem = bare.replace(".", "/")
        endings = [f"{stem}.py", f"{stem}/__init__.py", f"{stem}.pyi"] if stem else ["__init__.py"]
        return self._first(root + ending for root in roots for ending in endings)

    def _script(self, path: str, module: str) -> tuple[str, ...]:
        if module.startswith("."):
            bases = [posixpath.normpath(posixpath.join(posixpath.dirname(path), module))]
        elif module.startswith(("@/", "~/")):  # by custom, the project's own source folder
            bases = [f"{folder}{src}{module[2:]}" for folder in _folders_above(path) for src in ("src/", "")]
        else:
            return ()
        stems = [re.sub(r"\.[cm]?jsx?$", "", base) for base in bases]
        return self._first([*bases, *((stem + end).removeprefix("./") for stem in stems for end in _SCRIPT_ENDINGS)])

    def _rust(self, path: str, module: str) -> tuple[str, ...]:
        def file_of(stem: str) -> tuple[str, ...]:
            ends = [f"{stem}.rs", *(posixpath.join(stem, name) for name in ("mod.rs", "lib.rs", "main.rs"))]
            return self._first(ends)

        first, *rest = module.split("::")
        here = re.sub(r"(^|/)(mod|lib|main)\.rs$|\.rs$", "", path)
        if first == "crate":
            root = self._first(folder + name for folder in _folders_above(path) for name in ("lib.rs", "main.rs"))
            here = posixpath.dirname(root[0] if root else path)
        elif first in ("self", "super") or file_of(posixpath.join(here, first)):
            rest.insert(0, first)
        else:  # another crate of the workspace
            crates = (each for each in self.folders if f"/{each}".replace("-", "_").endswith(f"/{first}/src/"))
            here = next(crates, "").rstrip("/")
            if not here:
                return ()
        for part in rest:
            here = (
                posixpath.dirname(here) if part == "super" else here if part == "self" else posixpath.join(here, part)
            )
        return file_of(here)

    def _go(self, path: str, module: str) -> tuple[str, ...]:
        for folder in _folders_above(path):
            manifest = inside(self.index.root, f"{folder}go.mod")
            with suppress(OSError):
                name = manifest and re.search(r'(?m)^module\s+"?([^\s"]+)', manifest.read_text("utf-8-sig", "replace"))
                if name and f"{module}/".startswith(f"{name[1]}/"):
                    return self.package(folder + f"{module}/".removeprefix(f"{name[1]}/"))
        return ()
