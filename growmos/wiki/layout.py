"""`wiki init`: creates the pages and the router that links them, and adds them to the `include` setting."""

import os
import posixpath
import re
from urllib.parse import quote

from growmos.base.errors import GrowmosError
from growmos.base.files import matching
from growmos.base.result import Result
from growmos.base.store import Store
from growmos.base.text import counted, listed, one_line
from growmos.documents.wiki_pages import read_pages, read_text, safe_path
from growmos.formats.unfilled import ROUTER, WIKI, without_comments
from growmos.wiki import templates

_INCLUDE_PATTERN = f"/{WIKI}/**/*.md"


class WikiCreated(Result):
    """What `wiki init` did, by page. `included` says whether it changed the `include` setting."""

    created: list[str]
    kept: list[str]
    linked: list[str]
    included: bool
    unfilled: list[str]

    def render(self) -> str:
        lines = [f"✓ wrote {ref}" for ref in self.created]
        if self.kept:
            lines.append(f"✓ kept {counted(len(self.kept), 'page')} that you already have")
        if self.linked and ROUTER not in self.created:
            lines.append(f"✓ {ROUTER} now links {listed(self.linked)}")
        if self.included:
            lines.append(f"✓ added {_INCLUDE_PATTERN} to `include`")
        if self.unfilled:
            lines.append(
                f"Next: growmos next  ({counted(len(self.unfilled), 'page')} to fill, after any documents that wait)"
            )
        return "\n".join(lines)


def include_wiki(store: Store) -> bool:
    """Add the wiki to the `include` setting if it is not covered yet. Returns whether the settings changed."""
    config = store.config()
    samples = [ROUTER, f"{WIKI}/folder/page.md"]
    if matching(config.exclude, samples):
        store.warn(f"`exclude` covers {WIKI}, so its pages do not feed the graph")
    if matching(config.include, samples) == samples:
        return False
    store.save_json(store.config_path, store.saved_settings() | {"include": [*config.include, _INCLUDE_PATTERN]})
    return True


def _escaped(text: str) -> str:
    return re.sub(r"([\\\[\]<`])", r"\\\1", one_line(text, 200))


def _is_linked(router: str, target: str) -> bool:
    spellings = f"{re.escape(target)}|{re.escape(quote(target))}"
    return re.search(rf"\](\(|: )<?(\./)?({spellings})(?![\w./-])", router) is not None


def _append_to_list(router: bytes, items: str) -> bytes:
    """Append list items to the router, with the line ends that it already uses."""
    separator = ""
    if not router.endswith(b"\n"):
        separator += "\n"
    last_line = router.rstrip().rpartition(b"\n")[2]
    if not last_line.startswith(b"- ["):
        separator += "\n"
    added = separator + items
    if b"\r\n" in router:
        added = added.replace("\n", "\r\n")
    return router + added.encode()


def link_pages(store: Store) -> list[str]:
    """Add a line to the router for each page that it does not link yet, and return those pages."""
    path = safe_path(store, ROUTER)
    router = ""
    saved = templates.ROUTER_TEXT.encode()
    if path.exists():
        router = without_comments(read_text(store, ROUTER))
        saved = path.read_bytes()
    items = {}
    for page in read_pages(store):
        target = posixpath.relpath(page.ref, WIKI)
        if _is_linked(router, target):
            continue
        item = f"- [{_escaped(page.name)}]({quote(target)})"
        if page.description:
            item += f": {_escaped(page.description)}"
        items[page.ref] = item + "\n"
    if items or not path.exists():
        store.save(path, _append_to_list(saved, "".join(items.values())))
    return list(items)


def init_wiki(store: Store, mode: str = "code") -> WikiCreated:
    """Create the mode's pages that do not exist yet, and link every page from the router."""
    if mode not in templates.MODES:
        raise GrowmosError(f"no mode is called {mode!r}", f"choose from {', '.join(templates.MODES)}")
    safe_path(store, WIKI)
    included = include_wiki(store)
    texts = {f"{template.name}.md": template.text() for template in templates.MODES[mode]}
    if mode == "agent-memory":
        texts["HEARTBEAT.md"] = templates.HEARTBEAT_TEXT
    created, kept = [], []
    for name, text in texts.items():
        ref = f"{WIKI}/{name}"
        # A wiki that came from mex has the same pages in other places.
        places = (ref, f"{WIKI}/context/{name}", f"{WIKI}/{name.removesuffix('.md')}/INDEX.md")
        present = [place for place in places if os.path.lexists(store.root / place)]
        if present:
            kept.append(present[0])
        else:
            store.save(safe_path(store, ref), text.encode())
            created.append(ref)
    if os.path.lexists(store.root / ROUTER):
        kept.append(ROUTER)
    else:
        created.append(ROUTER)
    linked = link_pages(store)
    unfilled = [page.ref for page in read_pages(store) if page.unfilled]
    return WikiCreated(created, kept, linked, included, unfilled)
