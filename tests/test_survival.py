"""Real git and real processes: branches, crashes and many writers at once."""

import gc
import json
import random
import shutil
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from growmos.graph.journal import add_entry
from growmos.projections.digest import state_digest
from growmos.projections.snapshots import snapshot
from tests.support import GROWMOS, SOAK, Repo


def test_many_writers_beside_readers_lose_nothing(repo):
    writes = 100 if SOAK else 2

    def write(writer):
        return [repo.spawn("link", f"W{writer}", "wrote", f"N{writer}-{n}", "--json") for n in range(writes)]

    def read(*command):
        results = [repo.spawn(*command)]
        while not all(writer.done() for writer in writers):
            results.append(repo.spawn(*command))
        return results

    with ThreadPoolExecutor(10) as pool:
        writers = [pool.submit(write, writer) for writer in range(8)]
        readers = [pool.submit(read, "query", "W1"), pool.submit(read, "replay")]
        everything = [result for task in writers + readers for result in task.result()]
    assert [result.stderr for result in everything if result.returncode] == []
    acknowledged = {json.loads(result.stdout)["id"] for result in everything[: 8 * writes]}
    assert acknowledged == {edge for (edge,) in repo.sql("SELECT id FROM relations")}
    assert len(acknowledged) == 8 * writes and repo.json("verify")["ok"]


def test_a_kill_at_any_moment_leaves_each_write_whole_or_absent(repo):
    rng, rows = random.Random(1), 300

    def command(number):
        if number % 3 == 1:
            repo.write("t.csv", "source,predicate,target\n" + "".join(f"I{number},has,{n}\n" for n in range(rows)))
        return [
            ["link", f"L{number}", "has", "X", "--type-a", f"T{number}"],
            ["import", "triples", "t.csv"],
            ["replay"],
        ][number % 3]

    acknowledged, took, kills, number = set(), {}, 0, 0
    while kills < (200 if SOAK else 9):
        started = time.monotonic()
        child = subprocess.Popen(
            [*GROWMOS, *command(number)], cwd=repo.root, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
        )
        try:
            # One in four of each kind runs to its end, which tells how long there is to aim at.
            child.wait(None if number % 12 < 3 else took[number % 3] * rng.uniform(0.3, 1.05))
            took[number % 3] = time.monotonic() - started
            assert child.returncode == 0
        except subprocess.TimeoutExpired:
            child.kill()
            kills += 1
        if "✓" in child.communicate()[0].decode() and number % 3 < 2:
            acknowledged.add(f"{'LI'[number % 3]}{number}")
        number += 1
    degrees = dict(repo.sql("SELECT name, degree FROM entities WHERE name SIMILAR TO '[LI][0-9]+'"))
    assert acknowledged <= degrees.keys()
    assert all(degree == (rows if name[0] == "I" else 1) for name, degree in degrees.items())
    new_types = {type_[1:] for type_ in repo.json("schema")["entity_types"] if type_[1:].isdigit()}
    assert new_types == {name[1:] for name in degrees if name[0] == "L"}
    assert repo.json("verify")["ok"]


def test_a_random_walk_through_git_never_conflicts(repo, tmp_path):
    rng = random.Random(7)
    for branch in ("one", "two", "side"):
        repo.git("branch", branch)
    repo.git("worktree", "add", "-q", tmp_path / "linked", "side")
    linked, digests, revisits = Repo(tmp_path / "linked"), {}, 0
    for step in range(500 if SOAK else 14):
        here = rng.choice([repo, repo, linked])
        if here is repo:
            repo.git("checkout", "-q", rng.choice(["main", "one", "two"]))
        other, (a, b) = rng.choice(["main", "one", "two", "side"]), rng.sample("ABCDEFG", 2)
        write = rng.choice(
            [["link", a, "p", b, "--source", step], ["merge", a, b], ["unlink", a, "p", b], ["split", a], []]
        )
        here.run(*write, code=None) if write else add_entry(here.store, "note")
        action = rng.choice(["merge", "rebase", "squash", "cherry-pick", "stash", "reset"])
        moves = {
            "merge": [["merge", "--no-edit", other]],
            "rebase": [["rebase", other]],
            "squash": [["merge", "--squash", other]],
            "cherry-pick": [["cherry-pick", "--no-commit", here.git("rev-list", "-1", "--no-merges", other)]],
            "stash": [["stash", "-u"], ["merge", "--no-edit", other], ["stash", "pop"]],
            "reset": [["reset", "--hard", rng.choice(["HEAD~1", other])]],
        }[action]
        here.commit()
        if action == "stash":
            add_entry(here.store, "not committed yet")
        for move in moves:
            here.git(*move)
            assert here.git("ls-files", "--unmerged") == ""
        here.commit()
        for place in (repo, linked):
            graph = snapshot(place.store)
            events, digest = frozenset(graph.column("SELECT id FROM log")), state_digest(graph)
            revisits += events in digests
            assert digests.setdefault(events, digest) == digest
    for branch in ("main", "one", "two"):
        linked.git("merge", "--no-edit", branch)
    for branch in ("two", "one", "main", "side"):
        repo.git("merge", "--no-edit", branch)
    assert revisits and repo.digest() == linked.digest()


def test_a_retraction_survives_a_merge_with_an_older_clone(repo, tmp_path):
    repo.run("link", "A", "calls", "B")
    repo.commit()
    older = repo.clone(tmp_path / "older")
    repo.run("unlink", "A", "calls", "B")
    older.run("link", "A", "calls", "C")
    heads = [each.commit() for each in (repo, older)]
    for each, other, head in ((repo, older, heads[1]), (older, repo, heads[0])):
        each.git("fetch", "-q", other.root)
        each.git("merge", "--no-edit", head)
        assert each.facts() == {"A calls C": 1}


def test_opposite_merges_on_two_branches_end_in_one_entity(repo):
    repo.run("link", "A", "calls", "X")
    repo.run("link", "B", "calls", "Y")
    repo.commit()
    for branch, pair in (("one", "AB"), ("two", "BA")):
        repo.git("checkout", "-q", "-b", branch, "main")
        repo.run("merge", *pair)
        repo.commit()
    repo.git("merge", "--no-edit", "one")
    assert set(repo.facts()) == {"B calls X", "B calls Y"}


def test_the_graph_follows_checkouts_and_stashes(repo):
    repo.run("link", "A", "calls", "B")
    first = repo.commit()
    repo.run("link", "A", "calls", "C")
    assert len(repo.facts()) == 2
    repo.git("stash", "-u")
    assert len(repo.facts()) == 1
    repo.git("stash", "pop")
    repo.commit()
    repo.git("checkout", "-q", first)
    assert repo.facts() == {"A calls B": 1}


@pytest.mark.parametrize("kept", [0, 100, 20_000, 600_000])
def test_a_damaged_snapshot_is_rebuilt_without_a_word(tidewater, kept):
    expected = tidewater.run("query", "Who owns Herald?")
    for write in ([], ["journal", "to be caught up with"]):
        gc.collect()  # Closes the snapshots of earlier runs, which Windows would not let us write to.
        for path in tidewater.root.glob(".growmos/cache/*.duckdb"):
            path.write_bytes(path.read_bytes()[:kept])
        if write:
            tidewater.run(*write)
        assert tidewater.run("query", "Who owns Herald?") == expected


def test_reads_work_without_a_cache_and_change_nothing(tidewater):
    shutil.rmtree(tidewater.root / ".growmos/cache")
    tidewater.write(".growmos/cache", "a file where the folder should be")
    assert "Team Kestrel" in tidewater.run("query", "Who owns Herald?").out
    (tidewater.root / ".growmos/cache").unlink()
    for read in [
        "status",
        "query Herald",
        "show Herald",
        "export",
        "log",
        "why Herald",
        "diff v1",
        "verify",
        "compact",
    ]:
        tidewater.run(*read.split())
    assert tidewater.git("status", "--porcelain") == ""


@pytest.mark.parametrize("command", [["journal", "x" * 2000], ["link", "A", "p", "B", "--source", "x" * 400]])
def test_a_full_disk_is_an_error(repo, command):
    resource = pytest.importorskip("resource")
    before = repo.event_files()
    done = repo.spawn(*command, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (500, 500)))
    assert (done.returncode, done.stdout, repo.event_files()) == (1, "", before)
    assert done.stderr.startswith("error: ") and "space" in done.stderr
