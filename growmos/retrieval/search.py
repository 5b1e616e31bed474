"""`search`: entities, profiles, lessons and journal entries, by their words."""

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
        rows = []
        for hit in self.hits:
            text = one_line(squeezed(hit.text), 140) + standing.noted(hit.marks)
            rows.append([hit.name[:120], hit.type, text, hit.label()])
        return ["name", "type", "text", "id"], rows

    def render(self) -> str:
        return "\n".join(map(str, self.hits)) or "Nothing in the graph matches. `growmos ask` reads the files too."


def _hit(passage: Passage, score: float, marks: list[str]) -> Hit:
    if passage.kind == "lesson":
        lesson = lesson_of(passage)
        return Hit("record", lesson.id, lesson.domain, lesson.type, lesson.summary, round(score, 4), marks)
    card = card_of(passage)
    if passage.kind == "note":
        return Hit("journal", passage.id, card.name, card.type, passage.text, round(score, 4), marks)
    return Hit(passage.kind, passage.id, card.name, card.type, card.text, round(score, 4), marks)


@mending
def search(store: Store, text: str, limit: int = SEARCH_LIMIT.default) -> Hits:
    """Find what holds these words. An entity that is called exactly so comes first, whatever its marks."""
    limit = SEARCH_LIMIT.fit(limit, store.warn)
    limits.enforce("the search text", len(text), limits.QUESTION_CHARS, "characters")
    with open_shards(store, ["entities", "lessons", "notes"]) as shards:
        found = rank(Wording(text), shards.values(), limit=2 * limit).found
        numbers = [n for _, n in shards["entities"].labelled([slug(text)])]
        named = {passage.id: passage for passage in shards["entities"].passages(numbers).values()}
    best = max((each.score for each in found), default=0)
    # By id, since an entity and its profile are one hit.
    passages = dict(sorted(named.items()))
    scores = dict.fromkeys(named, best + 1)
    for each in found:
        passages.setdefault(each.passage.id, each.passage)
        scores.setdefault(each.passage.id, each.score)
    hits = []
    for passage, marks in zip(passages.values(), marks_of(store, list(passages.values())), strict=True):
        score = scores[passage.id]
        if marks and passage.id not in named:
            score *= standing.MARKED_SCORE
        hits.append(_hit(passage, score, marks))
    return Hits(sorted(hits, key=lambda hit: -hit.score)[:limit])
