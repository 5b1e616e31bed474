"""The signals that a report's body and the repository's history add to those of its title. Each runs from 0 to 1.

| Signal | What it is |
|---|---|
| body_words, file_body_words, file_body_terms | As for the title, over the body's most telling terms |
| frame | The passage holds a frame of the trace. An inner frame counts more. |
| message | It holds the literal of a pasted error |
| file_body_defines | The share of the report's names that the file defines |
| file_mentioned | The text gives its path, or its module's |
| file_history | Commits with messages like the report changed it |
"""

import heapq
import math
import re
from collections import Counter, defaultdict
from collections.abc import Sequence

from growmos.base import terms
from growmos.base.store import Store
from growmos.commits.history import History
from growmos.index.shards import SOURCE_SHIFT, Shard
from growmos.retrieval.ranking.frames import Files, Place
from growmos.retrieval.ranking.mentioned import path_like
from growmos.retrieval.ranking.messages import Message
from growmos.retrieval.ranking.pasted import Pasted
from growmos.retrieval.ranking.signals import Scores, Signals, TermMatches, best_by_file, file_shift
from growmos.retrieval.ranking.weights import OTHER_CASE_NAME

_MOST_TERMS_COUNTED = 200
_MOST_BODY_TERMS = 24
_MOST_NAMES = 200
_MOST_PATHS = 40
# With fewer commits than this, those that seem like a report are so by chance.
_FEWEST_COMMITS = 200
_MOST_VOTERS = 30
# A commit that changes more files than this is about none of them.
_MOST_CHANGED = 30
_NAME = re.compile(r"[A-Za-z_]\w+(?:(?:\.|::|#)[A-Za-z_]\w*)*")


def body_matches(pasted: Pasted, shards: Sequence[Shard]) -> TermMatches:
    """Match the terms that the report repeats and that are rare in the repository."""
    repeats = dict(pasted.term_counts().most_common(_MOST_TERMS_COUNTED))
    holders: Counter[str] = Counter()
    for shard in shards:
        holders.update(shard.counts(repeats))
    size = sum(shard.size for shard in shards)
    emphasis = {term: 1 + math.log(repeats[term]) for term in holders}
    worth = {term: emphasis[term] * terms.rarity(holders[term], size) for term in holders}
    chosen = heapq.nlargest(_MOST_BODY_TERMS, worth, key=worth.__getitem__)
    return TermMatches({term: emphasis[term] for term in chosen}, shards)


def body_signals(body: TermMatches, shard: Shard) -> Signals:
    words = body.words(shard)
    shift = file_shift(shard)
    return {
        "body_words": words,
        "file_body_words": best_by_file(words, shift, padded=True),
        "file_body_terms": body.file_terms(shard, shift),
    }


def _defined(shard: Shard, text: str) -> Scores:
    """The share of the text's names that each file defines. A name counts more if it is rare, and defined once."""
    repeats: Counter[str] = Counter()
    for name in _NAME.findall(text):
        parts = re.split(r"\.|::|#", name)
        repeats.update({*parts, ".".join(parts[-2:])})
    names = [name for name, _ in repeats.most_common(_MOST_NAMES) if name.lower() not in terms.STOP_WORDS]
    definers = defaultdict(set)
    for label, n in shard.labelled(names):
        if not shard.sources[n >> SOURCE_SHIFT].role:
            definers[label].add(n >> SOURCE_SHIFT)
    counts = shard.counts(term for name in definers for term in terms.terms(name))
    scores: dict[int, float] = defaultdict(float)
    total = terms.rarity(1, shard.size)
    for name, files in definers.items():
        holders = min((counts.get(term, 1) for term in terms.terms(name)), default=shard.size)
        weight = terms.rarity(holders, shard.size) * (1 + math.log(repeats[name]))
        if name.isalpha() and name.islower() and not re.search(rf"[`.]{name}\b|\b{name}[(`]", text):
            weight *= OTHER_CASE_NAME  # It may be just a word.
        total += weight / len(files) ** 0.5
        for file in files:
            scores[file] += weight / len(files) ** 0.5
    return {file: score / total for file, score in scores.items()}


def _mentioned(files: Files, text: str) -> Scores:
    """The files whose path the text gives, or whose module, as in `app.queue.take`."""
    named = [files.find(path) for path in path_like(text, _MOST_PATHS)]
    suffixes = Counter(name.rpartition(".")[2] for name in files.by_name).most_common(3)
    dotted = [name for name in dict.fromkeys(_NAME.findall(text)) if re.search(r"\.|::", name)]
    for name in dotted[:_MOST_PATHS]:
        parts = re.split(r"\.|::|#", name)
        for end in range(2, len(parts) + 1):
            for suffix, _ in suffixes:
                path = f"{'/'.join(parts[:end])}.{suffix}"
                named.append([file for file in files.find(path) if files.shard.sources[file].key.endswith(path)])
    return {found[0]: 1.0 for found in named if len(found) == 1}


def history_votes(store: Store, pasted: Pasted, body: TermMatches, commits: Shard, files: Files) -> Scores:
    """Let the commits that are most like a report vote for the files that they changed. The winner gets 1."""
    if commits.size < _FEWEST_COMMITS:
        return {}
    likeness = TermMatches(dict.fromkeys(pasted.wording.terms, 1.0), [commits]).words(commits)
    for n, score in TermMatches(body.emphasis, [commits]).words(commits).items():
        likeness[n] += score
    voters = {}
    for n in heapq.nlargest(_MOST_VOTERS, likeness, key=likeness.__getitem__):
        voters[commits.sources[n >> SOURCE_SHIFT].key] = likeness[n]
    numbers = {source.key: number for number, source in files.shard.sources.items() if not source.role}
    votes: dict[int, float] = defaultdict(float)
    for commit in History(store).commits(list(voters), files=True):
        if len(commit.files) <= _MOST_CHANGED:
            changed = [numbers[change.path] for change in commit.files if change.path in numbers]
            for file in changed:
                votes[file] += voters[commit.id] ** 2 / len(changed) ** 0.5
    most = max(votes.values(), default=1)
    return {file: (vote / most) ** 0.5 for file, vote in votes.items()}


def file_signals(pasted: Pasted, files: Files, frames: Sequence[Place], messages: Sequence[Message]) -> Signals:
    """The signals that only files have, history aside."""
    in_frames: dict[int, float] = {}
    for depth, place in enumerate(frames):
        in_frames.setdefault(place.n, 1 / (1 + depth) ** 0.5)
    return {
        "frame": in_frames,
        "message": {message.place.n: message.score / messages[0].score for message in reversed(messages)},
        "file_body_defines": _defined(files.shard, pasted.body()),
        "file_mentioned": _mentioned(files, pasted.text),
    }
