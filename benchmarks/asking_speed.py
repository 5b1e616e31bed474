"""Times `ask` and the prompt hook on a copy of a real repository. docs/performance.md has the method.

Usage: python -m benchmarks.asking_speed REPOSITORY QUESTIONS [MULCH_STORE]
"""

import itertools
import json
import os
import shutil
import sys
import tempfile
from functools import partial
from pathlib import Path
from unittest import mock

from benchmarks import stores
from benchmarks.retrieval_sets import git, lines
from benchmarks.timing import FLOOR, mcp_calls, once, side_by_side
from growmos.base.files import repository_files
from growmos.index.model import DEFAULT, from_hub
from growmos.index.vectors import Vectors

# Its vectors would take most of an hour, so it is asked while they are still wanting.
LARGE = 10_000


def report(root, title):
    """A report in the repository's own words: a title, and its latest commit messages."""
    return f"{title}\n\n{git(root, 'log', '-500', '--format=%B')}"[:5000].encode()


def measure(root, questions, lessons):
    asked = itertools.cycle(row["question"] for row in lines(questions))

    def run(*arguments, model="default", stdin=b""):
        with mock.patch.dict(os.environ, GROWMOS_EMBEDDING_MODEL=model):
            return once([stores.GROWMOS, *arguments], root, stdin)

    def row(label, work, rounds=7):
        return label, *side_by_side(rounds, work, partial(once, FLOOR, root))

    def first():
        shutil.rmtree(root / ".growmos/cache", ignore_errors=True)
        return run("ask", next(asked), model="off" if is_large else "default")

    def after_edit():
        with next(root.glob("README*")).open("a") as file:
            file.write(f"\n{next(asked)}\n")
        return run("ask", next(asked))

    run("init", "--agent", "none")
    if lessons:
        run("import", "mulch", lessons)
    is_large = len(repository_files(root)) > LARGE
    if not is_large:
        run("index")
    yield row("The first answer, from no index", first, 1 if is_large else 3)
    if shutil.which("rg"):
        yield row("ripgrep, counting one word", partial(once, ["rg", "-ic", "transaction", "."], root))
    yield row("`ask`, words only", lambda: run("ask", next(asked), model="off"))
    yield row("`ask`", lambda: run("ask", next(asked)))
    yield row("`ask`, a report of 5,000 characters", lambda: run("ask", "-", stdin=report(root, next(asked))))
    yield row("`ask`, after one edit", after_edit)
    with mcp_calls(stores.GROWMOS, root, "growmos_ask", lambda: {"question": next(asked)}, "match") as call:
        yield row("`ask`, warm over MCP", call)
    yield row("The prompt hook", lambda: run("hook", "prompt", stdin=json.dumps({"prompt": next(asked)}).encode()))


if __name__ == "__main__":
    source, questions, lessons = [*(Path(each).resolve() for each in sys.argv[1:]), None][:3]
    # Holding the turn keeps any process from filling vectors meanwhile.
    vectors = Vectors(from_hub(DEFAULT))
    print("| Work | Seconds | Floors | MB |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch, vectors.background_lock():
        stores.git(scratch, "clone", "--shared", source, "copy")
        for label, cost, floor in measure(Path(scratch) / "copy", questions, lessons):
            memory = f"{cost.megabytes:.0f}" if cost.megabytes else ""
            print(f"| {label} | {cost.seconds:.2f} | {cost.seconds / floor.seconds:.2f} | {memory} |", flush=True)
