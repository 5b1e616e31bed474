"""Each kind of event, declared once. Every later release reads these: docs/event-format.md is their contract."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Any, ClassVar, Literal

import msgspec

from growmos.base.text import arrow, counted, listed, plain_value, quoted

Number = Annotated[int, msgspec.Meta(ge=0, le=2**31 - 1)]
PartId = Annotated[str, msgspec.Meta(pattern=r"^[0-9a-f]{40}:[0-9]{1,9}\Z")]
Names = tuple[str, ...]

_GRAPH = ("relations", "aliases", "entities", "profiles", "texts")
# Fields that any lesson may have.
LIST_FIELDS = ("tags", "files", "directories", "about", "relates_to", "supersedes")
_PLAIN_FIELDS = ("domain", "type", "tier", "status", "evidence", "origin", "confidence", "owner", "details")
COMMON_FIELDS = (*LIST_FIELDS, *_PLAIN_FIELDS)
# A lesson's triggers, each a list. A team's own type of lesson may use one of these names for a text.
PATTERN_FIELDS = ("when", "forbid", "forbid_command")
TRIGGER_FIELDS = (*PATTERN_FIELDS, "scope")
NOT_WORDING = (*COMMON_FIELDS, *TRIGGER_FIELDS, "archive_reason")


def is_wording(field: str) -> bool:
    """Whether a lesson's field is part of what it says."""
    return field not in NOT_WORDING


def own_fields(fields: Mapping[str, Any]) -> dict[str, Any]:
    """The fields of a lesson's own type: all but the common ones and its triggers."""
    triggers = [key for key in TRIGGER_FIELDS if isinstance(fields.get(key), list)]
    return {key: value for key, value in fields.items() if key not in COMMON_FIELDS and key not in triggers}


def own_words(fields: Mapping[str, Any]) -> list[str]:
    """What a lesson says in the fields of its own type."""
    return [str(value) for value in own_fields(fields).values()]


def _ids(events: list[str]) -> str:
    from growmos.events.ids import short  # Hooks import this module, and never need this.

    return listed(map(short, events), 3)


class Part(msgspec.Struct, omit_defaults=True, gc=False):
    """Any object inside an event. A field at its default is not written."""


class Data(Part):
    """An event's `data`. A subclass in this module is a kind, and must give `FEEDS` and a story."""

    # The format version that brought this kind.
    FORMAT: ClassVar[int] = 1
    # The tables whose rows for `keys` it can change. Views need no feeding.
    FEEDS: ClassVar[Names]
    # Its line in `log`, `why` and the brief, with fields in braces. Where that is not enough, override `story`.
    STORY: ClassVar[str]
    # Left out of the brief's list of recent changes.
    ROUTINE: ClassVar[bool] = False
    # The fields that hold an entity's id, a lesson's id, or a list of event ids. The event is in the history of each.
    ENTITIES: ClassVar[Names] = ()
    RECORDS: ClassVar[Names] = ()
    EVENTS: ClassVar[Names] = ()

    @classmethod
    def kind_name(cls) -> str:
        return cls.__name__.lower()

    def keys(self, event_id: str) -> list[str]:
        """The keys of the rows that must be derived again when this event arrives."""
        return [getattr(self, field) for field in (*self.ENTITIES, *self.RECORDS)]

    def format(self) -> int:
        """The lowest format version that reads this event rightly."""
        return self.FORMAT

    def story(self) -> str:
        """The event in one line, for people."""
        return self.STORY.format_map(msgspec.structs.asdict(self))


class Control(Data):
    """Changes what other events mean: projections/fold.py has its rule, and every table is derived again."""

    FEEDS = ()


class Regrouping(Control):
    """Changes which names are one entity."""


class Mention(Part):
    """One naming of an entity. `id` is that of the name as written, whatever it was merged into."""

    id: str
    name: str
    description: str = ""
    # The description was set on purpose, and beats those that came with an extraction.
    preferred: bool = False
    # The name came with no type.
    placeholder: bool = False
    # The `forget` that keeps this out for as long as it stands.
    barred: str = ""


class Claim(Part):
    """One statement of an edge between two of the event's mentions."""

    source: str
    predicate: str
    target: str
    # The predicate as it is hashed, where that differs. Stored, so that no Unicode table shapes the graph.
    key: str = ""
    quote: str = ""
    line: Number = 0
    start: str = ""
    end: str = ""
    # The `unlink` or `forget` that keeps this out for as long as it stands.
    barred: str = ""


class Statement(Data):
    """Entities and edges that one source states."""

    FEEDS = _GRAPH
    source: str
    entities: list[Mention]
    relations: list[Claim] = []
    schema: Number = 1

    def __post_init__(self) -> None:
        named = {mention.id for mention in self.entities}
        for claim in self.relations:
            if claim.source not in named or claim.target not in named:
                raise ValueError("a relation names an entity that the event does not list")

    def keys(self, event_id: str) -> list[str]:
        return [mention.id for mention in self.entities]


class Remember(Statement):
    """Entities stated by hand."""

    # The events whose descriptions the writer saw. None where that is not known.
    replaces: list[str] | None = None

    def story(self) -> str:
        return f"remembered {listed(mention.id for mention in self.entities)}"


class Link(Statement):
    """Edges stated by hand."""

    def story(self) -> str:
        names = {mention.id: mention.name for mention in self.entities}
        return "linked " + ", ".join(arrow(names[c.source], c.predicate, names[c.target]) for c in self.relations)


class Extraction(Statement):
    """What was read out of some blocks of a document. With no `blocks`, it read the whole of `document`."""

    document: str = ""
    blocks: list[str] = []
    sections: list[str] = []
    prompt: str = ""
    model: str = ""
    supersedes: list[str] = []
    # How the document was cut into blocks. With none, as CommonMark.
    scheme: str = ""
    # The answer had relations and no quote at all, like those of 0.1. Otherwise a claim with none is unverified.
    unquoted: bool = False

    def format(self) -> int:
        return 2 if self.scheme else self.FORMAT

    def story(self) -> str:
        verb = "harvested" if isinstance(self, Harvest) else "extracted"
        found = f"{counted(len(self.entities), 'entity')} and {counted(len(self.relations), 'relation')}"
        story = f"{verb} {found} from {self.source}"
        if self.supersedes:
            story += f", superseding {_ids(self.supersedes)}"
        return story


class Harvest(Extraction):
    """What a manifest or the like states outright. It covers no blocks, so the document still awaits extraction."""

    ROUTINE = True


class Source(Data):
    """A document that was added by hand. Its `text` is here unless it is a file of the repository."""

    FEEDS = ()
    STORY = "added {source}"
    source: str
    kind: str
    title: str = ""
    text: str = ""


class Move(Control):
    """These extractions' document now stands at `source`."""

    EVENTS = ("extractions",)
    STORY = "{was} was renamed to {source}"
    extractions: list[str]
    source: str
    was: str = ""


class Retire(Control):
    """The text that these extractions read is gone."""

    EVENTS = ("extractions",)
    extractions: list[str]
    source: str

    def story(self) -> str:
        return f"text left {self.source}, which retired {counted(len(self.extractions), 'extraction')}"


class Restore(Control):
    """The text that these extractions read is back."""

    EVENTS = ("extractions",)
    extractions: list[str]
    source: str

    def story(self) -> str:
        return f"text returned to {self.source}, which restored {counted(len(self.extractions), 'extraction')}"


class Schema(Data):
    """Adds entity types and predicates."""

    FEEDS = ()
    ROUTINE = True
    version: Number
    types: list[str] = []
    predicates: list[str] = []
    note: str = ""

    def story(self) -> str:
        return f"schema v{self.version}: {quoted(self.note, 120)}"


class Merge(Regrouping):
    """`entity` is the same thing as `into`, whose name is `name`."""

    ENTITIES = ("entity", "into")
    STORY = "merged {entity} into {into}"
    entity: str
    into: str
    name: str
    reason: str = ""


class Rename(Regrouping):
    """`entity` is now called `name`, and has the id `into`."""

    ENTITIES = ("entity", "into")
    STORY = "renamed {entity} to {name}"
    entity: str
    into: str
    name: str
    reason: str = ""


class Split(Regrouping):
    """`entity` is not the same thing as `apart_from`."""

    ENTITIES = ("entity", "apart_from")
    STORY = "split {entity} from {apart_from}"
    entity: str
    apart_from: str
    reason: str = ""


class Resolution(Data):
    """These names have been through resolution."""

    FEEDS = _GRAPH
    ROUTINE = True
    resolved: list[str]

    def keys(self, event_id: str) -> list[str]:
        return self.resolved

    def story(self) -> str:
        return f"resolved {counted(len(self.resolved), 'name')}"


class Profile(Data):
    """A summary of an entity, with the ids of the edges and sources that it rests on."""

    FEEDS = ("profiles", "texts")
    ENTITIES = ("entity",)
    STORY = "wrote the profile of {entity}"
    entity: str
    summary: str
    key_facts: list[str] = []
    start: str = ""
    end: str = ""
    edges: list[str] = []
    sources: list[str] = []
    model: str = ""


class Review(Data):
    """Someone checked an entity's facts against their sources."""

    FEEDS = ()
    ENTITIES = ("entity",)
    ROUTINE = True
    entity: str
    ok: bool
    issues: list[str] = []
    fixes: list[str] = []

    def story(self) -> str:
        return f"reviewed {self.entity}: {'ok' if self.ok else counted(len(self.issues), 'issue')}"


class Journal(Data):
    """A free note."""

    FEEDS = ("texts",)
    ROUTINE = True
    text: str
    author: str = ""
    kind: str = ""
    files: list[str] = []

    def keys(self, event_id: str) -> list[str]:
        return [event_id]

    def story(self) -> str:
        return f"noted {quoted(self.text, 160)}"


class Revise(Data):
    """Sets some of a lesson's fields, as a JSON merge patch. `replaces` names the events whose values it saw."""

    FEEDS = ("records",)
    RECORDS = ("record",)
    record: str
    fields: dict[str, Any]
    replaces: list[str] = []
    reason: str = ""

    def story(self) -> str:
        values = "; ".join(f"{key} = {plain_value(value)}" for key, value in self.fields.items())
        return f"set {quoted(values, 140)} in {self.record}"


class Record(Revise):
    """Sets fields as `Revise` does, and makes the lesson exist."""

    def story(self) -> str:
        if "type" not in self.fields:
            return super().story()
        return f"recorded {self.record}: {quoted('; '.join(own_words(self.fields)), 140)}"


class Outcome(Data):
    """How following a lesson went."""

    FEEDS = ("records",)
    RECORDS = ("record",)
    ROUTINE = True
    STORY = "outcome of {record}: {status}"
    record: str
    status: Literal["success", "partial", "failure", "used"]
    notes: str = ""
    agent: str = ""
    duration: float | None = None
    test_results: str = ""


class Verdict(Data):
    """How two lessons or two edges bear on each other, with their ids in order. Other events set one aside."""

    FORMAT = 2
    FEEDS = ()
    RECORDS = ("first", "second")
    first: str
    second: str
    verdict: Literal["same", "compatible", "opposed"]
    stands: str = ""
    # A hash of what two lessons said.
    wording: str = ""
    reason: str = ""

    def story(self) -> str:
        story = f"judged {self.first} and {self.second} {self.verdict}"
        if self.stands:
            story += f": {self.stands} stands"
        return story


class Anchor(Data):
    """Ties an entity, a lesson or a page to code, as that code was. `replaces` ends earlier anchors."""

    FEEDS = ()
    subject: str
    # Empty where the event only ends others.
    path: str = ""
    symbol: str = ""
    body: str = ""
    fingerprint: str = ""
    commit: str = ""
    replaces: list[str] = []

    def format(self) -> int:
        """The first release would take a hash that names its scheme for drift."""
        return 2 if ":" in self.body else 1

    def story(self) -> str:
        from growmos.base.paths import spelled_place

        place = spelled_place(self.path, self.symbol)
        return f"anchored {self.subject} to {place}" if place else f"took an anchor off {self.subject}"


class Ending(Control):
    """Ends claims and mentions, each named as `<event id>:<index>`."""

    subject: str
    claims: list[PartId] = []
    mentions: list[PartId] = []
    reason: str = ""


class Unlink(Ending):
    """Removes an edge."""

    STORY = "unlinked {subject}"


class Forget(Ending):
    """Removes an entity."""

    STORY = "forgot {subject}"


class Undo(Control):
    """Takes back other events, for as long as it is not undone itself."""

    EVENTS = ("events",)
    events: list[str]
    reason: str = ""

    def story(self) -> str:
        return f"undid {_ids(self.events)}"


def undone_by(events: Sequence[tuple[str, Data]]) -> dict[str, str]:
    """For each undone event, the id of the `undo` that holds. The events are (id, data), in replay order."""
    undone: dict[str, str] = {}
    for event_id, data in reversed(events):
        if isinstance(data, Undo) and event_id not in undone:
            undone.update(dict.fromkeys(data.events, event_id))
    return undone


class Redact(Data):
    """Suppresses every copy of an event, for good."""

    FEEDS = ()
    event: str
    reason: str = ""

    def story(self) -> str:
        return f"redacted {_ids([self.event])}"


KINDS: dict[str, type[Data]] = {
    kind.kind_name(): kind
    for kind in list(globals().values())
    if isinstance(kind, type) and issubclass(kind, Data) and kind not in (Data, Control, Regrouping, Statement, Ending)
}


def names_of(family: type[Data]) -> list[str]:
    """The names of the kinds that are subclasses of `family`."""
    return [name for name, kind in KINDS.items() if issubclass(kind, family)]
