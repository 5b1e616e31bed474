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
from growmos.retrieval.facts.related import lessons_about
from growmos.retrieval.facts.retrieve import Retrieved, retrieve
from growmos.retrieval.facts.seeds import Seed
from growmos.retrieval.ranking.scoring import Match, rank
from growmos.retrieval.ranking.sources import open_shards
from growmos.retrieval.ranking.wording import Wording

HOPS = 4
_SHORTEST_EDGE_TOKENS = 12
_MOST_LESSONS = 4
_FOOTER_TOKENS = 18
_MOST_DESCRIBED = 2
_WEAK = "Weak match: this may not answer the question. Try `growmos ask`."


class Subject(msgspec.Struct):
    """An entity that the question is about."""

    id: str
    name: str
    type: str
    description: str
    drifted: list[str] = []
    marks: list[str] = []

    def __str__(self) -> str:
        text = f"{self.name[:120]} ({self.type})"
        if self.description:
            text += f": {quoted(self.description, 160)}"
        marks = list(self.marks)
        if "drifted" in marks:
            marks[marks.index("drifted")] = f"drifted: {listed(self.drifted, 2)}"
        return one_line(text + standing.noted(marks))


class Answer(Result):
    """The facts and lessons for a question. `near` has similar names, where nothing matched."""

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
    # "strong" where the best of them cover the question.
    match: Match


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
    """Return the best paths, for a caller that holds "entities" open among its shards. `seeds` are entities' ids."""
    graph = snapshot(store)
    found = retrieve(graph, question, shards, meaning, given=seeds, hops=hops, most=most, pad=False)
    best = found.ranking._replace(paths=found.ranking.paths[:most])
    by_id = {edge.id: edge for edge in cited_edges(Library(store, graph), best.edges())}
    paths = []
    for path in best.paths:
        paths.append([by_id[edge] for edge in path.edges])
    paths = standing.unmarked_first(paths, lambda path: any(edge.marks for edge in path))
    return Paths(paths, [seed.id for seed in found.seeds], found.match)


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
    """Answer a question with facts and lessons. `cite` makes edges of ids, if they are not to be cited as usual."""
    limits.enforce("the question", len(question), limits.QUESTION_CHARS, "characters")
    limits.enforce("--hops", hops or 0, limits.HOPS, "hops", "ask for fewer")
    if hops is not None and hops < 1:
        raise GrowmosError("--hops is less than 1", "ask for 1 or more")
    budget = QUERY_BUDGET.fit(budget, store.warn)
    max_triples = QUERY_TRIPLES.fit(max_triples, store.warn)
    if budget is None and max_triples is None:
        budget = QUERY_BUDGET.default
    most = _most_edges(max_triples, budget)
    if not seeds:
        owned = owners.asked_about(store, question)
        if owned:
            return _answer_from_codeowners(store, question, owned, most, budget)

    graph = snapshot(store)
    given = [find_name(graph, name).entity for name in seeds]
    with open_shards(store, ["entities", "lessons", "predicates"]) as shards:
        meaning = Meaning(store)
        pad = bool(hops or max_triples)
        found = retrieve(graph, question, shards, meaning, given=given, hops=hops or HOPS, most=most, pad=pad)
        meaning.catch_up()
        subjects = [Subject(seed.id, seed.name, seed.type, seed.description) for seed in found.seeds]
        answer = Answer(question, subjects, match=found.match)
        if not triples_only:
            _add_lessons(answer, store, graph, shards["lessons"], found.seeds)
    ranked = found.ranking.edges()
    if not found.seeds and not ranked and not answer.records:
        return _declined(answer, found)

    marker = Marker.of(store)
    edges = _best_edges(cite or partial(cited_edges, marker.library), ranked, most)
    _add_marks(answer, marker)
    caveats = []
    if answer.match == "weak" and triples_only:
        store.warn(_WEAK)
    elif answer.match == "weak":
        caveats.append(_WEAK)
    described = [] if triples_only else _main_subjects(subjects, found.seeds)
    _fit_to_budget(answer, caveats, described, edges, budget)

    answer.left_out = len(ranked) + found.ranking.unseen - len(answer.edges)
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


def _most_edges(max_triples: int | None, budget: int | None) -> int:
    bounds = []
    if max_triples is not None:
        bounds.append(max_triples)
    if budget is not None:
        bounds.append(budget // _SHORTEST_EDGE_TOKENS)
    return min(bounds)


def _room(budget: int | None, *spent: str) -> Budget:
    """Return what is left of the budget beside the footer and the given lines."""
    if budget is None:
        return Budget(float("inf"), *spent)
    return Budget(budget - _FOOTER_TOKENS, *spent)


def _answer_from_codeowners(store: Store, question: str, owned: owners.Owned, most: int, budget: int | None) -> Answer:
    from_rules, from_others = owners.owning_edges(store, owned)
    lines = [*owned.lines(), *map(str, from_others)]
    kept = _room(budget).pack(lines[:most], gaps=False)
    edges = list({edge.id: edge for edge in from_rules + from_others}.values())[:most]
    answer = Answer(question, [], edges, left_out=len(lines) - len(kept), match="strong", ownership=owned.ownership)
    answer.text = "\n".join(line for _, line in kept)
    if answer.left_out:
        store.warn(f"… {counted(answer.left_out, 'line')} left out: raise --budget or --max-triples")
    return answer


def _declined(answer: Answer, found: Retrieved) -> Answer:
    answer.near = [seed.name for seed in found.candidates if seed.weight and seed.named][:5]
    answer.text = "Nothing in the graph matches this question."
    if answer.near:
        answer.text += f" Near names: {listed(answer.near)}."
    answer.text += " Try `growmos ask`, which reads the files too."
    return answer


def _add_lessons(answer: Answer, store: Store, graph: Snapshot, shard: Shard, seeds: Sequence[Seed]) -> None:
    """Add the lessons that hold half of the question's words, then those about the entities that it names."""
    if not shard.size:
        return
    config = store.config()
    ranking = rank(Wording(answer.question), [shard], limit=_MOST_LESSONS)
    ids = [each.passage.id for each in ranking.found if 2 * len(each.matched) >= len(ranking.weights)]
    by_id = reading.lessons_by_id(graph, config, ids)
    lessons = {}
    for key in ids:
        lesson = by_id.get(key)
        if lesson and lesson.status == "active" and not lesson.superseded_by:
            lessons[lesson.id] = lesson
            answer.match = "strong"
    for lesson in lessons_about(graph, config, [seed.id for seed in seeds if seed.share >= 1]):
        lessons[lesson.id] = lesson
    answer.records = list(lessons.values())[:_MOST_LESSONS]


def _best_edges(cite: Callable[[Sequence[str]], list[Edge]], ranked: list[str], most: int) -> list[Edge]:
    """Return up to `most` cited edges. A marked one may lose its place to the next in rank."""
    edges = cite(ranked[:most])
    marked = [edge for edge in edges if edge.marks]
    edges += cite(ranked[most : most + len(marked)])
    return standing.demote_marked(edges, lambda edge: edge.marks)[:most]


def _add_marks(answer: Answer, marker: Marker) -> None:
    marks = marker.descriptions([subject.id for subject in answer.seeds])
    for subject in answer.seeds:
        subject.marks = marks[subject.id]
        subject.drifted = marker.watch.drifted(subject.id)
    answer.records = standing.unmarked_first(standing.watched(marker.watch, answer.records), reading.Record.marks)


def _main_subjects(subjects: Sequence[Subject], seeds: Sequence[Seed]) -> list[Subject]:
    """Return the subjects that are worth describing: the first few with half the weight of the best."""
    pairs = zip(subjects, seeds, strict=True)
    return [subject for subject, seed in pairs if seed.weight >= seeds[0].weight / 2][:_MOST_DESCRIBED]


def _lesson_line(lesson: reading.Record) -> str:
    return lesson.line(lesson.domain, chars=320)


def _fit_to_budget(
    answer: Answer, caveats: Sequence[str], subjects: Sequence[Subject], edges: Sequence[Edge], budget: int | None
) -> None:
    """Keep what fits, and write the answer's text. Descriptions get a fifth of the budget at most, lessons a third."""
    room = _room(budget, *caveats)
    described = room.pack(subjects, share=1 / 5)
    lessons = room.pack(answer.records, _lesson_line, share=1 / 3 if edges else 1)
    facts = standing.unmarked_first(room.pack(edges, gaps=False), lambda fact: fact[0].marks)
    answer.records = [lesson for lesson, _ in lessons]
    answer.edges = [edge for edge, _ in facts]
    lines = [line for _, line in (*described, *lessons, *facts)]
    answer.text = "\n".join([*caveats, *lines])
