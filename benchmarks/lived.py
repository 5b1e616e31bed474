"""Times a store that has lived: 3,000 commits, 2,000 extracted documents, 5,000 lessons, 400 anchors, 400 corrections.

Usage: python -m benchmarks.lived [--scale 0.1] [--build FOLDER [--squashed]] [--keep FOLDER].
docs/performance.md has the method.
"""

import argparse
import itertools
import json
import random
import shutil
import subprocess
import tempfile
import time
from functools import partial
from pathlib import Path

from benchmarks import stores
from benchmarks.timing import FLOOR, once, side_by_side
from growmos.base import dates
from growmos.base.store import Store
from growmos.events import envelope, kinds
from growmos.events.files import EVENTS_PATH, file_name
from growmos.events.ids import edge_id, entity_id
from growmos.formats import blocks
from growmos.graph.anchors.anchoring import anchoring
from growmos.languages.places import Place, SourceFile
from growmos.projections.snapshots import snapshot
from growmos.setup.settings import create_store

COMMITS = 3000
WRITES = {"document": 2000, "lesson": 5000, "anchor": 400, "correction": 400}
MODULES, FUNCTIONS, DOMAINS = 400, 12, 30
DAYS = 700
# The shares of anchors whose code is later edited, and later renamed.
EDITED, RENAMED = 0.08, 0.02
WORDS = """cache queue worker retry schema index lock token session request reply socket buffer batch shard replica
deadline backoff migration cursor payload header route handler pool thread timer budget ledger invoice account tenant
quota region bucket upload stream checksum manifest release branch build deploy rollback metric alert trace""".split()  # noqa: SIM905
# A store that is kept must meet no name, lesson or session of an earlier run.
FRESH = itertools.count(time.time_ns() // 10**6)


class Life:
    """Writes each commit to `git fast-import`. Each edits a function and brings some writes, a file of the log each."""

    def __init__(self, importer, scale, squashed):
        self.importer, self.scale, self.squashed = importer, scale, squashed
        self.rng = random.Random(3)
        self.entities = stores.entities(int(18_000 * scale))
        self.modules = {
            f"src/{WORDS[number % 20]}/{self.word()}_{number}.py": [self.function() for _ in range(FUNCTIONS)]
            for number in range(int(MODULES * scale))
        }
        self.paths = list(self.modules)
        self.changes = {path: self.source(path) for path in self.paths}
        self.changes["README.md"] = b"# Ledger\n\nLedger is a service that keeps the accounts of many tenants.\n"
        self.head, self.clock = "", 0
        self.lessons, self.extractions, self.anchored, self.doomed = [], [], set(), []

    def word(self):
        return self.rng.choice(WORDS)

    def phrase(self, words):
        return " ".join(self.rng.choices(WORDS, k=words))

    def function(self, name=None):
        steps = (f"    {self.word()} = {self.word()}.{self.word()}({self.rng.randrange(1000)})\n" for _ in range(6))
        name = name or f"{self.word()}_{self.word()}_{self.rng.randrange(10**4)}"
        return name, f"({self.word()}):\n{''.join(steps)}    return {self.word()}\n"

    def source(self, path):
        return "\n\n".join(f"def {name}{body}" for name, body in self.modules[path]).encode()

    def write(self, *drafts):
        at = dates.stamp(self.clock)
        lines = [envelope.encode(data, self.clock + order, at, "Benchmark") for order, data in enumerate(drafts)]
        ids = list(map(envelope.id_of, lines))
        self.changes[f"{EVENTS_PATH}/{file_name(self.clock, ids)}"] = b"\n".join(lines) + b"\n"
        self.clock += 10**6
        return ids[0]

    def document(self):
        ref = f"docs/{self.word()}/{self.word()}-{len(self.extractions)}.md"
        named = dict.fromkeys(self.entities[int(len(self.entities) * self.rng.random() ** 2)] for _ in range(9))
        mentions = [kinds.Mention(entity_id(type_, name), name, self.phrase(9)) for name, type_ in named]
        lines, claims = [f"# {self.phrase(3).title()}", ""], []
        for number, (tail, head) in enumerate(itertools.pairwise(mentions)):
            predicate = self.rng.choice(stores.PREDICATES)
            lines += [f"## {self.phrase(2).title()}", ""] * (number % 3 == 2)
            quote = f"{tail.name} {predicate} {head.name}"
            claims.append(kinds.Claim(tail.id, predicate, head.id, quote=quote, line=len(lines) + 1))
            code = f" See `{self.rng.choice(self.paths)}`." * (number % 4 == 0)
            lines += [f"{quote}, so that the {self.phrase(20)}.{code}", ""]
        text = "\n".join(lines)
        self.changes[ref], cut = text.encode(), blocks.split(text)
        read = {"blocks": [each.hash for each in cut], "sections": list(dict.fromkeys(each.section for each in cut))}
        event = self.write(
            kinds.Extraction(ref, mentions, claims, document=blocks.text_hash(text), prompt="benchmark", **read),
            kinds.Resolution([each.id for each in mentions]),
        )
        self.extractions.append((event, mentions, claims))

    def lesson(self):
        key = "m_" + self.rng.randbytes(5).hex()
        fields = {
            "domain": WORDS[self.rng.randrange(DOMAINS)],
            "type": "convention",
            "content": f"Keep the {self.phrase(8)} apart from the {self.phrase(8)}",
            "tier": self.rng.choice(["foundational", "tactical", "observational"]),
            "files": self.rng.sample(self.paths, self.rng.randint(1, 2)),
            "evidence": {"commit": self.seen_commit()},
        }
        self.write(kinds.Record(key, fields))
        self.lessons.append((key, fields["files"][0]))

    def seen_commit(self):
        """The writer's HEAD. After a squash merge, no clone has it."""
        lost = self.rng.randbytes(20).hex()
        return lost if self.squashed else self.head

    def anchor(self):
        key, path = self.lessons[-1]
        number, file = self.rng.randrange(FUNCTIONS), SourceFile(path, self.source(path))
        place = Place(path, file, file.symbols[self.modules[path][number][0]])
        self.write(anchoring(key, place, self.seen_commit()))
        self.anchored.add((path, number))
        if (lot := self.rng.random()) < EDITED + RENAMED:
            self.doomed.append((path, number, lot < RENAMED))

    def correction(self):
        event, mentions, claims = self.rng.choice(self.extractions)
        if (lot := self.rng.random()) < 0.5:
            edge = edge_id(claims[0].source, claims[0].predicate, claims[0].target)
            self.write(kinds.Unlink(edge, [f"{event}:0"], reason=self.phrase(5)))
        elif lot < 0.9:
            self.write(kinds.Merge(mentions[-1].id, mentions[-2].id, mentions[-2].name, self.phrase(5)))
        else:
            self.write(kinds.Undo([self.write(kinds.Journal(self.phrase(12)))]))

    def edit(self):
        path, number, is_renamed = self.rng.choice(self.paths), self.rng.randrange(FUNCTIONS), False
        if self.doomed and self.rng.random() < 0.05:
            path, number, is_renamed = self.doomed.pop(0)
        elif (path, number) in self.anchored:
            return
        name, body = self.modules[path][number]
        self.modules[path][number] = (f"{name}_now", body) if is_renamed else self.function(name)
        self.changes[path] = self.source(path)

    def commit(self, number):
        message, who = self.phrase(6).encode(), b"Benchmark <benchmark@example.com> %d +0000" % (self.clock // 10**6)
        parts = [b"commit refs/heads/main\nmark :%d\ncommitter %s\n" % (number, who)]
        parts.append(b"data %d\n%s\n" % (len(message), message))
        for path, content in self.changes.items():
            parts.append(b"M 100644 inline %s\ndata %d\n%s\n" % (path.encode(), len(content), content))
        self.importer.stdin.write(b"".join(parts) + b"\nget-mark :%d\n" % number)
        self.importer.stdin.flush()
        self.head, self.changes = self.importer.stdout.readline().decode().strip(), {}

    def live(self):
        commits, day = int(COMMITS * self.scale), 86_400 * 10**6
        # It ends yesterday, since shelf lives are counted back from today.
        start = (dates.now_clock() // day - DAYS - 1) * day
        for number in range(commits):
            self.clock = start + DAYS * day * number // commits
            if number:
                self.edit()
            for kind, total in WRITES.items():
                for _ in range(total * number // COMMITS - total * max(number - 1, 0) // COMMITS):
                    getattr(self, kind)()
            self.commit(number + 1)


def build(root, scale=1.0, *, squashed=False):
    root.mkdir(parents=True)
    stores.git(root, "init", "--initial-branch", "main")
    create_store(root)
    command = ["git", "fast-import", "--quiet"]
    with subprocess.Popen(command, cwd=root, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as importer:
        life = Life(importer, scale, squashed)
        life.live()
    stores.git(root, "checkout", "main", "--", ".")
    stores.commit(root)


def megabytes(folder, *left_out):
    files = (path for path in folder.rglob("*") if path.relative_to(folder).parts[0] not in left_out)
    return sum(path.stat().st_size for path in files if path.is_file()) / 10**6


def measure(folder, scale):
    """Rows of (work, its cost, the floor)."""
    root, squashed, clone = folder / "lived", folder / "squashed", folder / "clone"
    for where in (root, squashed):
        if not where.exists():
            build(where, scale, squashed=where == squashed)
    shutil.rmtree(clone, ignore_errors=True)
    graph = snapshot(Store(root))
    entities = iter(graph.column("SELECT id FROM entities WHERE degree > 0 ORDER BY random() LIMIT 100"))
    path = graph.value("SELECT files[1] FROM records WHERE len(files) > 0 ORDER BY recorded, id LIMIT 1")
    graph.close()

    def run(*arguments, where=root):
        said = {"session_id": str(next(FRESH)), "tool_input": {"file_path": path}}
        filled = [each.format(new=next(FRESH), name="{name}" in each and next(entities)) for each in arguments]
        return once([stores.GROWMOS, *filled], where, json.dumps(said).encode() * (arguments[0] == "hook"))

    def row(label, *arguments, where=root, before=lambda: None, rounds=3):
        timed = partial(run, *arguments, where=where)
        return label, *side_by_side(rounds, lambda: (before(), timed())[1], partial(once, FLOOR, folder))

    def write():
        run("link", "{name}", "calls", "New {new}", "--type-b", "SERVICE")

    stores.git(folder, "clone", "--quiet", str(root), str(clone))
    yield row("`status` in a fresh clone", "status", where=clone, rounds=1)
    for where, note in ((root, ""), (squashed, ", after squash merges")):
        run("status", where=where)
        for command in ("next", "drift", "doctor"):
            run(command, where=where)
            yield row(f"`{command}`{note}", command, where=where)
    yield row("`status`, after a write", "status", before=write)
    yield row("`hook post-commit`, after a write", "hook", "post-commit", before=lambda: (write(), stores.commit(root)))
    run("status")
    yield row("a correction (`rename`)", "rename", "{name}", "Renamed {new}")
    run("view", "--no-open")
    yield row("`view` again, after one more commit", "view", "--no-open", before=lambda: (write(), stores.commit(root)))
    for label, *arguments in (
        ("`prime --files`", "prime", "--files", path),
        ("`ask`", "ask", "Why is the ledger kept apart from the invoice queue?"),
        ("`hook session-start`", "hook", "session-start"),
        ("`hook read`", "hook", "read"),
        ("`hook stop`", "hook", "stop"),
        ("`record`", "record", "cache", "Lesson {new}", "--files", path),
    ):
        run(*arguments)
        yield row(label, *arguments)


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("--scale", type=float, default=1.0)
    parser.add_argument("--build", type=Path, help="only build the store, here")
    parser.add_argument("--squashed", action="store_true")
    parser.add_argument("--keep", type=Path, help="keep the stores in this folder, and use those that are there")
    options = parser.parse_args()
    if options.build:
        build(options.build, options.scale, squashed=options.squashed)
        raise SystemExit
    print("| Work | Seconds | Floors |\n|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        folder = options.keep.resolve() if options.keep else Path(scratch)
        for label, cost, floor in measure(folder, options.scale):
            print(f"| {label} | {cost.seconds:.2f} | {cost.seconds / floor.seconds:.1f} |", flush=True)
        kept = folder / "lived/.growmos"
        sizes = megabytes(kept / "cache", "index"), megabytes(kept / "events")
        print("\nThe cache, the index aside, is {:.0f} MB for a log of {:.0f} MB.".format(*sizes))
