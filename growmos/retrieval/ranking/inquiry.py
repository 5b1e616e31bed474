"""Ranks the passages for whatever `ask` was given: a question, an error, a stack trace or a whole report."""

from collections.abc import Mapping
from typing import NamedTuple

from growmos.base.store import Store
from growmos.index.meaning import Meaning
from growmos.index.shards import SOURCE_SHIFT, Shard
from growmos.retrieval.ranking import report_signals, weights
from growmos.retrieval.ranking.frames import Files, Place, places_of
from growmos.retrieval.ranking.messages import Message, messages_in
from growmos.retrieval.ranking.pasted import Pasted
from growmos.retrieval.ranking.scoring import Filter, Ranking, rank
from growmos.retrieval.ranking.signals import Signals

_PER_FILE = 5
# What a term of the body counts for beside one of the title, when lines are chosen.
_BODY_TERM = 0.5
_MOST_PINPOINTED = 3
# Someone who writes more words than this around an error asks about more than where it comes from.
_MOST_OWN_WORDS = 12
# Another literal is shown too if it scores this share of the best, as when one error wraps another.
_NEARLY_AS_GOOD = 0.6


class Inquiry(NamedTuple):
    ranking: Ranking
    # Which of `weights.CONFIDENCE` applies: "words", "meaning" or "report".
    mode: str
    # The lines that a trace or an error points to.
    places: list[Place]
    # Whether those lines are the answer, since little else was asked.
    is_pinpointed: bool
    # The weight of each term, for choosing lines.
    term_weights: dict[str, float]


def _pointed_to(frames: list[Place], messages: list[Message]) -> list[Place]:
    """The innermost frame, the literals of the message, and then the outer frames."""
    literals = [message.place for message in messages if message.score >= _NEARLY_AS_GOOD * messages[0].score]
    by_passage: dict[int, Place] = {}
    for place in [*frames[:1], *literals[:_MOST_PINPOINTED], *frames[1:]]:
        by_passage.setdefault(place.n, place)
    return list(by_passage.values())


def inquire(
    store: Store,
    pasted: Pasted,
    shards: Mapping[str, Shard],
    meaning: Meaning,
    admits: Filter | None = None,
    *,
    commits: Shard | None = None,
    limit: int = 50,
    explain: bool = False,
) -> Inquiry:
    """Search `shards`, by name. `commits` lets history vote for files, whether or not commits are searched."""
    filled = [shard for shard in shards.values() if shard.size]
    files = None
    frames: list[Place] = []
    messages: list[Message] = []
    places = []
    if shards.get("files") in filled:
        files = Files(shards["files"], store.root.name)
        frames = places_of(pasted.frames, files)
        messages = messages_in(files.shard, pasted.lines)
        for place in _pointed_to(frames, messages):
            source = files.shard.sources[place.n >> SOURCE_SHIFT]
            if admits is None or admits(source.key, source.kind):
                places.append(place)

    given: dict[Shard, Signals] = {}
    term_weights = {}
    if pasted.is_report:
        body = report_signals.body_matches(pasted, filled)
        given = {shard: report_signals.body_signals(body, shard) for shard in filled}
        term_weights = {term: _BODY_TERM * weight for term, weight in body.weights.items()}
        if files:
            given[files.shard] |= report_signals.file_signals(pasted, files, frames, messages)
        if files and commits:
            given[files.shard]["file_history"] = report_signals.history_votes(store, pasted, body, commits, files)

    ranking = rank(
        pasted.wording,
        filled,
        meaning,
        admits,
        limit=limit,
        per_file=_PER_FILE,
        slips=not places,
        weights=weights.REPORT if pasted.is_report else weights.QUESTION,
        given=given,
        explain=explain,
    )
    mode = "words"
    if pasted.is_report:
        mode = "report"
    elif any(each.cosine is not None for each in ranking.found):
        mode = "meaning"
    is_pinpointed = bool(places)
    if pasted.is_report and pasted.own_word_count({message.pasted for message in messages}) > _MOST_OWN_WORDS:
        is_pinpointed = False
    return Inquiry(ranking, mode, places, is_pinpointed, term_weights | ranking.weights)
