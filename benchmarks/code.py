"""Measures the code index on a copy of a repository: speed as ratios from one run, and what `scope` finds.

    python -m benchmarks.code REPOSITORY TASKS.jsonl [--rounds 3]

A task is {"q", "gold": [{"symbol", "path", "start_line"?, "end_line"?}], "flows": [[caller, callee]]}.
The tasks in code-tasks/ are model-labelled. They are for hyperfine at 327d5f4d9107, requests at 1f6589ec3a1e, chi at
735ae2b87f8c, Sinatra at cb22afd7902b, and the installed packages httpx and click, each copied into an empty repository.
Held out from tuning are click's tasks, and every second one of requests, chi and Sinatra.
"""

import argparse
import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.timing import FLOOR, once, side_by_side
from growmos.base.files import repository_files
from growmos.base.text import count_tokens
from growmos.languages.grammars import grammar_of

GROWMOS = [sys.executable, "-m", "growmos"]
BARE_PARSE = """
import sys
from growmos.languages.grammars import parse
for path in sys.stdin.read().splitlines():
    parse(path, open(path, "rb").read())
"""


def is_returned(gold, symbols):
    """Whether the symbol is named and all its lines are there to read."""
    for symbol in symbols:
        name = "." + symbol["id"].partition("::")[2].partition("~")[0]
        if symbol["path"] == gold["path"] and name.endswith(f".{gold['symbol']}"):
            first, last = gold.get("start_line", symbol["start_line"]), gold.get("end_line", symbol["end_line"])
            if any(
                each["start_line"] <= first and last <= each.get("cut_after", each["end_line"])
                for each in symbols
                if each["path"] == gold["path"] and each["source"]
            ):
                return True
    return False


def quality(root, tasks):
    symbols, flows, tokens = [], [], []
    for task in tasks:
        out = subprocess.check_output([*GROWMOS, "code", "scope", task["q"], "--json"], cwd=root, encoding="utf-8")
        found = json.loads(out)
        names = {symbol["id"]: symbol["name"] for symbol in found["symbols"]}
        links = [[names[flow["source"]], names[flow["target"]]] for flow in found["flows"]]
        symbols += [(gold["symbol"], is_returned(gold, found["symbols"])) for gold in task["gold"]]
        flows += [(" > ".join(flow), flow in links) for flow in task["flows"]]
        tokens.append(count_tokens(out))
    for title, results in (("symbols", symbols), ("flows", flows)):
        missed = [name for name, found in results if not found]
        print(f"Required {title}: {len(results) - len(missed)}/{len(results)}; missed: {', '.join(missed) or 'none'}")
    print(f"Longest answer: {max(tokens):,} tokens")


def speed(root, tasks, rounds):
    files = [path for path in repository_files(root) if grammar_of(path)]
    edited = root / tasks[0]["gold"][0]["path"]
    questions = [task["q"] for task in tasks] * rounds

    def refresh():
        with edited.open("a") as file:
            file.write("\n")
        return once([*GROWMOS, "code", "index"], root)

    bare, cold = side_by_side(
        rounds,
        lambda: once([sys.executable, "-c", BARE_PARSE], root, "\n".join(files).encode()),
        lambda: once([*GROWMOS, "code", "index", "--rebuild"], root),
    )
    floor, refreshed, scoped = side_by_side(
        len(questions),
        lambda: once(FLOOR, root),
        refresh,
        lambda: once([*GROWMOS, "code", "scope", questions.pop()], root),
    )
    for title, cost, base, of in (
        (f"Cold index of {len(files)} files", cold, bare, "a bare parse"),
        ("Refresh after one edit", refreshed, floor, "the floor"),
        ("scope", scoped, floor, "the floor"),
    ):
        print(f"{title}: {cost.seconds:.2f} s, {cost.seconds / base.seconds:.1f}× {of} ({base.seconds:.2f} s)")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("repository", type=Path)
    parser.add_argument("tasks", type=Path)
    parser.add_argument("--rounds", type=int, default=3, help="0 leaves out the timings")
    options = parser.parse_args()
    tasks = [json.loads(line) for line in options.tasks.read_text("utf-8").splitlines()]
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder, "copy")
        shutil.copytree(options.repository, root, symlinks=True, ignore=shutil.ignore_patterns(".growmos"))
        # With vectors half made, the answers would depend on the machine's speed.
        for command in (["init", "--agent", "none"], ["index"]):
            subprocess.run([*GROWMOS, *command], cwd=root, check=True, stdout=subprocess.DEVNULL)
        quality(root, tasks)
        if options.rounds:
            speed(root, tasks, options.rounds)


if __name__ == "__main__":
    main()
