"""`search`: entities, profiles, records and journal entries, by their words."""

import msgspec

from growmos.base import limits
from growmos.base.parameters import SEARCH_LIMIT
from growmos.base.result import Result
from growmos.base.store import Store
from growmos.base.text import one_line, squeezed
from growmos.events.ids import short, slug
from growmos.graph import standing
from growmos.graph.passages import card_of
from growmos.index.database import mending
from growmos.index.passages import Passage
from growmos.lessons.passages import lesson_of
from growmos.marks.passages import marks_of
from growmos.retrieval.ranking.scoring import rank
from growmos.retrieval.ranking.sources import open_shards
from growmos.retrieval.ranking.wording import Wording


class Hit(msgspec.Struct):
    kind: str
    id: str
    name: str
    type: str
    text: str
    score: float
    marks: list[str] = []

    def label(self) -> str:
        return short(self.id) if self.kind == "journal" else self.id

    def __str__(self) -> str:
        notes = "; ".join([self.type, self.label(), *self.marks])
        return one_line(f"{self.name[:120]}  [{notes}]  {one_line(squeezed(self.text), 140)}").rstrip()


class Hits(Result):
    hits: list[Hit]

    def payload(self) -> object:
        return self.hits

    def table(self) -> tuple[list[str], list[list[str]]]:
        cells = (
            [hit.name[:120], hit.type, one_line(squeezed(hit.text), 140) + standing.noted(hit.marks), hit.label()]
            for hit in self.hits
        )
        return ["name", "type", "text", "id"], list(cells)

    def render(self) -> str:
        return "\n".join(map(str, self.hits)) or "Nothing in the graph matches. `growmos ask` reads the files too."


def _hit(passage: Passage, score: float, marks: list[str]) -> Hit:
    if passage.kind == "lesson":
        lesson = lesson_of(passage)
        return Hit("record", lesson.id, lesson.domain, lesson.type, lesson.summary, round(score, 4), marks)
    card = card_of(passage)
    kind, text = ("journal", passage.text) if passage.kind == "note" else (passage.kind, card.text)
    return Hit(kind, passage.id, card.name, card.type, text, round(score, 4), marks)


@mending
def search(store: Store, text: str, limit: int = SEARCH_LIMIT.default) -> Hits:
    limit = SEARCH_LIMIT.fit(limit, store.warn)
    limits.enforce("the search text", len(text), limits.QUESTION_CHARS, "characters")
    with open_shards(store, ["entities", "lessons", "notes"]) as shards:
        found = rank(Wording(text), shards.values(), limit=2 * limit).found
        called_so = shards["entities"].passages(n for _, n in shards["entities"].labelled([slug(text)])).values()
    best = max((each.score for each in found), default=0)
    # What is called so stays first, whatever its marks.
    scored = {each.id: (each, (best + 1, best + 1)) for each in sorted(called_so, key=lambda each: each.id)}
    for each in found:  # An entity and its profile are one hit.
        scored.setdefault(each.passage.id, (each.passage, (each.score, each.score * standing.MARKED_SCORE)))
    marks = marks_of(store, [passage for passage, _ in scored.values()])
    hits = [
        _hit(passage, lowered if its else full, its)
        for (passage, (full, lowered)), its in zip(scored.values(), marks, strict=True)
    ]
    return Hits(sorted(hits, key=lambda hit: -hit.score)[:limit])
