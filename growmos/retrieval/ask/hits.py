"""`ask`'s hits: from passages and edges to what is printed, within the budget."""

from __future__ import annotations

import textwrap
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

import msgspec

from growmos.base.budget import Budget
from growmos.base.secrets import masked
from growmos.base.store import Store
from growmos.base.text import one_line
from growmos.documents.shelf import Shelf
from growmos.events.ids import short
from growmos.graph import standing
from growmos.graph.passages import card_of
from growmos.index.passages import Passage
from growmos.lessons.passages import Lesson, lesson_of
from growmos.marks.passages import marks_of
from growmos.retrieval.ask.excerpts import excerpt

if TYPE_CHECKING:
    from growmos.graph.citations import Edge

_FEWEST_TOKENS = 40


class Hit(msgspec.Struct):
    kind: str
    # Of a lesson, edge, entity, note or commit.
    id: str | None
    # The file that is quoted.
    path: str | None
    start_line: int | None
    end_line: int | None
    title: str
    text: str
    marks: list[str]
    personal: bool = False
    # The linked repository that it is from.
    repo: str | None = None

    def place(self) -> str:
        lines = "-".join(map(str, dict.fromkeys([self.start_line, self.end_line])))
        return f"{self.path}:{lines}" if self.start_line else self.path or ""

    @property
    def is_edge(self) -> bool:
        """Its text is then one line that cites itself."""
        return self.kind == "fact" and "/" not in (self.id or "")

    def __str__(self) -> str:
        if self.is_edge:
            return one_line(self.text)
        label = self.id and (short(self.id) if self.kind in ("note", "commit") else self.id)
        notes = "; ".join(filter(None, [self.kind, one_line(self.title, 100), *self.marks]))
        # The margin keeps quoted text from posing as a line of the answer's own.
        quoted = (f"| {line}".rstrip() for line in textwrap.dedent(self.text).split("\n"))
        return "\n".join([one_line(f"{label or self.place()}  [{notes}]"), *quoted])


def lesson_hit(store: Store, lesson: Lesson) -> Hit:
    title = "; ".join([f"{lesson.type} in {lesson.domain}", *lesson.labels])
    marks = lesson.marks_now(store)
    return Hit(
        "lesson", lesson.id, None, None, None, title, lesson.summary, marks, personal=lesson.personal, repo=lesson.repo
    )


def edge_hit(edge: Edge) -> Hit:
    cited = next((each for each in edge.citations if each.extracted), None)
    path, line = (cited.ref, cited.line) if cited else (None, None)
    return Hit("fact", edge.id, path, line, line, edge.arrow(), str(edge), edge.marks)


def passage_hit(store: Store, shelf: Shelf, passage: Passage) -> Hit:
    """For any passage but an edge's, which only the graph can cite."""
    if passage.path:
        marks = standing.of_passage(shelf.get(passage.id) if passage.kind == "document" else None)
        return Hit(
            passage.kind, None, passage.id, passage.start_line, passage.end_line, passage.title, passage.text, marks
        )
    if passage.kind == "lesson":
        return lesson_hit(store, lesson_of(passage))
    if passage.kind == "commit":
        return Hit(
            "commit", passage.id, None, None, None, " ".join(msgspec.json.decode(passage.details)), passage.text, []
        )
    card = card_of(passage)
    if passage.kind == "note":
        title = f"{card.name}; personal" if card.personal else card.name
        return Hit("note", passage.id, None, None, None, title, passage.text, [], personal=card.personal)
    return Hit(
        "fact", passage.id, None, None, None, f"{card.name} ({card.type})", card.text, marks_of(store, [passage])[0]
    )


def _shortened(hit: Hit, weights: Mapping[str, float], tokens: int) -> Hit:
    if hit.is_edge:
        return msgspec.structs.replace(hit, title=masked(hit.title), text=masked(hit.text))
    # The log can hold a secret that someone allowed.
    first, last, text = excerpt(masked(hit.text), weights, tokens)
    lines = (hit.start_line + first, hit.start_line + last) if hit.start_line else (None, None)
    return msgspec.structs.replace(hit, title=masked(hit.title), text=text, start_line=lines[0], end_line=lines[1])


def fitted(hits: Sequence[Hit], weights: Mapping[str, float], budget: Budget) -> list[Hit]:
    """The hits that fit, each cut to the lines that answer. A better hit gets more of the room."""
    kept = []
    for place, hit in enumerate(hits):
        heading = Budget.cost(str(msgspec.structs.replace(hit, text="")))
        share = 1 / (place + 3) / sum(1 / (later + 3) for later in range(place, min(len(hits), place + 200)))
        for tokens in (max(budget.room * share - heading, _FEWEST_TOKENS), budget.room - heading - 4):
            if tokens >= _FEWEST_TOKENS / 4 and budget.take(str(shortened := _shortened(hit, weights, int(tokens)))):
                kept.append(shortened)
                break
        else:
            break
    return kept
