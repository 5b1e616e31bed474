"""Tries new triggers on today's code and on recent commits, so that their writer sees how often they would fire."""

import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress

import msgspec

from growmos.base import diffs
from growmos.base.gate import Gate, readable_files
from growmos.base.secrets import masked_line
from growmos.base.store import Store
from growmos.base.text import counted, one_line
from growmos.commits.history import History
from growmos.triggers.firing import LineSearch
from growmos.triggers.new_lines import Line, new_lines
from growmos.triggers.patterns import GivenUp, Triggers

_COMMITS = 100
_EXAMPLES = 3
_MOST_LESSONS = 50
# The trial reads a sample of about this many bytes, and no file or change so large that a tool must have written it.
_SAMPLE_BYTES = 16_000_000
_LARGEST_FILE, _LARGEST_CHANGE_LINES = 200_000, 3000
# A trigger that fires on a larger share of commits, or of lines, is always on.
_MOST_COMMIT_SHARE, _MOST_LINE_SHARE = 0.1, 0.2
# Fewer firings than this may be chance, whatever their share.
_FEWEST_FIRINGS = 4


class Trial(msgspec.Struct):
    """What one lesson's `when` and `forbid` patterns match."""

    lines: int
    # How many of those a `forbid` matches.
    forbidden: int
    examples: list[str]
    # Of the files in scope. Both are the same unless some were too large, or too many, to read.
    files_tried: int
    files: int
    commits: int
    commits_tried: int
    always_on: bool

    def report(self, label: str = "") -> list[str]:
        """The trial in words. `label` starts the first line."""
        today = f"{counted(self.lines, 'line')} today"
        if self.files_tried < self.files:
            today += f" ({self.files_tried:,} of {self.files:,} files were searched)"
        if self.forbidden:
            today += f" ({self.forbidden:,} would be forbidden if written now)"
        summary = f"{label}its triggers match {today}"
        if self.commits_tried:
            share = self.commits / self.commits_tried
            summary += (
                f", and would have fired on {self.commits} of the last {counted(self.commits_tried, 'commit')}"
                f" ({share:.0%})"
            )
        return [summary, *(f"  {example}" for example in self.examples)]


def sample_of_files(store: Store, paths: Sequence[str]) -> list[str]:
    """The files to read, spread evenly over the repository."""
    sizes = {}
    for path in paths:
        with suppress(OSError):
            sizes[path] = (store.root / path).stat().st_size
    small = [path for path, size in sizes.items() if size <= _LARGEST_FILE]
    return small[:: 1 + sum(sizes[path] for path in small) // _SAMPLE_BYTES]


def lines_of_files(store: Store, paths: Sequence[str]) -> list[Line]:
    """The lines of these files that are not blank."""
    gate = Gate(store.root)
    lines = []
    for path in paths:
        for number, text in enumerate(diffs.lines_of(diffs.text_of(store.root, path, gate)), 1):
            if text.strip():
                lines.append(Line(path, number, text))
    return lines


def _recent_commits(store: Store, is_wanted: Callable[[str], bool]) -> list[LineSearch]:
    """A search of the new lines of each recent commit."""
    history = History(store)
    searches = []
    for hunks in history.hunks(history.ids(_COMMITS, merges=False)).values():
        sizes: Counter[str] = Counter()
        for hunk in hunks:
            sizes[hunk.path] += len(hunk.added)
        wanted = [hunk for hunk in hunks if sizes[hunk.path] <= _LARGEST_CHANGE_LINES and is_wanted(hunk.path)]
        searches.append(LineSearch(new_lines(wanted), store.warn))
    return searches


def _fires(search: LineSearch, lesson_id: str, triggers: Triggers) -> bool:
    return any([search.forbidden(lesson_id, triggers), search.applying(lesson_id, triggers)])


def _examples(lines: Sequence[Line]) -> list[str]:
    """A few lines, from different files as far as there are any."""
    first_of_each_file = list({line.path: line for line in reversed(lines)}.values())[::-1]
    chosen = list(dict.fromkeys([*first_of_each_file[:_EXAMPLES], *lines[:_EXAMPLES]]))[:_EXAMPLES]
    return [one_line(f"{line.path}:{line.number}: {masked_line(line.text.strip())}", 200) for line in chosen]


def _matches_anything(triggers: Triggers) -> bool:
    """Whether a pattern matches a line that holds nothing of note."""
    for pattern in (*triggers.when, *triggers.forbid, *triggers.forbid_command):
        try:
            if len(list(pattern.search(["zq", "7 + k"]))) == 2:
                return True
        except GivenUp:
            continue
    return False


def try_triggers(store: Store, fields_by_lesson: Mapping[str, Mapping[str, Sequence[str]]]) -> dict[str, Trial]:
    """Try each lesson's patterns for code, and warn of those that are always on or can never fire."""
    every = {key: Triggers.of(fields) for key, fields in fields_by_lesson.items()}
    always_on = {key for key, triggers in every.items() if _matches_anything(triggers)}
    for_code = [(key, triggers) for key, triggers in every.items() if triggers.when or triggers.forbid]
    if len(for_code) > _MOST_LESSONS:
        store.warn(f"the triggers of only the first {_MOST_LESSONS} lessons were tried; all are kept")
    trials = _trials(store, dict(for_code[:_MOST_LESSONS])) if for_code else {}
    for key, trial in trials.items():
        trial.always_on = trial.always_on or key in always_on
        if every[key].scope and not trial.files:
            store.warn(f"no file is in the scope of {key} yet: `growmos records edit {key} --scope GLOB` corrects it")
    for key, triggers in every.items():
        for pattern in (*triggers.when, *triggers.forbid, *triggers.forbid_command):
            if re.fullmatch(r"/.+/[imsx]*", pattern.text) and not (key in trials and trials[key].lines):
                store.warn(
                    f"the slashes around `{pattern.text[:120]}` of {key} are searched for too: a pattern needs none"
                )
        if key in always_on or (key in trials and trials[key].always_on):
            store.warn(
                f"a trigger of {key} is always on, so agents will meet it too often: "
                f"narrow the pattern or add a --scope, with `growmos records edit {key}`"
            )
    return trials


def _trials(store: Store, lessons: Mapping[str, Triggers]) -> dict[str, Trial]:
    scopes = {triggers.scope: triggers for triggers in lessons.values()}
    files = readable_files(store.root)
    in_scope = {scope: list(filter(triggers.covers, files)) for scope, triggers in scopes.items()}
    tried = {scope: sample_of_files(store, paths) for scope, paths in in_scope.items()}
    commits = _recent_commits(store, lambda path: any(each.covers(path) for each in scopes.values()))
    trials = {}
    for scope, paths in tried.items():
        lines = lines_of_files(store, paths)
        today = LineSearch(lines, store.warn)
        for key, triggers in lessons.items():
            if triggers.scope != scope:
                continue
            forbidden = [firing.line for firing in today.forbidden(key, triggers.prepare())]
            found = sorted({*forbidden, *today.applying(key, triggers)})
            fired = sum(_fires(commit, key, triggers) for commit in commits)
            on_many_commits = fired >= _FEWEST_FIRINGS and fired > _MOST_COMMIT_SHARE * len(commits)
            on_many_lines = len(found) >= _FEWEST_FIRINGS and len(found) > _MOST_LINE_SHARE * len(lines)
            trials[key] = Trial(
                lines=len(found),
                forbidden=len(forbidden),
                examples=_examples(found),
                files_tried=len(paths),
                files=len(in_scope[scope]),
                commits=fired,
                commits_tried=len(commits),
                always_on=on_many_commits or on_many_lines,
            )
    return trials
