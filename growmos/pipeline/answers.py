"""The shape of each kind of answer, and tolerant parsing of the JSON that agents write."""

import json
import re
from typing import Annotated, Any, TypeVar

import msgspec
from msgspec import Meta, inspect

from growmos.base import inputs, limits
from growmos.base.errors import GrowmosError

T = TypeVar("T")

Name = Annotated[str, Meta(max_length=limits.NAME_CHARS, pattern=r"\S")]
Text = Annotated[str, Meta(max_length=limits.TEXT_CHARS)]

_FENCE = re.compile(r"^[ \t]{0,8}(?:```+|~~~+)[ \t]*+\w*+[ \t]*+$", re.MULTILINE)


class ExtractedEntity(msgspec.Struct):
    name: Name
    type: Name
    description: Text = ""


class ExtractedRelation(msgspec.Struct):
    source: Name
    predicate: Name
    target: Name
    quote: Text = ""


class ExtractionAnswer(msgspec.Struct):
    entities: list[ExtractedEntity]
    relations: list[ExtractedRelation] = []


class Cluster(msgspec.Struct):
    canonical: Name
    aliases: list[Name]


class ResolutionAnswer(msgspec.Struct):
    clusters: list[Cluster]


class TimeRange(msgspec.Struct):
    start: Annotated[str, Meta(max_length=100)] = ""
    end: Annotated[str, Meta(max_length=100)] = ""


class ProfileAnswer(msgspec.Struct):
    summary: Annotated[str, Meta(max_length=limits.TEXT_CHARS, pattern=r"\S")]
    key_facts: list[Text] = []
    time_range: TimeRange = msgspec.field(default_factory=TimeRange)


class GoldEntity(msgspec.Struct):
    name: Name
    type: Text = ""


class GoldRelation(msgspec.Struct):
    source: Name
    target: Name


class GoldAnswer(msgspec.Struct):
    entities: list[GoldEntity]
    relations: list[GoldRelation] = []


class PageAnswer(msgspec.Struct):
    body: Text
    anchors: list[Name] = []
    triggers: list[Name] = []


class ReviewAnswer(msgspec.Struct):
    ok: bool
    issues: list[Text] = []
    fixes: list[Text] = []


class DriftAnswer(msgspec.Struct):
    holds: bool
    note: Text = ""
    place: Text = ""


class PairAnswer(msgspec.Struct):
    verdict: Name
    stands: Text = ""
    reason: Text = ""


class JudgmentAnswer(msgspec.Struct):
    verdict: Name
    quote: Text = ""
    reason: Text = ""


class LessonTriggers(msgspec.Struct):
    id: Name
    when: list[Text] = []
    forbid: list[Text] = []
    forbid_command: list[Text] = []
    scope: list[Text] = []


class TriggersAnswer(msgspec.Struct):
    lessons: list[LessonTriggers]


class Quote(msgspec.Struct):
    remark: int
    quote: Text


class ProposedLesson(msgspec.Struct):
    rule: Text = ""
    domain: Text = ""
    evidence: list[Quote] = []
    repeats: Text = ""
    when: list[Text] = []
    forbid: list[Text] = []
    forbid_command: list[Text] = []
    scope: list[Text] = []


class MiningAnswer(msgspec.Struct):
    lessons: list[ProposedLesson]


class FieldValue(msgspec.Struct):
    name: Name
    value: Text


class MergedRecord(msgspec.Struct):
    records: list[Name]
    fields: list[FieldValue]


class CompactionAnswer(msgspec.Struct):
    merged: list[MergedRecord]


def outline(shape: type) -> str:
    """Return example JSON for an answer type."""

    def example(kind: inspect.Type) -> object:
        match kind:
            case inspect.StructType():
                return {field.name: example(field.type) for field in kind.fields}
            case inspect.ListType():
                return [example(kind.item_type)]
            case inspect.BoolType():
                return True
            case inspect.IntType():
                return 1
        return "…"

    return json.dumps(example(inspect.type_info(shape)), ensure_ascii=False)


def parse_answer(text: str, label: str = "the answer") -> Any:
    """Parse the JSON in an answer, which may be in a code fence with other text around it."""
    limits.enforce(label, len(text), limits.ANSWER_BYTES, "bytes", "answer chunk by chunk")
    text = text.removeprefix("\ufeff").replace("\r\n", "\n")
    # Local models often open with their reasoning.
    text = re.sub(r"(?s)\A\s*<think>.*?</think>", lambda thought: "\n" * thought[0].count("\n"), text)
    if not text.strip():
        raise GrowmosError(f"{label} is empty", "write the JSON that the packet asks for")
    fences = [fence.span() for fence in _FENCE.finditer(text)]
    if len(fences) > 2:
        raise GrowmosError(f"{label} has several code blocks", "keep the one that holds the answer")
    if not fences:
        return inputs.parse_json(text, label)
    start = fences[0][1]
    end = fences[1][0] if len(fences) == 2 else None
    return inputs.parse_json(text[start:end], label, 1 + text.count("\n", 0, start))


def _normalize(value: Any, key: str = "") -> Any:
    """Lower-case the keys, drop nulls, and turn a year given as a number into text."""
    if isinstance(value, dict):
        lowered = {str(name).lower(): item for name, item in value.items() if item is not None}
        return {name: _normalize(item, name) for name, item in lowered.items()}
    if isinstance(value, list):
        return [_normalize(item) for item in value]
    if isinstance(value, str) and not value.isascii() and re.search("[\ud800-\udfff]", value):
        raise GrowmosError("the answer holds half of a surrogate pair, which is not text", "remove that \\u escape")
    if key in ("start", "end") and type(value) is int:
        return str(value)
    return value


def as_answer(value: Any, shape: type[T], label: str = "the answer") -> T:
    """Validate parsed JSON and return it as an instance of `shape`."""
    hint = f"the shape is {outline(shape)}"
    value = _normalize(value)
    answer = inputs.shaped(value, shape, f"{label} has the wrong shape", hint)
    if isinstance(answer, ExtractionAnswer | GoldAnswer) and "relations" not in value:
        # The relations may be under another key. Ignoring it would mark the text as read and lose its facts.
        for key, item in value.items():
            if key != "entities" and isinstance(item, list) and any(isinstance(each, dict | list) for each in item):
                raise GrowmosError(f"{label} has `{key[:40]}` but no `relations`", hint)
    return answer
