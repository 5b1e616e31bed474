"""Chooses and orders the hits for a question: pinpointed lines, the graph's paths, passages, lessons and a commit."""

from collections import Counter
from collections.abc import Container, Mapping, Sequence
from typing import NamedTuple

from growmos.base.files import matcher
from growmos.base.store import Store
from growmos.commits.history import History
from growmos.documents.shelf import Shelf
from growmos.graph import standing
from growmos.graph.passages import card_of
from growmos.index.meaning import Meaning
from growmos.index.passages import Passage
from growmos.index.shards import Shard
from growmos.lessons.passages import lesson_of, lessons_in_force
from growmos.retrieval.ask.hits import Hit, Key, edge_hit, lesson_hit, passage_hit
from growmos.retrieval.ranking import weights
from growmos.retrieval.ranking.certainty import bears_on, confidence, match_of
from growmos.retrieval.ranking.frames import Place
from growmos.retrieval.ranking.inquiry import Inquiry, inquire
from growmos.retrieval.ranking.mentioned import entities_named
from growmos.retrieval.ranking.pasted import Pasted
from growmos.retrieval.ranking.scoring import Found, Match, Ranking

_SHARDS_OF = {"document": ["files"], "code": ["files"], "fact": ["entities", "facts"]}
_MOST_PATHS = 3
_MOST_PINPOINTED = 3
_MOST_LESSONS = 2
# So many passages come before a doubtful path of the graph.
_BEFORE_PATHS = 3
# So many places go to the best sources, before a file's further passages or a commit that may explain a symptom.
_LEADING = 5
# So many passages are quoted at length, if they score this share of the best.
_MOST_AT_LENGTH = 5
_NEARLY_BEST = 0.7
# For a report, one passage from each of so many files.
_MOST_SUSPECTS = 3
# So many other hits follow pinpointed lines. The fault behind a whole trace is more often elsewhere.
_AFTER_PINPOINTED = 2
_AFTER_PINPOINTED_REPORT = 4
_RECENT_COMMITS = 100
_MOST_COMMITS_TRIED = 5
# The share of the question that a commit's message must hold to explain it.
_EXPLAINING_SHARE = 0.3
# The score of what is found for certain, such as the line of a frame.
CERTAIN = 1.0


class Answer(NamedTuple):
    hits: list[Hit]
    # How many more passages matched.
    more: int
    match: Match
    term_weights: Mapping[str, float]
    # For each file, the lines that the question points to.
    focus: Mapping[str, Sequence[int]]
    # The keys of the hits that get only a line or two.
    brief: Container[Key]


class Answerer:
    """Answers with hits of the given kinds, in the files that the globs name."""

    def __init__(
        self, store: Store, shards: dict[str, Shard], meaning: Meaning, kinds: Sequence[str], globs: Sequence[str]
    ) -> None:
        self.store, self.shards, self.meaning, self.kinds = store, shards, meaning, kinds
        self.shelf = Shelf(store.quiet(), {})
        self.within = matcher([glob.removeprefix("./") for glob in globs], "--path") if globs else None

    def _admits(self, key: str, kind: str) -> bool:
        if kind not in ("document", "code"):
            return True
        return kind in self.kinds and (self.within is None or self.within(key))

    def wants(self, hit: Hit) -> bool:
        return hit.kind in self.kinds and (not self.within or not hit.path or self.within(hit.path))

    def _is_worth_showing(self, passage: Passage) -> bool:
        if passage.kind == "entity" and not card_of(passage).text:
            return False
        if not self.within:
            return True
        if passage.kind == "lesson":
            lesson = lesson_of(passage)
            return any(map(self.within, [*lesson.files, *(f"{folder}/" for folder in lesson.directories)]))
        return passage.kind == "fact" or bool(passage.path)

    def _edge_hits(self, ids: list[str]) -> dict[str, Hit]:
        if not ids:
            return {}
        from growmos.documents.library import Library
        from growmos.graph.citations import cited_edges
        from growmos.projections.snapshots import snapshot

        return {edge.id: edge_hit(edge) for edge in cited_edges(Library(self.store, snapshot(self.store)), ids)}

    def _hits(self, scored: Sequence[tuple[float, Passage]], best_score: float) -> list[Hit]:
        """The hits for these passages, best first, with their scores scaled so that the best is `best_score`."""
        edges = self._edge_hits([passage.id for _, passage in scored if passage.kind == "fact"])
        hits = []
        for score, passage in scored:
            hit = edges.get(passage.id) if passage.kind == "fact" else passage_hit(self.store, self.shelf, passage)
            if hit and (hit.path or not self.within or hit.kind == "lesson"):
                hit.score = best_score * score / (scored[0][0] or 1)
                if hit.marks:
                    hit.score *= standing.MARKED_SCORE
                hits.append(hit)
        return sorted(hits, key=lambda hit: -hit.score)

    def _graph_paths(self, question: str) -> tuple[list[Hit], list[Hit]]:
        """The edges of the paths from the entities that the question names: those that answer it, and the doubtful."""
        if "entities" not in self.shards or "fact" not in self.kinds or not entities_named(self.shards, question):
            return [], []
        from growmos.retrieval.facts.query import cited_paths

        found = cited_paths(self.store, question, self.shards, self.meaning, most=_MOST_PATHS)
        is_strong = found.match == "strong"
        sound: list[Hit] = []
        doubtful: list[Hit] = []
        for path in found.paths if is_strong else found.paths[:1]:
            hits = [hit for hit in map(edge_hit, path) if hit.path or not self.within]
            if is_strong and not any(hit.marks for hit in hits):
                sound += hits
            else:
                doubtful += hits
        return sound, doubtful

    def hits_at(self, places: Sequence[Place]) -> tuple[list[Hit], dict[str, list[int]]]:
        """A hit for each place, and the places' lines by file."""
        passages = self.shards["files"].passages(place.n for place in places)
        hits = []
        focus: dict[str, list[int]] = {}
        for place in places:
            hits.append(passage_hit(self.store, self.shelf, passages[place.n]))
            focus.setdefault(passages[place.n].id, []).append(place.line)
        return hits, focus

    def _lessons_for_fault(self, pasted: Pasted, ranking: Ranking, path: str | None) -> list[Hit]:
        """The lessons that bear on a report or on its first file. Source has more signals, and would bury them."""
        if "lessons" not in self.shards or "lesson" not in self.kinds:
            return []
        lessons = []
        for each in ranking.found:
            is_live = each.passage.kind == "lesson" and not each.passage.role and self._is_worth_showing(each.passage)
            if is_live and bears_on(pasted.wording.text, ranking, each, self.meaning):
                lessons.append(lesson_of(each.passage))
        if path:
            lessons += [each for each in lessons_in_force(self.shards["lessons"]) if each.covers(path, self.store.root)]
        distinct = list({lesson.id: lesson for lesson in lessons}.values())
        return [lesson_hit(self.store, lesson) for lesson in distinct[:_MOST_LESSONS]]

    def _explaining_commit(self, ranking: Ranking, leading: Sequence[Hit]) -> list[Hit]:
        """A recent commit that is in the question's words and changed a leading file, if there is one."""
        alike = {}
        for each in ranking.found:
            if each.passage.kind == "commit" and len(each.matched) > 1 and ranking.share(each) >= _EXPLAINING_SHARE:
                alike[each.passage.id] = each.passage
        if not alike or self.within:
            return []
        history = History(self.store, self.store.at and next(iter(self.shards["commits"].sources.values())).key)
        recent = set(history.ids(_RECENT_COMMITS, merges=False))
        paths = {hit.path for hit in leading}
        for commit in history.commits([key for key in alike if key in recent][:_MOST_COMMITS_TRIED], files=True):
            if commit.parents and any(change.path in paths for change in commit.files):
                return [passage_hit(self.store, self.shelf, alike[commit.id])]
        return []

    def _passage_hits(self, inquiry: Inquiry, limit: int) -> tuple[list[Hit], set[Key], int]:
        """The hits for the ranked passages, the keys of those to keep brief, and how many more passages matched."""
        found = [each for each in inquiry.ranking.found if self._is_worth_showing(each.passage)]
        scored = _varied(found)
        if not scored:
            return [], set(), 0
        # Some spares, since marks change the order.
        most = limit + limit // 2
        hits = self._hits(scored[:most], confidence(inquiry.ranking, inquiry.mode))
        in_files = [each for each in found if each.passage.path]
        if inquiry.mode == "report":  # Which file is at fault is the question.
            at_length = [hit for hit in hits if hit.path][:_MOST_SUSPECTS]
        else:  # The best file is usually right, but its best passage is often not.
            best = [each for each in in_files[:_MOST_AT_LENGTH] if each.score >= _NEARLY_BEST * in_files[0].score]
            best = [each for each in best if each.score >= weights.NOISE * found[0].score]
            at_length = [passage_hit(self.store, self.shelf, each.passage) for each in best]
        brief = {hit.key for hit in hits[1:] if hit.path} - {hit.key for hit in at_length}
        return inserted(hits, _LEADING, at_length), brief, len(scored[most:])

    def answer(self, pasted: Pasted, limit: int) -> Answer:
        searched = set()
        for kind in self.kinds:
            searched.update(_SHARDS_OF.get(kind, [f"{kind}s"]))
        shards = {name: shard for name, shard in self.shards.items() if name in searched}
        commits = self.shards["commits"]
        inquiry = inquire(self.store, pasted, shards, self.meaning, self._admits, commits=commits, limit=8 * limit)
        ranking = inquiry.ranking
        match = match_of(ranking, inquiry.mode)
        hits, brief, more = self._passage_hits(inquiry, limit) if match != "none" else ([], set(), 0)

        pointed_to, focus = self.hits_at(inquiry.places)
        certain: list[Hit] = []
        if inquiry.is_pinpointed:
            certain = pointed_to[:_MOST_PINPOINTED]
            shown = {hit.path for hit in certain}
            others = [hit for hit in hits if hit.path not in shown]
            hits = certain + others[: _AFTER_PINPOINTED_REPORT if pasted.is_report else _AFTER_PINPOINTED]
            brief = {hit.key for hit in others if hit.path}
            more = 0
        hits = inserted(hits, _LEADING, self._explaining_commit(ranking, hits[:_MOST_PINPOINTED]))
        if hits and (pasted.is_report or certain):
            hits = inserted(hits, 1, self._lessons_for_fault(pasted, ranking, hits[0].path))

        sound, doubtful = self._graph_paths(pasted.wording.text)
        if pasted.is_report or certain:
            doubtful = sound + doubtful
        else:
            certain = sound
            hits = sound + hits
        hits = inserted(hits, len(certain) + _BEFORE_PATHS, doubtful)
        for hit in certain:
            hit.score = CERTAIN
        if certain:
            match = "strong"
        elif not hits:
            match = "none"
        elif match == "none":
            match = "weak"
        return Answer(hits, more, match, inquiry.term_weights, focus, brief)


def _varied(found: Sequence[Found]) -> list[tuple[float, Passage]]:
    """Scores and passages, best first. A file's later passages score less, so that it does not fill the answer."""
    has_others = any(each.passage.kind != "commit" for each in found)
    seen: Counter[str] = Counter()
    scored = []
    for each in found:
        # Commits count as one source, unless nothing else was found.
        source = "commits" if each.passage.kind == "commit" and has_others else each.passage.id
        scored.append((each.score * weights.REPEATED_SOURCE ** seen[source], each.passage))
        seen[source] += 1
    scored.sort(key=lambda pair: -pair[0])
    return [pair for pair in scored if pair[0] >= weights.NOISE * scored[0][0]]


def inserted(hits: list[Hit], place: int, others: Sequence[Hit]) -> list[Hit]:
    """The hits, with others put in at this place. Those take the score of the hit before them."""
    before = hits[:place]
    if before:
        for hit in others:
            hit.score = before[-1].score
    return [*before, *others, *hits[place:]]
