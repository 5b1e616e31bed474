"""Replays a repository's last commits as pull requests, with lessons anchored at the start, and reviews each.

Usage: python -m benchmarks.reviews REPOSITORY... [--commits 200] [--time]

After each review the author settles what failed, as a team would. A change to anchored code is told apart from one to
comments or layout by Pygments' lexers, which share nothing with the product's parsers.
"""

import argparse
import random
import tempfile
from collections import Counter
from functools import partial
from pathlib import Path

from pygments.lexers import get_lexer_for_filename
from pygments.token import Comment, String

from benchmarks.rebinding import functions
from benchmarks.stores import GROWMOS, commit, git
from benchmarks.timing import FLOOR, once, side_by_side
from growmos import Memory
from growmos.base import git as gits
from growmos.base.files import repository_files
from growmos.base.paths import changed_files
from growmos.base.store import Store
from growmos.drift.anchoring import anchor
from growmos.graph.anchors.watch import by_subject, watched_subjects
from growmos.languages.grammars import grammar_of
from growmos.languages.places import Code
from growmos.languages.roles import is_aside
from growmos.lessons.recording import record
from growmos.projections.snapshots import snapshot
from growmos.setup.settings import create_store

LESSONS = 30


def said(place):
    if place is None:
        return None
    tokens = get_lexer_for_filename(place.path).get_tokens(place.text())
    kept = (
        text for kind, text in tokens if kind not in String.Doc and (kind not in Comment or kind in Comment.Preproc)
    )
    return "".join("".join(kept).split()).translate({ord("'"): '"', ord(","): "", ord(";"): ""})


def anchored(store, touched):
    graph, code = snapshot(store), Code(store.root)
    anchors = (each for subject in watched_subjects(graph) for each in by_subject(graph)[subject])
    return {each.subject: (each, said(code.place(each.path, each.symbol))) for each in anchors if each.path in touched}


def replay(source, root, most):
    git(root.parent, "clone", "--shared", source, root)
    first, *commits = gits.line(root, "rev-list", "--first-parent", "--reverse", f"-{most + 1}", "HEAD").split()
    git(root, "checkout", "-qb", "replay", first)
    store, _ = create_store(root)
    memory, counts = Memory(root), Counter(commits=len(commits))
    own = [place for place in functions(root) if not is_aside(place.path)]
    chosen = enumerate(random.Random(1).sample(own, LESSONS))
    record(store, [{"domain": "code", "text": f"Lesson {number}", "files": str(place)} for number, place in chosen])
    commit(root)
    for each in commits:
        before = anchored(store, changed_files(root, "HEAD", each))
        git(root, "restore", "--source", each, "--staged", "--worktree", "--", ".", ":!.growmos")
        review, code = memory.review("HEAD"), Code(root)
        changed = {key for key, (tie, text) in before.items() if said(code.place(tie.path, tie.symbol)) != text}
        counts["failed"] += not review.ok
        counts["anchored changes"] += len(changed)
        counts["missed"] += len(changed - {finding.id for finding in review.findings})
        for finding in review.findings:
            of_anchor = finding.code.startswith("ANCHOR")
            counts["true of anchors" if finding.id in changed else "false of anchors" if of_anchor else "to judge"] += 1
            if finding.id not in changed or finding.code != "ANCHOR_CHANGED":
                print(f"  {each[:10]} {finding.code} {finding.place()}: {finding.message}")
        accepted = [finding.id for finding in review.findings if finding.code in ("ANCHOR_CHANGED", "ANCHOR_MOVED")]
        if accepted:
            memory.drift(accept=accepted)
        for finding in review.findings:
            if finding.code in ("ANCHOR_GONE", "ANCHOR_AMBIGUOUS"):
                anchor(store, finding.id, before[finding.id][0].place(), remove=True)
        git(root, "add", "-A")
        git(root, "commit", "--allow-empty", "-m", each)
    return dict(counts)


def floors(root):
    """A warm review of a change to ten files, those with anchors first."""
    tied = (each.path for some in by_subject(snapshot(Store(root))).values() for each in some)
    for path in list(dict.fromkeys([*tied, *filter(grammar_of, repository_files(root))]))[:10]:
        with (root / path).open("a") as file:
            file.write("\n")
    review = partial(once, [GROWMOS, "review", "HEAD", "--fail-on", "never"], root)
    review()
    cost, floor = side_by_side(5, review, partial(once, FLOOR, root))
    return f"a warm review of ten files: {cost.seconds:.2f} s, {cost.seconds / floor.seconds:.1f} floors"


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("repositories", type=Path, nargs="+")
    parser.add_argument("--commits", type=int, default=200)
    parser.add_argument("--time", action="store_true")
    options = parser.parse_args()
    for given in options.repositories:
        with tempfile.TemporaryDirectory() as folder:
            copy = Path(folder, "repository").resolve()
            print(given.name, replay(given.resolve(), copy, options.commits), flush=True)
            if options.time:
                print(floors(copy))
