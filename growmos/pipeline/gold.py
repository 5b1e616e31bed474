"""Gold files: reference answers for a few documents, kept in `.growmos/eval/gold/`."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path, PurePosixPath
from typing import Any

import msgspec

from growmos.base import inputs, limits
from growmos.base.errors import GrowmosError
from growmos.base.paths import slashed
from growmos.base.result import Message
from growmos.base.store import Store
from growmos.base.text import counted, one_line
from growmos.documents.library import Library
from growmos.documents.prompts import enclosed
from growmos.events.ids import source_id
from growmos.pipeline.answers import GoldAnswer, GoldEntity, GoldRelation, as_answer, parse_answer
from growmos.pipeline.packets import Target, Task
from growmos.pipeline.plan import Plan
from growmos.projections.snapshots import snapshot

# A gold packet holds a whole document, so a long one is passed over.
_MOST_CHUNKS = 3
_AGENT = "agent"


class GoldFile(msgspec.Struct):
    path: Path
    source: str
    reviewed_by: str | None
    answer: GoldAnswer


def gold_files(store: Store) -> list[GoldFile]:
    """Read and validate every gold file."""
    found = []
    for path in sorted(store.folder.glob("eval/gold/*.json")):
        label = path.relative_to(store.root).as_posix()
        value = parse_answer(inputs.read_text(path, limits.ANSWER_BYTES, label), label)
        answer = as_answer(value, GoldAnswer, label)
        source = inputs.shaped(value.get("source"), str, f"{label} has no `source`", "give the document's path there")
        reviewer = value.get("_reviewed_by")
        found.append(GoldFile(path, slashed(source), str(reviewer) if reviewer else None, answer))
    return found


def _path_for(store: Store, ref: str, taken: dict[Path, Any]) -> Path:
    """Return the path of the document's gold file, or an unused path if it has none."""
    for gold in gold_files(store):
        if gold.source == ref:
            return gold.path
    stem = re.sub(r"[^\w.-]+", "-", PurePosixPath(ref).stem)[:60]
    path = store.folder / "eval/gold" / f"{stem}.json"
    if path.exists() or path in taken:
        return path.with_stem(f"{stem}-{source_id(ref)}")
    return path


def _content(ref: str, reviewer: str | None, answer: GoldAnswer) -> dict[str, object]:
    return {"source": ref, "_reviewed_by": reviewer, **msgspec.structs.asdict(answer)}


def gold_tasks(library: Library) -> Iterator[Task]:
    """Yield tasks until there are `gold_min` gold files, taking documents with the most entities first."""
    config = library.store.config()
    done = {gold.source for gold in gold_files(library.store)}
    wanted = config.gold_min - len(done)
    if wanted <= 0:
        return
    query = "SELECT ref FROM mentions WHERE kind = 'extraction' GROUP BY ref ORDER BY count(DISTINCT entity) DESC, ref"
    for ref in library.graph.column(query):
        if ref in done:
            continue
        document = library.shelf.get(ref)
        if not document or len(document.text) > _MOST_CHUNKS * config.chunk_chars:
            continue
        source = source_id(ref)
        material = f"From {one_line(ref)}:\n{enclosed(document.text.strip())}"
        yield Task("gold", ref, Target(source=source), material, meta={"source": source, "ref": ref})
        wanted -= 1
        if not wanted:
            return


def plan_gold(plan: Plan, answered: Sequence[tuple[Target, GoldAnswer]]) -> None:
    """Plan a gold file for each answer. A file that someone else has reviewed is never overwritten."""
    for target, answer in answered:
        ref = plan.document(target).ref
        path = _path_for(plan.store, ref, plan.files)
        reviewer = target.reviewer or plan.model or _AGENT
        for gold in gold_files(plan.store):
            if gold.path == path and gold.reviewed_by not in (None, _AGENT, reviewer):
                raise GrowmosError(
                    f"{gold.reviewed_by} has reviewed the gold file of {ref}, and it is kept",
                    f"edit {path.relative_to(plan.store.root).as_posix()}, or delete it first",
                )
        plan.files[path] = _content(ref, reviewer, answer)
        plan.report.append(
            f"✓ {path.relative_to(plan.store.root).as_posix()}: {counted(len(answer.entities), 'entity')}"
        )


def gold_template(store: Store, source: str, *, force: bool = False) -> Message:
    """Start a gold file from what was extracted, for a person to correct."""
    library = Library(store, snapshot(store))
    ref = library.find(source).ref
    path = _path_for(store, ref, {})
    shown = path.relative_to(store.root).as_posix()
    if path.exists() and not force:
        raise GrowmosError(f"{shown} exists", "edit it, or pass --force to start again")
    query = "SELECT DISTINCT written, name FROM mentions WHERE ref = ? AND kind = 'extraction' ORDER BY ALL"
    names = dict(library.graph.rows(query, ref))
    query = (
        "SELECT DISTINCT written_source, written_target FROM claims WHERE ref = ? AND kind = 'extraction' ORDER BY ALL"
    )
    relations = [GoldRelation(names[source], names[target]) for source, target in library.graph.rows(query, ref)]
    entities = [GoldEntity(name, written.partition("/")[0].upper()) for written, name in names.items()]
    store.save_json(path, _content(ref, None, GoldAnswer(entities, relations)))
    return Message(f"✓ wrote {shown}: correct it against the document, and put your name in _reviewed_by")
