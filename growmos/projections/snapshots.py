"""Finds or builds the snapshot of a set of log files, and reads from it.

A published snapshot is never written again, so any number of processes can have it open.
"""

import os
import re
import shutil
import threading
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import cache, cached_property
from itertools import islice
from pathlib import Path
from typing import Any, TypeVar

import duckdb
from blake3 import blake3

from growmos.base import dates, git, stamps, tracking
from growmos.base.cache import Check, cached
from growmos.base.errors import GrowmosError
from growmos.base.store import Store
from growmos.base.text import counted
from growmos.events import manifests
from growmos.events.clocks import moment
from growmos.events.envelope import Event
from growmos.events.files import CommittedFiles, LogFiles, Problem, Reader, WorkingFiles, log_names
from growmos.events.manifests import Manifest
from growmos.projections.literals import among, literal
from growmos.projections.sweeping import clear_redacted, empty_cache, sweep

T = TypeVar("T")
Reorder = Callable[[Iterable[Event]], Iterable[Event]]

_DAMAGE = (
    duckdb.IOException,
    duckdb.SerializationException,
    duckdb.InternalException,
    duckdb.FatalException,
    UnicodeDecodeError,
)


@cache
def code_version() -> str:
    """Changes with anything that could change a snapshot's content."""
    return blake3(f"{stamps.code_version()} {duckdb.__version__}".encode()).hexdigest(8)


def connect(**settings: Any) -> duckdb.DuckDBPyConnection:
    """Open an in-memory DuckDB that neither installs nor loads extensions by itself."""
    offline = {"autoinstall_known_extensions": False, "autoload_known_extensions": False}
    return duckdb.connect(config={**offline, "python_enable_replacements": False, **settings})


class Snapshot:
    """The graph that a set of log files gives, up to an optional clock."""

    def __init__(
        self,
        store: Store,
        files: LogFiles,
        cutoff: int | None = None,
        suppressed: Iterable[str] = (),
        names: list[str] | None = None,
    ) -> None:
        self.store = store
        self.files = files
        self.names = files.names() if names is None else names
        self.cutoff = cutoff
        self.suppressed = sorted(suppressed)
        identity = [code_version(), str(cutoff), *self.suppressed, "", *self.names]
        self.key = blake3("\n".join(identity).encode(errors="replace")).hexdigest(12)
        self.memo: dict[str, Any] = {}
        self.manifest: Manifest
        self._db: duckdb.DuckDBPyConnection | None = None
        self._database = "graph"
        self._unpublished: Path | None = None
        # No cache could be written, so each connection folds the log into its own memory.
        self.is_temporary = False

    @property
    def db(self) -> duckdb.DuckDBPyConnection:
        """Connects on first use, which takes as long as several queries."""
        if self._db is None:
            self._db = attached({"graph": self}).execute("USE graph")
        return self._db

    def close(self) -> None:
        self._db, self._database = None, "graph"
        self.memo.pop("shared connection", None)

    @property
    def path(self) -> Path:
        return self._unpublished or self.store.cache / f"{self.key}.duckdb"

    def attach(self, db: duckdb.DuckDBPyConnection, name: str, reorder: Reorder = iter) -> None:
        """Make this graph visible in `db` under `name`."""
        if not self.is_temporary:
            db.execute(f'ATTACH {literal(str(self.path))} AS "{name}" (READ_ONLY)')
            return
        db.execute(f"""ATTACH ':memory:' AS "{name}"; USE "{name}\"""")
        redacted: list[str] = []
        while not self._fold(db, None, None, reorder, redacted):
            db.execute("ROLLBACK")
            redacted = self.manifest.suppressed
        db.execute("USE memory")

    def rows(self, sql: str, *parameters: object) -> list[Any]:
        """Run a query. A damaged snapshot is rebuilt first."""
        return with_files([self], lambda: self.db.execute(sql, parameters).fetchall())

    def cursor(self) -> duckdb.DuckDBPyConnection:
        """A second connection to this graph, for another thread."""
        return self.db.cursor().execute(f'USE "{self._database}"')

    def both(self, first: str, second: str) -> tuple[list[Any], list[Any]]:
        """The rows of two queries, run at once: DuckDB gives a short scan only one core."""
        cursor = with_files([self], self.cursor)
        found = []

        def read() -> None:
            with cursor, suppress(duckdb.Error, UnicodeError):  # It is then run again below, and dealt with there.
                found.append(cursor.execute(second).fetchall())

        reader = threading.Thread(target=read)
        reader.start()
        try:
            rows = self.rows(first)
        finally:
            reader.join()
        return rows, found[0] if found else self.rows(second)

    def column(self, sql: str, *parameters: object) -> list[Any]:
        return [row[0] for row in self.rows(sql, *parameters)]

    def value(self, sql: str, *parameters: object) -> Any:
        """Return the first value of a query's first row, or None."""
        return next(iter(self.column(sql, *parameters)), None)

    def structs(self, shape: Callable[..., T], sql: str, *parameters: object) -> list[T]:
        return [shape(*row) for row in self.rows(sql, *parameters)]

    def day(self) -> str:
        """Today, or the day that a past state stands for."""
        if self.cutoff is None and isinstance(self.files, WorkingFiles):
            return dates.today()
        return dates.stamp(max(0, self.manifest.clocks.present if self.cutoff is None else self.cutoff))[:10]

    @cached_property
    def reads(self) -> tracking.Reads:
        """The state of the working tree's log that this graph stands for, as an input of a cached result."""
        if not isinstance(self.files, WorkingFiles):
            return {}
        return tracking.answered(log_names, (self.files.root,), self.names)

    def remembered(self, name: str, compute: Callable[[], T]) -> T:
        """Something derived from this snapshot, kept in memory. It is computed again if it read the date, say."""
        if name in self.memo:
            found: T
            found, proof = self.memo[name]
            if proof == [] or (proof and self._check().holds(proof)):
                return found
        with tracking.recording() as reads:
            found = compute()
        self.memo[name] = found, Check(self.store).proof(reads)
        return found

    def cached(self, name: str, shape: type[T], compute: Callable[[], T], kinds: Sequence[str] = ()) -> T:
        """As `remembered`, and for the working tree's graph it is kept between runs too.

        A result that rests only on events of some `kinds` outlasts writes of any other.
        """

        def read() -> T:
            with tracking.ignored(), tracking.recording() as reads:
                found = compute()
            tracking.add({key: answer for key, answer in reads.items() if key not in self.reads})
            if not kinds:
                tracking.add(self.reads)
            return found

        def kept() -> T:
            tracking.add(self.reads)
            events = None
            if kinds:
                events = self.value(
                    f"SELECT bit_xor(hash(id, file))::VARCHAR FROM live_log WHERE {among('kind', kinds)}"
                )
            return cached(self.store, name, shape, read, events, self._check())

        if self.cutoff is not None or not isinstance(self.files, WorkingFiles) or self.manifest.problems:
            return self.remembered(name, compute)
        return self.remembered(name, kept)

    def _check(self) -> Check:
        return Check(self.store, self.reads)

    def open(self) -> "Snapshot":
        """Use the cached snapshot, or else extend an earlier one, or else build from nothing."""
        manifest = self.store.recall(self.key + manifests.SUFFIX, Manifest)
        if manifest and manifest.still_holds(self.files) and manifest.checksum == manifests.checksum_of(self.path):
            self.manifest = manifest
            with suppress(OSError):
                os.utime(self.path)  # so that the sweep takes the least recently used
            return self
        for base in manifests.within(self.store, self.files, self.names):
            if self._can_grow_from(base):
                with suppress(duckdb.Error, OSError, UnicodeError):
                    return self._build(base)
                break
        return self.rebuild()

    def _can_grow_from(self, base: Manifest) -> bool:
        early_enough = self.cutoff is None or base.clocks.highest <= self.cutoff
        hides_no_more = set(base.suppressed) <= {*base.redacted, *self.suppressed}
        return base.version == code_version() and early_enough and hides_no_more

    def rebuild(self, reorder: Reorder = iter) -> "Snapshot":
        """Build from nothing, reading every byte of the log."""
        self.close()  # Windows cannot replace a file that is open.
        try:
            self.is_temporary = False
            self.store.make_cache()
            return self._build(None, reorder)
        except (OSError, duckdb.OperationalError, duckdb.FatalException):
            self.is_temporary = True  # A read-only checkout or sandbox can still be read.
        try:
            db = connect(temp_directory="", preserve_insertion_order=False)
            self.attach(db, "graph", reorder)
        except (OSError, duckdb.OperationalError, duckdb.FatalException) as error:
            raise GrowmosError(f"cannot build the graph's cache: {error}", "check the disk's space") from None
        self._db = _attach(db, {}).execute("USE graph")
        return self

    def _build(self, base: Manifest | None, reorder: Reorder = iter, redacted: Iterable[str] = ()) -> "Snapshot":
        draft, scratch = self.store.scratch(".duckdb"), self.store.scratch(".jsonl")
        try:
            db = connect(temp_directory=f"{draft}.spill", preserve_insertion_order=False)
            if base:
                shutil.copyfile(self.store.cache / f"{base.key}.duckdb", draft)
                if manifests.checksum_of(draft) != base.checksum:
                    raise OSError("the snapshot to grow from is damaged")
            # Small row groups are compressed in parallel, and a catch-up rewrites fewer rows.
            # A draft that is cut short is thrown away, so it needs no write-ahead log.
            options = "ROW_GROUP_SIZE 32768, RECOVERY_MODE no_wal_writes"
            db.execute(f"ATTACH {literal(str(draft))} AS graph ({options}); USE graph")
            # Redacted text must not lie in the file even as a deleted row, so this starts again.
            if not self._fold(db, scratch, base, reorder, redacted):
                db.close()
                return self._build(None, reorder, self.manifest.suppressed)
            db.execute("CHECKPOINT graph; USE memory; DETACH graph")
            self._publish(db, draft, is_rebuilt=base is None)
        finally:
            for path in [scratch] if self._unpublished == draft else [draft, scratch]:
                with suppress(OSError):
                    path.unlink()
        return self

    def _fold(
        self,
        db: duckdb.DuckDBPyConnection,
        scratch: Path | None,
        base: Manifest | None,
        reorder: Reorder,
        redacted: Iterable[str],
    ) -> bool:
        """Fold in what `base` lacks. False, with nothing committed, where the database holds a redacted event."""
        from growmos.projections.build import Builder

        builder = Builder(db, scratch)
        if not base:
            builder.create()
        reader = Reader(self.files)
        events: Iterable[Event] = reader.events(sorted(set(self.names).difference(base.files if base else ())))
        events = self.store.track(events, "reading events")
        builder.stage(reorder(self._admitted(events, {*redacted, *(base.suppressed if base else ())})))
        self.manifest = self._manifest(base, reader)
        if self.manifest.suppressed and builder.holds_any(self.manifest.suppressed):
            return False
        builder.derive()
        return True

    def _admitted(self, events: Iterable[Event], redacted: set[str]) -> Iterable[Event]:
        if redacted := redacted.union(self.suppressed):
            events = (event for event in events if event.id not in redacted or event.kind == "redact")
        if (cutoff := self.cutoff) is not None:
            events = (event for event in events if event.clock <= cutoff or moment(event.clock, event.at) <= cutoff)
        return events

    def _manifest(self, base: Manifest | None, reader: Reader) -> Manifest:
        redacted = reader.redacted.union(base.redacted if base else ())
        problems = sorted([*reader.all_problems(redacted), *(base.problems if base else ())])
        return Manifest(
            key=self.key,
            version=code_version(),
            files=self.names,
            cutoff=self.cutoff,
            clocks=reader.clocks.joined(base.clocks) if base else reader.clocks,
            redacted=sorted(redacted),
            suppressed=sorted(redacted.union(self.suppressed)),
            problems=problems,
            damage=manifests.damage_digest(self.files, problems),
        )

    def _publish(self, db: duckdb.DuckDBPyConnection, draft: Path, *, is_rebuilt: bool) -> None:
        self._unpublished = None
        self.manifest.checksum = manifests.checksum_of(draft) or ""
        try:
            os.replace(draft, self.path)
        except PermissionError:  # Windows: another process published the same snapshot and has it open
            if is_rebuilt:  # That one may be the very reason for rebuilding. The sweep takes this draft later.
                self._unpublished = draft
            elif not self.path.exists():
                raise
            else:
                self.manifest.checksum = manifests.checksum_of(self.path) or ""
        self._db = _attach(db, {"graph": self}).execute("USE graph")
        if not self._unpublished:
            self.store.keep(self.key + manifests.SUFFIX, self.manifest)
        sweep(self.store)


def with_files(graphs: Sequence[Snapshot], work: Callable[[], T]) -> T:
    """Run work that reads the snapshots in its own way, rebuilding them if they are gone or damaged."""
    try:
        return work()
    except _DAMAGE:
        for graph in graphs:
            graph.rebuild()
        return work()


def attached(graphs: dict[str, Snapshot], **settings: Any) -> duckdb.DuckDBPyConnection:
    """A connection that sees these snapshots by name, and no other file."""
    return _attach(connect(**settings), graphs)


def _attach(db: duckdb.DuckDBPyConnection, graphs: dict[str, Snapshot]) -> duckdb.DuckDBPyConnection:
    for name, graph in graphs.items():
        graph.attach(db, name)
    return db.execute("SET enable_external_access = false")


def joined(graphs: dict[str, Snapshot]) -> duckdb.DuckDBPyConnection:
    """As `attached`, and those of the snapshots that have no connection yet share this one."""
    db = attached(graphs)
    for name, graph in graphs.items():
        if graph._db is None:
            graph._db, graph._database = db.cursor().execute(f'USE "{name}"'), name
            graph.memo["shared connection"] = db  # A cursor closes with it.
    return db


def snapshot(store: Store) -> Snapshot:
    """The graph of the working tree, or of the moment that the store is `at`."""
    found = _reused(store, located(store))
    is_working = isinstance(found.files, WorkingFiles)
    clear_redacted(store, found.manifest.redacted if is_working else found.suppressed, found.key)
    if found.manifest.problems and is_working:
        tracking.distrust()  # Mending a file keeps its name, and each read must warn until then.
    problems = [each for each in found.manifest.problems if not each.needs_upgrade]
    if newer := [each for each in found.manifest.problems if each.needs_upgrade]:
        store.warn(f"left out {counted(len(newer), 'event')} of a newer format, first {newer[0]}")
    for problem in problems[:5]:
        store.warn(f"{problem} (run `growmos verify`)")
    if len(problems) > 5:
        store.warn(f"{len(problems) - 5:,} more lines of the log were left out (run `growmos verify`)")
    return found


def distrust_cache(store: Store, cached: Snapshot, problems: list[Problem]) -> None:
    """A snapshot trusts the names that it holds. Once a full read finds other problems, reads must meet them too."""
    if problems != cached.manifest.problems:
        cached.close()
        empty_cache(store)


def lagging(store: Store, most_files: int = 50) -> tuple[Snapshot, list[Event]] | None:
    """Return the fullest cached snapshot and the events that it lacks, or None unless those are few and sound."""
    files = WorkingFiles(store.home)
    names = files.names()
    if store.at is not None:
        return None
    base = next(manifests.within(store, files, names), None)
    if base is None or base.problems or base.version != code_version():
        return None
    if not 0 < len(names) - len(base.files) <= most_files:
        return None
    reader = Reader(files)
    events = list(islice(reader.events(sorted(set(names).difference(base.files))), 4 * most_files))
    if reader.problems or len(events) == 4 * most_files:
        return None
    return _reused(store, Snapshot(store, files, names=base.files)), events


def _reused(store: Store, wanted: Snapshot) -> Snapshot:
    known: Snapshot | None = store.opened.pop(wanted.key, None)
    # A commit's snapshot may have the working tree's key, but it stands for another day and has no files to look at.
    if known is None or type(known.files) is not type(wanted.files) or not known.manifest.still_holds(wanted.files):
        known = wanted.open()
    store.opened[wanted.key] = known
    while len(store.opened) > 3:
        del store.opened[next(iter(store.opened))]
    return known


def located(store: Store) -> Snapshot:
    """Return the snapshot for the moment that the store is `at`, without opening it."""
    working = WorkingFiles(store.home)
    if store.at is None:
        return Snapshot(store, working)
    # A redaction reaches into the past too.
    redacted = manifests.redacted(store)
    if commit := git.find_commit(store.root, store.at):
        return Snapshot(store, CommittedFiles(store.root, commit), suppressed=redacted)
    return Snapshot(store, working, _cutoff(store, store.at))


def _cutoff(store: Store, when: str) -> int:
    if moments := dates.span(when):
        return dates.to_clock(moments[1])
    if re.fullmatch("[0-9a-f]{6,40}", when):
        now = snapshot(store.replace(at=None))
        found = now.rows("SELECT clock, written_at FROM log WHERE starts_with(id, ?) LIMIT 2", when)
        if len(found) == 1:
            return moment(*found[0])
    raise GrowmosError(f"{when!r} is no git ref, date (2025-08-19) or event id", git.history_hint(store.root))
