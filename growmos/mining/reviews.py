"""The source `reviews`: what the team's own people said in the review threads of merged pull requests."""

import re
from pathlib import Path

from growmos.base.gate import Gate
from growmos.base.secrets import masked_line
from growmos.base.store import Store
from growmos.base.text import squeezed
from growmos.mining import wording
from growmos.mining.collection import Collection, shortened
from growmos.mining.threads import Comment, Thread, threads_in_file
from growmos.pipeline.shortlist import Remark

_INSIDERS = ("OWNER", "MEMBER", "COLLABORATOR")
_TURNED_DOWN = ("WONT_FIX", "INVALID")
_DECLINES = re.compile(
    r"\b(?:won't ?(?:fix|do|change)|wontfix|not going to|i disagree|i(?:'d| would) rather not|never ?mind|nvm"
    r"|(?:leav|keep)(?:e|ing)? (?:it |this |that )?as[ -](?:it )?is|ignore (?:this|me|my)|disregard|i was wrong"
    r"|(?:is|was|it's|that's) (?:intentional|deliberate|on purpose|by design))\b",
    re.IGNORECASE,
)
_COMPLIES = re.compile(
    r"\W*(?:done|fixed|addressed|updated|changed|will do|good (?:catch|point|call))\b", re.IGNORECASE
)
_ACTED_ON_WEIGHT = 0.5
# A reply, and what a pull request's author says, mostly explain that one change.
_REPLY_WEIGHT = -1.0
_NEIGHBOUR_CHARS = 200


def _declines(comment: Comment) -> bool:
    prose = wording.prose_of(comment.text)
    return bool(_DECLINES.search(prose)) and not _COMPLIES.match(prose)


def _why_left_out(thread: Thread, position: int, mergers: set[str], *, outsiders: bool) -> str:
    comment = thread.comments[position]
    if comment.is_bot:
        return "by bots"
    if not outsiders and comment.association not in _INSIDERS and comment.author not in mergers:
        return "by outsiders (--outsiders reads them)"
    if comment.is_hidden:
        return "hidden on GitHub"
    if thread.resolution in _TURNED_DOWN and comment.author == thread.comments[0].author:
        return "turned down"
    is_last = position == len(thread.comments) - 1
    if not is_last and thread.resolution != "ADDRESSED" and _declines(thread.comments[-1]):
        return "turned down"
    return ""


def _remark(thread: Thread, position: int, gate: Gate) -> Remark:
    comment = thread.comments[position]
    later = [each for each in thread.comments[position + 1 :] if not each.is_bot and not each.is_hidden]
    context: list[str] = []
    if not gate.reason(thread.path or ""):
        context += map(masked_line, thread.code.split("\n"))
    weight = 0.0
    if position:
        context.append(f"in reply to: {squeezed(shortened(thread.comments[position - 1].text, _NEIGHBOUR_CHARS))}")
    if later:
        context.append(f"last reply: {squeezed(shortened(later[-1].text, _NEIGHBOUR_CHARS))}")
    if position or comment.author == thread.pull_author:
        weight += _REPLY_WEIGHT
    is_changed = thread.resolution == "ADDRESSED" or (thread.is_resolved and thread.is_outdated)
    if is_changed or any(_COMPLIES.match(each.text) for each in later):
        weight += _ACTED_ON_WEIGHT
    return Remark("reviews", comment.url, comment.text, thread.path, "\n".join(context), (), thread.pull, weight)


def collect(store: Store, given: Path | None, *, outsiders: bool) -> Collection:
    """The comments of a saved file, or else of the repository on GitHub."""
    if given:
        threads = list(store.track(threads_in_file(store, given), "threads"))
    else:
        from growmos.mining.github import fetched_threads

        threads = list(fetched_threads(store))
    # GitHub calls a maintainer a mere contributor if their membership is private.
    mergers = {thread.merged_by for thread in threads if thread.merged_by}
    gate = Gate(store.root)
    collection = Collection()
    for thread in threads:
        for position in range(len(thread.comments)):
            why = _why_left_out(thread, position, mergers, outsiders=outsiders)
            if why:
                collection.left_out[why] += 1
            else:
                collection.remarks.append(_remark(thread, position, gate))
    return collection
