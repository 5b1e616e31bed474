"""`diff`: what one state of the graph has that another lacks. Both are read from git's objects."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import msgspec

from growmos.audit.changes import Changes, Diff, Row
from growmos.audit.doubts import doubts
from growmos.base import git
from growmos.base.errors import GrowmosError
from growmos.base.paths import spelled_place
from growmos.base.store import Store
from growmos.documents.library import Library
from growmos.events import kinds
from growmos.graph import rows
from growmos.graph.anchors.watch import anchors
from growmos.graph.shape import health
from growmos.marks.marker import Marker
from growmos.projections.literals import among
from growmos.projections.snapshots import Snapshot, joined, snapshot, with_files

# For each table: how to read its rows, its key, and the columns in which a difference is a change.
_TABLES: dict[str, tuple[Callable[[Snapshot, str], Sequence[Any]], str, str]] = {
    "entities": (rows.entities, "id", "name, description"),
    "relations": (rows.relations, "id", "sources, confidence, valid_from, valid_to"),
    "aliases": (rows.aliases, "written", "alias, entity"),
    "sources": (rows.sources, "id", "status = 'retired'"),
    "profiles": (rows.profiles, "entity", "event, stale"),
    "journal": (rows.journal, "id", "text"),
    "anchors": (anchors, "id", "path"),
    "records": (rows.records, "id", "fields::VARCHAR, outcomes::VARCHAR"),
}


def ends(store: Store, first: str, second: str | None) -> tuple[str, str | None]:
    """The two states that git's spellings `A`, `A B`, `A..B` and `A...B` mean. None is the working tree."""
    if ".." not in first:
        return first, second
    if second is not None:
        raise GrowmosError(f"{first} is a range already", "give one range, or two refs")
    dots = "..." if "..." in first else ".."
    old, new = (end or "HEAD" for end in first.split(dots, 1))
    return git.merge_base(store.root, old, new) if dots == "..." else old, new


def diff(store: Store, first: str = "HEAD", second: str | None = None) -> Diff:
    before, after = ends(store, first, second)
    old, new = snapshot(store.replace(at=before)), snapshot(store.replace(at=after))
    found = compare(store.replace(at=after), old, new, before, after or "working tree")
    found.doubts.changed = list(doubts(store, new, before, after))
    return found


def compare(store: Store, old: Snapshot, new: Snapshot, old_name: str = "before", new_name: str = "after") -> Diff:
    """`store` stands at the new state, whose rows get their marks."""
    found = Diff(old_name, new_name)
    if old.key != new.key:
        _Comparison(old, new, found).run()
        _mark(found, Marker(Library(store.quiet(), new)))
    return found


def _mark(found: Diff, marker: Marker) -> None:
    for changes, key, marks_of in (
        (found.entities, "id", marker.descriptions),
        (found.relations, "id", marker.edges),
        (found.profiles, "entity", marker.profiles),
        (found.records, "id", marker.records),
    ):
        present = changes.added + changes.changed
        marks = marks_of([row[key] for row in present])
        for row in present:
            row["marks"] = marks[row[key]]


def _differing_keys(old: Snapshot, new: Snapshot) -> dict[str, list[str]]:
    def differing(table: str, key: str, columns: str) -> str:
        a, b = (f'SELECT {key} AS key, ({columns}) AS content FROM "{side}".{table}' for side in ("old", "new"))
        return f"""SELECT '{table}', key FROM ({a}) AS a FULL JOIN ({b}) AS b USING (key)
            WHERE a.key IS NULL OR b.key IS NULL OR a.content IS DISTINCT FROM b.content"""

    query = " UNION ALL ".join(differing(table, key, columns) for table, (_, key, columns) in _TABLES.items())
    keys: dict[str, list[str]] = {table: [] for table in _TABLES}
    for table, key in joined({"old": old, "new": new}).execute(query).fetchall():
        keys[table].append(key)
    return keys


def _altered(old: Row, new: Row, fields: Iterable[str]) -> Row:
    return {field: old[field] for field in fields if old[field] != new[field]}


class _Comparison:
    def __init__(self, old: Snapshot, new: Snapshot, found: Diff) -> None:
        self.old, self.new, self.found = old, new, found
        self.keys = with_files([old, new], lambda: _differing_keys(old, new))
        # Old ids of entities and sources that live on under new ones.
        self.became: dict[str, str] = {}

    def run(self) -> None:
        self._sources()
        self._entities()
        self._relations()
        self._aliases()
        self._profiles()
        self._plain(self.found.journal, *self._sides("journal", "id"), ["text"])
        self._plain(self.found.records, *self._sides("records", "id"), ["fields", "outcomes"])
        self._credit_records()
        self._anchors()
        was, now = msgspec.structs.asdict(health(self.old)), msgspec.structs.asdict(health(self.new))
        self.found.health.changed = [
            {"metric": key, "before": was[key], "after": now[key]} for key in _altered(was, now, was)
        ]

    def _sides(self, table: str, field: str) -> tuple[dict[str, Row], dict[str, Row]]:
        read, key, _ = _TABLES[table]

        def side(graph: Snapshot) -> dict[str, Row]:
            found = read(graph, among(key, self.keys[table])) if self.keys[table] else ()
            return {getattr(row, field): msgspec.structs.asdict(row) for row in found}

        return side(self.old), side(self.new)

    @staticmethod
    def _plain(changes: Changes, was: dict[str, Row], now: dict[str, Row], fields: Sequence[str]) -> None:
        changes.added += [row for key, row in now.items() if key not in was]
        changes.removed += [row for key, row in was.items() if key not in now]
        for key, row in now.items():
            if key in was and (before := _altered(was[key], row, fields)):
                changes.changed.append(row | {"change": "edited", "before": before})

    def _carried(self, table: str, column: str, was: Iterable[str], now: Iterable[str]) -> set[tuple[str, str]]:
        """The (old, new) values of a column for the claims or mentions that live on both sides with another."""
        shared = f"SELECT id, {column} FROM {table} WHERE "
        ours, theirs = (
            dict(self.old.rows(shared + among(column, was))),
            dict(self.new.rows(shared + among(column, now))),
        )
        for values, graph, others in ((ours, self.new, theirs), (theirs, self.old, ours)):
            others.update(graph.rows(shared + among("id", values.keys() - others.keys())))
        return {(value, theirs[key]) for key, value in ours.items() if theirs.get(key, value) != value}

    def _sources(self) -> None:
        was, now = (
            {ref: row for ref, row in side.items() if row["status"] != "retired"}
            for side in self._sides("sources", "ref")
        )
        if was and now:
            for old_ref, new_ref in sorted(self._carried("readings", "ref", was, now)):
                if old_ref in was and new_ref in now:
                    self.became[was.pop(old_ref)["id"]] = now[new_ref]["id"]
                    self.found.sources.changed.append(
                        now.pop(new_ref) | {"change": "renamed", "before": {"ref": old_ref}}
                    )
        self._plain(self.found.sources, was, now, [])

    def _entities(self) -> None:
        was, now = self._sides("entities", "id")
        gone, came = was.keys() - now.keys(), now.keys() - was.keys()
        regrouped = self.old.rows("FROM identity ORDER BY ALL") != self.new.rows("FROM identity ORDER BY ALL")
        carried = sorted(self._carried("mentions", "entity", gone, came)) if regrouped and (gone or came) else []
        old_rows = {row.id: row for row in rows.entities(self.old, among("id", (pair[0] for pair in carried)))}
        new_rows = {row.id: row for row in rows.entities(self.new, among("id", (pair[1] for pair in carried)))}
        for old_id, new_id in carried:
            change = "split" if old_id not in gone else "renamed" if new_id in came else "merged"
            if old_id in gone:
                self.became[old_id] = new_id
                was.pop(old_id, None)
            if new_id in came:
                now.pop(new_id, None)
            before = {"id": old_id, "name": old_rows[old_id].name}
            self.found.entities.changed.append(
                msgspec.structs.asdict(new_rows[new_id]) | {"change": change, "before": before}
            )
        self._plain(self.found.entities, was, now, ["name", "description"])
        self._credit(self.found.entities, "mention_history", "entity")
        self._credit_identity()

    def _relations(self) -> None:
        was, now = self._sides("relations", "id")
        changes = self.found.relations
        for row in was.values():
            row["sources"] = sorted({self.became.get(source, source) for source in row["sources"]})
        if any("id" in row["before"] for row in self.found.entities.changed):
            gone, came = was.keys() - now.keys(), now.keys() - was.keys()
            carried = sorted(self._carried("claims", "edge", gone, came))
            moved = {row.id: row for row in rows.relations(self.new, among("id", (pair[1] for pair in carried)))}
            for old_id, new_id in carried:
                changes.changed.append(
                    msgspec.structs.asdict(moved[new_id]) | {"change": "followed", "before": {"id": old_id}}
                )
            for key in {key for pair in carried for key in pair}:
                was.pop(key, None)
                now.pop(key, None)
        self._plain(changes, was, now, ["sources", "confidence", "when"])
        self._credit(changes, "claim_history", "edge")
        for graph, some in ((self.old, changes.removed), (self.new, changes.added + changes.changed)):
            wanted = among("id", (row[end] for row in some for end in ("source", "target")))
            names = dict(graph.rows(f"SELECT id, name FROM entities WHERE {wanted}")) if some else {}
            for row in some:
                row.update(source_name=names[row["source"]], target_name=names[row["target"]])
            some.sort(key=lambda row: (row["source"], row["predicate"], row["target"]))

    def _aliases(self) -> None:
        """Only other names count: an entity's own comes and goes with it."""
        if not self.keys["aliases"]:
            return
        where = f"{among('written', self.keys['aliases'])} AND written <> entity"
        was, now = (
            {f"{row.entity} {row.alias}": msgspec.structs.asdict(row) for row in rows.aliases(graph, where)}
            for graph in (self.old, self.new)
        )
        was = {f"{self.became.get(row['entity'], row['entity'])} {row['alias']}": row for row in was.values()}
        self._plain(self.found.aliases, was, now, [])

    def _anchors(self) -> None:
        was, now = (
            {f"{row['subject']} {spelled_place(row['path'], row['symbol'])}": row for row in side.values()}
            for side in self._sides("anchors", "id")
        )
        for key in sorted(was.keys() - now.keys()):
            old = was[key]
            heirs = [
                new
                for new, row in now.items()
                if new not in was and (row["subject"], row["body"]) == (old["subject"], old["body"])
            ]
            if len(heirs) == 1:
                before = {"path": was.pop(key)["path"], "symbol": old["symbol"]}
                self.found.anchors.changed.append(now.pop(heirs[0]) | {"change": "moved", "before": before})
        self._plain(self.found.anchors, was, now, ["body"])

    def _credit_records(self) -> None:
        """`by` stays a record's author, and `changed_by` names who edited or deleted it."""
        if touched := {row["id"]: row for row in self.found.records.changed + self.found.records.removed}:
            query = f"""SELECT data ->> 'record' AS record, arg_max(author, clock) FROM live_log
                WHERE kind IN ('record', 'revise', 'outcome') AND {among("record", touched)} GROUP BY record"""
            for key, author in self.new.rows(query):
                touched[key]["changed_by"] = author

    def _profiles(self) -> None:
        was, now = self._sides("profiles", "entity")
        was = {self.became.get(entity, entity): row for entity, row in was.items()}
        self._plain(self.found.profiles, was, now, ["summary", "key_facts", "time_range", "stale"])

    def _credit(self, changes: Changes, history: str, column: str) -> None:
        """Note on each row where it stands, and who brought it in or took it out."""
        place = "ref || coalesce(':' || line, '')" if column == "edge" else "ref"
        for graph, some in ((self.old, changes.removed), (self.new, changes.added + changes.changed)):
            places, authors = defaultdict(set), defaultdict(list)
            query = f"SELECT {column}, {place}, author FROM {history} WHERE ended_by IS NULL AND "
            wanted = among(column, (row["id"] for row in some))
            for key, where, author in graph.rows(f"{query}{wanted} ORDER BY clock") if some else ():
                places[key].add(where)
                authors[key].append(author)
            for row in some:
                row.update({"from": sorted(places[row["id"]]), "by": authors[row["id"]][-1:]})
        if changes.removed:
            query = f"""SELECT {column}, arg_max(log.author, log.clock) FROM {history} JOIN log ON log.id = ended_by
                WHERE {among(column, (row["id"] for row in changes.removed))} GROUP BY ALL"""
            ended_by = dict(self.new.rows(query))
            for row in changes.removed:
                row["by"] = [ended_by[row["id"]]] if row["id"] in ended_by else []

    def _credit_identity(self) -> None:
        if regrouped := [row for row in self.found.entities.changed if row["change"] != "edited"]:
            query = f"""SELECT data ->> 'entity', author FROM live_log
                WHERE {among("kind", kinds.names_of(kinds.Regrouping))} ORDER BY clock, id"""
            authors = dict(self.new.rows(query))
            for row in regrouped:
                author = authors.get(row["id"] if row["change"] == "split" else row["before"]["id"])
                row["by"] = [author] if author else []
