"""`wiki heartbeat`: lists the upkeep that is due in a long-running agent's memory."""

from datetime import date
from typing import Any

import msgspec

from growmos.base import dates, inputs
from growmos.base.errors import GrowmosError
from growmos.base.parameters import HEARTBEAT_DAYS
from growmos.base.result import Result
from growmos.base.store import Store
from growmos.base.text import counted, one_line
from growmos.documents.wiki_pages import read_pages, require_wiki, safe_path

CLEANUP_DAYS = 7
DAILY_NOTE_DAYS = 14
_CLEANUP_FILE = "memory/.last-cleanup.json"


class StalePage(msgspec.Struct):
    file: str
    days: int


class Heartbeat(Result, rename="camel"):
    """The upkeep that is due. The JSON keys are those of mex, so that a scheduler's script keeps working."""

    ok: bool
    stale_files: list[StalePage]
    memory_cleanup_due: bool
    old_daily_memory_files: list[str]

    def failed(self) -> bool:
        return not self.ok

    def render(self) -> str:
        lines = [
            f"{page.file} was last updated {counted(page.days, 'day')} ago: check it, then set `last_updated`"
            for page in self.stale_files
        ]
        lines += [f"{ref} is old: move what matters into a page, then delete it" for ref in self.old_daily_memory_files]
        if self.memory_cleanup_due:
            lines.append("A clean-up of memory/ is due: afterwards, run `growmos wiki heartbeat --cleaned`")
        return "\n".join(map(one_line, lines)) or "HEARTBEAT_OK"


def _days_since(value: object) -> int | None:
    """Return the whole days since a date, or None if the value is not a date."""
    if not isinstance(value, str | date):
        return None
    span = dates.span(str(value))
    if not span:
        return None
    return (date.fromisoformat(dates.today()) - span[0].date()).days


def _cleanup_due(store: Store) -> bool:
    path = safe_path(store, _CLEANUP_FILE)
    if not path.exists():
        return False
    try:
        days = _days_since(inputs.read_json(path, dict[str, Any], _CLEANUP_FILE).get("lastCleanup"))
    except GrowmosError as error:
        store.warn(error.message)
        return True
    return days is None or days > CLEANUP_DAYS


def heartbeat(store: Store, *, days: int = HEARTBEAT_DAYS.default, cleaned: bool = False) -> Heartbeat:
    """Report stale pages, old daily notes and an overdue clean-up. `cleaned` first saves now as the last one."""
    require_wiki(store)
    if cleaned:
        store.save_json(safe_path(store, _CLEANUP_FILE), {"lastCleanup": dates.stamp(dates.now_clock())})
    stale = []
    for page in read_pages(store):
        if not page.unfilled and "last_updated" in page.front:
            age = _days_since(page.front["last_updated"])
            if age is None:
                store.warn(f"{page.ref}: `last_updated` is not a date (write it as 2025-08-19)")
            elif age > days:
                stale.append(StalePage(page.ref, age))
    notes = sorted(store.root.glob("memory/????-??-??.md"))
    old = [f"memory/{path.name}" for path in notes if (_days_since(path.stem) or 0) > DAILY_NOTE_DAYS]
    due = _cleanup_due(store)
    return Heartbeat(
        ok=not (stale or old or due), stale_files=stale, memory_cleanup_due=due, old_daily_memory_files=old
    )
