"""`remember` and `link`: facts stated by hand."""

from growmos.base import dates
from growmos.base.paths import as_ref
from growmos.base.result import Result
from growmos.base.store import Store
from growmos.base.text import arrow, one_line
from growmos.events import kinds, writer
from growmos.events.ids import edge_id, short
from growmos.graph.disputes import description_events, rivals
from growmos.graph.names import checked
from growmos.graph.periods import Period, periods
from growmos.graph.writing.naming import Namer, claim, link_event
from growmos.graph.writing.shortcut import graph_for
from growmos.graph.writing.similar_facts import facts_like
from growmos.projections.literals import among

_REPEAT = "nothing was written (another --source adds evidence)"


class Remembered(Result):
    """The entity that `remember` stated. `written` is false if that only repeated what was known."""

    event: str
    id: str
    name: str
    created: bool
    written: bool

    def render(self) -> str:
        if not self.written:
            return f"✓ already known: {one_line(self.id)}; {_REPEAT}"
        return f"✓ {'created' if self.created else 'updated'} {one_line(self.id)}  (event {short(self.event)})"


class Linked(Result):
    """The edge that `link` stated. `written` is false if that only repeated what was known."""

    event: str
    id: str
    source: str
    predicate: str
    target: str
    created: bool
    written: bool
    new_entities: list[str]
    placeholders: list[str]
    text: str

    def render(self) -> str:
        if not self.written:
            return f"✓ already known: {self.text}  [{self.id}]; {_REPEAT}"
        lines = [
            f"✓ {'created' if self.created else 'confirmed'} {self.text}  [{self.id}]  (event {short(self.event)})"
        ]
        for entity in self.new_entities:
            line = f"  created {one_line(entity)}"
            if entity in self.placeholders:
                line += " as a placeholder: `growmos remember NAME --type TYPE` gives it a type"
            lines.append(line)
        return "\n".join(lines)


def _source_label(store: Store, source: str | None) -> str:
    return as_ref(store.root, checked(source, "the source")) if source else f"session:{dates.today()}"


def remember(store: Store, name: str, type_: str, description: str = "", source: str | None = None) -> Remembered:
    """Record an entity, or set its description. A repeat with no new source writes nothing."""
    store.refuse_secrets(type_)
    graph, newer_names = graph_for(store, [checked(name)])
    namer = Namer(graph, [name])
    mention = namer.mention(name, checked(type_, "the type"), description)
    mention.preferred = bool(mention.description)
    known = namer.known(mention)
    ref = _source_label(store, source)
    if not namer.created and not namer.merges:
        # Saying again what is known, on no new authority, is no evidence: an agent may be echoing its brief.
        repeated = graph.value(
            """SELECT max(event) FROM mentions JOIN entities ON entities.id = entity
            WHERE written = $1 AND NOT mentions.placeholder AND ($2 OR (ref = $3 AND kind = 'remember'))
                AND $4 IN ('', entities.description)""",
            mention.id,
            not source,
            ref,
            mention.description,
        )
        if repeated and not (mention.description and rivals(graph, known.entity)):
            return Remembered(repeated, known.entity, known.name, created=False, written=False)
    statement = kinds.Remember(ref, [mention], schema=namer.schema_version)
    if mention.preferred:
        statement.replaces = [] if namer.created and not namer.merges else description_events(graph, known.entity)
    event, *_ = writer.append(store, [statement, *namer.companions()])
    store.warn(*namer.name_warnings(newer_names))
    return Remembered(event, known.entity, known.name, created=bool(namer.created), written=True)


def link(
    store: Store,
    a: str,
    predicate: str,
    b: str,
    *,
    type_a: str | None = None,
    type_b: str | None = None,
    source: str | None = None,
    start: str | None = None,
    end: str | None = None,
) -> Linked:
    """Record a fact, creating its entities if need be. A repeat with no new source or dates writes nothing."""
    store.refuse_secrets(predicate, type_a or "", type_b or "")
    graph, newer_names = graph_for(store, [checked(a), checked(b)])
    namer = Namer(graph, [a, b])
    tail = namer.mention(a, type_a)
    head = namer.mention(b, type_b)
    stated = claim(tail, predicate, head, dates.period(start, "the start"), dates.period(end, "the end"))
    origin = namer.known(tail)
    goal = namer.known(head)
    ref = _source_label(store, source)
    if origin.entity == goal.entity:
        head = tail
        stated.target = tail.id
    edge = edge_id(origin.entity, stated.predicate, goal.entity)
    query = (
        f"SELECT valid_from, valid_to, ref FROM claims WHERE {among('edge', [edge])} ORDER BY clock, event, position"
    )
    claimed = [] if namer.created else graph.structs(Period, query)
    known_periods = [(each.start or "", each.end or "") for each in periods(claimed)]
    event = None
    has_new_dates = (start or end) and (stated.start, stated.end) not in known_periods
    if claimed and not namer.merges and not has_new_dates:
        query = "SELECT max(event) FROM claims WHERE edge = $1 AND ($2 OR (ref = $3 AND kind = 'link'))"
        event = graph.value(query, edge, not source, ref)
    written = event is None
    if event is None:
        if end and not start:  # It closes the last period that had begun by then.
            stated.start = max(
                (since for since, _ in known_periods if since[: len(stated.end)] <= stated.end), default=""
            )
        statement = link_event(ref, tail, stated, head, namer.schema_version)
        near = [] if claimed or namer.created else facts_like(graph, origin.entity, stated.predicate, goal.entity)
        event, *_ = writer.append(store, [statement, *namer.companions()])
        store.warn(*(f"this may repeat or oppose {each}: `growmos next` asks which stands" for each in near))
        store.warn(*namer.name_warnings(newer_names))
    return Linked(
        event,
        edge,
        origin.entity,
        stated.predicate,
        goal.entity,
        created=not claimed,
        written=written,
        new_entities=[known.entity for known in namer.created],
        placeholders=[known.entity for known in namer.created if known.placeholder],
        text=arrow(origin.name, stated.predicate, goal.name),
    )
