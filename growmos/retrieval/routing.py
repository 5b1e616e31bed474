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
        lines = [
            one_line(f"{page.path}  {page.description[:200]}  [{listed(page.matched)}; {page.tokens:,} tokens]")
            for page in self.pages
        ] or [f"No filled page fits this task. {ROUTER} lists them all."]
        if self.unfilled:
            lines.append(f"Not filled yet (`growmos next`): {listed(self.unfilled)}")
        return "\n".join(lines)


def _passage(page: Page) -> Passage:
    """What a page says that it is for counts as its name. An unfilled page's hints are not its text."""
    purpose = [page.name, *page.strings("triggers"), *page.strings("anchors"), page.description]
    return Passage("page", page.ref, "" if page.unfilled else without_comments(page.body), name=" ".join(purpose))


def route(store: Store, task: str, limit: int = ROUTE_LIMIT.default) -> Routes:
    limits.enforce("the task", len(task), limits.QUESTION_CHARS, "characters")
    if not task.strip():
        raise GrowmosError("the task is empty", 'describe it, as in `growmos wiki route "add an endpoint"`')
    require_wiki(store)
    wording, pages = Wording(task), {page.ref: page for page in read_pages(store)}
    words = {term: word for word in wording.words for term in piece_terms(word)}
    with shard_of(map(_passage, pages.values())) as shard:
        ranking = rank(wording, [shard])
    found: dict[bool, list[Route]] = {False: [], True: []}
    for each in ranking.found:
        page, matched = pages[each.passage.id], list(dict.fromkeys(words[term] for term in each.matched))
        route = Route(page.ref, page.description, round(each.own, 3), matched, count_tokens(page.body))
        found[page.unfilled].append(route)

    def best(routes: list[Route]) -> list[Route]:
        ranked = sorted(routes, key=lambda each: (-each.score, each.path))[:limit]
        return [each for each in ranked if each.score >= _SHARE_OF_BEST * ranked[0].score]

    return Routes(best(found[False]), [each.path for each in best(found[True])])
