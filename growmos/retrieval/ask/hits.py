"""Turns passages and edges into the hits of `ask`, and cuts those to fit the budget."""

from __future__ import annotations

import textwrap
from collections.abc import Container, Mapping, Sequence
from itertools import chain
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

# The share of the budget for a hit that is quoted at length, and for one that is only pointed to.
_LONG_SHARE = 0.22
_BRIEF_SHARE = 0.015
# A commit's message gets this share of a long quote, unless it is the first hit.
_COMMIT_SHARE = 0.35
# Under a small budget, one useful quote is better than several scraps.
_FEWEST_LONG_TOKENS = 120
_FEWEST_BRIEF_TOKENS = 20
_SHORTEST_QUOTE = 10
# Counting the tokens of lines one by one may fall short by so many.
_MARGIN = 4

# An id, or a path and a line.
Key = tuple[str | None, int | None]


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
    # From 0 to 1, and never above an earlier hit's. Scores from different repositories can be compared.
    score: float = 0.0

    def place(self) -> str:
        if not self.start_line:
            return self.path or ""
        if self.start_line == self.end_line:
            return f"{self.path}:{self.start_line}"
        return f"{self.path}:{self.start_line}-{self.end_line}"

    @property
    def key(self) -> Key:
        """What tells it from the other hits of an answer."""
        return (self.id, None) if self.id else (self.path, self.start_line)

    @property
    def is_edge(self) -> bool:
        """Whether it is an edge, whose text is one line that cites itself."""
        return self.kind == "fact" and "/" not in (self.id or "")

    def __str__(self) -> str:
        if self.is_edge:
            return one_line(self.text)
        label = self.id or self.place()
        if self.kind in ("note", "commit"):
            label = short(label)
        if self.repo and self.kind != "lesson":  # A lesson's title names its scope.
            label = f"{self.repo}:{label}"
        notes = "; ".join(filter(None, [self.kind, one_line(self.title, 100), *self.marks]))
        # The margin keeps quoted text from posing as a line of the answer's own.
        quoted = (f"| {line}".rstrip() for line in textwrap.dedent(self.text).split("\n"))
        return "\n".join([one_line(f"{label}  [{notes}]"), *quoted])


def lesson_hit(store: Store, lesson: Lesson) -> Hit:
    title = "; ".join([f"{lesson.type} in {lesson.domain}", *lesson.labels])
    marks = lesson.marks_now(store)
    return Hit(
        "lesson", lesson.id, None, None, None, title, lesson.summary, marks, personal=lesson.personal, repo=lesson.repo
    )


def edge_hit(edge: Edge) -> Hit:
    for cited in edge.citations:
        if cited.extracted:
            return Hit("fact", edge.id, cited.ref, cited.line, cited.line, edge.arrow(), str(edge), edge.marks)
    return Hit("fact", edge.id, None, None, None, edge.arrow(), str(edge), edge.marks)


def passage_hit(store: Store, shelf: Shelf, passage: Passage) -> Hit:
    """The hit for any passage but an edge's, which only the graph can cite."""
    if passage.path:
        marks = standing.of_passage(shelf.get(passage.id) if passage.kind == "document" else None)
        return Hit(
            passage.kind, None, passage.id, passage.start_line, passage.end_line, passage.title, passage.text, marks
        )
    if passage.kind == "lesson":
        return lesson_hit(store, lesson_of(passage))
    if passage.kind == "commit":
        date_and_author = " ".join(msgspec.json.decode(passage.details))
        return Hit("commit", passage.id, None, None, None, date_and_author, passage.text, [])
    card = card_of(passage)
    if passage.kind == "note":
        title = f"{card.name}; personal" if card.personal else card.name
        return Hit("note", passage.id, None, None, None, title, passage.text, [], personal=card.personal)
    marks = marks_of(store, [passage])[0]
    return Hit("fact", passage.id, None, None, None, f"{card.name} ({card.type})", card.text, marks)


def _shortened(hit: Hit, weights: Mapping[str, float], tokens: int, lines: Sequence[int]) -> Hit:
    """The hit, cut to so many tokens. The first of `lines` that it holds is the one to show."""
    # The log can hold a secret that someone allowed.
    shown = msgspec.structs.replace(hit, title=masked(hit.title), text=masked(hit.text))
    if hit.is_edge:
        return shown
    if not (hit.start_line and hit.end_line):
        shown.text = excerpt(shown.text, weights, tokens).text
        return shown
    held = [line - hit.start_line for line in lines if hit.start_line <= line <= hit.end_line]
    first, last, shown.text = excerpt(shown.text, weights, tokens, held[0] if held else None)
    shown.start_line = hit.start_line + first
    shown.end_line = hit.start_line + last
    return shown


def fitted(
    hits: Sequence[Hit],
    weights: Mapping[str, float],
    budget: Budget,
    focus: Mapping[str, Sequence[int]],
    brief: Container[Key],
) -> list[Hit]:
    """The hits that fit, each cut to the lines that answer.

    `focus` has the lines of each file that were pointed to, and `brief` the keys of the hits that get a line or two.
    """
    long_tokens = max(_LONG_SHARE * budget.room, _FEWEST_LONG_TOKENS)
    brief_tokens = max(_BRIEF_SHARE * budget.room, _FEWEST_BRIEF_TOKENS)
    headings = [Budget.cost(str(msgspec.structs.replace(hit, text=""))) for hit in hits]
    # What the hits still to come need at the least.
    reserved = sum(headings) + brief_tokens * len(hits)
    kept: list[Hit] = []
    for hit, heading in zip(hits, headings, strict=True):
        reserved -= heading + brief_tokens
        room = budget.room - heading - _MARGIN
        wanted = brief_tokens
        if hit.key not in brief:
            wanted = min(long_tokens, max(room - reserved, _FEWEST_LONG_TOKENS))
        if hit.kind == "commit" and kept:
            wanted = min(wanted, _COMMIT_SHARE * long_tokens)
        tokens = int(min(wanted, room))
        if tokens < _SHORTEST_QUOTE and not hit.is_edge:
            break
        shortened = _shortened(hit, weights, tokens, focus.get(hit.path or "", ()))
        if not budget.take(str(shortened)):
            break
        kept.append(shortened)
    return kept


def grouped(hits: Sequence[Hit]) -> list[Hit]:
    """The hits as they are printed: a file's passages follow its best one."""
    groups: dict[object, list[Hit]] = {}
    for hit in hits:
        groups.setdefault((hit.repo, hit.id or hit.path), []).append(hit)
    return list(chain.from_iterable(groups.values()))
