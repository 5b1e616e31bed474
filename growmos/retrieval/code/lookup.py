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
        rest = [f"… {counted(self.end_line - self.cut_after, 'more line')}"] if self.cut_after else []
        return "\n".join([self.heading(), *lines, *rest])


def shown(index: Index, symbol: Declared, last_line: int | None = None) -> Shown:
    cut = last_line if last_line and last_line < symbol.end_line else None
    place = symbol.path, symbol.start_line, symbol.end_line
    return Shown(symbol.id, symbol.name, symbol.kind, *place, index.source(symbol, cut), cut)


class Flow(msgspec.Struct):
    source: str
    target: str
    kind: str
    line: int
    guessed: bool

    @classmethod
    def of(cls, link: Link) -> "Flow":
        return cls(link.source.id, link.target.id, link.kind, link.line, link.guessed)

    def text(self) -> str:
        return one_line(f"{self.source} --{self.kind}--> {self.target}  [line {self.line}{'; guessed' * self.guessed}]")


def section(title: str, lines: Iterable[str]) -> list[str]:
    body = [f"  {line}" for line in lines]
    return [f"{title}:", *body] if body else []


class Sources(Result):
    symbols: list[Shown]

    def render(self) -> str:
        return "\n\n".join(symbol.text() for symbol in self.symbols)


@mending
def get(store: Store, ids: Sequence[str]) -> Sources:
    with open_index(store) as index:
        found = dict.fromkeys(symbol for given in ids for symbol in find(index, given))
        return Sources([shown(index, symbol) for symbol in found])


class Answer(Result):
    relation: str
    symbols: list[Shown]
    flows: list[Flow]

    def render(self) -> str:
        if self.relation == "where-defined":
            return "\n".join(symbol.heading() for symbol in self.symbols)
        nothing = f"no {'callers' if self.relation == 'who-calls' else 'calls'} found for "
        return "\n".join(flow.text() for flow in self.flows) or nothing + listed(each.id for each in self.symbols)


def _with_members(index: Index, symbol: Declared) -> list[Declared]:
    found = [symbol, *filter(symbol.holds, index.in_file(symbol.path).values())]
    if symbol.kind in TYPES:  # Rust's and Go's methods stand outside their type.
        found += [
            each for each in index.in_file(symbol.path).values() if each.qualified.startswith(f"{symbol.qualified}.")
        ]
    return list(dict.fromkeys(found))


def _callers(calls: Calls, symbol: Declared) -> list[Link]:
    links = calls.incoming(symbol) if symbol.name else []
    if symbol.name in _CONSTRUCTORS:
        links = links + [link for link in calls.incoming(calls.index.symbol(symbol.parent)) if link.kind == "calls"]
    return links


@mending
def query(store: Store, relation: str, name: str) -> Answer:
    if relation not in CODE_RELATIONS:
        raise GrowmosError(f"there is no relation {relation!r}", "choose where-defined, who-calls or what-calls")
    with open_index(store) as index:
        calls, found = Calls(index), find(index, name)
        links = []
        if relation == "who-calls":
            asked = [each for one in found for each in (_with_members(index, one) if one.kind == "file" else [one])]
            links = [link for symbol in asked for link in _callers(calls, symbol)]
        elif relation == "what-calls":
            links = [link for one in found for each in _with_members(index, one) for link in calls.outgoing(each)]
        symbols = [shown(index, symbol, symbol.start_line) for symbol in found]
        return Answer(relation, symbols, [Flow.of(link) for link in dict.fromkeys(links)])


class Caller(msgspec.Struct):
    id: str
    path: str
    line: int
    depth: int
    via: str
    # Whether any link on the way here is a guess.
    guessed: bool


class Impact(Result):
    targets: list[str]
    callers: list[Caller]
    importers: list[str]
    knowledge: list[str]

    def render(self) -> str:
        callers = (
            one_line(
                f"{'  ' * (each.depth - 1)}{each.id}  [line {each.line}; uses {each.via}{'; guessed' * each.guessed}]"
            )
            for each in self.callers
        )
        head = f"{listed(self.targets)}: {counted(len(self.callers), 'caller')}"
        if guessed := sum(each.guessed for each in self.callers):
            head += f", {guessed:,} of them guessed"
        importers = section("Imported by", map(one_line, self.importers))
        return "\n".join([head, *section("Knowledge", self.knowledge), *section("Callers", callers), *importers])


@mending
def impact(store: Store, target: str, depth: int = IMPACT_DEPTH.default) -> Impact:
    with open_index(store) as index:
        calls, found = Calls(index), find(index, target)
        changed = [each for symbol in found for each in _with_members(index, symbol)]
        seen, callers = dict.fromkeys(changed, False), []
        front = changed
        for distance in range(1, IMPACT_DEPTH.fit(depth, store.warn) + 1):
            links = [link for symbol in front for link in _callers(calls, symbol)]
            doubts = [(link.guessed or seen.get(link.target, False), link) for link in links]
            front = []
            for guessed, link in sorted(doubts, key=lambda pair: (pair[0], pair[1].source.aside)):
                if (user := link.source) not in seen:
                    seen[user] = guessed
                    front.append(user)
                    callers.append(Caller(user.id, user.path, link.line, distance, link.target.qualified, guessed))
            if not front:
                break
        files = {symbol.path for symbol in found if symbol.kind == "file"}
        rows = index.db.execute("SELECT DISTINCT path, local, module FROM imports WHERE module <> ''") if files else ()
        importers = {path for path, local, module in list(rows) if files & calls.imported_files(path, local, module)}
    knowledge = knowledge_at(store, [(symbol.path, symbol.qualified) for symbol in seen])
    return Impact([symbol.id for symbol in found], callers, sorted(importers - files), knowledge)
