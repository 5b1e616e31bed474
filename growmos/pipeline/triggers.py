"""Trigger packets: the agent writes patterns for lessons that the brief has no room for."""

import posixpath
from collections import defaultdict
from collections.abc import Iterator, Sequence
from heapq import nlargest
from itertools import islice
from typing import Any

from growmos.base import diffs, terms
from growmos.base.config import Config
from growmos.base.errors import GrowmosError
from growmos.base.gate import readable_files
from growmos.base.parameters import CONTEXT_BUDGET
from growmos.base.secrets import masked
from growmos.base.store import Store
from growmos.base.text import counted, listed, one_line
from growmos.documents.library import Library
from growmos.documents.prompts import enclosed
from growmos.events.kinds import PATTERN_FIELDS, TRIGGER_FIELDS
from growmos.graph import disputes
from growmos.graph.passages import Knowledge
from growmos.index.database import mending
from growmos.lessons import briefing, lesson_types, reading
from growmos.lessons.editing import revision
from growmos.lessons.fields import read_trigger
from growmos.lessons.passages import lesson_shard, lessons_in_force
from growmos.lessons.reading import Record
from growmos.pipeline.answers import LessonTriggers, TriggersAnswer
from growmos.pipeline.packets import Packet, Target, Task, several
from growmos.pipeline.plan import Plan
from growmos.projections.snapshots import Snapshot, snapshot
from growmos.triggers.patterns import is_source
from growmos.triggers.trial import try_triggers

_LESSONS_PER_PACKET = 8
_READ_AT_ONCE = 200
_FILES_SAMPLED = 3
_LINES_SAMPLED = 4
_KINDS_OF_FILE = 6


def _is_open(config: Config, lesson: Record) -> bool:
    """Whether it can take patterns, and nobody has given it any or said that it needs none."""
    kind = lesson_types.definition(config, lesson.type)
    if len(lesson_types.trigger_names(kind)) < len(TRIGGER_FIELDS):
        return False
    return lesson.fields.keys().isdisjoint(PATTERN_FIELDS)


@mending
def _wanting_triggers(store: Store, *, even_if_they_fit: bool) -> list[str]:
    """The ids of the lessons that have no patterns: sound ones first, then the newest. Age alone keeps none out."""
    with lesson_shard(Knowledge(store)) as shard:
        lessons = [lesson for lesson in lessons_in_force(shard) if set(lesson.marks) <= {"stale"}]
    lacking = [lesson for lesson in lessons if not lesson.triggers.has_patterns()]
    if not lacking:
        return []
    if not even_if_they_fit and briefing.all_fit(store, lessons, CONTEXT_BUDGET.default - briefing.BRIEF_FRAME):
        return []
    lacking.sort(key=lambda lesson: (not lesson.marks, lesson.precedence[1]), reverse=True)
    return [lesson.id for lesson in lacking]


def _open_lessons(store: Store, graph: Snapshot, ids: Sequence[str]) -> Iterator[Record]:
    config = store.config()
    for start in range(0, len(ids), _READ_AT_ONCE):
        some = ids[start : start + _READ_AT_ONCE]
        found = reading.lessons_by_id(graph, config, some)
        yield from (found[key] for key in some if key in found and _is_open(config, found[key]))


def _samples(store: Store, lesson: Record, files: set[str]) -> list[str]:
    """The lines of the lesson's files that share most words with it, for a model that cannot open them."""
    words = set(terms.content_terms(lesson.summary))
    scored = []
    for path in [path for path in lesson.files if path in files][:_FILES_SAMPLED]:
        for number, line in enumerate(diffs.lines_of(masked(diffs.text_of(store.root, path))), 1):
            shared = len(words.intersection(terms.content_terms(line[:300])))
            if shared:
                scored.append((shared, f"{path}:{number}: {line.strip()[:300]}"))
    best = nlargest(_LINES_SAMPLED, scored, key=lambda each: each[0])
    return ["  " + one_line(line, 200) for _, line in best]


def _kinds_of_file(store: Store, files: set[str]) -> str:
    """A sentence on the commonest suffixes of source files, which tell the languages."""
    by_suffix = defaultdict(list)
    for path in sorted(files):
        by_suffix[posixpath.splitext(path)[1]].append(path)
    kinds = []
    for suffix in nlargest(_KINDS_OF_FILE, by_suffix, key=lambda suffix: len(by_suffix[suffix])):
        if suffix and any(diffs.text_of(store.root, path) for path in by_suffix[suffix][:_FILES_SAMPLED]):
            kinds.append(f"{suffix} ({len(by_suffix[suffix]):,})")
    return one_line(f"The source files are {', '.join(kinds)}.") if kinds else ""


def _tasks(store: Store, lessons: Iterator[Record]) -> Iterator[Task]:
    group = list(islice(lessons, _LESSONS_PER_PACKET))
    if not group:
        return
    files = set(filter(is_source, readable_files(store.root)))
    kinds = _kinds_of_file(store, files)
    while group:
        lines = []
        for lesson in group:
            places = lesson.files + lesson.directories
            notes = [f"learned in {listed(places)}"] if places else []
            lines += [f"- {lesson.line(*notes, chars=2000)}", *_samples(store, lesson, files)]
        ids = [lesson.id for lesson in group]
        yield Task(
            "triggers",
            counted(len(ids), "lesson"),
            Target(entity=",".join(ids), blocks=disputes.wording(lesson.fields for lesson in group)),
            enclosed("\n".join(lines)),
            preamble=kinds,
            meta={"lessons": ids},
        )
        group = list(islice(lessons, _LESSONS_PER_PACKET))


def trigger_tasks(library: Library) -> Iterator[Task]:
    """The packets that `next` hands out, once the lessons have outgrown the brief."""
    ids = _wanting_triggers(library.store, even_if_they_fit=False)
    yield from _tasks(library.store, _open_lessons(library.store, library.graph, ids))


def _find_all(graph: Snapshot, config: Config, cited: Sequence[str]) -> dict[str, Record]:
    found = {}
    for key in cited:
        lesson = reading.find_lesson(graph, config, key)
        found[lesson.id] = lesson
    return found


def trigger_packet(store: Store, cited: Sequence[str] = ()) -> Packet:
    """Packets for the lessons named, or one for the first that have no triggers."""
    graph = snapshot(store)
    if cited:
        named = _find_all(graph, store.config(), cited)
        return several(store, _tasks(store, iter(named.values())), "")
    ids = _wanting_triggers(store, even_if_they_fit=True)
    first = next(_tasks(store, _open_lessons(store, graph, ids)), None)
    return several(store, [first] if first else [], "✓ no lesson waits for triggers")


def _fields(answer: LessonTriggers) -> dict[str, Any]:
    """The triggers to set. An empty `when` is kept, to say that the lesson was considered."""
    fields: dict[str, Any] = {"when": []}
    for name in TRIGGER_FIELDS:
        try:
            items = read_trigger(name, getattr(answer, name))
        except GrowmosError as error:
            raise GrowmosError(f"{answer.id}: {error.message}", error.hint) from None
        if items:
            fields[name] = items
    return fields


def _asked(plan: Plan, target: Target, answer: TriggersAnswer) -> dict[str, Record]:
    """The lessons that the packet showed, which must still say the same."""
    ids = [each.id for each in answer.lessons]
    if target.entity:
        ids = target.entity.split(",")
    asked = _find_all(plan.graph, plan.config, [key.strip() for key in ids])
    if target.blocks not in (None, disputes.wording(lesson.fields for lesson in asked.values())):
        raise GrowmosError("a lesson was reworded since this packet was made", "run `growmos next` for a new one")
    return asked


def plan_triggers(plan: Plan, answered: Sequence[tuple[Target, TriggersAnswer]]) -> None:
    """Set each lesson's triggers, and report how often they would have fired."""
    triggers: dict[str, dict[str, list[str]]] = {}
    for target, answer in answered:
        asked = _asked(plan, target, answer)
        if not answer.lessons:
            raise GrowmosError("the answer names no lesson", "give each one, with empty lists if it needs no trigger")
        for each in answer.lessons:
            key = each.id.strip()
            if key not in asked or key in triggers:
                raise GrowmosError(f"{key!r} is not in this packet, or is answered twice", f"it has {', '.join(asked)}")
            kind = lesson_types.definition(plan.config, asked[key].type)
            fields = _fields(each)
            taken = fields.keys() - set(lesson_types.trigger_names(kind))
            if taken:
                raise GrowmosError(f"the type of {key} has a field {min(taken)!r} of its own", "leave that lesson out")
            plan.events.append(revision(plan.graph, key, fields))
            triggers[key] = lesson_types.triggers_in(kind, asked[key].fields | fields)
        unanswered = [key for key in asked if key not in triggers]
        if unanswered:
            plan.warnings.append(f"no answer for {listed(unanswered)}, which `growmos next` will ask about again")
    trials = try_triggers(plan.store.warning_into(plan.warnings), triggers)
    for key, fields in triggers.items():
        if key in trials:
            plan.report += trials[key].report(f"✓ {key}: ")
        else:
            plan.report.append(f"✓ {key}: {'triggers set' if any(fields.values()) else 'needs no triggers'}")
