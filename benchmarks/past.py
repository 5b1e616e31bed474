"""Measures what `ask PATH` and `review` know of a repository's past.

Usage: python -m benchmarks.past REPOSITORY... [--reverts FILE] [--half 0|1] [--commits 100]

A line of FILE names a harmful `change`, the `revert` that took it back, its `path` and its `repository`. At the revert,
the change is made again and reviewed. `ask PATH` is asked there and at the repository's tip. Each of the last commits
is also held against its parent, to count the warnings on ordinary work.
"""

import argparse
import json
import subprocess
import tempfile
from collections import Counter
from pathlib import Path

from benchmarks.stores import git
from growmos.base import diffs
from growmos.base import git as gits
from growmos.commits.undone_fixes import undone_fixes
from growmos.retrieval.ask.operation import ask
from growmos.review.undone import MOST_COMMITS
from growmos.setup.settings import create_store


def is_told(store, path, revert):
    """Whether `ask PATH` gives the revert within its default limit and budget."""
    return any(hit.id == revert for hit in ask(store, path).hits)


def make_again(root, case):
    """Apply the harmful change to its file once more. Where that conflicts, the change's side wins."""
    versions = [f"{case['change']}^", case["change"]]
    if gits.run(root, "show", f"{case['change']}:{case['path']}") is None:  # The file had another name then.
        versions = [case["revert"], f"{case['revert']}^"]
    with tempfile.TemporaryDirectory() as folder:
        files = [Path(folder, name) for name in ("before", "after")]
        for file, version in zip(files, versions, strict=True):
            file.write_bytes(gits.run(root, "show", f"{version}:{case['path']}") or b"")
        subprocess.run(["git", "merge-file", "--theirs", case["path"], *files], cwd=root, check=True)


def measure_revert(store, tip, case):
    root, path = store.root, case["path"]
    revert = gits.commit(root, case["revert"])
    git(root, "checkout", "-qf", revert)
    result = {"cases": 1, "told at the revert": is_told(store, path, revert)}
    make_again(root, case)
    undone = undone_fixes(store, revert, diffs.since(root, revert, []), MOST_COMMITS)
    result["noticed"] = any(each.fix.commit == revert for each in undone)
    git(root, "checkout", "-qf", tip)
    if (root / path).exists():
        result["still there"] = 1
        result["told at the tip"] = is_told(store, path, revert)
    return result


def measure_ordinary(store, commits):
    """Count the commits with a warning, and print each warning."""
    root, counts = store.root, Counter()
    ids = gits.line(root, "rev-list", "--no-merges", f"-{commits}", "HEAD").split() if commits else []
    for commit, hunks in diffs.of_commits(root, ids).items():
        undone = undone_fixes(store, gits.commit(root, f"{commit}^"), hunks, MOST_COMMITS)
        counts.update({"commits": 1, "warned of": bool(undone)})
        for each in undone:
            print(f"  {commit[:9]} {each.hunks[0].path}:{each.hunks[0].start} {each.message()[:120]}", flush=True)
    return counts


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("repositories", type=Path, nargs="+")
    parser.add_argument("--reverts", type=Path)
    parser.add_argument("--half", type=int, choices=(0, 1), help="only the even or the odd lines of the reverts")
    parser.add_argument("--commits", type=int, default=100)
    options = parser.parse_args()
    cases = [json.loads(line) for line in options.reverts.read_text().splitlines()] if options.reverts else []
    if options.half is not None:
        cases = cases[options.half :: 2]
    totals = Counter()
    for source in options.repositories:
        with tempfile.TemporaryDirectory() as folder:
            root = Path(folder, "repository").resolve()
            git(root.parent, "clone", "--shared", source.resolve(), root)
            store, _ = create_store(root)
            tip = gits.commit(root, "HEAD")
            for case in cases:
                if case["repository"].endswith(f"/{source.name}"):
                    result = measure_revert(store, tip, case)
                    print(case["id"], result, flush=True)
                    totals.update(result)
            totals.update(measure_ordinary(store, options.commits))
    print(dict(totals))


if __name__ == "__main__":
    main()
