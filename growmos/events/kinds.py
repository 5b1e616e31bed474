"""The `data` of each kind of event. Every later release reads these: docs/event-format.md is their contract."""

from typing import Annotated, Any, ClassVar, Literal

import msgspec

Number = Annotated[int, msgspec.Meta(ge=0, le=2**31 - 1)]
PartId = Annotated[str, msgspec.Meta(pattern=r"^[0-9a-f]{40}:[0-9]{1,9}\Z")]


class Part(msgspec.Struct, omit_defaults=True, gc=False):
    pass


class Data(Part):
    # The lowest format version that reads this kind rightly.
    FORMAT: ClassVar[int] = 1

    @classmethod
    def kind_name(cls) -> str:
        return cls.__name__.lower()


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
    """Entities and edges, on the word of one source."""

    source: str
    entities: list[Mention]
    relations: list[Claim] = []
    schema: Number = 1

    def __post_init__(self) -> None:
        named = {mention.id for mention in self.entities}
        for claim in self.relations:
            if claim.source not in named or claim.target not in named:
                raise ValueError("a relation names an entity that the event does not list")


class Remember(Statement):
    pass


class Link(Statement):
    pass


class Extraction(Statement):
    """What was read out of some blocks of a document. With no `blocks`, it read the whole of `document`."""

    document: str = ""
    blocks: list[str] = []
    sections: list[str] = []
    prompt: str = ""
    model: str = ""
    supersedes: list[str] = []


class Harvest(Extraction):
    """What a manifest or the like states outright. It covers no blocks, so it saves no packet."""


class Source(Data):
    """A document that was added by hand. Its `text` is here unless it is a file of the repository."""

    source: str
    kind: str
    title: str = ""
    text: str = ""


class Move(Data):
    """These extractions' document now stands at `source`."""

    extractions: list[str]
    source: str
    was: str = ""


class Retire(Data):
    """The text that these extractions read is gone."""

    extractions: list[str]
    source: str


class Restore(Data):
    """The text that these extractions read is back."""

    extractions: list[str]
    source: str


class Schema(Data):
    version: Number
    types: list[str] = []
    predicates: list[str] = []
    note: str = ""


class Merge(Data):
    """`entity` is the same thing as `into`, whose name is `name`."""

    entity: str
    into: str
    name: str
    reason: str = ""


class Rename(Data):
    """`entity` is now called `name`, and has the id `into`."""

    entity: str
    into: str
    name: str
    reason: str = ""


class Split(Data):
    """`entity` is not the same thing as `apart_from`."""

    entity: str
    apart_from: str
    reason: str = ""


class Resolution(Data):
    """These names have been through resolution."""

    resolved: list[str]


class Profile(Data):
    """A summary of an entity, with the ids of the edges and sources that it rests on."""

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

    entity: str
    ok: bool
    issues: list[str] = []
    fixes: list[str] = []


class Journal(Data):
    text: str
    author: str = ""
    kind: str = ""
    files: list[str] = []


class Revise(Data):
    """Sets some of a record's fields, as a JSON merge patch. `replaces` names the events whose values it saw."""

    record: str
    fields: dict[str, Any]
    replaces: list[str] = []
    reason: str = ""


class Record(Revise):
    """The same, and makes the record exist."""


class Outcome(Data):
    record: str
    status: Literal["success", "partial", "failure", "used"]
    notes: str = ""
    agent: str = ""
    duration: float | None = None
    test_results: str = ""


class Anchor(Data):
    """Ties an entity, a record or a page to code, as that code was. `replaces` ends earlier anchors."""

    subject: str
    # Empty where the event only ends others.
    path: str = ""
    symbol: str = ""
    body: str = ""
    fingerprint: str = ""
    commit: str = ""
    replaces: list[str] = []


class Ending(Data):
    """Ends claims and mentions, each named as `<event id>:<index>`."""

    subject: str
    claims: list[PartId] = []
    mentions: list[PartId] = []
    reason: str = ""


class Unlink(Ending):
    pass


class Forget(Ending):
    pass


class Undo(Data):
    events: list[str]
    reason: str = ""


class Redact(Data):
    event: str
    reason: str = ""


KINDS: dict[str, type[Data]] = {
    kind.kind_name(): kind
    for kind in (
        *(Schema, Remember, Link, Journal),
        *(Source, Extraction, Move, Retire, Restore, Resolution, Profile, Review),
        *(Record, Revise, Outcome, Anchor, Harvest),
        *(Merge, Rename, Split, Unlink, Forget, Undo, Redact),
    )
}
