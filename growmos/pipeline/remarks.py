"""Mining packets: the agent reads what people said, and proposes the lessons in it."""

from collections.abc import Iterator, Sequence
from heapq import nlargest
from typing import Any, NamedTuple

from growmos.base import terms
from growmos.base.errors import GrowmosError
from growmos.base.secrets import masked
from growmos.base.store import Store
from growmos.base.text import counted, one_line, quoted, squeezed
from growmos.commits.history import History
from growmos.documents.prompts import enclosed
from growmos.documents.quotes import without_markup
from growmos.events.kinds import TRIGGER_FIELDS
from growmos.graph.passages import Knowledge
from growmos.index.database import mending
from growmos.index.meaning import Meaning
from growmos.lessons import proposals, reading, retired, similar
from growmos.lessons.fields import domain_name, read_trigger
from growmos.lessons.passages import lesson_shard
from growmos.lessons.reading import Record
from growmos.lessons.recording import overlap, record
from growmos.pipeline import shortlist
from growmos.pipeline.answers import MiningAnswer, ProposedLesson
from growmos.pipeline.packets import Target, Task
from growmos.pipeline.plan import Plan
from growmos.pipeline.shortlist import Group, Remark
from growmos.projections.snapshots import snapshot
from growmos.scopes.personal import personal_store, personal_stores
from growmos.triggers.firing import LineSearch
from growmos.triggers.new_lines import Line
from growmos.triggers.patterns import Triggers

# Clients cut a command's output at about 30,000 characters, and a tool's result sooner.
_PACKET_CHARS = 16_000
_MOST_GROUPS = 40
_LONGEST_CODE = 160
_LONGEST_RULE = 800
_LONGEST_QUOTE = 400
_SHORTEST_QUOTE = 8
_KNOWN_SHOWN = 12
_KNOWN_COMPARED = 5
_LEAST_OVERLAP = 0.1
_INTRODUCTIONS = {
    "reviews": "These are comments from code reviews.",
    "conversations": "These are what a user said to a coding agent.",
    "rules": "These are from the agents' rule files. The team has chosen them, so keep each rule that is particular to "
    "this repository, even if the code shows it. Leave out descriptions. A remark's scope is kept for you.",
    "commits": "These are commit messages. An agent can read the code, so leave out whatever the code now shows, "
    "unless a `forbid` can hold it. A `forbid` must match a line that the commit removed, and none that it added.",
}


class _Known(NamedTuple):
    lesson: Record
    holder: Store
    words: set[str]


def _known_lessons(store: Store) -> dict[str, _Known]:
    """The lessons in force and the proposals, of the team and of the user."""
    known = {}
    for holder in (*personal_stores(store), store):
        where = "status IN ('active', 'draft')" if holder.personal else reading.IN_FORCE
        for lesson in reading.as_written(snapshot(holder), holder.config(), where):
            if not lesson.superseded_by and not proposals.repeated_id(lesson):
                known[lesson.id] = _Known(lesson, holder, set(terms.content_terms(lesson.summary)))
    return known


def _shown(text: str) -> str:
    """The remark on one line, with only the start of each long block of code."""
    parts = squeezed(text).split("```")
    parts[1::2] = [one_line(code, _LONGEST_CODE) for code in parts[1::2]]
    return "```".join(parts)


def _entry(number: int, group: Group) -> str:
    first, *others = group.shown
    notes = [first.path or ""]
    if first.scope:
        notes.append(f"scope {', '.join(first.scope)}")
    if group.occasions > 1:
        notes.append(f"said {group.occasions} times")
    lines = [one_line(f"[{number}] {'; '.join(filter(None, notes))}")]
    # With a mark before each line, nobody's words can pose as another remark.
    lines += [f"| {line}" for line in first.context.split("\n") if line]
    lines += [f"said: {_shown(remark.text)}" for remark in (first, *others)]
    return "\n".join(lines)


def _batches(groups: Sequence[Group]) -> Iterator[list[Group]]:
    batch: list[Group] = []
    size = 0
    for group in groups:
        length = len(_entry(0, group))
        if batch and (size + length > _PACKET_CHARS or len(batch) == _MOST_GROUPS):
            yield batch
            batch = []
            size = 0
        batch.append(group)
        size += length
    if batch:
        yield batch


def _close_lessons(groups: Sequence[Group], known: dict[str, _Known]) -> list[str]:
    """A line for each known lesson that one of these remarks may repeat."""
    said = [set(terms.content_terms(group.shown[0].text)) for group in groups]
    scores = {key: max(overlap(words, each.words) for words in said) for key, each in known.items()}
    closest = [key for key in nlargest(_KNOWN_SHOWN, scores, key=scores.__getitem__) if scores[key] >= _LEAST_OVERLAP]
    return [f"{key}: {quoted(known[key].lesson.summary, 200)}" for key in closest]


def mining_tasks(store: Store, sources: Sequence[str] = shortlist.SOURCES) -> Iterator[Task]:
    """The packets for what waits from these sources."""
    waiting = shortlist.waiting_groups(store)
    if not any(waiting.get(source) for source in sources):
        return
    known = _known_lessons(store)
    for source in sources:
        for batch in _batches(waiting.get(source, [])):
            material = enclosed("\n\n".join(_entry(number, group) for number, group in enumerate(batch, 1)))
            close = _close_lessons(batch, known)
            if close:
                material += "\n\nKnown lessons:\n" + enclosed("\n".join(close))
            yield Task(
                "mining",
                f"{counted(len(batch), 'remark')} from {source}",
                Target(names=[group.keys[0] for group in batch]),
                material,
                preamble=_INTRODUCTIONS[source],
                meta={"source": source, "remarks": [group.shown[0].ref for group in batch]},
            )


def _asked(store: Store, target: Target) -> list[Group]:
    if not target.names:
        raise GrowmosError("the answer does not say which packet it is for", "add the packet's --ticket")
    waiting = {group.keys[0]: group for groups in shortlist.waiting_groups(store).values() for group in groups}
    if not all(key in waiting for key in target.names):
        raise GrowmosError("this packet was answered already, or has been replaced", "run `growmos mine` for the next")
    return [waiting[key] for key in target.names]


def _cited(answer: ProposedLesson, groups: Sequence[Group]) -> list[tuple[str, Remark]]:
    """Each quote, with the remark that holds it."""
    if not answer.evidence:
        raise GrowmosError("it has no evidence", "quote the remark that says it")
    cited = []
    for each in answer.evidence:
        if not 1 <= each.remark <= len(groups):
            raise GrowmosError(f"there is no remark {each.remark}", f"they are numbered 1 to {len(groups)}")
        wanted = without_markup(each.quote)
        holders = [remark for remark in groups[each.remark - 1].shown if wanted in without_markup(remark.text)]
        if not holders or len(wanted) < _SHORTEST_QUOTE:
            hint = "copy some words in a row from its `said:` line"
            raise GrowmosError(f"remark {each.remark} does not say {quoted(each.quote, 80)}", hint)
        if len(each.quote) > _LONGEST_QUOTE:
            raise GrowmosError(f"a quote is over {_LONGEST_QUOTE} characters", "keep the words that state the rule")
        cited.append((masked(squeezed(each.quote)), holders[0]))
    return cited


def _check_against_fixes(store: Store, fields: dict[str, Any], commits: list[str]) -> None:
    """Each `forbid` that is drawn from commits must match the code before them, and not the code after."""
    hunks = [hunk for each in History(store).hunks(commits).values() for hunk in each]
    before = LineSearch([Line(hunk.path, 0, text) for hunk in hunks for text in hunk.removed], store.warn)
    after = LineSearch([Line(hunk.path, 0, text) for hunk in hunks for text in hunk.added], store.warn)
    hint = "correct the pattern, or make it a `when`"
    for pattern in fields["forbid"]:
        triggers = Triggers.of({"forbid": [pattern], "scope": fields.get("scope", ())})
        if not before.forbidden("the proposal", triggers):
            raise GrowmosError(f"the forbid {pattern} matches no line that the commit removed", hint)
        if after.forbidden("the proposal", triggers):
            raise GrowmosError(f"the forbid {pattern} matches a line that the commit added", hint)


def _fields(store: Store, answer: ProposedLesson, groups: Sequence[Group], known: dict[str, _Known]) -> dict[str, Any]:
    """Check one proposed lesson, and return it as `record` takes it."""
    cited = _cited(answer, groups)
    repeated = answer.repeats.strip(" …")
    if repeated and repeated not in known:
        raise GrowmosError(f"no known lesson has the id {repeated[:40]!r}", "leave `repeats` empty")
    rule = masked(squeezed(answer.rule))
    if repeated:
        rule = rule or known[repeated].lesson.summary
    elif not rule or len(rule) > _LONGEST_RULE:
        raise GrowmosError(f"its rule is empty, or over {_LONGEST_RULE} characters", "say it in a few sentences")
    fields: dict[str, Any] = {
        "domain": domain_name("-".join(answer.domain.split()) or "general"),
        "type": "convention",
        "content": rule,
        "status": "draft",
        "evidence": proposals.with_citations({}, [(quote, remark.ref) for quote, remark in cited]),
    }
    for name in TRIGGER_FIELDS:
        items = read_trigger(name, getattr(answer, name))
        if items:
            fields[name] = items
    if all(remark.scope for _, remark in cited):
        fields["scope"] = list(dict.fromkeys(glob for _, remark in cited for glob in remark.scope))
    commits = [remark.ref for _, remark in cited if remark.source == "commits"]
    if commits and "forbid" in fields:
        _check_against_fixes(store, fields, commits)
    if repeated:
        fields["tags"] = [proposals.REPEATS + repeated]
    return fields


def _said_again(lessons: similar.Lessons, rule: str, summaries: dict[str, str]) -> str | None:
    """The id of the lesson that this rule only rewords."""
    words = set(terms.content_terms(rule))
    nearest = nlargest(
        _KNOWN_COMPARED, summaries, key=lambda key: overlap(words, set(terms.content_terms(summaries[key])))
    )
    scores = lessons.scores(rule, {key: summaries[key] for key in nearest})
    for key in sorted(nearest, key=scores.__getitem__, reverse=True):
        if summaries[key].casefold() == rule.casefold() or retired.repeats(rule, summaries[key], scores[key]):
            return key
    return None


@mending
def _without_retired(plan: Plan, drafts: list[dict[str, Any]], known: dict[str, _Known]) -> list[dict[str, Any]]:
    """Drop the drafts that say what someone has rejected, and tag those that say what is known."""
    ended: dict[str, retired.Retired] = {}
    for holder in (plan.store, *personal_stores(plan.store)):
        ended |= {each.id: each for each in retired.retired_lessons(holder, snapshot(holder))}
    if not drafts or not (ended or known):
        return drafts
    kept = []
    with lesson_shard(Knowledge(plan.store, plan.graph)) as shard:
        lessons = similar.Lessons(shard, Meaning(plan.store))
        for fields in drafts:
            rule = fields["content"]
            if "tags" not in fields:
                same = _said_again(lessons, rule, {key: each.lesson.summary for key, each in known.items()})
                if same:
                    fields["tags"] = [proposals.REPEATS + same]
                elif old := _said_again(lessons, rule, {key: each.summary for key, each in ended.items()}):
                    plan.report.append(f"- not proposed again: {ended[old]}")
                    continue
            kept.append(fields)
    return kept


def _save(plan: Plan, drafts: list[dict[str, Any]], known: dict[str, _Known]) -> None:
    """Record the drafts for the user. The quotes of one that repeats a waiting proposal go straight to that."""
    new = []
    more_quotes: dict[str, list[tuple[str, str]]] = {}
    for fields in drafts:
        repeated = fields.get("tags", [""])[0].removeprefix(proposals.REPEATS)
        if repeated and known[repeated].lesson.status == "draft":
            more_quotes.setdefault(repeated, []).extend(proposals.citations(fields["evidence"]))
        else:
            new.append(fields)
    if new:
        personal = personal_store(plan.store).warning_into(plan.warnings)
        recorded = record(personal, new, force=True, from_git=False)
        plan.event = recorded.event
        for entry in recorded.records:
            plan.report.append(one_line(f"✓ proposed: {quoted(entry.summary, 100)}  [{entry.id}]"))
            if entry.trial:
                plan.report.append(f"  {entry.trial.report()[0]}")
    for key, quotes in more_quotes.items():
        event = proposals.add_quotes(known[key].holder, known[key].lesson, quotes)
        plan.event = plan.event or event
        plan.report.append(f"✓ evidence added to the proposal {key}")


def plan_mining(plan: Plan, answered: Sequence[tuple[Target, MiningAnswer]]) -> None:
    """Check every proposed lesson, then save them in the personal scope, and mark the remarks as read."""
    known = _known_lessons(plan.store)
    drafts = []
    read: list[Group] = []
    faults = []
    for target, answer in answered:
        groups = _asked(plan.store, target)
        unsettled: set[int] = set()
        for number, lesson in enumerate(answer.lessons, 1):
            try:
                drafts.append(_fields(plan.store, lesson, groups, known))
            except GrowmosError as error:
                faults.append(GrowmosError(f"lesson {number}: {error.message}", error.hint))
                unsettled.update(each.remark for each in lesson.evidence)
        read += [group for number, group in enumerate(groups, 1) if number not in unsettled]
    # An agent corrects its answer. A model behind `ingest` cannot, so there the sound lessons are kept.
    if faults and not (plan.model and drafts):
        hints = dict.fromkeys(fault.hint for fault in faults)
        raise GrowmosError("; ".join(fault.message for fault in faults), "; ".join(hints))
    plan.warnings += [f"{fault.message}, so its remarks stay pending" for fault in faults]
    _save(plan, _without_retired(plan, drafts, known), known)
    shortlist.mark_judged(plan.store, read)
    plan.report.append(f"✓ {counted(len(read), 'remark')} read")
    plan.next_step = "growmos mine"
