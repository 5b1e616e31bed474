"""Puts the data, the style and the scripts into one page that can make no request."""

import base64
import hashlib
import os
from pathlib import Path
from string import Template

import msgspec

from growmos.base.result import Result
from growmos.base.secrets import masked_value
from growmos.base.store import Store
from growmos.base.text import inert_json, one_line
from growmos.explorer.comparison import compared
from growmos.explorer.timeline import with_history

_WEB = Path(__file__).parent / "web"
# In the order in which they depend on each other.
_SCRIPTS = (
    *("dom", "graph", "layout", "scene", "address", "labels", "paint", "gestures"),
    *("rows", "panel", "search", "lists", "timeline", "main"),
)


class Page(Result):
    path: str
    opened: bool = False

    def render(self) -> str:
        return one_line(f"wrote {self.path}{' and opened it' * self.opened}")


def _source(name: str) -> str:
    return (_WEB / name).read_text(encoding="utf-8")


def _allowed(source: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"


def explorer_page(store: Store, *, focus: str | None = None, diff: str | None = None) -> str:
    """The explorer as HTML, opening on the entity `focus`, and coloured by what changed since the ref `diff`."""
    content = with_history(store, focus) if diff is None else compared(store, diff, focus)
    style = _source("style.css")
    script = '"use strict";\n' + "\n".join(_source(f"{name}.js") for name in _SCRIPTS)
    policy = f"default-src 'none'; script-src {_allowed(script)}; style-src {_allowed(style)}"
    return Template(_source("page.html")).substitute(
        policy=f"{policy}; base-uri 'none'; form-action 'none'",
        style=style,
        script=script,
        # Without a "<", no text can end its element or open a comment.
        content=inert_json(msgspec.json.encode(masked_value(content)).decode()).replace("<", "\\u003c"),
    )


def view(
    store: Store, *, focus: str | None = None, diff: str | None = None, out: Path | None = None, launch: bool = False
) -> Page:
    page = explorer_page(store, focus=focus, diff=diff).encode()
    if out is None:
        store.save(path := store.cache / "explorer.html", page, durable=False)
    else:
        (path := Path(os.path.abspath(out))).write_bytes(page)
    if not launch:
        return Page(str(path))
    import webbrowser

    opened = webbrowser.open(path.as_uri())
    if not opened:
        store.warn("found no browser to start: open the file in one")
    return Page(str(path), opened)
