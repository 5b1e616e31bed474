"""Puts the data, the style and the scripts into one page that can make no request."""

import base64
import hashlib
import os
from collections.abc import Sequence
from pathlib import Path
from string import Template

import msgspec

from growmos.base.result import Result
from growmos.base.secrets import masked_value
from growmos.base.store import Store
from growmos.base.text import inert_json, one_line
from growmos.explorer.comparison import compared
from growmos.explorer.content import Content, Lesson
from growmos.explorer.lessons import paths_stood_for
from growmos.explorer.timeline import with_history
from growmos.projections.snapshots import snapshot

_WEB = Path(__file__).parent / "web"
# In the order in which they depend on each other.
_SCRIPTS = (
    *("dom", "graph", "standing", "layout", "scene", "address", "labels", "paint", "gestures"),
    *("rows", "remedies", "lesson", "panel", "search", "filters", "lists", "timeline", "main"),
)


class Page(Result):
    """Where the page was written, and whether a browser was started."""

    path: str
    opened: bool = False

    def render(self) -> str:
        if self.opened:
            return one_line(f"wrote {self.path} and opened it")
        return one_line(f"wrote {self.path}")


def _source(name: str) -> str:
    return (_WEB / name).read_text(encoding="utf-8")


def _policy_hash(source: str) -> str:
    """Return the hash by which the page's policy allows one script or style."""
    digest = hashlib.sha256(source.encode()).digest()
    return f"'sha256-{base64.b64encode(digest).decode()}'"


def _notice_if_too_early(store: Store) -> str:
    """Return a sentence that says so if `--at` is before the log's first event, or else ""."""
    if store.at is None or snapshot(store).value("SELECT 1 FROM log LIMIT 1"):
        return ""
    first = snapshot(store.replace(at=None)).value("SELECT min(written_at) FROM log")
    if first is None:
        return ""
    return f"Nothing was recorded yet at {store.at}. The first event is from {first[:10]}."


def _content(store: Store, focus: str | None, diff: str | None, repos: Sequence[str]) -> Content:
    if repos:
        from growmos.explorer.repositories import across_repositories

        content = across_repositories(store, repos, focus)
    elif diff is not None:
        content = compared(store, diff, focus)
    else:
        content = with_history(store, focus)
    rows = list(content.rows)
    for moment in content.moments:
        rows += moment.step.rows
    content.stands_for = paths_stood_for(store.root, [row for row in rows if isinstance(row, Lesson)])
    content.notice = _notice_if_too_early(store)
    if content.notice:
        store.warn(content.notice)
    return content


def explorer_page(store: Store, *, focus: str | None = None, diff: str | None = None, repos: Sequence[str] = ()) -> str:
    """Return the explorer as HTML.

    It opens on the entity `focus`, shows what changed since the ref `diff`, or joins the repositories `repos`.
    """
    encoded = msgspec.json.encode(masked_value(_content(store, focus, diff, repos))).decode()
    style = _source("style.css")
    script = '"use strict";\n' + "\n".join(_source(f"{name}.js") for name in _SCRIPTS)
    policy = f"default-src 'none'; script-src {_policy_hash(script)}; style-src {_policy_hash(style)}"
    return Template(_source("page.html")).substitute(
        policy=f"{policy}; base-uri 'none'; form-action 'none'",
        style=style,
        script=script,
        # Without a "<", no text can end its element or open a comment.
        content=inert_json(encoded).replace("<", "\\u003c"),
    )


def view(
    store: Store,
    *,
    focus: str | None = None,
    diff: str | None = None,
    repos: Sequence[str] = (),
    out: Path | None = None,
    launch: bool = False,
) -> Page:
    """Write the explorer to `out`, or into the cache. With `launch`, open it in the user's browser."""
    page = explorer_page(store, focus=focus, diff=diff, repos=repos).encode()
    if out is None:
        path = store.cache / "explorer.html"
        store.save(path, page, durable=False)
    else:
        path = Path(os.path.abspath(out))
        path.write_bytes(page)
    if not launch:
        return Page(str(path))
    import webbrowser

    opened = webbrowser.open(path.as_uri())
    if not opened:
        store.warn("found no browser to start: open the file in one")
    return Page(str(path), opened)
