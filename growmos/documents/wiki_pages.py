"""Reads and writes the wiki's pages."""

import os
import re
from pathlib import Path, PurePosixPath
from typing import Any

import msgspec

from growmos.base import inputs, limits
from growmos.base.errors import GrowmosError
from growmos.base.files import inside
from growmos.base.store import Store
from growmos.base.text import squeezed
from growmos.formats import front_matter
from growmos.formats.unfilled import ROUTER, WIKI, is_unfilled

_KEYS = ("name", "description", "triggers", "edges", "anchors", "last_updated", "grounds_to")


class Page(msgspec.Struct):
    """A wiki page. `front` is its front matter, and `unfilled` says that it is still an empty template."""

    ref: str
    front: dict[Any, Any]
    body: str
    unfilled: bool

    @property
    def name(self) -> str:
        return " ".join(self.strings("name")) or PurePosixPath(self.ref).stem

    @property
    def description(self) -> str:
        return " ".join(self.strings("description"))

    def strings(self, key: str) -> list[str]:
        """A field as a list, whether one value was written or several."""
        value = self.front.get(key)
        values = value if isinstance(value, list) else [value]
        return [squeezed(str(each)) for each in values if isinstance(each, str | int | float)]


def parse_page(ref: str, text: str) -> Page:
    """Split a page into its front matter and body. Refuses front matter that is not a YAML mapping."""
    head, body, _ = front_matter.part(text)
    hint = "correct the lines between the two `---`"
    front = inputs.parse_yaml(head, ref, text.partition("---")[0].count("\n") + 2, hint) or {}
    if not isinstance(front, dict):
        raise GrowmosError(f"{ref}: the front matter is not a list of `key: value`", hint)
    return Page(ref, {_normalize_key(key, front): value for key, value in front.items()}, body, is_unfilled(ref, text))


def _normalize_key(key: object, front: dict[Any, Any]) -> object:
    """`Last updated` is `last_updated`. Keys that mean nothing here stay as they are."""
    plain = re.sub(r"[ -]", "_", str(key).lower())
    return plain if plain in _KEYS and plain not in front else key


def page_text(front: dict[Any, Any], body: str) -> str:
    """Return the text of a page with this front matter and body."""
    import yaml

    head = yaml.safe_dump(front, sort_keys=False, allow_unicode=True, width=120) if front else ""
    return f"---\n{head}---\n\n{body.strip(chr(10))}\n"


def safe_path(store: Store, ref: str) -> Path:
    """Return the file's path. Refuses a link that leads out of the repository."""
    path = inside(store.root, ref)
    if path is None:
        raise GrowmosError(f"{ref} leads out of the repository", "replace the link with a file or folder")
    return path


def read_text(store: Store, ref: str) -> str:
    return inputs.read_text(safe_path(store, ref), limits.DOCUMENT_BYTES, ref)


def page_refs(store: Store) -> list[str]:
    """Every page but the router."""
    paths = (path for path in (store.root / WIKI).rglob("*") if path.suffix.lower() == ".md" and os.path.isfile(path))
    return sorted({path.relative_to(store.root).as_posix() for path in paths} - {ROUTER})


def read_pages(store: Store) -> list[Page]:
    """Return the readable pages. One with broken front matter gets a warning, and is read without it."""
    pages = []
    for ref in page_refs(store):
        text = None
        try:
            text = read_text(store, ref)
            pages.append(parse_page(ref, text))
        except GrowmosError as error:
            store.warn(f"{error.message} ({error.hint})")
            if text is not None:
                pages.append(Page(ref, {}, front_matter.part(text).body, unfilled=False))
    return pages


def require_wiki(store: Store) -> None:
    if not (store.root / WIKI).is_dir():
        raise GrowmosError(f"there is no wiki in {WIKI}", "run `growmos wiki init`")
