"""`ask`, over this repository or over several."""

from collections import ChainMap
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import TypeVar

from growmos.across import routing
from growmos.base.errors import GrowmosError
from growmos.base.parameters import ASK_BUDGET, ASK_LIMIT
from growmos.base.store import Store
from growmos.index.meaning import Meaning
from growmos.retrieval.ask import operation
from growmos.retrieval.ask.answering import Answer
from growmos.retrieval.ask.hits import Hit
from growmos.retrieval.ask.operation import Asked, Findings
from growmos.retrieval.ranking.pasted import Pasted
from growmos.retrieval.ranking.scoring import Match
from growmos.scopes.links import ALL, HERE
from growmos.scopes.selection import chosen_repositories, is_folder_of_clones

T = TypeVar("T")

# So many repositories are always ranked, since one may answer in other words. More are, up to the most, while likely.
_FEWEST_RANKED, _MOST_RANKED = 4, 10
_LIKELY = 0.7


def each_repository(store: Store, repositories: Mapping[str, Store], work: Callable[[Store], T]) -> dict[str, T]:
    """Do some work in each repository. One in which it fails is named, and the rest still count."""
    done = {}
    for name, repository in repositories.items():
        try:
            done[name] = work(repository)
        except GrowmosError as error:
            if repository is store or len(repositories) == 1:
                raise
            store.warn(f"{name} is left out: {error.message} ({error.hint})")
    return done


def _shortlist(likelihoods: Mapping[str, float]) -> list[str]:
    """The repositories to rank, likeliest first. The one that is asked in is always among them."""
    ranked = sorted(likelihoods, key=lambda name: -likelihoods[name])
    others = [name for name in ranked if name != HERE]
    likely = sum(likelihoods[name] >= _LIKELY for name in others)
    left_out = others[min(max(likely, _FEWEST_RANKED), _MOST_RANKED) :]
    return [name for name in ranked if name not in left_out]


def _merged(found: Mapping[str, Findings], likelihoods: Mapping[str, float]) -> Findings:
    """One list of every repository's hits, each scored by its own score and its repository's likelihood."""
    answering = [name for name, each in found.items() if each.answer.hits]
    best_likelihood = max((likelihoods[name] for name in answering), default=1) or 1
    scored: list[tuple[Hit, Answer]] = []
    for name in answering:
        for hit in found[name].answer.hits:
            hit.score = round(hit.score * likelihoods[name] / best_likelihood, 3)
            if name != HERE:
                hit.repo = name
            scored.append((hit, found[name].answer))
    scored.sort(key=lambda pair: -pair[0].score)
    distinct: dict[object, Hit] = {}
    for hit, _ in scored:
        # A handbook's lesson comes from it and from here.
        distinct.setdefault(hit.id if hit.kind == "lesson" else (hit.repo, hit.key), hit)

    answers = [each.answer for each in found.values()]
    about = next((each.about for name, each in found.items() if name == HERE or len(found) == 1), None)
    match: Match = "weak" if about and about.lines() else "none"
    answer = Answer(
        hits=list(distinct.values()),
        more=sum(each.more for each in answers),
        match=scored[0][1].match if scored else match,
        term_weights=dict(ChainMap(*(dict(each.term_weights) for each in answers))),
        focus=dict(ChainMap(*(dict(each.focus) for each in answers))),
        brief={hit.key for hit, its_answer in scored if hit.key in its_answer.brief},
    )
    advice = next((each.advice for each in found.values() if each.advice), "")
    return Findings(answer, about, sum(each.backlog for each in found.values()), advice)


def ask(
    store: Store,
    question: str,
    *,
    budget: int = ASK_BUDGET.default,
    limit: int = ASK_LIMIT.default,
    kinds: Sequence[str] = (),
    paths: Sequence[str] = (),
    repos: Sequence[str] = (),
) -> Asked:
    """Ask this repository, or those of `repos` with their hits in one list. A folder of clones asks them all."""
    if not repos and not is_folder_of_clones(store):
        return operation.ask(store, question, budget=budget, limit=limit, kinds=kinds, paths=paths)

    operation.check(question, kinds)
    budget = ASK_BUDGET.fit(budget, store.warn)
    limit = ASK_LIMIT.fit(limit, store.warn)
    repositories = chosen_repositories(store, repos or [ALL])
    Meaning(store).prepare()
    terms = Pasted(question).wording.terms
    likelihoods = routing.likelihoods(each_repository(store, repositories, partial(routing.usage, terms=terms)))
    shortlist = {name: repositories[name] for name in _shortlist(likelihoods)}
    find = partial(operation.find, question=question, limit=limit, kinds=kinds, paths=paths)
    findings = _merged(each_repository(store, shortlist, find), likelihoods)
    unranked = sorted(likelihoods.keys() - shortlist.keys(), key=lambda name: -likelihoods[name])
    return operation.shown(findings, budget, limit, unranked)
