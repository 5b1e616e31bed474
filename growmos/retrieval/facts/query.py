"""`query`: the facts that bear on a question, best first, within a budget."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import NamedTuple

import msgspec

from growmos.base import limits
from growmos.base.budget import Budget
from growmos.base.errors import GrowmosError
from growmos.base.parameters import QUERY_BUDGET, QUERY_TRIPLES
from growmos.base.result import Result
from growmos.base.store import Store
from growmos.base.text import counted, listed, one_line, quoted
from growmos.documents.library import Library
from growmos.formats.codeowners import Ownership
from growmos.graph import standing
from growmos.graph.citations import Edge, cited_edges
from growmos.graph.names import find_name
from growmos.index import database
from growmos.index.meaning import Meaning
from growmos.index.shards import Shard
from growmos.lessons import reading
from growmos.marks.marker import Marker
from growmos.projections.snapshots import Snapshot, snapshot
from growmos.retrieval.facts import owners
from growmos.retrieval.facts.paths import Ranking, Walker
from growmos.retrieval.facts.related import lessons_about
from growmos.retrieval.facts.seeds import CHANCE_COSINE, Question, Seed, candidates, starting_points
from growmos.retrieval.ranking.scoring import Match, rank
from growmos.retrieval.ranking.sources import open_shards
from growmos.retrieval.ranking.wording import Wording

HOPS = 4
_SHORTEST_EDGE_TOKENS = 12
_MOST_RECORDS = 4
_FOOTER_TOKENS = 18
# How much of a question its best paths must account for, where it names an entity and where it only describes one.
_TOLD_IF_NAMED = 0.5
_TOLD_IF_DESCRIBED = 0.8
_WEAK = "Weak match: this may not answer the question. Try `growmos ask`."


class Subject(msgspec.Struct):
    id: str
    name: str
    type: str
    description: str
    drifted: list[str] = []
    marks: list[str] = []

    def __str__(self) -> str:
        described = f": {quoted(self.description, 160)}" if self.description else ""
        marks = (f"drifted: {listed(self.drifted, 2)}" if mark == "drifted" else mark for mark in self.marks)
        return one_line(f"{self.name[:120]} ({self.type}){described}{standing.noted(marks)}")


class Answer(Result):
    question: str
    seeds: list[Subject]
    edges: list[Edge] = []
    records: list[reading.Record] = []
    left_out: int = 0
    near: list[str] = []
    text: str = ""
    match: Match = "none"
    # Where the question asks who owns a path.
    ownership: Ownership | None = None

    def render(self) -> str:
        return self.text


class Paths(NamedTuple):
    # Best first, each in its order from a seed. They may share edges.
    paths: list[list[Edge]]
    # The ids of the entities that they start from.
    seeds: list[str]
    # "strong" where the best of them account for the question.
    match: Match


class _Walk(NamedTuple):
    asked: Question
    possible: list[Seed]
    starts: list[Seed]
    ranking: Ranking
    match: Match


def _walk(
    graph: Snapshot,
    question: str,
    shards: Mapping[str, Shard],
    meaning: Meaning,
    given: Sequence[str],
    hops: int,
    most: int,
    pad: bool,
) -> _Walk:
    asked = Question(graph, question, shards)

    def attempt(meaning: Meaning | None) -> tuple[list[Seed], list[Seed], Ranking]:
        possible = candidates(graph, asked, given)
        if meaning and not given and not any(seed.is_named for seed in possible):
            possible = candidates(graph, asked, given, meaning)
        starts = [msgspec.structs.replace(seed, weight=1.0, share=1.0) for seed in possible if seed.id in given]
        starts = starts or starting_points(possible)
        return possible, starts, Walker(graph, asked, possible, most).rank(starts, hops, meaning, pad=pad)

    possible, starts, ranking = attempt(None)
    if meaning and not (ranking.paths and asked.share(ranking.paths[0].told) == 1) and asked.entities.size:
        if "predicates" in shards:  # They have the first call on what can be embedded on the spot.
            meaning.to_passages(question, shards["predicates"])
        possible, starts, ranking = attempt(meaning)
    told = max((asked.share(path.told) for path in ranking.paths[:5]), default=0)
    is_named = any(seed.is_named for seed in starts)
    if told > (_TOLD_IF_NAMED if is_named else _TOLD_IF_DESCRIBED) or (is_named and asked.share(starts[0].named) == 1):
        return _Walk(asked, possible, starts, ranking, "strong")
    if is_named or ((starts or ranking.paths) and _is_on_topic(asked, possible, meaning)):
        return _Walk(asked, possible, starts, ranking, "weak")
    return _Walk(asked, possible, [], Ranking([], 0), "none")


def _is_on_topic(asked: Question, possible: Sequence[Seed], meaning: Meaning) -> bool:
    """The graph has most of the question's words and, where the model can tell, an entity like its subject."""
    can_tell = meaning and asked.entities not in meaning.waiting
    return asked.share(asked.known) > 0.5 and (not can_tell or any(seed.cosine > CHANCE_COSINE for seed in possible))


def cited_paths(
    store: Store,
    question: str,
    shards: Mapping[str, Shard],
    meaning: Meaning,
    *,
    seeds: Sequence[str] = (),
    hops: int = HOPS,
    most: int = 5,
) -> Paths:
    """The best paths, for a caller that holds "entities" open among its shards. `seeds` are entities' ids."""
    graph = snapshot(store)
    walk = _walk(graph, question, shards, meaning, seeds, hops, most, pad=False)
    best = walk.ranking.paths[:most]
    edges = cited_edges(Library(store, graph), list({edge: None for path in best for edge in path.edges}))
    by_id = {edge.id: edge for edge in edges}
    paths = [[by_id[edge] for edge in path.edges] for path in best]
    paths = standing.unmarked_first(paths, lambda path: any(edge.marks for edge in path))
    return Paths(paths, [seed.id for seed in walk.starts], walk.match)


@database.mending
def query(
    store: Store,
    question: str,
    *,
    seeds: Sequence[str] = (),
    hops: int | None = None,
    max_triples: int | None = None,
    budget: int | None = None,
    triples_only: bool = False,
    cite: Callable[[Sequence[str]], list[Edge]] | None = None,
) -> Answer:
    limits.enforce("the question", len(question), limits.QUESTION_CHARS, "characters")
    limits.enforce("--hops", hops or 0, limits.HOPS, "hops", "ask for fewer")
    if hops is not None and hops < 1:
        raise GrowmosError("--hops is less than 1", "ask for 1 or more")
    budget, max_triples = QUERY_BUDGET.fit(budget, store.warn), QUERY_TRIPLES.fit(max_triples, store.warn)
    if budget is None and max_triples is None:
        budget = QUERY_BUDGET.default
    most = min(n for n in (max_triples, budget and budget // _SHORTEST_EDGE_TOKENS) if n is not None)
    if not seeds and (owned := owners.asked_about(store, question)):
        return _by_rules(store, question, owned, most, budget)
    graph = snapshot(store)
    given = [find_name(graph, name).entity for name in seeds]
    with open_shards(store, ["entities", "lessons", "predicates"]) as shards:
        meaning, pad = Meaning(store), bool(hops or max_triples)
        walk = _walk(graph, question, shards, meaning, given, hops or HOPS, most, pad)
        asked, possible, starts, ranking, match = walk
        meaning.catch_up()
        answer = Answer(question, [Subject(seed.id, seed.name, seed.type, seed.description) for seed in starts])
        if not triples_only:
            named = [seed.id for seed in starts if seed.share >= 1]
            answer.records, is_worded = _records(store, graph, shards["lessons"], asked, named)
            match = "strong" if is_worded else match
    answer.match = match
    ranked = ranking.edges()
    if not starts and not ranked and not answer.records:
        answer.near = [seed.name for seed in possible if seed.weight and seed.named][:5]
        near = f" Near names: {listed(answer.near)}." if answer.near else ""
        answer.text = f"Nothing in the graph matches this question.{near} Try `growmos ask`, which reads the files too."
        return answer
    strong = [
        subject for subject, seed in zip(answer.seeds, starts, strict=True) if seed.weight >= starts[0].weight / 2
    ]
    marker = Marker.of(store)
    cite = cite or partial(cited_edges, marker.library)
    edges = cite(ranked[:most])
    # As many more as could take a marked one's place.
    edges += cite(ranked[most : most + sum(bool(edge.marks) for edge in edges)])
    edges = standing.demote_marked(edges, lambda edge: edge.marks)[:most]
    described = marker.descriptions([subject.id for subject in answer.seeds])
    for subject in answer.seeds:
        subject.marks, subject.drifted = described[subject.id], marker.watch.drifted(subject.id)
    answer.records = standing.unmarked_first(standing.watched(marker.watch, answer.records), reading.Record.marks)
    caveats = [_WEAK] if match == "weak" else []
    if caveats and triples_only:
        store.warn(caveats.pop())
    _fit(answer, caveats, [] if triples_only else strong[:2], edges, budget)
    answer.left_out = len(ranked) + ranking.unseen - len(answer.edges)
    if answer.left_out:
        flag = "--max-triples" if len(answer.edges) == max_triples else "--budget"
        note = f"… {counted(answer.left_out, 'weaker edge')} left out: raise {flag}"
        if triples_only:
            store.warn(note)
        else:
            answer.text = f"{answer.text}\n{note}".lstrip()
    elif not answer.edges and not answer.records and not triples_only:
        answer.text += "\nIt has no edges."
    return answer


def _by_rules(store: Store, question: str, owned: owners.Owned, most: int, budget: int | None) -> Answer:
    ruled, others = owners.owning_edges(store, owned)
    lines = [*owned.lines(), *map(str, others)]
    kept = Budget(float("inf") if budget is None else budget - _FOOTER_TOKENS).pack(lines[:most], gaps=False)
    edges = list({edge.id: edge for edge in (*ruled, *others)}.values())[:most]
    answer = Answer(question, [], edges, left_out=len(lines) - len(kept), match="strong", ownership=owned.ownership)
    answer.text = "\n".join(line for _, line in kept)
    if answer.left_out:
        store.warn(f"… {counted(answer.left_out, 'line')} left out: raise --budget or --max-triples")
    return answer


def _records(
    store: Store, graph: Snapshot, shard: Shard, asked: Question, named: list[str]
) -> tuple[list[reading.Record], bool]:
    """The records that hold half of the question's words, then those about the entities that it names.

    Also whether there is any of the first kind.
    """
    if not shard.size:
        return [], False
    config = store.config()
    best = rank(Wording(asked.text), [shard], limit=_MOST_RECORDS)
    strong = [each.passage.id for each in best.found if 2 * len(each.matched) >= len(best.weights)]
    by_id = reading.lessons_by_id(graph, config, strong)
    worded = [by_id[key] for key in strong if key in by_id]
    worded = [record for record in worded if record.status == "active" and not record.superseded_by]
    found = {record.id: record for record in [*worded, *lessons_about(graph, config, named)]}
    return list(found.values())[:_MOST_RECORDS], bool(worded)


def _fit(
    answer: Answer, caveats: Sequence[str], subjects: Sequence[Subject], edges: Sequence[Edge], budget: int | None
) -> None:
    """Keep what fits. Descriptions get a fifth of the budget at most, and records a third."""
    room = Budget(float("inf") if budget is None else budget - _FOOTER_TOKENS, *caveats)
    described = room.pack(subjects, share=1 / 5)
    records = room.pack(answer.records, lambda each: each.line(each.domain, chars=320), share=1 / 3 if edges else 1)
    facts = standing.unmarked_first(room.pack(edges, gaps=False), lambda fact: fact[0].marks)
    answer.records, answer.edges = [record for record, _ in records], [edge for edge, _ in facts]
    answer.text = "\n".join([*caveats, *(line for _, line in (*described, *records, *facts))])
