"""`code scope`: the source that a task most likely needs, within a budget of tokens."""

import shlex
from itertools import islice

import msgspec

from growmos.base import limits
from growmos.base.budget import Budget
from growmos.base.errors import GrowmosError
from growmos.base.parameters import SCOPE_BUDGET
from growmos.base.result import Result
from growmos.base.store import Store
from growmos.base.text import count_tokens, counted, listed, one_line
from growmos.index.calls import Calls
from growmos.index.database import mending
from growmos.index.meaning import Meaning
from growmos.index.symbols import Declared, open_index
from growmos.languages.extract import TYPES
from growmos.retrieval.code.knowledge import knowledge_at
from growmos.retrieval.code.lookup import Flow, Shown, section, shown
from growmos.retrieval.code.scope_ranking import Ranking, missing_words, rank_symbols, reach
from growmos.retrieval.ranking.scoring import Found, rank
from growmos.retrieval.ranking.sources import open_shards
from growmos.retrieval.ranking.wording import Wording

_CANDIDATES = 40
_MOST_FLOWS = 12
_MOST_AS_TEXT = 5
# A declaration that scores less than this share of the best one is noise.
_FLOOR = 0.35


class Summary(msgspec.Struct):
    evidence: str  # strong, moderate, weak or none
    missing_words: list[str]
    omitted: int
    files_with_problems: int
    next: list[str]
    budget: int
    # The best passages in languages that have no grammar.
    text_matches: list[str]


class Scope(Result):
    symbols: list[Shown]
    flows: list[Flow]
    knowledge: list[str]
    summary: Summary

    def render(self) -> str:
        summary = self.summary
        notes = [
            f"Evidence: {summary.evidence}",
            *[f"not in this code: {listed(summary.missing_words)}"] * bool(summary.missing_words),
            *[f"{summary.omitted} more left out"] * bool(summary.omitted),
            *[f"{counted(summary.files_with_problems, 'file')} not fully indexed"] * bool(summary.files_with_problems),
        ]
        tail = [
            *section("Flows", (flow.text() for flow in self.flows)),
            *section("Knowledge", self.knowledge),
            *section("By text search only", map(one_line, summary.text_matches)),
            "; ".join(notes),
            *section("Next", map(one_line, summary.next)),
        ]
        return "\n\n".join([*(symbol.text() for symbol in self.symbols if not symbol.within), "\n".join(tail)])


def _cost(value: object) -> int:
    """Tokens as an item of the JSON output, which is the longest form."""
    text = msgspec.json.format(msgspec.json.encode(value)).decode()
    return count_tokens(text) + text.count("\n") + 2


class _Selection:
    """The declarations chosen so far. No line of source is paid for twice."""

    def __init__(self, calls: Calls, room: int) -> None:
        self.calls, self.index, self.room = calls, calls.index, room
        self.chosen: dict[Declared, Shown] = {}

    def _take(self, symbol: Declared, entry: Shown) -> bool:
        chosen = self.chosen | {symbol: entry}
        for other, old in self.chosen.items():
            if symbol.holds(other) and not entry.within and not entry.cut_after:
                chosen[other] = msgspec.structs.replace(old, source="", cut_after=None, within=symbol.id)
        fits = sum(map(_cost, chosen.values())) <= self.room
        if fits:
            self.chosen = chosen
        return fits

    def _head(self, holder: Declared) -> Shown:
        """A type's opening lines, up to its first member."""
        members = filter(holder.holds, self.index.in_file(holder.path).values())
        last = min([holder.start_line + 5, *(member.start_line - 1 for member in members)])
        lines = self.index.lines(holder.path)[holder.start_line - 1 : last]
        opening = next((n for n, line in enumerate(lines) if line.rstrip().endswith(("{", ":"))), 0)
        return shown(self.index, holder, holder.start_line + opening)

    def add(self, symbol: Declared, *, leading: bool) -> bool:
        entry = shown(self.index, symbol)
        for other, old in self.chosen.items():
            if other.holds(symbol) and not old.within and symbol.end_line <= (old.cut_after or old.end_line):
                return self._take(symbol, msgspec.structs.replace(entry, source="", within=other.id))
        if symbol.kind in (*TYPES, "module") and _cost(entry) > self.room // 5:
            return self._take(symbol, self._head(symbol))
        if not self._take(symbol, entry):
            if not leading:
                return False
            # The start of one of the best matches is worth more than the whole of a poor one.
            last = symbol.end_line
            while last > symbol.start_line and _cost(entry) > self.room // 2:
                last = symbol.start_line + (last - symbol.start_line) * 3 // 4
                entry = shown(self.index, symbol, last)
            if not self._take(symbol, entry):
                return False
        # Its inner functions are there to read already. Naming them shows the flow through them.
        inner = [link.target for link in self.calls.outgoing(symbol) if link.target.parent == symbol.n]
        for each in inner[:3]:
            if each not in self.chosen:
                self.add(each, leading=False)
        holder = self.index.symbol(symbol.parent)
        if holder.kind in TYPES and holder not in self.chosen:
            whole = shown(self.index, holder)
            mostly_shown = _cost(whole) < _cost(entry) + self.room // 25
            if not (mostly_shown and self._take(holder, whole)):
                self._take(holder, self._head(holder))
        return True


def _in_order_of_choice(scores: dict[Declared, float]) -> list[Declared]:
    best = max(scores.values(), default=0)
    wanted = [symbol for symbol in islice(scores, _CANDIDATES) if scores[symbol] >= _FLOOR * best]
    # When several files match about as well, each gets its best in before one of them takes all the room.
    rivals: dict[str, Declared] = {}
    for symbol in wanted:
        if scores[symbol] >= 0.8 * best:
            rivals.setdefault(symbol.path, symbol)
    leading = list(dict.fromkeys([*islice(rivals.values(), 3), *wanted[:3]]))
    # After those, a long declaration has to earn the room that several short ones would fill.
    rest = [symbol for symbol in wanted if symbol not in leading]
    return leading + sorted(rest, key=lambda each: -scores[each] / (each.end_line - each.start_line + 30) ** 0.15)


def _flows(calls: Calls, chosen: dict[Declared, Shown], ranking: Ranking) -> list[Flow]:
    """The links among the chosen, those between the best first."""
    found: dict[tuple[int, int], tuple[float, Flow]] = {}
    for symbol in chosen:
        for link in reach(calls, symbol):
            if link.target in chosen and link.target != symbol and (link.source == symbol or link.source not in chosen):
                worth = ranking.scores.get(symbol, 0) * ranking.scores.get(link.target, 0)
                found.setdefault((symbol.n, link.target.n), (worth, Flow.of(link._replace(source=symbol))))
    return [flow for _, flow in sorted(found.values(), key=lambda pair: -pair[0])][:_MOST_FLOWS]


def _summary(
    task: str, ranking: Ranking, chosen: dict[Declared, Shown], left: list[Declared], as_text: list[Found]
) -> Summary:
    def terms_in(symbols: list[Declared]) -> set[str]:
        return {term for symbol in symbols for term in ranking.matched.get(symbol.n, ())}

    # Words scattered over many declarations prove little, so only the best few count.
    best = [symbol for symbol in ranking.scores if symbol in chosen][:3]
    share = sum(ranking.weights[term] for term in terms_in(best)) / (sum(ranking.weights.values()) or 1)
    evidence = "none" if not chosen else "strong" if share >= 0.6 else "moderate" if share >= 0.35 else "weak"
    unread = [*(symbol for symbol in best if chosen[symbol].cut_after and symbol.kind not in TYPES), *left][:2]
    steps = [f"growmos code get {shlex.join(symbol.id for symbol in unread)}"] if unread else []
    if as_text:
        steps.append(f"growmos ask --kind code {shlex.quote(one_line(task, 200))}")
    elif evidence in ("none", "weak"):
        steps.append("ask again in the code's own words, or search all files with `growmos ask`")
    else:
        steps.append(f"growmos code impact {shlex.quote(best[0].id)}")
    covered = terms_in(list(chosen)).union(*(each.matched for each in as_text))
    missing = [one_line(word, 30) for word in missing_words(task, covered)[:5]]
    places = [f"{each.passage.id}:{each.passage.start_line}-{each.passage.end_line}" for each in as_text]
    return Summary(evidence, missing, len(left), 0, steps, 0, places)


@mending
def scope(store: Store, task: str, budget: int = SCOPE_BUDGET.default) -> Scope:
    budget = SCOPE_BUDGET.fit(budget, store.warn)
    limits.enforce("the task", len(task), limits.QUESTION_CHARS, "characters")
    if not task.strip():
        raise GrowmosError("the task is empty", 'describe it, as in `growmos code scope "How is a request routed?"`')
    meaning = Meaning(store)
    meaning.prepare()
    with open_shards(store, ["files"]) as shards, open_index(store) as index:
        calls = Calls(index)
        sources = index.text_only.union(index.paths)
        ranked = rank(Wording(task), shards.values(), meaning, lambda path, _: path in sources)
        ranking = rank_symbols(calls, ranked)
        as_text = [each for each in ranked.found[:_MOST_AS_TEXT] if each.passage.id in index.text_only]
        meaning.catch_up()
        wanted = _in_order_of_choice(ranking.scores)
        selection = _Selection(calls, int((budget - 130) * 0.88))
        left = [symbol for place, symbol in enumerate(wanted) if not selection.add(symbol, leading=place < 2)]
        chosen = selection.chosen
        flows = _flows(calls, chosen, ranking)
    knowledge = knowledge_at(store, [(symbol.path, symbol.qualified) for symbol in chosen])
    knowledge = [line for line, _ in Budget(budget // 5).pack(knowledge, gaps=False)]
    while True:
        summary = _summary(task, ranking, chosen, left, as_text)
        files = list(dict.fromkeys(symbol.path for symbol in chosen))
        # A parser's stumble in a file that is not shown seldom hides anything, and would be noted on every answer.
        summary.files_with_problems = len(index.skipped.union(filter(index.problems.get, files)))
        summary.budget = budget
        ordered = sorted(chosen, key=lambda symbol: (files.index(symbol.path), symbol.n))
        result = Scope([chosen[symbol] for symbol in ordered], flows, knowledge, summary)
        if not chosen or count_tokens(msgspec.json.format(msgspec.json.encode(result)).decode()) < budget:
            return result
        # The last one chosen makes room, with whatever points at it.
        last = list(chosen)[-1]
        gone = {last.id, *(entry.id for entry in chosen.values() if entry.within == last.id)}
        chosen = {symbol: entry for symbol, entry in chosen.items() if entry.id not in gone}
        flows = [flow for flow in flows if flow.source not in gone and flow.target not in gone]
        left = [last, *left]
