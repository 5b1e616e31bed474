"""Ranks the paths that lead out from a question's seeds, by beam search.

A path's score is its seed's weight, times a factor for each step. A step is cheap where few others leave the
same node, and gains with each term of the question that it is the first on its path to cover.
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
from growmos.retrieval.facts import weights
from growmos.retrieval.facts.question import Question
from growmos.retrieval.facts.seeds import Seed, phrase_slugs
from growmos.retrieval.ranking.wording import MOST_TERMS

_BEAM = 60
_STEPS_PER_NODE = 300
_NAMESAKE_PATHS = 20
# In a path's mask: it has reached the kind of thing that the question asks for.
_ANSWERED = 1 << MOST_TERMS


class Step(NamedTuple):
    """An edge, as it is followed from one of its ends."""

    edge: str
    predicate: str
    forward: bool
    # Where it leads.
    node: str
    confidence: int
    # The edge in words, as the index has it.
    fact: str


class _Exits(NamedTuple):
    """The ways out of a node."""

    # At a hub, only those that the question points to.
    steps: list[Step]
    # The number of edges by predicate and direction.
    counts: Counter[tuple[str, bool]]


class Path(NamedTuple):
    score: float
    edges: tuple[str, ...]
    nodes: tuple[str, ...]
    # The question's terms that it covers.
    covered: int


class Ranking(NamedTuple):
    # Best first. Each has an edge that no better one has.
    paths: list[Path]
    # How many edges at the seeds were too many to look at.
    unseen: int

    def edges(self) -> list[str]:
        """Return the ids of the paths' edges, best first."""
        edges: list[str] = []
        for path in self.paths:
            edges += path.edges
        return list(dict.fromkeys(edges))


def _best_first(paths: Iterable[Path]) -> list[Path]:
    return sorted(paths, key=lambda path: (-path.score, path.edges))


def _with_new_edges(paths: Iterable[Path]) -> list[Path]:
    """Return the paths best first, without those whose edges are all in better ones."""
    kept = []
    seen: set[str] = set()
    for path in _best_first(paths):
        if not seen.issuperset(path.edges):
            seen.update(path.edges)
            kept.append(path)
    return kept


class Walker:
    """Searches the graph for one question. `wanted` is the number of edges that may be shown."""

    def __init__(self, graph: Snapshot, question: Question, candidates: Sequence[Seed], wanted: int) -> None:
        self.graph = graph
        self.question = question
        self.candidates = {seed.id: seed for seed in candidates}
        self.wanted = wanted
        self.width = max(_BEAM, wanted)
        self.exits: dict[str, _Exits] = {}
        self.namesakes: dict[str, list[str]] = {}

    def rank(self, seeds: Sequence[Seed], hops: int, meaning: Meaning | None, *, pad: bool) -> Ranking:
        """Return the paths of up to `hops` edges. With `pad`, it goes on past a whole answer until it has enough."""
        question = self.question
        frontier = []
        for seed in seeds:
            by_name, by_description = self._terms_of_seed(seed)
            frontier.append(Path(seed.weight, (), (seed.id,), by_name | by_description))
        found: list[Path] = []
        is_settled = False
        for hop in range(hops):
            self._load_exits(frontier)
            if hop and not is_settled:
                frontier = _best_first([*frontier, *self._to_namesakes(frontier)])[: self.width]
                self._load_exits(frontier)
            longer = _best_first(self._one_step_longer(frontier, meaning))
            found += longer
            frontier = longer[: self.width]
            # Once one edge covers the whole question, longer paths are only padding.
            if hop == 0 and longer and not question.repeats_a_word:
                is_settled = question.share(longer[0].covered) == 1
            if is_settled and (not pad or len({path.edges[-1] for path in found}) >= self.wanted):
                break
        if all(seed.share < 1 for seed in seeds):
            found += self._by_predicate_alone()
        unseen = 0
        for seed in seeds:
            exits = self.exits[seed.id]
            unseen += exits.counts.total() - len(exits.steps)
        return Ranking(_with_new_edges(found), unseen)

    def _load_exits(self, paths: Iterable[Path]) -> None:
        """Read the edges at the ends of the paths."""
        nodes = {path.nodes[-1] for path in paths} - self.exits.keys()
        if not nodes:
            return
        leaving: dict[str, list[Step]] = {node: [] for node in nodes}
        query = f"""SELECT relations.id, source, predicate, target, confidence, {FACT} FROM {NAMED_RELATIONS}
            WHERE {among("source", nodes)} OR {among("target", nodes)}"""
        for edge, source, predicate, target, confidence, fact in self.graph.rows(query):
            if source in leaving:
                leaving[source].append(Step(edge, predicate, True, target, confidence, fact))
            if target in leaving:
                leaving[target].append(Step(edge, predicate, False, source, confidence, fact))
        most = max(_STEPS_PER_NODE, self.width)
        for node, steps in leaving.items():
            counts = Counter((step.predicate, step.forward) for step in steps)
            if len(steps) > most:
                steps.sort(key=self._order_at_hub)
            self.exits[node] = _Exits(steps[:most], counts)

    def _order_at_hub(self, step: Step) -> tuple[bool, bool, int, str]:
        is_asked = step.predicate in self.question.in_predicates
        return step.node not in self.candidates, not is_asked, -step.confidence, step.edge

    def _one_step_longer(self, paths: Sequence[Path], meaning: Meaning | None) -> Iterator[Path]:
        # Paths that cover the same terms leave the same text open, which is embedded once.
        by_covered = defaultdict(list)
        for path in paths:
            by_covered[path.covered & self.question.all_terms].append(path)
        for covered, alike in by_covered.items():
            cosines = {}
            if meaning and covered != self.question.all_terms:
                steps = []
                for path in alike:
                    steps += self.exits[path.nodes[-1]].steps
                texts = [step.predicate for step in steps] + [step.fact for step in steps]
                cosines = meaning.to_texts(self.question.without(covered), texts)
            for path in alike:
                for step in self.exits[path.nodes[-1]].steps:
                    is_loop = step.edge in path.edges or (path.edges and step.node in path.nodes)
                    if not is_loop:
                        yield self._extended(path, step, cosines)

    def _extended(self, path: Path, step: Step, cosines: Mapping[str, float]) -> Path:
        """Return the path with one more step, and its new score."""
        question = self.question
        by_predicate = question.in_predicates.get(step.predicate, 0) & ~path.covered
        by_name, by_description = self._terms_of_node(step.node)
        covered = path.covered | by_predicate

        gain = weights.NAME_GAIN * question.weight(by_name & ~covered)
        gain += weights.DESCRIPTION_GAIN * question.weight(by_description & ~covered & ~by_name)
        if by_predicate:
            gain += weights.PREDICATE_GAIN * max(question.weight(by_predicate), weights.LEAST_PREDICATE)
        for text in (step.predicate, step.fact):
            if text in cosines:
                gain += weights.MEANING_GAIN * (cosines[text] - weights.UNRELATED_COSINE)
        if question.answer_pattern and not covered & _ANSWERED and question.answer_pattern.search(step.node):
            gain += weights.ANSWER_GAIN
            covered |= _ANSWERED

        counts = self.exits[path.nodes[-1]].counts
        factor = weights.STEP * math.exp(gain) * step.confidence**weights.CONFIDENCE_POWER
        factor /= len(counts) ** weights.PREDICATES_POWER
        factor /= counts[step.predicate, step.forward] ** weights.SIBLINGS_POWER
        leads_to_subject = step.forward == step.predicate.endswith(" by")
        if by_predicate & question.verb_of_answer and not leads_to_subject:
            factor *= weights.WRONG_DIRECTION
        covered |= by_name | by_description
        return Path(path.score * factor, (*path.edges, step.edge), (*path.nodes, step.node), covered)

    def _terms_of_seed(self, seed: Seed) -> tuple[int, int]:
        # A description that says "owned by" must not use up the word before the edge "owns" is reached.
        return seed.named, seed.described & ~self.question.predicate_terms

    def _terms_of_node(self, node: str) -> tuple[int, int]:
        """Return the question's terms in the entity's name, and in its description."""
        if node in self.candidates:
            return self._terms_of_seed(self.candidates[node])
        return self.question.in_names.get(node, 0), 0

    def _to_namesakes(self, paths: Sequence[Path]) -> Iterator[Path]:
        """Carry the paths over to names that hold the one they end in, or that it holds.

        Where names are unresolved, no edge joins "Iowa" to "Iowa's admission bill", nor "Ames, Iowa" to "Iowa".
        """
        best = {path.nodes[-1]: path for path in reversed(paths[:_NAMESAKE_PATHS])}
        self._load_namesakes(best.keys() - self.namesakes.keys())
        for node, path in sorted(best.items()):
            for entity in self.namesakes[node]:
                if entity in path.nodes:
                    continue
                by_name = self.question.in_names.get(entity, 0)
                gain = weights.NAME_GAIN * self.question.weight(by_name & ~path.covered)
                factor = math.exp(gain) / len(self.namesakes[node]) ** weights.SIBLINGS_POWER
                yield Path(path.score * factor, path.edges, (*path.nodes, entity), path.covered | by_name)

    def _load_namesakes(self, nodes: set[str]) -> None:
        if not nodes:
            return
        slugs = {node: node.partition("/")[2] for node in nodes}
        inner_names: dict[str, set[str]] = defaultdict(set)
        for node, slug in slugs.items():
            # A name with several edges is a thing in its own right, and no phrase around another.
            if self.exits[node].counts.total() == 1:
                inner_names[node] = phrase_slugs(slug.split("-"))
        query = f"""SELECT slug, entity FROM aliases
            WHERE regexp_matches(slug, ?) OR {among("slug", set().union(*inner_names.values()))} ORDER BY entity"""
        found = self.graph.rows(query, f"(^|-)({'|'.join(map(re.escape, slugs.values()))})(-|$)")
        for node, own in slugs.items():
            namesakes = [entity for slug, entity in found if slug in inner_names[node]]
            longer = [entity for slug, entity in found if f"-{own}-" in f"-{slug}-"]
            if len(longer) <= _BEAM:
                namesakes += longer
            self.namesakes[node] = list(dict.fromkeys(namesakes))

    def _by_predicate_alone(self) -> list[Path]:
        """Return the edges whose predicate the question names, wherever they are: "What was superseded?"."""
        masks = self.question.in_predicates
        asked = [each for each in masks if self.question.share(masks[each]) > weights.PREDICATE_ALONE_SHARE]
        if not asked:
            return []
        query = f"""SELECT id, predicate FROM relations WHERE {among("predicate", asked)}
            ORDER BY confidence DESC, id LIMIT ?"""
        found = self.graph.rows(query, self.width)
        counts = Counter(predicate for _, predicate in found)
        paths = []
        for edge, predicate in found:
            score = weights.PREDICATE_ALONE * self.question.share(masks[predicate])
            paths.append(Path(score / counts[predicate] ** weights.SIBLINGS_POWER, (edge,), (), masks[predicate]))
        return paths
