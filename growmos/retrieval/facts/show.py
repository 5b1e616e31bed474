"""`show`: one entity, edge or lesson, with what is known of it."""

import json
import shlex

import msgspec

from growmos.base.errors import GrowmosError
from growmos.base.result import Result
from growmos.base.store import Store
from growmos.base.text import counted, listed, one_line, quoted, squeezed
from growmos.documents.library import Library
from growmos.graph import rows, standing
from growmos.graph.anchors.watch import Watch
from growmos.graph.citations import Edge, cited_edges
from growmos.graph.disputes import Side, rivals
from growmos.graph.edges import EDGE_ID, find_edge_id
from growmos.graph.names import find_entity
from growmos.lessons import reading
from growmos.lessons.doubts import CONFIRM, RETIRE, Doubt, correction, doubts_of
from growmos.lessons.holders import store_with_lesson
from growmos.lessons.revisions import Revision, byline, histories
from growmos.marks.marker import Marker
from growmos.projections.literals import among
from growmos.projections.snapshots import snapshot
from growmos.retrieval.facts.related import Related, related

SHOWN_EDGES = 50


def _dispute_lines(sides: list[Side]) -> list[str]:
    lines = []
    for side in sides:
        notes = []
        if side.id:
            notes.append(side.id)
        if side.by:
            notes.append(f"by {side.by}")
        lines.append(one_line(f"  disputed by {quoted(side.text, 1000)}  [{'; '.join(notes)}]"))
    return lines


class EntityCard(Result):
    """An entity with its names, sources, profile and edges."""

    entity: rows.Entity
    aliases: list[str]
    refs: list[str]
    profile: rows.Profile | None
    edges: list[Edge]
    left_out: int
    related: Related | None = None
    against: list[Side] = []

    def render(self) -> str:
        entity = self.entity
        notes = [entity.type, entity.id]
        if entity.provisional:
            notes.append("provisional")
        lines = [one_line(f"{entity.name}  [{'; '.join(notes)}]")]
        if entity.description:
            lines.append(one_line(squeezed(entity.description), 1000))
        lines[-1] += standing.noted(entity.marks)
        lines += _dispute_lines(self.against)
        if self.aliases:
            lines.append(f"also called: {listed(self.aliases, 20)}")
        lines.append(f"from: {listed(self.refs, 8)}")
        if self.profile:
            title = "Profile"
            if self.profile.marks:
                title += f" ({'; '.join(self.profile.marks)})"
            lines += ["", f"{title}:", self.profile.summary]
            lines += [f"- {one_line(fact)}" for fact in self.profile.key_facts]
        if self.edges:
            lines += ["", *map(str, self.edges)]
        if self.left_out:
            lines.append(f"… {counted(self.left_out, 'more edge')}: raise --limit, or ask with `growmos query`")
        if self.related and self.related.lines():
            lines += ["", *self.related.lines()]
        return "\n".join(lines)


class LessonCard(Result):
    """A lesson with all its fields and outcomes."""

    record: reading.Record
    against: list[Side] = []
    history: list[Revision] = []
    doubts: list[Doubt] = []

    def payload(self) -> object:
        more = {"against": self.against, "history": self.history, "doubts": self.doubts}
        return msgspec.structs.asdict(self.record) | more

    def render(self) -> str:
        lesson = self.record
        authors = byline(lesson.author, lesson.recorded, self.history)
        lines = [lesson.line(f"{lesson.tier}; confidence {lesson.confidence}; {authors}", chars=120)]
        for key, value in lesson.fields.items():
            lines.append(f"  {key}: {json.dumps(value, ensure_ascii=False)}")
        for outcome in lesson.outcomes:
            lines.append(f"  outcome: {json.dumps(outcome, ensure_ascii=False)}")
        lines += [f"  {revision}" for revision in self.history[1:]]
        lines += _dispute_lines(self.against)
        lines += self._doubt_lines()
        return "\n".join(map(one_line, lines))

    def _doubt_lines(self) -> list[str]:
        """Why the lesson is in doubt, and the commands that settle that."""
        lesson = self.record
        lines = [f"  {doubt.mark}: {doubt.why}" for doubt in self.doubts]
        if not lines or lesson.repo:  # A linked repository's lessons are changed there.
            return lines
        commands = {}
        if any(doubt.can_confirm for doubt in self.doubts):
            commands["Confirm it"] = f"{CONFIRM} {shlex.quote(lesson.id)}"
        for doubt in self.doubts:
            commands |= doubt.commands
        commands["Correct it"] = correction(lesson)
        commands["Retire it"] = f"{RETIRE} {shlex.quote(lesson.id)}"
        return lines + [f"    {label}: {command}" for label, command in commands.items()]


class EdgeCard(Result):
    """An edge with each of its sources and quotes."""

    edge: Edge
    against: list[Side] = []

    def render(self) -> str:
        lines = [str(self.edge)]
        for each in self.edge.citations:
            quote = f"  {quoted(each.quote, 300)}" if each.quote else ""
            lines.append(f"  {each}{quote}{standing.noted(standing.of_citation(each))}")
        return "\n".join(lines + _dispute_lines(self.against))


def show(
    store: Store, name: str, limit: int | None = SHOWN_EDGES, depth: int = 0
) -> EntityCard | EdgeCard | LessonCard:
    """Return the card of an edge's id, a lesson's id, or an entity's name or id."""
    library = Library(store, snapshot(store))
    if EDGE_ID.fullmatch(name):
        return _edge_card(library, name)
    if reading.LESSON_ID.match(name) and reading.record_id(snapshot(store_with_lesson(store, name)), name):
        return show_lesson(store, name)
    card = entity_card(library, name, limit)
    card.related = related(library.graph, store.config(), card.entity.id, depth)
    lessons = standing.watched(Watch(store, library.graph), card.related.records)
    card.related.records = standing.unmarked_first(lessons, reading.Record.marks)
    if not depth:
        card.related.documents = []  # The card has named them.
    return card


def show_lesson(store: Store, cited: str) -> LessonCard:
    store = store_with_lesson(store, cited)
    graph = snapshot(store)
    config = store.config()
    watch = Watch(store, graph)
    (lesson,) = standing.watched(watch, [reading.find_lesson(graph, config, cited)])
    history = histories(graph, config, [lesson.id]).get(lesson.id, [])
    doubts = doubts_of(graph, watch, [lesson]).get(lesson.id, [])
    return LessonCard(lesson, rivals(graph, lesson.id), history, doubts)


def show_entity(store: Store, name: str) -> EntityCard:
    return entity_card(Library(store, snapshot(store)), name, None)


def entity_card(library: Library, name: str, limit: int | None = SHOWN_EDGES) -> EntityCard:
    """Return an entity's card, with up to `limit` edges, its outgoing ones first."""
    graph = library.graph
    marker = Marker(library)
    (entity,) = marker.marked([find_entity(graph, name)])
    ids = graph.column(
        """SELECT id FROM relations WHERE source = $1 OR target = $1
        ORDER BY source <> $1, confidence DESC, predicate, source, target""",
        entity.id,
    )
    edges = standing.unmarked_first(cited_edges(library, ids[:limit]), lambda edge: edge.marks)
    its_own = among("entity", [entity.id])
    profiles = marker.marked(rows.profiles(graph, its_own))
    return EntityCard(
        entity,
        aliases=[row.alias for row in rows.aliases(graph, its_own) if row.alias != entity.name],
        refs=graph.column(f"SELECT DISTINCT ref FROM mentions WHERE {its_own} ORDER BY ref"),
        profile=profiles[0] if profiles else None,
        edges=edges,
        left_out=len(ids) - len(edges),
        against=rivals(graph, entity.id),
    )


def _edge_card(library: Library, cited: str) -> EdgeCard:
    edges = cited_edges(library, [find_edge_id(library.graph, cited)])
    if not edges:
        raise GrowmosError(f"the edge {cited} is no longer in the graph", f"`growmos why {cited}` says what ended it")
    return EdgeCard(edges[0], rivals(library.graph, edges[0].id))
