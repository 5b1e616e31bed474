"""Asking across repositories, and what other scopes cost the hooks. docs/performance.md has the method.

    python -m benchmarks.scopes accuracy DATA CLONES [--tuning]
    python -m benchmarks.scopes asking CLONES [--count N]...
    python -m benchmarks.scopes hooks REPOSITORY [--lessons N]

CLONES holds a checkout of each repository, under its name in the question sets. GROWMOS_EMBEDDING_MODEL=off measures
by words alone.
"""

import argparse
import itertools
import json
import os
import tempfile
import uuid
from collections import Counter
from functools import partial
from pathlib import Path
from unittest import mock

from benchmarks import retrieval_sets as sets
from benchmarks.stores import GROWMOS, WORK
from benchmarks.timing import once, side_by_side
from growmos import Memory
from growmos.base.store import Store
from growmos.lessons.recording import record
from growmos.scopes.personal import personal_store
from growmos.setup.repos import add_link


def commit(root):
    sets.git(root, "add", "-A")
    sets.git(root, "-c", "user.name=Benchmark", "-c", "user.email=benchmark@example.com", "commit", "-m", root.name)


def new_repository(root):
    root.mkdir(parents=True, exist_ok=True)
    sets.git(root, "init")
    Memory.init(root)
    commit(root)
    return Store(root).quiet()


def hub(work, clones):
    """An empty repository that links to these clones, all indexed. It is kept for the next run."""
    os.environ["GROWMOS_DATA_DIR"] = str(work / "data")
    store = new_repository(work / f"hub-{len(clones)}")
    for clone in clones:
        if clone.name not in store.config().repos:
            add_link(store, clone.name, str(clone))
    memory = Memory(store.root)
    memory.index(repos="all")
    return store.root, memory


def own_word_questions(data, clones):
    """Each answerable question of the seven repositories, with its repository."""
    for folder in (data / "questions", sets.OWN):
        for root, questions in sets.own_words(folder, clones):
            yield from ((root, question) for question in questions if question.answers)


def is_answered(asked, root, question):
    return any(hit.repo == root.name and hit.path in question.answers for hit in asked.hits[:5])


def accuracy(options):
    questions = list(own_word_questions(options.data, options.clones))
    _, memory = hub(options.work, sorted({root for root, _ in questions}))
    counts = Counter()
    for root, question in questions:
        if options.tuning and question.held_out:
            continue
        alone = is_answered(memory.ask(question.text, repos=root.name), root, question)
        together = is_answered(memory.ask(question.text, repos="all"), root, question)
        for row in (root.name, "held out" if question.held_out else "tuning"):
            counts.update({(row, "asked"): 1, (row, "alone"): alone, (row, "together"): together})
    print("| Questions | Asked | In the first five, alone | Of all at once |\n|---|---|---|---|")
    for row in sorted({row for row, _ in counts}):
        print(f"| {row} | {counts[row, 'asked']} | {counts[row, 'alone']} | {counts[row, 'together']} |")


def asking(options):
    clones = sorted(each.parent for each in options.clones.glob("*/.git"))
    questions = [(root, question.text) for root, its in sets.own_words(sets.OWN, options.clones) for question in its]
    print("| Repositories | Seconds, one | Seconds, all | Ratio | MB |\n|---|---|---|---|---|")
    for count in options.count or (10, 50):
        asked_about = list(dict.fromkeys(root for root, _ in questions))
        chosen = list(dict.fromkeys([*asked_about, *clones]))[:count]
        root, _ = hub(options.work, chosen)
        in_turn = [pair for pair in questions if pair[0] in chosen][::5]

        def ask(pairs, everywhere, root=root):
            clone, question = next(pairs)
            return once([GROWMOS, "ask", question, "--repo", "all" if everywhere else clone.name], root)

        runs = [partial(ask, itertools.cycle(in_turn), everywhere) for everywhere in (False, True)]
        one, every = side_by_side(options.rounds, *runs)
        ratio = every.seconds / one.seconds
        print(f"| {len(chosen)} | {one.seconds:.2f} | {every.seconds:.2f} | {ratio:.2f} | {every.megabytes:.0f} |")


def lessons(owner, count):
    """Invented rules: a third with `when`, a third with `forbid`, a few with `forbid_command`, the rest with none."""
    texts = [row["task"] for row in sets.lines(sets.OWN / "mulch-lessons.jsonl")]
    for number in range(count):
        lesson = {"domain": owner, "text": f"Rule {number} of {owner}: {texts[number % len(texts)]}"}
        if number % 3 < 2:
            lesson["forbid" if number % 3 else "when"] = rf"\b{owner}_call_{number}\("
        elif number % 15 == 2:
            lesson["forbid_command"] = rf"^{owner}-tool {number}\b"
        yield lesson


def hook_calls(root):
    file = str(root / "benchmark_example.py")
    code = "def total(basket):\n    return sum(item.price for item in basket)\n"
    return {
        "session-start": {},
        "prompt": {"prompt": "Make the retry delay configurable, and add a test for it."},
        "read": {"tool_name": "Read", "tool_input": {"file_path": file}},
        "edit": {"tool_name": "Write", "tool_input": {"file_path": file, "content": code}},
        "command": {"tool_name": "Bash", "tool_input": {"command": "git status"}},
        "stop": {},
    }


def hooks(options):
    with tempfile.TemporaryDirectory() as scratch:
        work = Path(scratch).resolve()
        plain, scoped = work / "plain", work / "scoped"
        for root in (plain, scoped):
            sets.git(work, "clone", "--shared", options.repository, root)
            record(new_repository(root), list(lessons("team", 30)), from_git=False)
            commit(root)
        handbook = new_repository(work / "handbook")
        record(handbook, list(lessons("handbook", options.lessons)), from_git=False)
        commit(handbook.root)
        with mock.patch.dict(os.environ, GROWMOS_DATA_DIR=f"{scoped}-data"):
            store = Store(scoped).quiet()
            add_link(store, "handbook", str(handbook.root), rules=True)
            record(personal_store(store), list(lessons("personal", 20)), from_git=False)

        def run(root, *arguments, **call):
            call |= {"session_id": uuid.uuid4().hex, "cwd": str(root)}
            with mock.patch.dict(os.environ, GROWMOS_DATA_DIR=f"{root}-data"):
                return once([GROWMOS, *arguments], root, json.dumps(call).encode())

        for root in (plain, scoped):
            commit(root)
            run(root, "index")
        print("| Hook | Seconds without | With | Ratio |\n|---|---|---|---|")
        for event in hook_calls(plain):
            runs = [partial(run, root, "hook", event, **hook_calls(root)[event]) for root in (plain, scoped)]
            side_by_side(1, *runs)  # This fills the caches.
            without, with_scopes = (cost.seconds for cost in side_by_side(options.rounds, *runs))
            print(f"| {event} | {without:.3f} | {with_scopes:.3f} | {with_scopes / without:.2f} |", flush=True)


def main():
    def folder(path):
        return Path(path).resolve()

    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--work", type=folder, default=WORK / "scopes", help="where the copies are kept")
    parser.add_argument("--rounds", type=int, default=9)
    commands = parser.add_subparsers(required=True)
    parsers = {measure: commands.add_parser(measure.__name__) for measure in (accuracy, asking, hooks)}
    for measure, its_parser in parsers.items():
        its_parser.set_defaults(measure=measure)
    parsers[accuracy].add_argument("data", type=folder)
    parsers[accuracy].add_argument("clones", type=folder)
    parsers[accuracy].add_argument("--tuning", action="store_true", help="leave out the held-out half")
    parsers[asking].add_argument("clones", type=folder)
    parsers[asking].add_argument("--count", type=int, action="append", help="how many to link; 10 and 50 by default")
    parsers[hooks].add_argument("repository", type=folder)
    parsers[hooks].add_argument("--lessons", type=int, default=300, help="in the handbook")
    options = parser.parse_args()
    options.measure(options)


if __name__ == "__main__":
    main()
