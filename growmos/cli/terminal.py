"""Colour, tables and progress, for a person at a terminal. A pipe, or NO_COLOR, gets none of them."""

import os
import sys
import time
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, TextIO, TypeVar

from growmos.base.text import one_line, printable

if TYPE_CHECKING:
    from rich.text import Text

T = TypeVar("T")

_STYLES = {
    r"(?m)^(✓|\+ )": "green",
    r"(?m)^(✗|- (?=\())": "red",
    r"(?m)^(!|\?|~ )": "yellow",
    r"(?m)^(=== .* ===|event \w+|\$ growmos .*|Next:|To take it back:)": "bold",
    r"(?m)^[^|\s(]\S*(?=  \[(document|code|lesson|fact|note|commit)\b)": "bold",
    r"(?m)^\|": "dim",
    r"--\[[^\]\n]*\]-->": "cyan",
    r"(?m)  \[[^\[\n]*\]$|^….*": "dim",
    r"(?:(?<=; )|(?<=  \[))(unverified|disputed|stale|drifted|superseded|rejected|proposed|ended)\b": "not dim yellow",
}
_QUIET_SECONDS = 0.3


def is_for_a_person(stream: TextIO) -> bool:
    """Whether the stream is a terminal that accepts colour."""
    return stream.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"


def styled(text: str) -> "Text":
    """Colour our output. A `Text` is never read as markup, so users' brackets stay brackets."""
    from rich.text import Text

    coloured = Text(printable(text))
    for pattern, style in _STYLES.items():
        coloured.highlight_regex(pattern, style)
    return coloured


def print_styled(text: str) -> None:
    from rich.console import Console

    Console().print(styled(text), soft_wrap=True)


def print_table(columns: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table

    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for column in columns:
        table.add_column(styled(one_line(column)), overflow="fold")
    for row in rows:
        table.add_row(*(styled(one_line(cell)) for cell in row))
    Console().print(table)


def counting(items: Iterable[T], label: str) -> Iterator[T]:
    """Yield the items. If that takes more than a moment, show a running count on stderr."""
    due = time.monotonic() + _QUIET_SECONDS
    shown = ""
    try:
        for count, item in enumerate(items, 1):
            yield item
            if time.monotonic() > due:
                due = time.monotonic() + 0.1
                shown = f"{label}: {count:,}"
                print(f"\r{shown}", end="", file=sys.stderr, flush=True)
    finally:
        if shown:
            print(f"\r{' ' * len(shown)}\r", end="", file=sys.stderr, flush=True)
