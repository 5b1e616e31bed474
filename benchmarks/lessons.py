"""Records beside mulch: what `prime --files` holds from a real store, and the time of three commands at 10,000."""

import hashlib
import itertools
import json
import os
import random
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import yaml

from benchmarks.stores import GROWMOS, SYLLABLES, WORK, commit, git
from benchmarks.timing import once, side_by_side

STORE = Path(os.environ.get("GROWMOS_TEST_DATA", "."), "stores/mulch")
RECORDS, ROUNDS, BUDGET = 10_000, 9, 4000


def peer():
    """The command of mulch, with the bun that runs it on the PATH."""
    home = WORK / "mulch"
    tools = home / "node_modules/.bin"
    if not (tools / "mulch").exists():
        home.mkdir(parents=True, exist_ok=True)
        subprocess.run(["npm", "install", "--prefix", home, "@os-eco/mulch-cli@0.10.7", "bun"], check=True)
    os.environ["PATH"] = f"{tools}{os.pathsep}{os.environ['PATH']}"
    return str(tools / "mulch")


def output(root, *command):
    return subprocess.run(command, cwd=root, check=True, capture_output=True, text=True).stdout


def pair(folder, settings, lines):
    """A repository for each tool, with the same records. No shell hook comes along."""
    ours, theirs = folder / "ours", folder / "theirs"
    for root in (ours, theirs / ".mulch/expertise"):
        root.mkdir(parents=True)
    (theirs / ".mulch/mulch.config.yaml").write_text(yaml.safe_dump({k: settings[k] for k in settings if k != "hooks"}))
    for domain, text in lines.items():
        (theirs / f".mulch/expertise/{domain}.jsonl").write_text(text, encoding="utf-8")
    for root in (ours, theirs):
        git(root, "init")
    output(ours, GROWMOS, "init", "--agent", "none")
    output(ours, GROWMOS, "import", "mulch", theirs)
    for root in (ours, theirs):
        commit(root)
    return ours, theirs


def is_anchored(row, files):
    """Worked out from mulch's own rows, so that neither tool marks its own work."""
    named = any(f"/{a}".endswith(f"/{b}") or b.endswith(f"/{a}") for a in files for b in row.get("files", []))
    return named or any(path.startswith(f"{folder}/") for path in files for folder in row.get("dir_anchors", []))


def coverage(folder, mulch):
    lines = {path.stem: path.read_text(encoding="utf-8") for path in sorted(STORE.glob("expertise/*.jsonl"))}
    ours, theirs = pair(folder, yaml.safe_load((STORE / "mulch.config.yaml").read_text()), lines)
    rows = [json.loads(line) for text in lines.values() for line in text.split("\n") if line.strip()]
    paths, rng = sorted({path for row in rows for path in row.get("files", []) if "," not in path}), random.Random(6)
    print("set  files  anchored  growmos  left out yet fits  mulch  mulch, no limit  tokens: growmos  mulch")
    for number in range(1, 11):
        files = rng.sample(paths, rng.randint(1, 5))
        wanted = {row["id"] for row in rows if is_anchored(row, files)}
        ask = [GROWMOS, "prime", "--files", ",".join(files), "--budget"]
        primed, whole = (output(ours, *ask, str(budget)) for budget in (BUDGET, 10**8))
        peers, unlimited = (
            output(theirs, mulch, "prime", "--files", *files, *limit)
            for limit in (["--budget", str(BUDGET)], ["--no-limit"])
        )
        held, peer_held, peer_all = ({key for key in wanted if key in text} for text in (primed, peers, unlimited))
        # A missing record fits if there is room for it once all that is not anchored makes way.
        cost = {found[1]: len(found[0]) / 4 + 1 for found in re.finditer(r"(?m)^- .*  \[(mx-\w+);.*$", whole)}
        frame = sum(len(line) / 4 + 1 for line in primed.splitlines() if not line.startswith("- "))
        room = BUDGET - frame - sum(cost[key] for key in held)
        missed = sum(cost.get(key, 0) <= room for key in wanted - held)
        print(
            f"{number:3}{len(files):7}{len(wanted):10}{len(held):9}{missed:19}{len(peer_held):7}{len(peer_all):17}"
            f"{len(primed) // 4:17}{len(peers) // 4:7}"
        )


def speed(folder, mulch):
    rng = random.Random(6)
    words = ["".join(rng.choices(SYLLABLES, k=3)) for _ in range(5000)]
    lines = {f"domain{number}": "" for number in range(10)}
    for number in range(RECORDS):
        name = f"{rng.choice(words)} {number}"
        row = {
            "id": "mx-" + hashlib.sha256(f"pattern:{name}".encode()).hexdigest()[:8],
            "type": "pattern",
            "name": name,
            "description": " ".join(rng.choices(words, k=25)),
            "files": [f"src/part{rng.randrange(500)}.py"],
            "classification": rng.choice(["foundational", "tactical", "observational"]),
            "recorded_at": f"2026-{rng.randint(1, 12):02}-{rng.randint(1, 28):02}T00:00:00.000Z",
        }
        lines[f"domain{number % 10}"] += json.dumps(row) + "\n"
    settings = yaml.safe_load("""
        version: "1"
        governance: {max_entries: 100000, warn_entries: 100000, hard_limit: 100000}
        classification_defaults: {shelf_life: {tactical: 14, observational: 30}}""")
    ours, theirs = pair(folder, settings | {"domains": {name: {} for name in lines}}, lines)
    count = itertools.count()
    commands = {
        "prime --files": lambda: ["prime", "--files", "src/part7.py"],
        "prime DOMAIN": lambda: ["prime", "domain3"],
        "prime": lambda: ["prime"],
        "search": lambda: ["search", words[7]],
        # Last and back to back, so that each pays for catching up with the one before.
        "record": lambda: [
            "record",
            "domain3",
            f"{' '.join(rng.sample(words, 12))} {next(count)}",
            "--type=convention",
        ],
    }
    print(f"\n{RECORDS:,} records, median of {ROUNDS}")
    for label, arguments in commands.items():
        runs = [
            lambda tool=tool, root=root, arguments=arguments: once([tool, *arguments()], root)
            for tool, root in ((GROWMOS, ours), (mulch, theirs))
        ]
        side_by_side(1, *runs)  # Warms both tools' caches.
        own, other = side_by_side(ROUNDS, *runs)
        print(f"{label:14} growmos {own.seconds:.2f} s   mulch {other.seconds:.2f} s", flush=True)


if __name__ == "__main__":
    if not (shutil.which("npm") and STORE.exists()):
        sys.exit("needs npm, and stores/mulch under GROWMOS_TEST_DATA")
    with tempfile.TemporaryDirectory() as temporary:
        coverage(Path(temporary, "real"), peer())
        speed(Path(temporary, "large"), peer())
