"""Ranks the paths that lead out from a question's seeds.

A path's score is its seed's weight, times a factor for each step. A step is cheap where few others leave the
same node, and gains with each term of the question that it is the first on its path to account for.
Where the words leave a part of the question open, a step also gains by being close to that part in meaning.
"""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from growmos.graph.passages import FACT, NAMED_RELATIONS
from growmos.index.meaning import Meaning
from growmos.projections.literals import among
from growmos.projections.snapshots import Snapshot
from growmos.retrieval.facts.seeds import Question, Seed, runs
from growmos.retrieval.ranking.wording import MOST_TERMS

_BEAM = 60
_STEPS_PER_NODE = 300
_NAMESAKE_PATHS = 20
_STEP = 0.6
_PREDICATE_GAIN = 2.5
# "Owns" may stand in every description, and still says which edge is meant.
_LEAST_PREDICATE = 0.7
_NAME_GAIN = 1.6
_DESCRIPTION_GAIN = 0.7
_ANSWER_GAIN = 1.5
_MEANING_GAIN = 2.5
# The cosine of texts that have nothing to do with each other, and so of one that has no vector yet.
_UNRELATED = 0.2
_THE_WRONG_WAY = 0.2
_KINDS_COST = 0.5
_SIBLINGS_COST = 0.7
# In a path's mask: it has reached the kind of thing that the question asks for.
_ANSWERED = 1 << MOST_TERMS


class Step(NamedTuple):
    edge: str
    predicate: str
    forward: bool
    node: str
    confidence: int
    # The edge in words, as the index has it.
    fact: str
    # How many edges leave the same node by the same predicate and direction.
    siblings: int


class Path(NamedTuple):
    score: float
    edges: tuple[str, ...]
    nodes: tuple[str, ...]
    told: int


class Ranking(NamedTuple):
    # Best first. Each has an edge that no better one has.
    paths: list[Path]
    # Edges at the seeds that were too many to look at.
    unseen: int

    def edges(self) -> list[str]:
        return list(dict.fromkeys(edge for path in self.paths for edge in path.edges))


class Walker:
    def __init__(self, graph: Snapshot, question: Question, candidates: Sequence[Seed], wanted: int) -> None:
        self.graph = graph
        self.question = question
        self.candidates = {seed.id: seed for seed in candidates}
        self.wanted = wanted
        self.width = max(_BEAM, wanted)
        self.steps: dict[str, list[Step]] = {}
        self.degrees: dict[str, int] = {}
        self.predicates = question.predicates
        self.namesakes: dict[str, list[str]] = {}

    def fetch(self, nodes: Iterable[str]) -> None:
        wanted = set(nodes) - self.steps.keys()
        if not wanted:
            return
        leaving: dict[str, list[tuple[str, str, bool, str, int, str]]] = {node: [] for node in wanted}
        query = f"""SELECT relations.id, source, predicate, target, confidence, {FACT} FROM {NAMED_RELATIONS}
            WHERE {among("source", wanted)} OR {among("target", wanted)}"""
        for edge, source, predicate, target, confidence, fact in self.graph.rows(query):
            if source in leaving:
                leaving[source].append((edge, predicate, True, target, confidence, fact))
            if target in leaving:
                leaving[target].append((edge, predicate, False, source, confidence, fact))
        most = max(_STEPS_PER_NODE, self.width)
        for node, steps in leaving.items():
            self.degrees[node] = len(steps)
            siblings = Counter(step[1:3] for step in steps)
            if len(steps) > most:  # At a hub, the steps that the question points to are the ones kept.
                steps.sort(key=lambda s: (s[3] not in self.candidates, s[1] not in self.predicates, -s[4], s[0]))
            self.steps[node] = [Step(*step, siblings[step[1:3]]) for step in steps[:most]]

    def longer(self, paths: Sequence[Path], meaning: Meaning | None) -> Iterator[Path]:
        by_rest = defaultdict(list)
        for path in paths:
            by_rest[path.told & self.question.everything].append(path)
        for told, alike in by_rest.items():
            cosines = {}
            if meaning and told != self.question.everything:
                steps = [step for path in alike for step in self.steps[path.nodes[-1]]]
                texts = [step.predicate for step in steps] + [step.fact for step in steps]
                cosines = meaning.to_texts(self.question.rest(told), texts)
            for path in alike:
                yield from self._extended(path, cosines)

    def _extended(self, path: Path, cosines: Mapping[str, float]) -> Iterator[Path]:
        steps = self.steps[path.nodes[-1]]
        kinds = len({(step.predicate, step.forward) for step in steps})
        weight = self.question.weight
        for step in steps:
            if step.edge in path.edges or (path.edges and step.node in path.nodes):
                continue
            by_predicate = self.predicates.get(step.predicate, 0) & ~path.told
            told = path.told | by_predicate
            by_name, by_description = self._told_by(step)
            gain = (
                _PREDICATE_GAIN * max(weight(by_predicate), _LEAST_PREDICATE * bool(by_predicate))
                + _NAME_GAIN * weight(by_name & ~told)
                + _DESCRIPTION_GAIN * weight(by_description & ~told & ~by_name)
                + _MEANING_GAIN
                * sum(cosines.get(text, _UNRELATED) - _UNRELATED for text in (step.predicate, step.fact))
            )
            if self.question.wanted and not told & _ANSWERED and self.question.wanted.search(step.node):
                gain, told = gain + _ANSWER_GAIN, told | _ANSWERED
            factor = (
                _STEP * math.exp(gain) * step.confidence**0.2 / (kinds**_KINDS_COST * step.siblings**_SIBLINGS_COST)
            )
            yield Path(
                path.score * factor * self._direction(step, by_predicate),
                (*path.edges, step.edge),
                (*path.nodes, step.node),
                told | by_name | by_description,
            )

    def _direction(self, step: Step, by_predicate: int) -> float:
        if by_predicate & self.question.subject_asked:
            return 1 if step.forward == step.predicate.endswith(" by") else _THE_WRONG_WAY
        return 1

    def _told_by(self, step: Step) -> tuple[int, int]:
        if seed := self.candidates.get(step.node):
            return seed.named, seed.described & ~self.question.predicated
        return self.question.in_names.get(step.node, 0), 0

    def to_namesakes(self, paths: Sequence[Path]) -> Iterator[Path]:
        """The paths, carried over to names that hold the one they end in, or that it holds.

        Where names are unresolved, no edge joins "Iowa" to "Iowa's admission bill", nor "Ames, Iowa" to "Iowa".
        """
        best = {path.nodes[-1]: path for path in reversed(paths[:_NAMESAKE_PATHS])}
        self._find_namesakes(best.keys() - self.namesakes.keys())
        for node, path in sorted(best.items()):
            for entity in self.namesakes[node]:
                if entity not in path.nodes:
                    told = self.question.in_names.get(entity, 0)
                    gain = _NAME_GAIN * self.question.weight(told & ~path.told)
                    factor = math.exp(gain) / len(self.namesakes[node]) ** _SIBLINGS_COST
                    yield Path(path.score * factor, path.edges, (*path.nodes, entity), path.told | told)

    def _find_namesakes(self, nodes: Iterable[str]) -> None:
        slugs = {node: node.partition("/")[2] for node in nodes}
        # A name with several edges is a thing in its own right, and no phrase around another.
        inner = {node: runs(slug.split("-")) if self.degrees[node] == 1 else set() for node, slug in slugs.items()}
        query = f"""SELECT slug, entity FROM aliases
            WHERE regexp_matches(slug, ?) OR {among("slug", set().union(*inner.values()))} ORDER BY entity"""
        found = self.graph.rows(query, f"(^|-)({'|'.join(map(re.escape, slugs.values()))})(-|$)") if slugs else []
        for node, own in slugs.items():
            longer = [entity for slug, entity in found if f"-{own}-" in f"-{slug}-"]
            shorter = [entity for slug, entity in found if slug in inner[node]]
            self.namesakes[node] = list(dict.fromkeys(shorter + (longer if len(longer) <= _BEAM else [])))

    def named_edges(self) -> list[Path]:
        """Edges whose predicate the question names, wherever they are: "What was superseded?"."""
        shares = {each: self.question.share(bits) for each, bits in self.predicates.items()}
        wanted = [predicate for predicate, share in shares.items() if share > 0.4]
        query = f"""SELECT id, predicate FROM relations WHERE {among("predicate", wanted)}
            ORDER BY confidence DESC, id LIMIT ?"""
        found = self.graph.rows(query, self.width) if wanted else []
        spread = Counter(predicate for _, predicate in found)
        return [
            Path(0.3 * shares[predicate] / spread[predicate] ** _SIBLINGS_COST, (edge,), (), self.predicates[predicate])
            for edge, predicate in found
        ]

    def rank(self, seeds: Sequence[Seed], hops: int, meaning: Meaning | None, *, pad: bool) -> Ranking:
        """`pad` goes on past a whole answer."""
        question = self.question
        frontier = [
            Path(seed.weight, (), (seed.id,), seed.named | (seed.described & ~question.predicated)) for seed in seeds
        ]
        found: list[Path] = []
        is_settled = False
        for hop in range(hops):
            self.fetch(path.nodes[-1] for path in frontier)
            if hop and not is_settled:
                frontier = _best_first([*frontier, *self.to_namesakes(frontier)])[: self.width]
                self.fetch(path.nodes[-1] for path in frontier)
            longer = _best_first(self.longer(frontier, meaning))
            found += longer
            frontier = longer[: self.width]
            # Once one edge accounts for the whole question, longer paths are only padding.
            is_settled |= not hop and not question.repeats and bool(longer) and question.share(longer[0].told) == 1
            if is_settled and (not pad or len({path.edges[-1] for path in found}) >= self.wanted):
                break
        if all(seed.share < 1 for seed in seeds):
            found += self.named_edges()
        paths: list[Path] = []
        seen: set[str] = set()
        for path in _best_first(found):
            if not seen.issuperset(path.edges):
                seen.update(path.edges)
                paths.append(path)
        unseen = sum(self.degrees.get(seed.id, 0) - len(self.steps.get(seed.id, ())) for seed in seeds)
        return Ranking(paths, unseen)


def _best_first(paths: Iterable[Path]) -> list[Path]:
    return sorted(paths, key=lambda path: (-path.score, path.edges))
