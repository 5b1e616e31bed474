"""Moves and renames 100 anchored functions of a repository, and counts those that `drift --fix` follows.

Usage: python -m benchmarks.rebinding REPOSITORY...
"""

import random
import re
import sys
import tempfile
from collections import Counter
from pathlib import Path

from benchmarks.stores import commit, git
from growmos.base import git as gits
from growmos.base.files import repository_files
from growmos.drift.operation import drift
from growmos.events import kinds, writer
from growmos.graph.anchors.anchoring import anchoring
from growmos.graph.anchors.watch import anchors
from growmos.languages.grammars import grammar_of, language_of
from growmos.languages.places import Code, Place
from growmos.projections.snapshots import snapshot
from growmos.setup.settings import create_store

TRIALS = 100
# What a method is moved into, where nearly every function is one.
HOLDERS = dict.fromkeys(["java", "kotlin", "csharp", "swift", "scala", "php"], "class Moved {{\n{}\n}}")
HOLDERS["ruby"] = "class Moved\n{}\nend"
OPENINGS = {".go": "package moved\n", ".php": "<?php\n"}
KEYWORDS = ("init", "deinit", "subscript", "constructor", "this")


def functions(root):
    code = Code(root)
    files = (code.file(path) for path in repository_files(root) if grammar_of(path))
    places = (Place(file.path, file, symbol) for file in files if file for symbol in file.symbols.values())
    return [
        place
        for place in places
        if place.declaration.kind in ("function", "method") and place.declaration.name.lstrip("#").isidentifier()
        if language_of(place.path).name not in HOLDERS or place.declaration.name not in KEYWORDS
    ]


def disturb(root, chosen, rng):
    """Renames each function, moves it to a new file, or both. Returns the file and name that each ends up with."""
    expected = {}
    for number, place in sorted(enumerate(chosen), key=lambda pair: -pair[1].declaration.start_byte):
        symbol, file = place.declaration, root / place.path
        stands_alone = "." not in place.symbol and place.file.source[symbol.start_byte - 1 : symbol.start_byte] in b"\n"
        holder = "{}" if stands_alone else HOLDERS.get(language_of(place.path).name)
        if file.suffix == ".swift" and not stands_alone and "{" not in place.text():
            holder = "protocol Moved {{\n{}\n}}"
        how = rng.choice(["rename", "move", "both"]) if holder else "rename"
        name = symbol.name if how == "move" else f"{symbol.name}_{number}"
        word = rf"(?<![\w#$@]){re.escape(symbol.name)}(?!\w)"
        text = re.sub(word, name, place.text(), count=1)
        home = file if how == "rename" else file.with_stem(f"moved_{number}")
        if home != file:
            home.write_text(OPENINGS.get(file.suffix, "") + holder.format(text) + "\n")
        source = file.read_bytes()
        file.write_bytes(
            source[: symbol.start_byte] + (text.encode() if home == file else b"") + source[symbol.end_byte :]
        )
        expected[f"component/{number}"] = (home.relative_to(root).as_posix(), name)
    return expected


def trial(repository, root):
    git(root.parent, "clone", repository, root)
    store, _ = create_store(root)
    rng, chosen = random.Random(1), []
    for place in rng.sample(every := functions(root), len(every)):
        nested = any(
            place.path == other.path and (f"{a.symbol}.".startswith(f"{b.symbol}."))
            for other in chosen
            for a, b in ((place, other), (other, place))
        )
        chosen += [place] * (len(chosen) < TRIALS and not nested)
    head = gits.find_commit(root, "HEAD")
    entities = kinds.Remember("benchmark", [kinds.Mention(f"component/{n}", str(n)) for n in range(len(chosen))])
    writer.append(store, [entities, *(anchoring(f"component/{n}", place, head) for n, place in enumerate(chosen))])
    commit(root)
    expected = disturb(root, chosen, rng)
    drift(store, fix=True)
    outcomes = Counter(right=0, left=0, wrong=0)
    for anchor in anchors(snapshot(store)):
        arrived = (anchor.path, anchor.symbol.rpartition(".")[2].partition("~")[0]) == expected[anchor.subject]
        stayed = anchor.place() == str(chosen[int(anchor.subject.partition("/")[2])])
        outcomes["right" if arrived else "left" if stayed else "wrong"] += 1
        if not arrived:
            was = chosen[int(anchor.subject.partition("/")[2])]
            print(f"{was} went to {expected[anchor.subject]}; anchored at {anchor.place()}", file=sys.stderr)
    return dict(outcomes)


if __name__ == "__main__":
    for given in sys.argv[1:]:
        with tempfile.TemporaryDirectory() as folder:
            print(Path(given).name, trial(Path(given).resolve(), Path(folder, "repository").resolve()))
