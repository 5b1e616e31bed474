"""The entities and paths that a question or prompt names."""

import os
import re
from collections.abc import Iterable
from pathlib import Path

from growmos.base.files import inside
from growmos.base.paths import repository_path
from growmos.events.ids import slug
from growmos.index.shards import Shard
from growmos.retrieval.ranking.everyday import is_meant_as_a_name

_MOST_NAMES = 4
_MOST_PATHS = 10
_LONGEST_NAME_WORDS = 6
# "Go" and "C" are names, and far more often they are not.
_SHORTEST_NAME = 3
_UNSPACED = "[\u2e80-\ud7af]+"
_PATH = re.compile(r"(?<![\w./\\@+-])[\w./\\@+\[\]-]{3,300}")


def _phrases(text: str) -> list[str]:
    """Each run of words, singular too, and each stretch of text that is written without spaces."""
    unspaced = [] if text.isascii() else re.findall(_UNSPACED, text)
    words = slug(re.sub(_UNSPACED, " ", text) if unspaced else text).split("-")
    runs = [
        "-".join(words[start : start + size])
        for size in range(_LONGEST_NAME_WORDS, 0, -1)
        for start in range(len(words) - size + 1)
    ]
    spaced = [form for run in runs for form in (run, run.removesuffix("s")) if len(form) >= _SHORTEST_NAME]
    return spaced + [
        run[start : start + size]
        for run in unspaced
        for size in range(12, 1, -1)
        for start in range(len(run) - size + 1)
    ]


def entities_named(entities: Shard, text: str) -> list[str]:
    """The ids of the entities that the text names in full, longer names first."""
    if not entities.size:
        return []
    phrases = list(dict.fromkeys(_phrases(text)))
    known = entities.labelled(phrases)
    labels = {label for label, _ in known}
    named = [phrase for phrase in phrases if phrase in labels and is_meant_as_a_name(phrase, text)][:_MOST_NAMES]
    return sorted({each.id for each in entities.passages(n for label, n in known if label in named).values()})


def path_like(text: str) -> list[str]:
    """The words that have a slash or a suffix."""
    words = (word.rstrip(".").replace("\\", "/") for word in _PATH.findall(text))
    return list(dict.fromkeys(word for word in words if re.search(r"\w/|/\w|\.[A-Za-z]\w*$", word)))[:_MOST_PATHS]


def existing_path(root: Path, given: str, files: Iterable[str]) -> str | None:
    """The file or folder that is meant: as spelled, or the only file whose path ends so."""
    given = re.sub(r":\d+(-\d+)?$", "", given.strip().strip("`"))
    if not given or "\0" in given or len(given) > 1000:
        return None
    try:
        path = repository_path(root, given)
    except (OSError, RuntimeError):  # too long a name, or a loop of links
        return None
    if path and inside(root, path) and os.path.exists(root / path):
        return os.path.normpath(path).replace(os.sep, "/")
    endings = [file for file in files if file.endswith(f"/{path}")] if re.search("[./]", path) else []
    return endings[0] if len(endings) == 1 else None
