"""The entities and paths that a question or prompt names."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from growmos.base.files import inside
from growmos.base.paths import repository_path
from growmos.events.ids import slug
from growmos.index.shards import Shard
from growmos.retrieval.ranking.naming import is_meant_as_a_name

_MOST_NAMES = 4
_MOST_PATHS = 10
_MOST_NAMES_TRIED = 50
_LONGEST_NAME_WORDS = 6
_LONGEST_UNSPACED_NAME = 12
# "Go" and "C" are names, and far more often they are not.
_SHORTEST_NAME = 3
_UNSPACED = "[\u2e80-\ud7af]+"
_SENTENCE_END = re.compile(r"(?<=[.!?])[ \t]+|(?<=[。！？])|[\r\n]+")
_SENTENCE_CHARS = 400
_PATH = re.compile(r"(?<![\w./\\@+-])[\w./\\@+\[\]-]{3,300}")


def sentences_of(text: str) -> list[str]:
    """Each sentence or line, once. A long one is cut at spaces, from its end, where a question would be."""
    found = []
    for sentence in _SENTENCE_END.split(text):
        pieces = []
        end = len(sentence)
        while end > _SENTENCE_CHARS:
            start = max(sentence.find(" ", end - _SENTENCE_CHARS, end - 1), end - _SENTENCE_CHARS)
            pieces.append(sentence[start:end].strip())
            end = start
        found += [sentence[:end].strip(), *reversed(pieces)]
    return list(dict.fromkeys(filter(None, found)))


def _words(sentence: str) -> tuple[list[str], list[str]]:
    """A sentence's words as labels spell them, and its stretches that are written without spaces."""
    if sentence.isascii():
        return slug(sentence).split("-"), []
    return slug(re.sub(_UNSPACED, " ", sentence)).split("-"), re.findall(_UNSPACED, sentence)


def _phrases(words: list[str], stretches: list[str], starts: set[str]) -> Iterator[str]:
    """Yield the phrases that begin like some label: runs of words, in the singular too, and parts of stretches."""
    for start, word in enumerate(words):
        if word in starts or word.removesuffix("s") in starts:
            for size in range(1, _LONGEST_NAME_WORDS + 1):
                run = "-".join(words[start : start + size])
                yield from (form for form in (run, run.removesuffix("s")) if len(form) >= _SHORTEST_NAME)
    for stretch in stretches:
        for start in range(len(stretch) - 1):
            if stretch[start : start + 2] in starts:
                yield from (stretch[start : start + size] for size in range(2, _LONGEST_UNSPACED_NAME + 1))


def _labels_in(entities: Shard, sentences: list[str]) -> dict[str, list[str]]:
    """For each label of an entity that occurs, the sentences that hold it."""
    split = {sentence: _words(sentence) for sentence in sentences}
    words: set[str] = set()
    character_pairs: set[str] = set()
    for spaced, unspaced in split.values():
        words.update(spaced)
        for stretch in unspaced:
            character_pairs.update(stretch[start : start + 2] for start in range(len(stretch) - 1))
    singulars = {word.removesuffix("s") for word in words}
    labels = entities.labels_starting(words=words | singulars, letters=character_pairs)
    starts = set()
    for label in labels:
        starts |= {label.partition("-")[0], label[:2]}
    holders = defaultdict(list)
    for sentence, (spaced, unspaced) in split.items():
        for label in sorted(labels.intersection(_phrases(spaced, unspaced, starts))):
            holders[label].append(sentence)
    return holders


def entities_named(shards: Mapping[str, Shard], text: str) -> list[str]:
    """The ids of a few entities that the text names in full. `shards` has "entities" and "facts".

    Names near either end come first, since the middle of a long text was pasted, and then the longer ones.
    """
    entities = shards["entities"]
    if not entities.size:
        return []
    sentences = sentences_of(text)
    holders = _labels_in(entities, sentences)
    from_an_end = {sentence: min(place, len(sentences) - 1 - place) for place, sentence in enumerate(sentences)}

    def precedence(label: str) -> tuple[int, int]:
        return min(from_an_end[sentence] for sentence in holders[label]), -len(label)

    named: set[str] = set()
    names = 0
    for label in sorted(holders, key=precedence)[:_MOST_NAMES_TRIED]:
        bearers = entities.passages(n for _, n in entities.labelled([label])).values()
        meant = [each.id for each in bearers if is_meant_as_a_name(label, holders[label], each, shards["facts"])]
        if meant:
            named.update(meant)
            names += 1
        if names == _MOST_NAMES:
            break
    return sorted(named)


def path_like(text: str, most: int | None = _MOST_PATHS) -> list[str]:
    """The words that have a slash or a suffix."""
    words = (word.rstrip(".").replace("\\", "/") for word in dict.fromkeys(_PATH.findall(text)))
    return list(dict.fromkeys(word for word in words if re.search(r"\w/|/\w|\.[A-Za-z]\w*$", word)))[:most]


def existing_path(root: Path, given: str, files: Iterable[str]) -> str | None:
    """The file or folder that is meant: as spelled, or the only file whose path ends so."""
    given = re.sub(r":\d+([-:]\d+)?$", "", given.strip().strip("`"))
    if not given or "\0" in given or len(given) > 1000:
        return None
    try:
        path = repository_path(root, given)
    except (OSError, RuntimeError):  # too long a name, or a loop of links
        return None
    if path and inside(root, path) and os.path.exists(root / path):
        return os.path.normpath(path).replace(os.sep, "/")
    if not re.search("[./]", path):
        return None
    endings = [file for file in files if file.endswith(f"/{path}")]
    return endings[0] if len(endings) == 1 else None
