"""Whether a rule reaches an agent that is about to break it: `python -m benchmarks.delivery DATA CLONES`.

`--answers FOLDER` holds NAME.json, a model's answers to the trigger packets of the crowded store, as one
`{"lessons": […]}`. `--time` measures the hooks with 1,000 lessons and 3,000 patterns instead.
"""

import argparse
import itertools
import json
import random
import tempfile
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

from benchmarks import rule_sets
from benchmarks.hooked_session import HookedSession
from benchmarks.rule_sets import growmos
from benchmarks.stores import SYLLABLES, commit, git
from benchmarks.timing import FLOOR, once, side_by_side


class Outcome(NamedTuple):
    rule: rule_sets.Rule
    before_the_edit: bool
    by_its_end: bool
    characters: int


def attempt(root, rule):
    """Do the rule's task as someone who has not heard it would."""
    session, path = HookedSession(root, rule.row["id"]), rule.row["path"]
    before, after = rule.appended(root, rule.row["breaks"])
    early = session.start(rule.row["task"]) + (session.read(path) if before else "")
    late, _ = session.write(path, after)
    git(root, "reset", "--hard")
    git(root, "clean", "-fd")
    whole = " ".join(rule.row["text"].split())
    return Outcome(rule, whole in early, whole in early + late, len(early + late))


def report(label, outcomes, field):
    halves = [[getattr(each, field) for each in outcomes if each.rule.held_out is half] for half in (True, False)]
    held_out, tuning = (f"{sum(half)}/{len(half)}" for half in halves)
    sizes = [each.characters for each in outcomes]
    print(f"{label}: {held_out} ({tuning}); characters: mean {sum(sizes) // len(sizes):,}, most {max(sizes):,}")
    print("  missed:", ", ".join(each.rule.row["id"] for each in outcomes if not getattr(each, field)) or "none")


def commit_shares(root, said):
    """For each rule, the share of recent commits on which its triggers would have fired."""
    from growmos.base.store import Store
    from growmos.triggers.trial import try_triggers

    shown = {rule.id: json.loads(growmos(root, "records", "show", rule.id, "--json")) for rule in said}
    trials = try_triggers(Store(root).replace(on_warning=lambda _: None), shown)
    return [trial.commits / trial.commits_tried for trial in trials.values()]


def arrivals(data, clones, answers, work):
    outcomes, shares = defaultdict(list), []
    for name in rule_sets.names(data):
        if answers:
            root = work / name
            rules = rule_sets.build(data, clones, name, root, crowded=True, with_triggers=False)
            said = [rule for rule in rules if rule.is_said]
            growmos(root, "apply", "triggers", answers.absolute() / f"{name}.json")
            commit(root)
            outcomes["Crowded, with the packets' triggers: said rules"] += [attempt(root, rule) for rule in said]
            shares += commit_shares(root, said)
            continue
        root = work / f"{name}-few"
        rules = rule_sets.build(data, clones, name, root, crowded=False, with_triggers=False)
        outcomes["18 lessons, no triggers: said rules"] += [attempt(root, rule) for rule in rules if rule.is_said]
        root = work / f"{name}-crowded"
        for rule in rule_sets.build(data, clones, name, root, crowded=True, with_triggers=True):
            outcomes[f"Crowded: {'said rules' if rule.is_said else 'lessons from fixes'}"].append(attempt(root, rule))
    for label, found in outcomes.items():
        report(label, found, "before_the_edit" if label.startswith("18") else "by_its_end")
    if shares:
        print(f"Triggers that fire on under a tenth of commits: {sum(share < 0.1 for share in shares)}/{len(shares)}")


def times(data, clones, work):
    name, root, rng = rule_sets.names(data)[0], work / "many", random.Random(4)
    rule = rule_sets.build(data, clones, name, root, crowded=False, with_triggers=True)[0]

    def word():
        return "".join(rng.choices(SYLLABLES, k=3))

    lessons = [
        {
            "type": "convention",
            "content": " ".join(word() for _ in range(25)),
            "when": [rf"(?i)\b{word()}\w*\(.*(?:{word()}|{word()})"],
            "forbid": [rf"\b{word()}\.(?!{word()})\w+"],
            "forbid_command": [rf"^{word()}\s+--{word()}"],
        }
        for _ in range(1000)
    ]
    growmos(root, "record", "many", "--batch", "-", stdin=json.dumps(lessons))
    commit(root)
    rule_sets.embed_lessons(root)
    content = rule.appended(root, rule.row["obeys"])[1]
    calls = {
        "Write": {"file_path": str(root / rule.row["path"]), "content": content},
        "Bash": {"command": "git status && make test"},
    }
    numbers = itertools.count()

    def hooks_of(tool):
        def run():
            session = HookedSession(root, f"session-{next(numbers)}")
            costs = [
                once(
                    ["sh", "-c", command], root, session.payload(event, tool_name=tool, tool_input=calls[tool]).encode()
                )
                for event in ("PreToolUse", "PostToolUse")
                for command in session.commands(event, tool)
            ]
            return max(costs)._replace(seconds=sum(cost.seconds for cost in costs))

        return run

    def measure(label, tool):
        runs = lambda: once(FLOOR, root), hooks_of(tool)
        side_by_side(1, *runs)
        floor, cost = side_by_side(9, *runs)
        print(f"{label}: {cost.seconds:.2f} s, {cost.seconds / floor.seconds:.1f} floors")

    measure("The command hook", "Bash")
    measure("The edit hooks, where some lessons have no trigger", "Write")
    for each in json.loads(growmos(root, "records", "list", "team", "--json")):
        if not (each["when"] or each["forbid"]):
            growmos(root, "records", "archive", each["id"])
    measure("The edit hooks, where all have one", "Write")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("clones", type=Path)
    parser.add_argument("--answers", type=Path)
    parser.add_argument("--time", action="store_true")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        if options.time:
            times(options.data, options.clones, Path(temporary))
        else:
            arrivals(options.data, options.clones, options.answers, Path(temporary))
