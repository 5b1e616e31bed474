"""The views and tables. Each is one file in sql/, and is listed nowhere else."""

import re
from functools import cache
from graphlib import TopologicalSorter
from pathlib import Path
from typing import NamedTuple

_FOLDER = Path(__file__).parent / "sql"
_SCRIPTS = ("staging", "batch", "stage")


class Definition(NamedTuple):
    """The SQL of one view or table."""

    name: str
    query: str
    # From a line `-- stale: TEST`, which makes it a table: the rows that a catch-up derives again.
    stale: str | None
    # From a line `-- needs: KIND`: the table stays empty until the log has such an event.
    needs: str | None


def sql(name: str) -> str:
    """Return the text of a file in sql/."""
    return (_FOLDER / f"{name}.sql").read_text(encoding="utf-8")


@cache
def definitions() -> list[Definition]:
    """Return the views and tables, each after those that it names in a FROM or a JOIN."""
    found = {}
    order = TopologicalSorter[str]()
    for name in sorted(path.stem for path in _FOLDER.glob("*.sql") if path.stem not in _SCRIPTS):
        query = sql(name)
        header = dict(re.findall(r"(?m)^-- (stale|needs): (.+)", query))
        found[name] = Definition(name, query, header.get("stale"), header.get("needs"))
        own = re.findall(r"\b(\w+) AS \(", query)
        order.add(name, *(read for read in re.findall(r"(?:FROM|JOIN)\s+(\w+)", query) if read not in own))
    return [found[name] for name in order.static_order() if name in found]
