"""`code scope`: the source that a task most likely needs, within a budget of tokens."""

import shlex
from collections.abc import Iterable

import msgspec

from growmos.base import limits
from growmos.base.budget import Budget
from growmos.base.errors import GrowmosError
from growmos.base.parameters import SCOPE_BUDGET
from growmos.base.result import Result
from growmos.base.store import Store
from growmos.base.terms import STOP_WORDS, piece_terms, pieces
from growmos.base.text import count_tokens, counted, listed, one_line
from growmos.index.calls import Calls
from growmos.index.database import mending
from growmos.index.meaning import Meaning
from growmos.index.symbols import Declared, open_index
from growmos.languages.extract import TYPES
from growmos.retrieval.code import weights
from growmos.retrieval.code.knowledge import knowledge_at
from growmos.retrieval.code.lookup import Flow, Shown, section
from growmos.retrieval.code.scope_ranking import Ranking, calls_from, in_order_of_choice, rank_symbols
from growmos.retrieval.code.selection import Selection, as_json
from growmos.retrieval.ranking.scoring import Found, rank
from growmos.retrieval.ranking.sources import open_shards
from growmos.retrieval.ranking.wording import Wording

_MOST_FLOWS = 12
_MOST_AS_TEXT = 5
# The start of one of so many best matches is worth more than the whole of a poor one.
_MOST_CUT = 2
# Source gets this share of what the summary leaves. The rest is for flows and knowledge.
_SUMMARY_TOKENS = 130
_SOURCE_SHARE = 0.88


class Summary(msgspec.Struct):
    """How far to trust the answer, what it leaves out, and the commands to run next."""

    evidence: str  # strong, moderate, weak or none
    missing_words: list[str]
    omitted: int
    files_with_problems: int
    next: list[str]
    budget: int
    # The best passages in languages that have no grammar.
    text_matches: list[str]


class Scope(Result):
    """The declarations for a task, the calls between them and the knowledge tied to them."""

    symbols: list[Shown]
    flows: list[Flow]
    knowledge: list[str]
    summary: Summary

    def render(self) -> str:
        summary = self.summary
        notes = [f"Evidence: {summary.evidence}"]
        if summary.missing_words:
            notes.append(f"not in this code: {listed(summary.missing_words)}")
        if summary.omitted:
            notes.append(f"{summary.omitted} more left out")
        if summary.files_with_problems:
            notes.append(f"{counted(summary.files_with_problems, 'file')} not fully indexed")
        tail = [
            *section("Flows", (flow.text() for flow in self.flows)),
            *section("Knowledge", self.knowledge),
            *section("By text search only", map(one_line, summary.text_matches)),
            "; ".join(notes),
            *section("Next", map(one_line, summary.next)),
        ]
        sources = [symbol.text() for symbol in self.symbols if not symbol.within]
        return "\n\n".join([*sources, "\n".join(tail)])


def _flows(calls: Calls, chosen: dict[Declared, Shown], ranking: Ranking) -> list[Flow]:
    """Return the calls among the chosen declarations, those between the best first."""
    flows: dict[tuple[Declared, Declared], Flow] = {}
    for symbol in chosen:
        for link in calls_from(calls, symbol):
            # The call of an inner function is put down to the outer one, unless the inner one is named too.
            is_its_own = link.source == symbol or link.source not in chosen
            if is_its_own and link.target in chosen and link.target != symbol:
                flows.setdefault((symbol, link.target), Flow.of(link._replace(source=symbol)))

    def worth(ends: tuple[Declared, Declared]) -> float:
        return ranking.scores.get(ends[0], 0) * ranking.scores.get(ends[1], 0)

    return [flows[ends] for ends in sorted(flows, key=worth, reverse=True)[:_MOST_FLOWS]]


def _terms_in(ranking: Ranking, symbols: Iterable[Declared]) -> set[str]:
    terms = set()
    for symbol in symbols:
        terms |= ranking.matched.get(symbol, set())
    return terms


def _evidence(ranking: Ranking, best: list[Declared]) -> str:
    """Grade the match by the share of the task's words that the best declarations hold."""
    if not best:
        return "none"
    held = sum(ranking.weights[term] for term in _terms_in(ranking, best))
    share = held / (sum(ranking.weights.values()) or 1)
    if share >= weights.STRONG_EVIDENCE:
        return "strong"
    if share >= weights.MODERATE_EVIDENCE:
        return "moderate"
    return "weak"


def _missing_words(task: str, covered: set[str]) -> list[str]:
    missing = []
    for word in dict.fromkeys(pieces(task)):
        if word.lower() not in STOP_WORDS and covered.isdisjoint(piece_terms(word)):
            missing.append(one_line(word, 30))
    return missing[:5]


def _summary(
    task: str, ranking: Ranking, chosen: dict[Declared, Shown], omitted: list[Declared], as_text: list[Found]
) -> Summary:
    # Words scattered over many declarations prove little, so only the best few count.
    best = [symbol for symbol in ranking.scores if symbol in chosen][:3]
    evidence = _evidence(ranking, best)

    steps = []
    unread = [symbol for symbol in best if chosen[symbol].cut_after and symbol.kind not in TYPES] + omitted
    if unread:
        steps.append(f"growmos code get {shlex.join(symbol.id for symbol in unread[:2])}")
    if as_text:
        steps.append(f"growmos ask --kind code {shlex.quote(one_line(task, 200))}")
    elif evidence in ("none", "weak"):
        steps.append("ask again in the code's own words, or search all files with `growmos ask`")
    else:
        steps.append(f"growmos code impact {shlex.quote(best[0].id)}")

    covered = _terms_in(ranking, chosen)
    places = []
    for found in as_text:
        covered.update(found.matched)
        places.append(f"{found.passage.id}:{found.passage.start_line}-{found.passage.end_line}")
    return Summary(evidence, _missing_words(task, covered), len(omitted), 0, steps, 0, places)


@mending
def scope(store: Store, task: str, budget: int = SCOPE_BUDGET.default) -> Scope:
    """Return the declarations that a task most likely needs. As JSON they take less than `budget` tokens."""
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
        selection = Selection(calls, int((budget - _SUMMARY_TOKENS) * _SOURCE_SHARE))
        omitted = []
        for place, symbol in enumerate(in_order_of_choice(ranking.scores)):
            if not selection.add(symbol, may_cut=place < _MOST_CUT):
                omitted.append(symbol)
        chosen = selection.chosen
        flows = _flows(calls, chosen, ranking)
    knowledge = knowledge_at(store, [(symbol.path, symbol.qualified) for symbol in chosen])
    knowledge = [line for line, _ in Budget(budget // 5).pack(knowledge, gaps=False)]

    while True:
        summary = _summary(task, ranking, chosen, omitted, as_text)
        files = list(dict.fromkeys(symbol.path for symbol in chosen))
        # A parser's stumble in a file that is not shown seldom hides anything, and would be noted on every answer.
        summary.files_with_problems = len(index.skipped.union(filter(index.problems.get, files)))
        summary.budget = budget
        ordered = sorted(chosen, key=lambda symbol: (files.index(symbol.path), symbol.n))
        result = Scope([chosen[symbol] for symbol in ordered], flows, knowledge, summary)
        if not chosen or count_tokens(as_json(result)) < budget:
            return result
        # The last one chosen makes room, with whatever is within it.
        last, _ = chosen.popitem()
        chosen = {symbol: entry for symbol, entry in chosen.items() if entry.within != last.id}
        ids = {entry.id for entry in chosen.values()}
        flows = [flow for flow in flows if flow.source in ids and flow.target in ids]
        omitted.insert(0, last)
