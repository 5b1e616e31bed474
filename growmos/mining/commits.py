"""The source `commits`: messages that state a rule or a reason."""

import re
from collections.abc import Sequence
from pathlib import Path

from growmos.base.diffs import Hunk
from growmos.base.paths import repository_path
from growmos.base.secrets import masked_line
from growmos.base.store import Store
from growmos.commits.history import History
from growmos.languages.grammars import grammar_of
from growmos.languages.roles import is_test
from growmos.mining import wording
from growmos.mining.collection import Collection, shortened
from growmos.pipeline.shortlist import Group, Remark

_MOST_COMMITS = 20_000
_LINES_SHOWN = 12
_LINE_CHARS = 140
_TRAILER = re.compile(r"^(?:[\w-]+-by|change-id|cc):.*$|^-{5,}$", re.IGNORECASE | re.MULTILINE)
_BOT = re.compile(r"\[bot\]|\bbot$|^(?:dependabot|renovate|github[ -]actions)", re.IGNORECASE)
# A subject is too short for most signs of a rule, so it has its own, each with a weight.
_SUBJECT_SIGNS = {
    # It names the mistake.
    re.compile(
        r"\b(?:don'?t|do not|never|avoid|prevent|ensure|enforce|instead|rather than|must|no longer|race|leak"
        r"|deadlock|panic|regression|thread.?safe\w*|compat\w*|deprecated)\b"
    ): 1.5,
    # It is about security. GitHub gives the last wording to the fix of an advisory.
    re.compile(r"\b(?:security|cve|ghsa|xss|csrf|escap\w+|saniti[sz]\w+|unsafe|perms|permissions?|from fork)\b"): 1.5,
    # It points at a report, which holds the reason.
    re.compile(r"\b(?:fix|fixes|see) #\d"): 1.0,
    # It is a feature, or no change to the product.
    re.compile(r"^(?:[\w/-]+: )?(?:add|support|feat|feature|enhancement|docs?|ci|chore|bump|release)\b"): -1.0,
}


def collect(store: Store, given: Path | None) -> Collection:
    """The messages of the latest commits, or of those that changed the file or folder that is given."""
    history = History(store)
    if history.boundary:
        store.warn("this clone is shallow: `git fetch --unshallow` brings the older commits")
    paths = [f":(literal){repository_path(store.root, str(given))}"] if given and given.resolve() != store.root else []
    commits = history.select("--no-merges", f"-{_MOST_COMMITS}", paths=paths)
    if len(commits) == _MOST_COMMITS:
        store.warn(f"only the latest {_MOST_COMMITS:,} commits are read: name a folder to go further back")
    collection = Collection()
    for commit in commits:
        text = f"{commit.subject}\n\n{_TRAILER.sub('', commit.body)}".strip()
        subject = commit.subject.lower().replace("’", "'")
        weight = sum(its_weight for sign, its_weight in _SUBJECT_SIGNS.items() if sign.search(subject))
        if _BOT.search(commit.author):
            collection.left_out["by bots"] += 1
        elif weight <= 0 and not wording.signs(wording.prose_of(text)):
            collection.left_out["with no rule or reason"] += 1
        else:
            collection.add(Remark("commits", commit.id, text, weight=weight))
    return collection


def _excerpt(hunks: Sequence[Hunk]) -> list[str]:
    lines = []
    for hunk in hunks:
        for mark, texts in (("-", hunk.removed), ("+", hunk.added)):
            lines += [f"{mark} {shortened(masked_line(text), _LINE_CHARS)}" for text in texts[:4] if text.strip()]
        if len(lines) >= _LINES_SHOWN:
            break
    return lines[:_LINES_SHOWN]


def _distance_from_the_fix(path: str) -> tuple[bool, bool]:
    """Sort key: code before other files, and before its tests."""
    return grammar_of(path) is None, is_test(path)


def add_files(store: Store, groups: Sequence[Group]) -> None:
    """Give each shortlisted commit a file that it changed."""
    remarks = {group.shown[0].ref: group.shown[0] for group in groups}
    for commit in History(store).commits(list(remarks), files=True):
        paths = sorted((change.path for change in commit.files), key=_distance_from_the_fix)
        if paths:
            remarks[commit.id].path = shortened(paths[0], 500)


def add_diffs(store: Store, groups: Sequence[Group]) -> None:
    """Give each shortlisted commit the start of its diff: first where it replaced source code, as a fix does."""
    history = History(store)
    for group in store.track(groups, "diffs"):
        remark = group.shown[0]
        hunks = history.hunks([remark.ref]).get(remark.ref, [])
        hunks.sort(key=lambda hunk: (_distance_from_the_fix(hunk.path), not hunk.removed))
        if hunks:
            remark.path = hunks[0].path
            remark.context = "\n".join(_excerpt([hunk for hunk in hunks if hunk.path == remark.path]))
