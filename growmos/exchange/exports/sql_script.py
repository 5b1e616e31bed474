"""A script that both SQLite and PostgreSQL run, any number of times.

The first three tables are exactly those of growmos 0.1, so the script also loads into a database that 0.1 made.
"""

import json
from collections.abc import Iterable

from growmos.exchange.exports.selection import Selection

Value = str | int | None

_TABLES = {
    "entities": "id TEXT PRIMARY KEY, name TEXT, type TEXT, summary TEXT, sources TEXT",
    "relations": "id TEXT PRIMARY KEY, source_id TEXT, target_id TEXT, predicate TEXT, sources TEXT, "
    "confidence INTEGER",
    "aliases": "entity_id TEXT, alias TEXT, type TEXT",
    "relation_periods": "id TEXT PRIMARY KEY, valid_from TEXT, valid_to TEXT, ended INTEGER",
    # Of a relation, or of an entity's summary.
    "marks": "id TEXT PRIMARY KEY, marks TEXT",
}


def _literal(value: Value) -> str:
    if isinstance(value, str):  # PostgreSQL's text cannot hold a NUL.
        return "'" + value.replace("'", "''").replace("\0", "\\x00") + "'"
    return "NULL" if value is None else str(value)


def _upserts(table: str, rows: Iterable[tuple[Value, ...]]) -> list[str]:
    columns = [column.split()[0] for column in _TABLES[table].split(", ")]
    head = f"INSERT INTO {table}({', '.join(columns)})"
    tail = f"ON CONFLICT (id) DO UPDATE SET {', '.join(f'{column} = excluded.{column}' for column in columns[1:])}"
    return [f"{head} VALUES ({', '.join(map(_literal, row))}) {tail};" for row in rows]


def sql_script(selection: Selection) -> str:
    """Return one transaction that creates the tables, and inserts or updates every row."""
    edges = selection.edges
    profiles = selection.profiles
    lines = ["BEGIN;"]
    for table, columns in _TABLES.items():
        lines.append(f"CREATE TABLE IF NOT EXISTS {table}({columns});")
    lines.append("CREATE INDEX IF NOT EXISTS aliases_by_entity ON aliases(entity_id);")
    entity_rows = []
    for each in selection.entities:
        summary = profiles[each.id].summary if each.id in profiles else ""
        entity_rows.append((each.id, each.name, each.type, summary or each.description, json.dumps(each.sources)))
    edge_rows = []
    period_rows = []
    for edge in edges:
        sources = json.dumps(edge.sources)
        edge_rows.append((edge.id, edge.source.id, edge.target.id, edge.predicate, sources, edge.confidence))
        if edge.valid_from or edge.valid_to:
            period_rows.append((edge.id, edge.valid_from, edge.valid_to, int(edge.ended)))
    lines += _upserts("entities", entity_rows)
    lines += _upserts("relations", edge_rows)
    lines += _upserts("relation_periods", period_rows)
    marks = {each.id: profiles.get(each.id, each).marks for each in selection.entities}
    marks |= {edge.id: edge.marks for edge in edges}
    # An earlier run may have left marks that no longer hold.
    if selection.focus:
        lines.append(f"DELETE FROM marks WHERE id IN ({', '.join(map(_literal, marks))});")
    else:
        lines.append("DELETE FROM marks;")
    lines += _upserts("marks", ((key, json.dumps(its)) for key, its in marks.items() if its))
    for alias in selection.aliases:  # This table has no key to conflict on.
        entity = _literal(alias.entity)
        name = _literal(alias.alias)
        lines.append(
            f"INSERT INTO aliases(entity_id, alias, type) SELECT {entity}, {name}, {_literal(alias.type)} "
            f"WHERE NOT EXISTS (SELECT 1 FROM aliases WHERE entity_id = {entity} AND alias = {name});"
        )
    return "\n".join([*lines, "COMMIT;", ""])
