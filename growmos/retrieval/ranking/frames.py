"""Follows the frames of a stack trace to this repository's files, whatever folder the program ran from."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cache
from typing import NamedTuple

from growmos.index.passages import Passage
from growmos.index.shards import SOURCE_SHIFT, Shard

_LONGEST_LINE = 1000
_MOST_FRAMES = 12
# A path that fits more files than this, such as `index.js` alone, says nothing.
_MOST_NAMESAKES = 5
# Another package hardly shares so many parts of a path with ours.
_TELLING_DEPTH = 3
_PATH = r"(?<![\w./@+~$-])(?P<path>[\w./@+~$-]{1,300}\.[A-Za-z]\w{0,9})"
_LINE = r"(?P<line>\d{1,7})"
# These list the innermost frame last, and quote its source on the next line.
_PYTHON = re.compile(rf'File "(?P<path>[^"]+)", line {_LINE}')
_IPYTHON = re.compile(rf"^(?:File )?{_PATH}(?::\d+,)? in [\w.<>]+")
_IPYTHON_ARROW = re.compile(rf"^-+> *{_LINE} (?P<source>.*)")
# The JVM gives a file's name alone, and its folders as the package.
_JVM = re.compile(rf"\bat (?:\S*/)?(?P<package>(?:[\w$]+\.)*)[\w$]+\.[\w$<>-]+\((?P<path>[\w$]+\.\w+):{_LINE}\)")
# a.js:12, a.php(12), a.cs(12,5), a.cs:line 12, a.sh: line 12, a.php on line 12, a.pl line 12 and a.go#L12
_OTHERS = re.compile(rf"{_PATH}(?::|\((?=[\d,]+\))|(?::|,| on)? ?line |#L){_LINE}")
# What follows these is an installed package, or the language's own library.
_INSTALLED = re.compile(
    r"^.*(?:/|^)(?:node_modules|(?:site|dist)-packages|gems|vendor|pkg/mod|registry/src|rustc|local/go/src|libexec/src"
    r"|[lL]ib/(?:python|ruby/)[\d.]+|Lib)/|^(?=internal/.*\.js$|.*@v\d)"
)


class Frame(NamedTuple):
    path: str
    line: int
    # The text of that line, where the trace quotes it.
    source: str = ""


class Place(NamedTuple):
    """A line of the repository, and the number of the passage that holds it."""

    n: int
    line: int


def is_frame(line: str) -> bool:
    line = line[:_LONGEST_LINE].replace("\\", "/")
    return any(pattern.search(line) for pattern in (_PYTHON, _IPYTHON, _OTHERS))


def frames_in(lines: Sequence[str]) -> list[Frame]:
    """The frames that the lines hold, innermost first."""
    python: list[Frame] = []
    others: list[Frame] = []
    ipython_path = ""
    for line, following in zip(lines, [*lines[1:], ""], strict=False):
        line = line[:_LONGEST_LINE]
        slashed = re.sub(r"\\+", "/", line)
        if found := _PYTHON.search(slashed):
            python.append(Frame(found["path"], int(found["line"]), following.strip()))
        elif found := _IPYTHON.search(slashed):
            ipython_path = found["path"]
        elif ipython_path and (found := _IPYTHON_ARROW.search(line)):
            python.append(Frame(ipython_path, int(found["line"]), found["source"].strip()))
            ipython_path = ""
        elif found := _JVM.search(line):
            others.append(Frame(found["package"].replace(".", "/") + found["path"], int(found["line"])))
        else:
            for found in _OTHERS.finditer(slashed):
                frames = python if found["path"].endswith(".py") else others
                frames.append(Frame(found["path"], int(found["line"])))
    return list(dict.fromkeys([*reversed(python), *others]))


def _shared_ending(one: list[str], other: list[str]) -> int:
    count = 0
    while count < min(len(one), len(other)) and one[-1 - count] == other[-1 - count]:
        count += 1
    return count


class Files:
    """Finds the indexed file that a path from another machine stands for."""

    def __init__(self, shard: Shard, project: str) -> None:
        """`project` is the name of the repository's folder."""
        self.shard = shard
        self.project = project.lower()
        self.by_name = defaultdict(list)
        for number, source in shard.sources.items():
            self.by_name[source.key.rpartition("/")[2]].append(number)

    def find(self, path: str) -> list[int]:
        """The numbers of the files whose paths end most like this one."""
        parts = path.split("/")
        fits = {}
        for number in self.by_name.get(parts[-1], ()):
            ours = self.shard.sources[number].key.split("/")
            shared = _shared_ending(parts, ours)
            is_whole = shared in (len(ours), len(parts))
            # A container may hold the file in a folder of another name.
            is_moved = path.startswith("/") and len(self.by_name[parts[-1]]) == 1
            is_telling = is_whole or shared > 1 or is_moved
            if is_telling and not self._is_of_another_package(path, ours, shared):
                fits[number] = shared, is_whole
        best = max(fits.values(), default=None)
        return [number for number, fit in fits.items() if fit == best]

    def _is_of_another_package(self, path: str, ours: list[str], shared: int) -> bool:
        """Whether the path is in an installed package, and that package is not this project."""
        installed = _INSTALLED.search(path)
        if not installed or shared >= _TELLING_DEPTH:
            return False
        inside = path[installed.end() :].split("/")
        unshared = inside[:-shared]
        if not unshared:
            # A module of the standard library, such as `queue.py`, is not our `app/queue.py`.
            return len(inside) == 1 and len(ours) > 1
        packages = {re.sub(r"[-@]v?\d.*", "", part).lower() for part in unshared}
        names = {self.project, *(part.partition(".")[0].lower() for part in ours[-shared:])}
        return packages.isdisjoint(names)


def place_of(files: Sequence[Mapping[int, Passage]], frame: Frame) -> Place | None:
    """The frame's line in one of these files, each given by its passages.

    If the code has moved since, the line that the frame quotes is followed.
    """
    quoted = []
    numbered = []
    for passages in files:
        for n, passage in passages.items():
            if frame.source and frame.source in passage.text:
                lines = enumerate(passage.text.split("\n"), passage.start_line)
                quoted += [Place(n, number) for number, text in lines if text.strip() == frame.source]
        for n, passage in passages.items():
            if frame.line <= passage.end_line:
                numbered.append(Place(n, max(frame.line, passage.start_line)))
                break
    if quoted:
        return min(quoted, key=lambda place: abs(place.line - frame.line))
    return numbered[0] if len(numbered) == 1 else None


def places_of(frames: Sequence[Frame], files: Files) -> list[Place]:
    """Where the frames are in this repository, in their order. Those in tests come last."""
    passages_of = cache(files.shard.passages_of)
    places: dict[Place, None] = {}
    followed = 0
    for frame in frames:
        numbers = files.find(frame.path)
        if not 0 < len(numbers) <= _MOST_NAMESAKES:
            continue
        place = place_of(list(map(passages_of, numbers)), frame)
        if place:
            places[place] = None
        followed += 1
        if followed == _MOST_FRAMES:
            break
    return sorted(places, key=lambda place: files.shard.sources[place.n >> SOURCE_SHIFT].role == "test")
