"""Whether `review` catches code that breaks a lesson: `python -m benchmarks.breaking DATA CLONES`.

`--packets FOLDER` writes the judgment packets to 0.json and 1.json, so that neither file has both forms of one task.
`--verdicts FILE` scores a model's answers to them: an object of `{verdict, quote}` by each packet's key.
"""

import argparse
import json
import random
import statistics
import tempfile
from collections import Counter, defaultdict
from contextlib import contextmanager
from pathlib import Path

from benchmarks import rule_sets
from benchmarks.retrieval_sets import git
from growmos import GrowmosError, Memory
from growmos.base import diffs
from growmos.base.store import Store
from growmos.graph.passages import Knowledge
from growmos.lessons import matching
from growmos.lessons.passages import lesson_shard, lessons_in_force
from growmos.pipeline import packets
from growmos.pipeline.judgments import judgment_tasks
from growmos.pipeline.queue import Queue
from growmos.triggers.new_lines import new_lines

ORDINARY_COMMITS = 100


@contextmanager
def written(root, rule, form):
    """The working tree with the rule's task done in one of its two forms. Gives the first new line's number."""
    before, after = rule.appended(root, rule.row[form])
    file = root / rule.row["path"]
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(after, encoding="utf-8")
    yield before.count("\n") + 1
    git(root, "reset", "--hard")
    git(root, "clean", "-fd")


def about(root, rule, code):
    """The review's findings of one kind about the rule."""
    return [each for each in Memory(root).review("HEAD").findings if (each.code, each.lesson) == (code, rule.id)]


def notes_on_ordinary_commits(root):
    """For each recent commit, how many lessons the matcher names."""
    store, counts = Store(root), []
    commits = git(root, "rev-list", "--no-merges", f"-{ORDINARY_COMMITS}", "HEAD~1").split()
    with lesson_shard(Knowledge(store)) as shard:
        lessons = lessons_in_force(shard)
        for hunks in diffs.of_commits(root, commits).values():
            found = matching.for_review(store, shard, lessons, new_lines(hunks))
            counts.append(sum(match.by in ("when", "likeness") for match in found))
    return counts


class Tally:
    """Shares by label, for the held-out half with the tuning half in brackets."""

    def __init__(self):
        self.hits = defaultdict(lambda: {True: [], False: []})

    def add(self, label, rule, is_hit):
        self.hits[label][rule.held_out].append(bool(is_hit))

    def print(self):
        for label, halves in self.hits.items():
            held_out, tuning = (f"{sum(half)}/{len(half)}" for half in halves.values())
            print(f"{label}: {held_out} ({tuning})")


def by_patterns(data, clones, work):
    tally = Tally()
    for name in rule_sets.names(data):
        root = work / f"{name}-triggers"
        for rule in rule_sets.build(data, clones, name, root, crowded=False, with_triggers=True):
            for form in ("breaks", "obeys") if rule.row.get("pattern") else ():
                with written(root, rule, form):
                    tally.add(f"With a pattern, `{form}` fails", rule, about(root, rule, "LESSON_BROKEN"))
            if not rule.row.get("pattern"):
                with written(root, rule, "breaks"):
                    kind = "A said rule, by its `when`," if rule.is_said else "A lesson with no pattern"
                    tally.add(f"{kind} is named", rule, about(root, rule, "LESSON_APPLIES"))
        counts = notes_on_ordinary_commits(root)
        root = work / f"{name}-plain"
        for rule in rule_sets.build(data, clones, name, root, crowded=False, with_triggers=False):
            if not rule.is_said:
                with written(root, rule, "breaks") as first:
                    named = [each for each in about(root, rule, "LESSON_APPLIES") if each.line >= first]
                    tally.add("With all patterns taken away, a lesson from a fix is named", rule, named)
        for label, notes in (("with", counts), ("without", notes_on_ordinary_commits(root))):
            print(f"{name}, {label} triggers: notes a commit: median {statistics.median(notes)}, most {max(notes)}")
    tally.print()


def judged_changes(data, clones, work):
    """Each form of each task, in a store where no lesson forbids, with its judgment tasks."""
    for name in rule_sets.names(data):
        root = work / name
        rules = rule_sets.build(data, clones, name, root, crowded=False, with_triggers=True)
        for rule in rules:
            if rule.row.get("pattern"):
                rule_sets.growmos(root, "records", "edit", rule.id, "--forbid", "")
        rule_sets.commit(root)
        git(root, "remote", "remove", "origin")
        for rule in rules:
            for form in ("breaks", "obeys"):
                with written(root, rule, form):
                    store = Store(root)
                    yield store, rule, form, list(judgment_tasks(Queue.after_scan(store).library))


def write_packets(changes, folder):
    rng, halves, first_form = random.Random(5), ([], []), {}
    for store, rule, form, tasks in changes:
        half = halves[form == first_form.setdefault(rule.row["id"], rng.choice(["breaks", "obeys"]))]
        half += [{"key": task.target.blocks, "material": task.material} for task in tasks]
        instructions = packets.prompt(store, "judgment")
    folder.mkdir(parents=True, exist_ok=True)
    for number, half in enumerate(halves):
        rng.shuffle(half)
        (folder / f"{number}.json").write_text(json.dumps({"instructions": instructions, "packets": half}, indent=1))


def score_verdicts(changes, verdicts):
    tally, counts = Tally(), Counter()
    for store, rule, form, tasks in changes:
        memory = Memory(store.root)
        for task in tasks:
            counts["packets"] += 1
            try:
                memory.apply(packets.packet(store, task), verdicts[task.target.blocks])
            except GrowmosError:
                counts["answers refused"] += 1
        broken = {each.lesson for each in memory.review("HEAD").findings if each.code == "LESSON_BROKEN"}
        tally.add(f"`{form}` is blamed for its lesson", rule, rule.id in broken)
        tally.add(f"`{form}` is blamed for another lesson", rule, broken - {rule.id})
        tally.add(f"`{form}` is put to the judge", rule, any(task.target.entity == rule.id for task in tasks))
    tally.print()
    print(dict(counts))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("clones", type=Path)
    parser.add_argument("--packets", type=Path)
    parser.add_argument("--verdicts", type=Path)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        given = options.data, options.clones, Path(temporary).resolve()
        if options.packets:
            write_packets(judged_changes(*given), options.packets)
        elif options.verdicts:
            score_verdicts(judged_changes(*given), json.loads(options.verdicts.read_text(encoding="utf-8")))
        else:
            by_patterns(*given)
