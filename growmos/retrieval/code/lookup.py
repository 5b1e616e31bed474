"""`code get`, `code query` and `code impact`: questions about declarations that the asker can name."""

from collections.abc import Iterable, Sequence

import msgspec

from growmos.base.errors import GrowmosError
from growmos.base.parameters import CODE_RELATIONS, IMPACT_DEPTH
from growmos.base.result import Result
from growmos.base.store import Store
from growmos.base.text import counted, listed, one_line
from growmos.index.calls import Calls, Link
from growmos.index.database import mending
from growmos.index.lookup import find
from growmos.index.symbols import Declared, Index, open_index
from growmos.languages.extract import TYPES
from growmos.retrieval.code.knowledge import knowledge_at

_CONSTRUCTORS = ("__init__", "constructor")


class Shown(msgspec.Struct, omit_defaults=True):
    """A declaration with its source."""

    id: str
    name: str
    kind: str
    path: str
    start_line: int
    end_line: int
    source: str
    # The last line in `source`, where that is not the whole declaration.
    cut_after: int | None = None
    # The id of the declaration whose `source` holds this one's.
    within: str | None = None

    def heading(self) -> str:
        return one_line(f"{self.id}  ({self.kind}, lines {self.start_line}-{self.end_line})")

    def text(self) -> str:
        # The margin keeps code from posing as a line of the output's own.
        lines = [f"|{line}" for line in self.source.split("\n")]
        if self.cut_after:
            lines.append(f"… {counted(self.end_line - self.cut_after, 'more line')}")
        return "\n".join([self.heading(), *lines])


def shown(index: Index, symbol: Declared, last_line: int | None = None) -> Shown:
    """Return the declaration with its source, up to `last_line` if that is given."""
    if last_line and last_line >= symbol.end_line:
        last_line = None
    source = index.source(symbol, last_line)
    return Shown(
        symbol.id, symbol.name, symbol.kind, symbol.path, symbol.start_line, symbol.end_line, source, last_line
    )


def _notes(*notes: str, guessed: bool) -> str:
    if guessed:
        notes += ("guessed",)
    return f"[{'; '.join(notes)}]"


class Flow(msgspec.Struct):
    """A call, or another use of one declaration by another."""

    source: str
    target: str
    kind: str
    line: int
    guessed: bool

    @classmethod
    def of(cls, link: Link) -> "Flow":
        return cls(link.source.id, link.target.id, link.kind, link.line, link.guessed)

    def text(self) -> str:
        notes = _notes(f"line {self.line}", guessed=self.guessed)
        return one_line(f"{self.source} --{self.kind}--> {self.target}  {notes}")


def section(title: str, lines: Iterable[str]) -> list[str]:
    """Return the lines indented under a title, or nothing if there are none."""
    body = [f"  {line}" for line in lines]
    if not body:
        return []
    return [f"{title}:", *body]


class Sources(Result):
    symbols: list[Shown]

    def render(self) -> str:
        return "\n\n".join(symbol.text() for symbol in self.symbols)


@mending
def get(store: Store, ids: Sequence[str]) -> Sources:
    """Return the source of each declaration that the ids, names or places stand for."""
    with open_index(store) as index:
        found: list[Declared] = []
        for given in ids:
            found += find(index, given)
        return Sources([shown(index, symbol) for symbol in dict.fromkeys(found)])


class Answer(Result):
    """The declarations that a name stands for, and the calls to or from them."""

    relation: str
    symbols: list[Shown]
    flows: list[Flow]

    def render(self) -> str:
        if self.relation == "where-defined":
            return "\n".join(symbol.heading() for symbol in self.symbols)
        if self.flows:
            return "\n".join(flow.text() for flow in self.flows)
        sought = "callers" if self.relation == "who-calls" else "calls"
        return f"no {sought} found for {listed(each.id for each in self.symbols)}"


def _with_members(index: Index, symbol: Declared) -> list[Declared]:
    """Return the declaration and all that belongs to it."""
    in_file = index.in_file(symbol.path).values()
    found = [symbol, *filter(symbol.holds, in_file)]
    if symbol.kind in TYPES:  # Rust's and Go's methods stand outside their type.
        found += [each for each in in_file if each.qualified.startswith(f"{symbol.qualified}.")]
    return list(dict.fromkeys(found))


def _calls_to(calls: Calls, symbols: Iterable[Declared]) -> list[Link]:
    """Return the links to the declarations. Making an object calls its constructor."""
    links: list[Link] = []
    for symbol in symbols:
        if symbol.name:
            links += calls.incoming(symbol)
        if symbol.name in _CONSTRUCTORS:
            links += [link for link in calls.incoming(calls.index.symbol(symbol.parent)) if link.kind == "calls"]
    return links


@mending
def query(store: Store, relation: str, name: str) -> Answer:
    """Say where a name is defined, who calls it, or what it calls."""
    if relation not in CODE_RELATIONS:
        raise GrowmosError(f"there is no relation {relation!r}", "choose where-defined, who-calls or what-calls")
    with open_index(store) as index:
        calls = Calls(index)
        found = find(index, name)
        links: list[Link] = []
        for symbol in found:
            if relation == "who-calls" and symbol.kind == "file":
                links += _calls_to(calls, _with_members(index, symbol))
            elif relation == "who-calls":
                links += _calls_to(calls, [symbol])
            elif relation == "what-calls":
                for member in _with_members(index, symbol):
                    links += calls.outgoing(member)
        symbols = [shown(index, symbol, symbol.start_line) for symbol in found]
        return Answer(relation, symbols, [Flow.of(link) for link in dict.fromkeys(links)])


class Caller(msgspec.Struct):
    """A declaration that reaches the target in `depth` calls, the first of them to `via`."""

    id: str
    path: str
    line: int
    depth: int
    via: str
    # Whether any link on the way here is a guess.
    guessed: bool

    def text(self) -> str:
        notes = _notes(f"line {self.line}", f"uses {self.via}", guessed=self.guessed)
        return one_line(f"{'  ' * (self.depth - 1)}{self.id}  {notes}")


class Impact(Result):
    """What a change to the targets could affect."""

    targets: list[str]
    callers: list[Caller]
    importers: list[str]
    knowledge: list[str]

    def render(self) -> str:
        heading = f"{listed(self.targets)}: {counted(len(self.callers), 'caller')}"
        guessed = sum(each.guessed for each in self.callers)
        if guessed:
            heading += f", {guessed:,} of them guessed"
        lines = [heading]
        lines += section("Knowledge", self.knowledge)
        lines += section("Callers", map(Caller.text, self.callers))
        lines += section("Imported by", map(one_line, self.importers))
        return "\n".join(lines)


def _callers_within(calls: Calls, changed: list[Declared], depth: int) -> dict[Declared, Caller]:
    """Return the direct and indirect callers, nearest first. At each depth, guesses and tests come last."""
    callers: dict[Declared, Caller] = {}
    seen = set(changed)

    def is_guessed(link: Link) -> bool:
        return link.guessed or (link.target in callers and callers[link.target].guessed)

    frontier = changed
    for distance in range(1, depth + 1):
        links = [(is_guessed(link), link) for link in _calls_to(calls, frontier)]
        frontier = []
        for guessed, link in sorted(links, key=lambda pair: (pair[0], pair[1].source.aside)):
            source = link.source
            if source not in seen:
                seen.add(source)
                frontier.append(source)
                callers[source] = Caller(source.id, source.path, link.line, distance, link.target.qualified, guessed)
        if not frontier:
            break
    return callers


def _importers(calls: Calls, files: set[str]) -> list[str]:
    """Return the other files that import any of these."""
    if not files:
        return []
    imports = calls.index.db.execute("SELECT DISTINCT path, local, module FROM imports WHERE module <> ''").fetchall()
    importers = {path for path, local, module in imports if files & calls.imported_files(path, local, module)}
    return sorted(importers - files)


@mending
def impact(store: Store, target: str, depth: int = IMPACT_DEPTH.default) -> Impact:
    """Return the target's callers up to `depth` calls away, its importers, and the knowledge tied to it and them."""
    with open_index(store) as index:
        calls = Calls(index)
        found = find(index, target)
        changed: list[Declared] = []
        for symbol in found:
            changed += _with_members(index, symbol)
        callers = _callers_within(calls, changed, IMPACT_DEPTH.fit(depth, store.warn))
        importers = _importers(calls, {symbol.path for symbol in found if symbol.kind == "file"})
    knowledge = knowledge_at(store, [(symbol.path, symbol.qualified) for symbol in [*changed, *callers]])
    return Impact([symbol.id for symbol in found], list(callers.values()), importers, knowledge)
