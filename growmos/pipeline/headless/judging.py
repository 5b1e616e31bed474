"""`review --judge`: the configured model decides the pairs of lesson and hunk that no pattern does."""

from collections.abc import Sequence

import msgspec

from growmos.base import git, limits
from growmos.base.config import Config
from growmos.base.errors import GrowmosError
from growmos.base.inputs import shaped
from growmos.base.parameters import REVIEW_LEVELS
from growmos.base.store import FOLDER, Store
from growmos.pipeline.headless.endpoints import find_endpoint
from growmos.pipeline.headless.ingest import answer_tasks
from growmos.pipeline.judgments import judgment_task
from growmos.review.change import Change
from growmos.review.judgments import Pair
from growmos.review.operation import review
from growmos.review.report import Review


def _provider_in(content: bytes | None) -> object:
    """Return the provider settings in a `config.json`, or the raw content if it cannot be parsed."""
    try:
        return shaped(msgspec.json.decode(content or b"{}"), Config, "the settings").provider
    except (GrowmosError, msgspec.DecodeError):
        return content


def _alters_the_judge(change: Change) -> bool:
    """Whether the commits under review choose the judge's server, model or instructions."""
    root = change.store.root
    commits = (change.base, "HEAD")
    if git.paths(root, "diff", "--name-only", "-z", *commits, "--", f":(icase){FOLDER}/prompts/judgment.md"):
        return True
    before, after = git.blobs(root, [f"{commit}:./{FOLDER}/config.json" for commit in commits])
    return _provider_in(before) != _provider_in(after)


def _judge(change: Change, pairs: Sequence[Pair]) -> list[str]:
    """Have the model judge the pairs. Returns a message for each problem."""
    if _alters_the_judge(change):
        return ["the change alters the judge's provider or prompt, so nothing was judged: merge that part first"]
    if len(pairs) > limits.JUDGED_PAIRS:
        too_many = f"{len(pairs):,} pairs of lesson and hunk are more than the limit of {limits.JUDGED_PAIRS}"
        return [f"{too_many}, so nothing was judged: review a smaller change, or narrow the lessons' triggers"]
    done = answer_tasks(change.store, [judgment_task(pair) for pair in pairs])
    return [f"no verdict on {each.title}: {each.error} ({each.hint})" for each in done.failures]


def judged_review(store: Store, base: str | None = None, *, fail_on: str = REVIEW_LEVELS[0]) -> Review:
    """Review, with each undecided pair put to the model once."""
    find_endpoint(store)  # A judge that is not set up is named even when there is nothing to judge yet.
    return review(store, base, fail_on=fail_on, judge=_judge)
