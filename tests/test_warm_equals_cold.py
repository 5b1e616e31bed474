"""Whatever happens to a clone, every read gives with its cache what it gives without one."""

import random
import shutil

import pytest

from growmos.base import dates, stamps
from growmos.delivery.commands import denial
from growmos.graph.graph_use import has_begun_graph
from growmos.health.backlog import backlog
from tests.drift.test_anchors import OTHER, SEND
from tests.support import SOAK

SECRET = "zanzibar"
READS = [
    ("status", "--json"),
    ("context",),
    ("ask", f"Why are retries capped in {SECRET}?"),
    ("ask", "app/mail.py"),
    ("drift", "--json"),
]
# These are compared in turns, to keep the test short.
OTHER_READS = [
    ("prime",),
    ("search", "retries"),
    ("query", "What does Herald call?"),
    ("why", "Herald"),
    ("doctor",),
    ("review", "v1"),
    ("status", "--at", "v1"),
    ("show", "Herald"),
    ("check", "(Herald) --[calls]--> (Kafka)"),
    ("diff", "v1"),
]


class Team:
    """A teammate's repository, and our shallow clone of it. Each public method is something that can happen."""

    def __init__(self, origin, folder, rng, monkeypatch):
        self.origin, self.rng, self.monkeypatch = origin, rng, monkeypatch
        origin.write("app/sms.py", SEND + OTHER)
        origin.write("app/old_mail.py", "def deliver():\n    return 'mail'\n")
        origin.write("docs/a.md", "Herald calls Kafka. See `app/sms.py` and [it](code:app/sms.py::other).")
        origin.write("notes/b.md", "Pilot calls Redis. See `app/gone.py`.")
        origin.commit("Send messages")
        origin.extract("docs/a.md", "Herald calls Kafka")
        origin.run("record", "sms", "Retries wait twice as long", "--files", "app/sms.py::send")
        origin.run("record", "mail", "Mail has no retries", "--files", "app/old_mail.py", "--tier", "tactical")
        origin.run("record", "ops", f"Retries go through {SECRET}", "--forbid-command", "^curl ")
        self.leak = origin.json("log", "--limit", "1")[0]["id"]
        origin.commit("Cap the retries, since the gateway bans us")
        origin.git("mv", "app/old_mail.py", "app/mail.py")
        origin.commit("Shorten a name")
        origin.commit('Revert "Cap the retries"')
        origin.git("tag", "v1")
        self.ours = origin.clone(folder, "--depth=1")

    def _some_code(self):
        return self.rng.choice(sorted(self.ours.root.glob("app/*.py")))

    def _pull(self, how):
        self.origin.commit("Their work")
        self.ours.commit("Our work")
        self.ours.git("pull", "-q", how, "origin", "main")

    def edit(self):
        file = self._some_code()
        file.write_text(file.read_text().replace("return ", "return 1 + "))
        self.ours.write("docs/a.md", f"Herald calls Kafka{self.rng.randrange(100)}. See `app/sms.py`.")

    def rename(self):
        self._some_code().rename(self.ours.root / f"app/moved{self.rng.randrange(10**6)}.py")

    def commit(self):
        self.ours.run("link", "Herald", "calls", f"Service {self.rng.randrange(100)}", "--type-b", "SERVICE")
        self.ours.commit("Cap the retries of mail too")

    def merge(self):
        self.origin.run("record", "ops", f"Retries stop after {self.rng.randrange(10**6)} seconds", "--force")
        self._pull("--no-rebase")

    def redact_and_rebase(self):
        self.origin.run("redact", self.leak)
        self._pull("--rebase")

    def switch_branch(self):
        self.ours.commit("Our work")
        self.ours.git("switch", "-q", "-c", f"branch{self.rng.randrange(10**6)}", "v1")

    def deepen(self):
        self.ours.git("fetch", "-q", "--deepen=1")

    def unshallow(self):
        self.ours.git("fetch", "-q", "--depth=1000")

    def change_settings(self):
        self.ours.run("config", "include", '["notes/*.md"]')
        self.ours.run("next")

    def wait_a_year(self):
        now = dates.now_clock
        self.monkeypatch.setattr(dates, "now_clock", lambda: now() + 365 * 86_400 * 10**6)


def answers(repo, reads):
    found = {read: repo.run(*read, code=None) for read in reads}
    found["hooks"] = backlog(repo.store), has_begun_graph(repo.store), denial(repo.store, "curl x")
    return found


def cold_answers(repo, reads, aside):
    repo.store.cache.rename(aside)
    found = answers(repo, reads)
    shutil.rmtree(repo.store.cache)
    aside.rename(repo.store.cache)
    return found


@pytest.mark.parametrize("seed", range(20) if SOAK else [0])
def test_warm_equals_cold(repo, tmp_path, monkeypatch, seed):
    # Results then rest on stamps too, and not only on the hashes of files that are too new for one.
    monkeypatch.setattr(stamps, "_TICK_NS", 20 * 10**6)
    rng = random.Random(seed)
    team = Team(repo, tmp_path / "ours", rng, monkeypatch)
    steps = [name for name in vars(Team) if not name.startswith("_")]
    rng.shuffle(steps)
    seen = [answers(team.ours, READS + OTHER_READS)]
    assert all(seen[0][read].out for read in READS + OTHER_READS)
    for step, turn in zip(steps, rng.sample(OTHER_READS, len(steps)), strict=True):
        getattr(team, step)()
        reads = READS + OTHER_READS if SOAK else [*READS, turn]
        warm, cold = answers(team.ours, reads), cold_answers(team.ours, reads, tmp_path / "aside")
        for read in warm:
            assert warm[read] == cold[read], (steps, step, read)
        if step == "redact_and_rebase":
            cached = [path for path in team.ours.store.cache.rglob("*") if path.is_file()]
            assert not [path for path in cached if f"through {SECRET}".encode() in path.read_bytes()]
        seen.append(warm)
    assert all(any(later[read] != seen[0][read] for later in seen) for read in READS)
