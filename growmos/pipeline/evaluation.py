"""`eval`: scores extraction against the gold files, and compares it with the previous prompt."""

from collections.abc import Callable, Set

import msgspec

from growmos.base import inputs
from growmos.base.result import Result
from growmos.base.store import Store
from growmos.base.text import listed, one_line, squeezed
from growmos.pipeline.gold import GoldFile, gold_files
from growmos.projections.literals import among
from growmos.projections.snapshots import Snapshot, snapshot

_MEASURES = ("raw", "resolved", "relations")


class Score(msgspec.Struct):
    """Precision, recall and F1."""

    p: float
    r: float
    f1: float


class Scores(msgspec.Struct):
    """The scores of entity names as extracted (`raw`), of names after resolution, and of relations."""

    raw: Score
    resolved: Score
    relations: Score
    missed_entities: list[str]
    extra_entities: list[str]


class DocumentScores(Scores):
    doc: str
    reviewed_by: str | None
    # The scores of the last extraction that was made with another prompt.
    previous: Scores | None


class Evaluation(Result):
    docs: list[DocumentScores]

    def render(self) -> str:
        lines = []
        for each in self.docs:
            lines.append(one_line(f"{each.doc}  (gold reviewed by {each.reviewed_by or 'nobody'})"))
            for measure in _MEASURES:
                score = getattr(each, measure)
                line = f"  {measure:<10} P {score.p:.3f}  R {score.r:.3f}  F1 {score.f1:.3f}"
                if each.previous:
                    line += f"  {score.f1 - getattr(each.previous, measure).f1:+.3f} since the previous prompt"
                lines.append(line)
            for label, names in (("missed", each.missed_entities), ("extra", each.extra_entities)):
                if names:
                    lines.append(f"  {label}: {listed(names, 10)}")
        return (
            "\n".join(lines)
            or "No gold files yet: `growmos next` asks for them, and `growmos gold-template` starts one."
        )


def _score(found: Set[object], expected: Set[object]) -> Score:
    right = len(found & expected)
    if not right:
        return Score(0.0, 0.0, 0.0)
    precision = right / len(found)
    recall = right / len(expected)
    f1 = 2 * precision * recall / (precision + recall)
    return Score(round(precision, 3), round(recall, 3), round(f1, 3))


def gold_spelling(store: Store) -> Callable[[str], str]:
    """Return a function that normalizes a name: no case, and the gold spelling from `eval/aliases.json`."""
    path = store.folder / "eval/aliases.json"
    given = inputs.read_json(path, dict[str, str], ".growmos/eval/aliases.json") if path.exists() else {}
    aliases = {squeezed(ours).casefold(): squeezed(theirs).casefold() for ours, theirs in given.items()}
    return lambda name: aliases.get(squeezed(name).casefold(), squeezed(name).casefold())


def _scores(graph: Snapshot, gold: GoldFile, normalize: Callable[[str], str], where: str) -> Scores:
    """Score the extractions that the SQL condition `where` selects against one gold file."""
    query = f"""SELECT mention.name, entity, coalesce(entities.name, mention.name)
        FROM (FROM mention_history WHERE {where}) AS mention LEFT JOIN entities ON entities.id = entity"""
    mentions = graph.rows(query)
    canonical = {entity: normalize(name) for _, entity, name in mentions}
    pairs = graph.rows(f"SELECT source, target FROM claim_history WHERE {where}")
    expected = {normalize(entity.name) for entity in gold.answer.entities}
    resolved = set(canonical.values())
    found_pairs = set()
    for source, target in pairs:
        found_pairs.add(frozenset((canonical.get(source, source), canonical.get(target, target))))
    expected_pairs = set()
    for relation in gold.answer.relations:
        expected_pairs.add(frozenset((normalize(relation.source), normalize(relation.target))))
    return Scores(
        raw=_score({normalize(name) for name, _, _ in mentions}, expected),
        resolved=_score(resolved, expected),
        relations=_score(found_pairs, expected_pairs),
        missed_entities=sorted(expected - resolved),
        extra_entities=sorted(resolved - expected),
    )


def _previous_prompt_extractions(graph: Snapshot, ref: str) -> list[str]:
    """Return the document's last extractions that were made with the previous prompt."""
    readings = graph.rows("SELECT id, prompt, ended_by FROM readings WHERE ref = ? ORDER BY clock DESC, id", ref)
    earlier = next((prompt for _, prompt, _ in readings if prompt != readings[0][1]), None)
    under_it = {event for event, prompt, _ in readings if prompt == earlier}
    return [event for event, _, ended_by in readings if event in under_it and ended_by not in under_it]


def evaluate(store: Store) -> Evaluation:
    """Score the extraction of every document that has a gold file."""
    graph = snapshot(store)
    normalize = gold_spelling(store)
    docs = []
    for gold in gold_files(store):
        # A gold file follows its document through a rename.
        query = "SELECT ref FROM readings JOIN log USING (id) WHERE log.source = ? AND live LIMIT 1"
        ref = graph.value(query, gold.source) or gold.source
        live = graph.column("SELECT id FROM readings WHERE ref = ? AND live", ref)
        if not live:
            store.warn(f"{gold.source} has a gold file and no extraction")
        earlier = _previous_prompt_extractions(graph, ref)
        now = _scores(graph, gold, normalize, among("event", live))
        previous = _scores(graph, gold, normalize, among("event", earlier)) if earlier else None
        docs.append(
            DocumentScores(**msgspec.structs.asdict(now), doc=ref, reviewed_by=gold.reviewed_by, previous=previous)
        )
    return Evaluation(docs)
