"""The screen of `growmos tui`. It shows what the operations return, and writes nothing."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import ClassVar

from textual.app import App, ComposeResult
from textual.binding import BindingType
from textual.containers import Grid, VerticalScroll
from textual.widgets import Footer, Input, Static

from growmos.audit.log import log
from growmos.base.errors import GrowmosError
from growmos.base.store import Store, untracked
from growmos.base.text import one_line
from growmos.cli.terminal import styled
from growmos.delivery.context import context
from growmos.drift.operation import drift
from growmos.health.status import status
from growmos.retrieval.facts.query import query
from growmos.retrieval.search import search

_REFRESH_SECONDS = 10


def _health(store: Store) -> str:
    found = status(store)
    found.signals = []
    return found.render()


def _pending(store: Store) -> str:
    documents = [f"  {one_line(ref)}" for ref in context(store).pending]
    return "\n".join([*(f"! {signal}" for signal in status(store).signals), *documents]) or "✓ nothing waits"


PANELS: dict[str, tuple[str, Callable[[Store], str]]] = {
    "health": ("Health", _health),
    "pending": ("Pending work", _pending),
    "events": ("Recent events", lambda store: log(store, limit=50, oneline=True).render()),
    "drift": ("Drift", lambda store: drift(store).render() if store.at is None else "The past has no working tree."),
}


class Dashboard(App[None]):
    """Four panels that refresh themselves, and a search box."""

    TITLE = "growmos"
    AUTO_FOCUS = None
    ENABLE_COMMAND_PALETTE = False
    BINDINGS: ClassVar[list[BindingType]] = [
        ("slash", "focus('question')", "Search"),
        ("escape", "leave", "Leave the search"),
        ("r", "reload", "Reload"),
        ("q", "quit", "Quit"),
    ]
    CSS = """
        Grid { grid-size: 2; grid-rows: 2fr 3fr; height: 3fr; }
        VerticalScroll { border: round $primary 50%; padding: 0 1; height: 1fr; scrollbar-size-vertical: 1; }
        VerticalScroll:focus { border: round $accent; }
        #found { height: 2fr; }
    """

    def __init__(self, store: Store) -> None:
        super().__init__()
        self.store = store.replace(
            on_warning=lambda message: self.notify(one_line(message), markup=False), track=untracked
        )
        # Snapshots are not shared between threads, so one thread does all the reading.
        self.reader = ThreadPoolExecutor(1)

    def compose(self) -> ComposeResult:
        with Grid():
            for name, (title, _) in PANELS.items():
                with VerticalScroll() as panel:
                    panel.border_title = title
                    yield Static("…", id=name)
        yield Input(placeholder="Search, or ask a question that ends in ?", id="question")
        with VerticalScroll(id="found"):
            yield Static(id="answer")
        yield Footer()

    def on_mount(self) -> None:
        self.action_reload()
        self.set_interval(_REFRESH_SECONDS, lambda: self.action_reload(skipping="drift"))

    def on_unmount(self) -> None:
        self.reader.shutdown(wait=False, cancel_futures=True)

    def action_reload(self, skipping: str = "") -> None:
        for name, (_, read) in PANELS.items():
            if name != skipping:
                self.reader.submit(self._fill, name, read)

    def action_leave(self) -> None:
        self.set_focus(None)

    def on_input_submitted(self, event: Input.Submitted) -> None:
        text = event.value.strip()

        def answer(store: Store) -> str:
            if text.endswith(("?", "？")):
                return query(store, text).render()
            return search(store, text, 30).render()

        self.reader.submit(self._fill, "answer", answer)

    def _fill(self, name: str, read: Callable[[Store], str]) -> None:
        try:
            text = read(self.store)
        except (GrowmosError, OSError) as error:
            text = f"✗ {error}"
        with suppress(RuntimeError):  # The screen was closed meanwhile.
            self.call_from_thread(lambda: self.query_one(f"#{name}", Static).update(styled(text)))
