"""A real git repository with a store, and the command line to drive it."""

import contextlib
import io
import json
import os
import shlex
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from unittest import mock

import pytest

from growmos.base.store import Store
from growmos.cli import main

PROJECT = Path(__file__).parent.parent
FIXTURES = PROJECT / "tests/fixtures"
TIDEWATER = PROJECT / "examples/tidewater"
GROWMOS = [sys.executable, "-m", "growmos"]
# `make soak` runs the tests of concurrency, crashes, git and fuzzing at full size.
SOAK = bool(os.environ.get("SOAK"))
AWKWARD_NAMES = [
    'He said "hi" \\ it\'s',
    "two\nlines",
    "</script><b>x</b>",
    "<!--<script>",
    "=1+1",
    "\x1b[31mred\x1b[0m",
    "清关网关",
    "a|b, c; `d` {e} [f] $g #h; &amp;",
]


def with_real_data(ours, real):
    """Test parameters: our own sample, and also a folder of other people's data if `GROWMOS_TEST_DATA` holds it.

    Each is a folder's name and then what the test expects of it. Ours is in `tests/fixtures`.
    """
    samples = [pytest.param(FIXTURES / ours[0], *ours[1:], id="ours")]
    folder = os.environ.get("GROWMOS_TEST_DATA")
    if folder and Path(folder, real[0]).exists():
        samples.append(pytest.param(Path(folder, real[0]).resolve(), *real[1:], id="real"))
    return samples


@dataclass
class Ran:
    code: int
    out: str
    err: str


class Repo:
    def __init__(self, root):
        self.root = Path(root)

    @classmethod
    def create(cls, root, *init):
        repo = cls(root)
        repo.root.mkdir(parents=True, exist_ok=True)
        repo.git("init", "-q", "-b", "main")
        if init:
            repo.run(*init)
        return repo

    @property
    def store(self):
        return Store(self.root)

    def run(self, *arguments, stdin="", code=0):
        """Run the command line in this process. `spawn` runs it in its own."""
        out, err = io.StringIO(), io.StringIO()
        fed = io.TextIOWrapper(io.BytesIO(stdin if isinstance(stdin, bytes) else stdin.encode()))
        with (
            contextlib.chdir(self.root),
            mock.patch.multiple(sys, argv=["growmos", *map(str, arguments)], stdin=fed, stdout=out, stderr=err),
            # A hook that runs out of time ends its process, which here is the test run's.
            mock.patch("growmos.agents.hooks.DEADLINE_SECONDS", 600),
            pytest.raises(SystemExit) as stopped,
        ):
            main()
        ran = Ran(stopped.value.code, out.getvalue(), err.getvalue())
        assert code is None or ran.code == code, ran
        return ran

    def spawn(self, *arguments, **options):
        return subprocess.run([*GROWMOS, *arguments], cwd=self.root, capture_output=True, encoding="utf-8", **options)

    def json(self, *arguments, **options):
        return json.loads(self.run(*arguments, "--json", **options).out)

    def refused(self, *arguments, **options):
        """The error text of a command that fails and writes nothing."""
        before = self.event_files()
        ran = self.run(*arguments, code=1, **options)
        assert self.event_files() == before
        assert "error: " in ran.err and "hint: " in ran.err, ran
        return ran.err

    def git(self, *arguments, check=True):
        done = subprocess.run(["git", *map(str, arguments)], cwd=self.root, capture_output=True, encoding="utf-8")
        assert not check or done.returncode == 0, done.stdout + done.stderr
        return done.stdout.strip()

    def commit(self, message="work"):
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", message)
        return self.git("rev-parse", "HEAD")

    def clone(self, path, *options):
        self.git("clone", "-q", *options, self.root.as_uri(), path)
        return Repo(path)

    def write(self, path, content):
        file = self.root / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content if isinstance(content, bytes) else content.encode())
        return file

    def read(self, path):
        return (self.root / path).read_bytes().decode()

    def edit(self, path, old, new):
        assert old in self.read(path)
        self.write(path, self.read(path).replace(old, new))

    def event_files(self):
        return sorted(self.root.glob(".growmos/events/*/*.jsonl"))

    def last_write(self):
        return self.root / ".growmos/events" / self.json("log", "--limit", "1")[0]["file"]

    def sql(self, query, *options):
        return [tuple(row.values()) for row in self.json("sql", query, *options)]

    def facts(self, *options):
        """Each edge as "source predicate target", with its confidence."""
        query = """SELECT concat_ws(' ', a.name, predicate, b.name), confidence
            FROM relations JOIN entities a ON a.id = source JOIN entities b ON b.id = target"""
        return dict(self.sql(query, *options))

    def digest(self):
        return self.json("verify")["digest"]

    def answer(self, packet, value, code=0):
        """Run a packet's own apply command."""
        self.write(packet["meta"]["out_file"], json.dumps(value))
        return self.run(*shlex.split(packet["meta"]["apply"])[1:], code=code)

    def extract(self, source, *sentences, options=()):
        return self.run("apply", "extraction", "-", "--source", source, *options, stdin=json.dumps(reading(*sentences)))


def reading(*sentences):
    """The extraction of sentences such as "Herald calls Kafka"."""
    triples = [sentence.split() for sentence in sentences]
    names = dict.fromkeys(name for a, _, b in triples for name in (a, b))
    return {
        "entities": [{"name": name, "type": "SERVICE", "description": f"About {name}."} for name in names],
        "relations": [{"source": a, "predicate": p, "target": b, "quote": f"{a} {p} {b}"} for a, p, b in triples],
    }
