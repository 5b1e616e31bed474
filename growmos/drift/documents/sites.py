"""Where a documentation site's generator would find what a link names."""

import posixpath
import re
from functools import cached_property
from pathlib import PurePosixPath

from growmos.base.paths import folders_of
from growmos.drift.documents.repository import Repository
from growmos.formats import front_matter
from growmos.formats.markdown_page import Page
from growmos.formats.sections import format_of

_GENERATOR = re.compile(
    r"(?:^|/)(?:(?:docusaurus|astro|next|vuepress)\.config\.\w+|mkdocs\.ya?ml|_config\.ya?ml|hugo\.\w+|antora\.yml"
    r"|book\.toml|(?:docs|mint)\.json|\.vi?[tu]epress/.*)$"
)
_ADDRESS = re.compile(r"""^(?:slug|id|permalink|url): *["']?([^\s"']+)""", re.M)


def _last_part(address: str) -> str:
    """An address's last part, without its suffix or the number that only orders a sidebar."""
    return re.sub(r"^\d+[-_.]|\.(?:html|mdx?)$", "", posixpath.basename(address.rstrip("/")))


class Sites:
    """The documentation sites that the repository's pages may be part of."""

    def __init__(self, repository: Repository) -> None:
        self.repository = repository

    @cached_property
    def _has_generator(self) -> bool:
        return any(map(_GENERATOR.search, self.repository.files))

    @cached_property
    def _addresses(self) -> set[str]:
        """The last part of each page's address. What stands before it is up to the site's settings."""
        found = set()
        for path in self.repository.files:
            if path.lower().endswith((".md", ".mdx")):
                found.update(_ADDRESS.findall(front_matter.part(self.repository.text(path) or "").yaml))
            if format_of(path):
                place = PurePosixPath(path)
                found.add(place.parent.name if place.stem.lower() in ("index", "_index", "readme") else place.stem)
        return set(map(_last_part, found))

    def serves(self, page: Page, link: str) -> bool:
        """Whether a link that leads to no file from the page's folder may still work on the site."""
        if "/" not in page.path or page.is_internal:
            return False
        if not (self._has_generator or front_matter.part(self.repository.text(page.path) or "").head):
            return False
        path = re.split(r"[#?]", link)[0]
        if posixpath.splitext(path.rstrip("/"))[1] in ("", ".html"):
            return _last_part(path) in self._addresses
        # Generators also look from the root of their content, and serve a page as a folder of its own.
        bases = []
        if not path.startswith("."):
            bases += folders_of(page.path)
        if not format_of(path):
            bases.append(posixpath.splitext(page.path)[0])
        return any(self.repository.has(posixpath.normpath(f"{base}/{path}")) for base in bases)
