"""Looks up the repository's source files and manifests, so that a language can resolve an import."""

import os
import posixpath
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from growmos.base import inputs, limits
from growmos.base.errors import GrowmosError
from growmos.base.files import inside
from growmos.base.gate import Gate


def folders_above(path: str) -> list[str]:
    """Return the folders above a path, nearest first. Each ends in a slash, and the root is empty."""
    return [path[: slash.end()] for slash in re.finditer("^|/", path)][::-1]


def joined(folder: str, path: str) -> str:
    return posixpath.normpath(posixpath.join(folder, path))


class Projects:
    """The repository's files by folder and by name. Each manifest is read once; `broken` lists the unreadable."""

    def __init__(
        self, root: Path, paths: Collection[str], warn: Callable[[str], None], is_foreign: Callable[[str], bool]
    ) -> None:
        from growmos.languages.manifests import read_manifest, table  # Anchors load the languages, and need none.

        self.root = root
        self.paths = paths
        self.warn = warn
        self.is_foreign = is_foreign
        self.folders: dict[str, list[str]] = defaultdict(list)
        self._by_name: dict[str, list[str]] = defaultdict(list)
        for path in paths:
            name = posixpath.basename(path)
            self.folders[path.removesuffix(name)].append(path)
            self._by_name[name].append(path)
        self.broken: set[str] = set()
        self.exists = cache(lambda path: os.path.isfile(f"{root}/{path}"))
        self.name = cache(lambda path: self._read(path, lambda text: read_manifest(path, text).name) or "")
        self.json = cache(lambda path: table(self._read(path, lambda text: inputs.parse_loose_json(text, path))))
        self.named = cache(self._named)

    def first(self, candidates: Iterable[str]) -> tuple[str, ...]:
        """Return the first candidate that is a file of the repository, as a tuple of one or none."""
        for path in candidates:
            if path in self.paths:
                return (path,)
        return ()

    def ending(self, tail: str) -> list[str]:
        """Return the files whose paths end with these whole parts."""
        return [path for path in self._by_name.get(posixpath.basename(tail), ()) if f"/{path}".endswith(f"/{tail}")]

    def within(self, folder: str, suffixes: tuple[str, ...] | str) -> tuple[str, ...]:
        """Return the files directly in a folder that have one of the suffixes."""
        return tuple(path for path in self.folders.get(folder, ()) if path.endswith(suffixes))

    @cached_property
    def _gate(self) -> Gate:
        return Gate(self.root)

    def _read(self, path: str, parse: Callable[[str], Any]) -> Any:
        real = inside(self.root, path) if self.exists(path) else None
        if not real or self._gate.reason(path):
            return None
        try:
            return parse(inputs.read_text(real, limits.DOCUMENT_BYTES, path))
        except GrowmosError as error:
            self.warn(f"skipped: {error.message} ({error.hint})")
            self.broken.add(path)
            return None

    @cached_property
    def _own_folders(self) -> list[str]:
        every = {above for folder in self.folders for above in folders_above(folder)}
        return sorted((each for each in every if not self.is_foreign(each)), key=lambda each: (each.count("/"), each))

    def _named(self, kind: str, key: Callable[[str], str] = str) -> dict[str, str]:
        """The folders that have a manifest of this kind, by the name in it."""
        names = ((self.name(folder + kind), folder) for folder in reversed(self._own_folders))
        return {key(name): folder for name, folder in names if name}
