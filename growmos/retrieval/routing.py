"""`wiki route`: the few pages that a task needs."""

import msgspec

from growmos.base import limits
from growmos.base.errors import GrowmosError
from growmos.base.parameters import ROUTE_LIMIT
from growmos.base.result import Result
from growmos.base.store import Store
from growmos.base.terms import piece_terms
from growmos.base.text import count_tokens, listed, one_line
from growmos.documents.wiki_pages import Page, read_pages, require_wiki
from growmos.formats.unfilled import ROUTER, without_comments
from growmos.index.passages import Passage
from growmos.index.shards import shard_of
from growmos.retrieval.ranking.scoring import rank
from growmos.retrieval.ranking.wording import Wording

_SHARE_OF_BEST = 0.5


class Route(msgspec.Struct):
    path: str
    description: str
    score: float
    matched: list[str]
    tokens: int


class Routes(Result):
    pages: list[Route]
    # Pages that would fit, but say nothing yet.
    unfilled: list[str]

    def render(self) -> str:
        lines = []
        for page in self.pages:
            details = f"{listed(page.matched)}; {page.tokens:,} tokens"
            lines.append(one_line(f"{page.path}  {page.description[:200]}  [{details}]"))
        if not lines:
            lines.append(f"No filled page fits this task. {ROUTER} lists them all.")
        if self.unfilled:
            lines.append(f"Not filled yet (`growmos next`): {listed(self.unfilled)}")
        return "\n".join(lines)


def _passage(page: Page) -> Passage:
    """The page as a passage. Its stated purpose counts as its name, and an unfilled page has no text."""
    purpose = [page.name, *page.strings("triggers"), *page.strings("anchors"), page.description]
    return Passage("page", page.ref, "" if page.unfilled else without_comments(page.body), name=" ".join(purpose))


def _best(routes: list[Route], limit: int) -> list[Route]:
    ranked = sorted(routes, key=lambda each: (-each.score, each.path))[:limit]
    return [each for each in ranked if each.score >= _SHARE_OF_BEST * ranked[0].score]


def route(store: Store, task: str, limit: int = ROUTE_LIMIT.default) -> Routes:
    """Choose the wiki pages to read for a task, by its words."""
    limits.enforce("the task", len(task), limits.QUESTION_CHARS, "characters")
    if not task.strip():
        raise GrowmosError("the task is empty", 'describe it, as in `growmos wiki route "add an endpoint"`')
    require_wiki(store)
    wording = Wording(task)
    pages = {page.ref: page for page in read_pages(store)}
    word_of_term: dict[str, str] = {}
    for word in wording.words:
        word_of_term |= dict.fromkeys(piece_terms(word), word)
    with shard_of(map(_passage, pages.values())) as shard:
        ranking = rank(wording, [shard])
    filled = []
    unfilled = []
    for each in ranking.found:
        page = pages[each.passage.id]
        matched = list(dict.fromkeys(word_of_term[term] for term in each.matched))
        found = Route(page.ref, page.description, round(each.own, 3), matched, count_tokens(page.body))
        if page.unfilled:
            unfilled.append(found)
        else:
            filled.append(found)
    return Routes(_best(filled, limit), [each.path for each in _best(unfilled, limit)])
