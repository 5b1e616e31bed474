"""The entity types and suggested predicates. They only ever grow, so two branches' changes add up."""

import re
from collections.abc import Sequence

import msgspec

from growmos.base.errors import GrowmosError
from growmos.base.presets import PRESETS
from growmos.base.result import Result
from growmos.base.store import Store
from growmos.base.text import one_line
from growmos.events import kinds, writer
from growmos.events.ids import predicate_key
from growmos.graph.names import checked
from growmos.projections.snapshots import Snapshot, snapshot


class SchemaChange(msgspec.Struct):
    version: int
    ts: str | None
    note: str


class Schema(Result, omit_defaults=True):
    """The entity types, the suggested predicates, and the changes that added them."""

    version: int
    entity_types: list[str]
    predicate_hints: list[str]
    history: list[SchemaChange]
    event: str | None = None

    def render(self) -> str:
        return "\n".join(
            [
                f"schema v{self.version}",
                f"types: {', '.join(self.entity_types)}",
                f"predicates: {one_line(', '.join(self.predicate_hints))}",
                *(f"  v{change.version}  {change.ts or ''}  {one_line(change.note)}" for change in self.history),
            ]
        )


class Presets(Result):
    def payload(self) -> object:
        return {name: preset._asdict() for name, preset in PRESETS.items()}

    def render(self) -> str:
        return "\n".join(
            f"{name:<10}{preset.purpose}\n{'':<10}{', '.join(preset.types)}" for name, preset in PRESETS.items()
        )


def type_name(text: str) -> str:
    """Normalize an entity type: "data set" becomes DATA_SET."""
    name = re.sub(r"[\s_-]+", "_", text.strip()).upper()
    if not re.fullmatch(r"\w{1,64}", name):
        raise GrowmosError(f"{text[:80]!r} cannot be a type", "use letters, digits and _, as in DATA_SET")
    return name


def schema_of(graph: Snapshot) -> Schema:
    """Return the schema, which is the union of all the live schema events."""

    def fold() -> Schema:
        found = graph.rows("SELECT written_at, data FROM live_log WHERE kind = 'schema' ORDER BY clock, id")
        schema = Schema(1, [], [], [])
        for written_at, data in found:
            change = msgspec.json.decode(data, type=kinds.Schema)
            schema.entity_types += change.types
            schema.predicate_hints += change.predicates
            schema.history.append(SchemaChange(change.version, written_at, change.note))
        schema.version = max((change.version for change in schema.history), default=1)
        schema.entity_types = list(dict.fromkeys(schema.entity_types))
        schema.predicate_hints = list(dict.fromkeys(schema.predicate_hints))
        return schema

    return graph.remembered("schema", fold)


def show_schema(store: Store) -> Schema:
    return schema_of(snapshot(store))


def bump_schema(store: Store, note: str = "", types: Sequence[str] = (), predicates: Sequence[str] = ()) -> Schema:
    """Add entity types and suggested predicates, as a new version of the schema."""
    store.refuse_secrets(*types, *predicates)
    hints = [predicate_key(checked(predicate, "the predicate")) for predicate in predicates]
    change = kinds.Schema(show_schema(store).version + 1, [type_name(name) for name in types], hints, note)
    (event,) = writer.append(store, [change])
    return msgspec.structs.replace(show_schema(store), event=event)
