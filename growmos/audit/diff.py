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
    old, _, new = first.partition(dots)
    old, new = old or "HEAD", new or "HEAD"
    if dots == "...":
        old = git.merge_base(store.root, old, new)
    return old, new


def diff(store: Store, first: str = "HEAD", second: str | None = None) -> Diff:
    """How the graph changed between two states, and what knowledge the code's changes put in doubt."""
    before, after = ends(store, first, second)
    old, new = snapshot(store.replace(at=before)), snapshot(store.replace(at=after))
    found = compare(store.replace(at=after), old, new, before, after or "working tree")
    found.doubts.changed = list(doubts(store, new, before, after))
    return found


def compare(store: Store, old: Snapshot, new: Snapshot, old_name: str = "before", new_name: str = "after") -> Diff:
    """The difference between two snapshots. `store` must be at the new one, whose rows get their marks."""
    found = Diff(old_name, new_name)
    if old.key != new.key:
        _Comparison(old, new, found).run()
        _add_marks(found, Marker(Library(store.quiet(), new)))
    return found


def _add_marks(found: Diff, marker: Marker) -> None:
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
    """For each table, the keys of the rows that only one side has or that differ."""

    def differing(table: str, key: str, columns: str) -> str:
        select = f"SELECT {key} AS key, ({columns}) AS content FROM"
        a, b = f'{select} "old".{table}', f'{select} "new".{table}'
        return f"""SELECT '{table}', key FROM ({a}) AS a FULL JOIN ({b}) AS b USING (key)
            WHERE a.key IS NULL OR b.key IS NULL OR a.content IS DISTINCT FROM b.content"""

    query = " UNION ALL ".join(differing(table, key, columns) for table, (_, key, columns) in _TABLES.items())
    keys: dict[str, list[str]] = {table: [] for table in _TABLES}
    for table, key in joined({"old": old, "new": new}).execute(query).fetchall():
        keys[table].append(key)
    return keys


def _old_values(old: Row, new: Row, fields: Iterable[str]) -> Row:
    """The old value of each of the fields that differs."""
    return {field: old[field] for field in fields if old[field] != new[field]}


class _Comparison:
    """Fills a `Diff`, reading only the rows that differ."""

    def __init__(self, old: Snapshot, new: Snapshot, found: Diff) -> None:
        self.old, self.new = old, new
        self.found = found
        self.keys = with_files([old, new], lambda: _differing_keys(old, new))
        # Old ids of entities and sources that live on under new ones.
        self.became: dict[str, str] = {}

    def run(self) -> None:
        self._sources()
        self._entities()
        self._relations()
        self._aliases()
        self._profiles()
        self._add_differences(self.found.journal, *self._sides("journal", "id"), ["text"])
        self._add_differences(self.found.records, *self._sides("records", "id"), ["fields", "outcomes"])
        self._credit_lessons()
        self._anchors()
        was, now = msgspec.structs.asdict(health(self.old)), msgspec.structs.asdict(health(self.new))
        self.found.health.changed = [
            {"metric": key, "before": was[key], "after": now[key]} for key in _old_values(was, now, was)
        ]

    def _sides(self, table: str, field: str) -> tuple[dict[str, Row], dict[str, Row]]:
        """The differing rows of a table, old and new, by `field`."""
        if not self.keys[table]:
            return {}, {}
        read, key, _ = _TABLES[table]

        def side(graph: Snapshot) -> dict[str, Row]:
            found = read(graph, among(key, self.keys[table]))
            return {getattr(row, field): msgspec.structs.asdict(row) for row in found}

        return side(self.old), side(self.new)

    @staticmethod
    def _add_differences(changes: Changes, was: dict[str, Row], now: dict[str, Row], fields: Sequence[str]) -> None:
        changes.added += [row for key, row in now.items() if key not in was]
        changes.removed += [row for key, row in was.items() if key not in now]
        for key, row in now.items():
            if key not in was:
                continue
            before = _old_values(was[key], row, fields)
            if before:
                changes.changed.append(row | {"change": "edited", "before": before})

    def _reassigned(self, table: str, column: str, was: Iterable[str], now: Iterable[str]) -> set[tuple[str, str]]:
        """The (old, new) values of a column, for the rows that both sides have with different values in it."""
        select = f"SELECT id, {column} FROM {table} WHERE "
        old = dict(self.old.rows(select + among(column, was)))
        new = dict(self.new.rows(select + among(column, now)))
        new.update(self.new.rows(select + among("id", old.keys() - new.keys())))
        old.update(self.old.rows(select + among("id", new.keys() - old.keys())))
        return {(value, new[key]) for key, value in old.items() if new.get(key, value) != value}

    def _sources(self) -> None:
        was, now = self._sides("sources", "ref")
        was = {ref: row for ref, row in was.items() if row["status"] != "retired"}
        now = {ref: row for ref, row in now.items() if row["status"] != "retired"}
        if was and now:
            for old_ref, new_ref in sorted(self._reassigned("readings", "ref", was, now)):
                if old_ref in was and new_ref in now:
                    self.became[was.pop(old_ref)["id"]] = now[new_ref]["id"]
                    self.found.sources.changed.append(
                        now.pop(new_ref) | {"change": "renamed", "before": {"ref": old_ref}}
                    )
        self._add_differences(self.found.sources, was, now, [])

    def _entities(self) -> None:
        was, now = self._sides("entities", "id")
        gone, arrived = was.keys() - now.keys(), now.keys() - was.keys()
        regrouped = self.old.rows("FROM identity ORDER BY ALL") != self.new.rows("FROM identity ORDER BY ALL")
        if regrouped and (gone or arrived):
            self._regrouped_entities(was, now)
        self._add_differences(self.found.entities, was, now, ["name", "description"])
        self._credit(self.found.entities, "mention_history", "entity")
        self._credit_identity()

    def _regrouped_entities(self, was: dict[str, Row], now: dict[str, Row]) -> None:
        """Report merges, splits and renames, and take their rows out of `was` and `now`."""
        gone, arrived = was.keys() - now.keys(), now.keys() - was.keys()
        reassigned = sorted(self._reassigned("mentions", "entity", gone, arrived))
        old_ids = [old_id for old_id, _ in reassigned]
        new_ids = [new_id for _, new_id in reassigned]
        old_rows = {row.id: row for row in rows.entities(self.old, among("id", old_ids))}
        new_rows = {row.id: row for row in rows.entities(self.new, among("id", new_ids))}
        for old_id, new_id in reassigned:
            if old_id not in gone:
                change = "split"
            elif new_id in arrived:
                change = "renamed"
            else:
                change = "merged"
            if old_id in gone:
                self.became[old_id] = new_id
                was.pop(old_id, None)
            if new_id in arrived:
                now.pop(new_id, None)
            before = {"id": old_id, "name": old_rows[old_id].name}
            self.found.entities.changed.append(
                msgspec.structs.asdict(new_rows[new_id]) | {"change": change, "before": before}
            )

    def _relations(self) -> None:
        was, now = self._sides("relations", "id")
        changes = self.found.relations
        for row in was.values():
            row["sources"] = sorted({self.became.get(source, source) for source in row["sources"]})
        if any("id" in row["before"] for row in self.found.entities.changed):
            gone, arrived = was.keys() - now.keys(), now.keys() - was.keys()
            reassigned = sorted(self._reassigned("claims", "edge", gone, arrived))
            new_ids = [new_id for _, new_id in reassigned]
            moved = {row.id: row for row in rows.relations(self.new, among("id", new_ids))}
            for old_id, new_id in reassigned:
                changes.changed.append(
                    msgspec.structs.asdict(moved[new_id]) | {"change": "followed", "before": {"id": old_id}}
                )
                for key in (old_id, new_id):
                    was.pop(key, None)
                    now.pop(key, None)
        self._add_differences(changes, was, now, ["sources", "confidence", "when"])
        self._credit(changes, "claim_history", "edge")
        for graph, changed_rows in ((self.old, changes.removed), (self.new, changes.added + changes.changed)):
            if not changed_rows:
                continue
            wanted = among("id", [row["source"] for row in changed_rows] + [row["target"] for row in changed_rows])
            names = dict(graph.rows(f"SELECT id, name FROM entities WHERE {wanted}"))
            for row in changed_rows:
                row.update(source_name=names[row["source"]], target_name=names[row["target"]])
            changed_rows.sort(key=lambda row: (row["source"], row["predicate"], row["target"]))

    def _aliases(self) -> None:
        """Only other names count: an entity's own comes and goes with it."""
        if not self.keys["aliases"]:
            return
        where = f"{among('written', self.keys['aliases'])} AND written <> entity"
        was, now = {}, {}
        for row in rows.aliases(self.old, where):
            was[f"{self.became.get(row.entity, row.entity)} {row.alias}"] = msgspec.structs.asdict(row)
        for row in rows.aliases(self.new, where):
            now[f"{row.entity} {row.alias}"] = msgspec.structs.asdict(row)
        self._add_differences(self.found.aliases, was, now, [])

    def _anchors(self) -> None:
        def by_place(side: dict[str, Row]) -> dict[str, Row]:
            return {f"{row['subject']} {spelled_place(row['path'], row['symbol'])}": row for row in side.values()}

        was, now = map(by_place, self._sides("anchors", "id"))
        for key in sorted(was.keys() - now.keys()):
            old = was[key]
            successors = []
            for new_key, row in now.items():
                if new_key not in was and (row["subject"], row["body"]) == (old["subject"], old["body"]):
                    successors.append(new_key)
            if len(successors) == 1:
                before = {"path": was.pop(key)["path"], "symbol": old["symbol"]}
                self.found.anchors.changed.append(now.pop(successors[0]) | {"change": "moved", "before": before})
        self._add_differences(self.found.anchors, was, now, ["body"])

    def _credit_lessons(self) -> None:
        """`by` stays a lesson's author, and `changed_by` names who edited or deleted it."""
        touched = {row["id"]: row for row in self.found.records.changed + self.found.records.removed}
        if touched:
            query = f"""SELECT data ->> 'record' AS record, arg_max(author, clock) FROM live_log
                WHERE kind IN ('record', 'revise', 'outcome') AND {among("record", touched)} GROUP BY record"""
            for key, author in self.new.rows(query):
                touched[key]["changed_by"] = author

    def _profiles(self) -> None:
        was, now = self._sides("profiles", "entity")
        was = {self.became.get(entity, entity): row for entity, row in was.items()}
        self._add_differences(self.found.profiles, was, now, ["summary", "key_facts", "time_range", "stale"])

    def _credit(self, changes: Changes, history: str, column: str) -> None:
        """Note on each row where it is stated, and who brought it in or took it out."""
        place = "ref || coalesce(':' || line, '')" if column == "edge" else "ref"
        for graph, changed_rows in ((self.old, changes.removed), (self.new, changes.added + changes.changed)):
            if not changed_rows:
                continue
            places, authors = defaultdict(set), defaultdict(list)
            query = f"SELECT {column}, {place}, author FROM {history} WHERE ended_by IS NULL AND "
            wanted = among(column, (row["id"] for row in changed_rows))
            for key, where, author in graph.rows(f"{query}{wanted} ORDER BY clock"):
                places[key].add(where)
                authors[key].append(author)
            for row in changed_rows:
                row.update({"from": sorted(places[row["id"]]), "by": authors[row["id"]][-1:]})
        if changes.removed:
            query = f"""SELECT {column}, arg_max(log.author, log.clock) FROM {history} JOIN log ON log.id = ended_by
                WHERE {among(column, (row["id"] for row in changes.removed))} GROUP BY ALL"""
            ended_by = dict(self.new.rows(query))
            for row in changes.removed:
                row["by"] = [ended_by[row["id"]]] if row["id"] in ended_by else []

    def _credit_identity(self) -> None:
        """Note who made each merge, split and rename."""
        regrouped = [row for row in self.found.entities.changed if row["change"] != "edited"]
        if regrouped:
            query = f"""SELECT data ->> 'entity', author FROM live_log
                WHERE {among("kind", kinds.names_of(kinds.Regrouping))} ORDER BY clock, id"""
            authors = dict(self.new.rows(query))
            for row in regrouped:
                author = authors.get(row["id"] if row["change"] == "split" else row["before"]["id"])
                row["by"] = [author] if author else []
