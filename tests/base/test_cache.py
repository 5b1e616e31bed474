"""A cached result is reused while its inputs are unchanged, and never after."""

import os
import subprocess
import sys
from types import SimpleNamespace

import pytest

from growmos.base import dates, stamps, tracking
from growmos.base.cache import cached
from growmos.events.files import log_names
from growmos.health.backlog import backlog
from growmos.languages import places
from tests.drift.test_anchors import OTHER, SEND, codes


class Counted:
    """A cached result that counts how often it was computed."""

    def __init__(self, repo, compute, name="test"):
        self.repo, self.compute, self.name, self.runs = repo, compute, name, 0

    def _run(self):
        self.runs += 1
        return self.compute()

    def __call__(self, given=None):
        return cached(self.repo.store, self.name, str, self._run, given), self.runs


def text_of(repo, path):
    stamps.note_file(repo.root, path)
    return repo.read(path)


@pytest.mark.parametrize("tick", [0, 10**12], ids=["by its stamp", "by its hash while it is new"])
def test_a_result_is_kept_while_its_file_stays(repo, monkeypatch, tick):
    monkeypatch.setattr(stamps, "_TICK_NS", tick)
    read = Counted(repo, lambda: text_of(repo, "a"))
    repo.write("a", "one")
    assert read() == read() == ("one", 1)
    repo.write("other", "text")
    assert read() == ("one", 1)
    before = (repo.root / "a").stat()
    repo.write("b", "two").replace(repo.root / "a")
    os.utime(repo.root / "a", ns=(before.st_atime_ns, before.st_mtime_ns))
    assert read() == ("two", 2)


def test_the_stamp_does_not_trust_the_creation_time_on_windows(monkeypatch):
    def stamp(saved, created=1):
        return stamps.stamp(SimpleNamespace(st_ino=1, st_size=3, st_mtime_ns=saved, st_ctime_ns=created))

    monkeypatch.setattr(stamps, "sys", SimpleNamespace(platform="win32"))
    assert stamp(5) == stamp(5, created=2) != stamp(6)
    assert stamp(dates.now_clock() * 1000) == ""


def test_each_kind_of_input_is_noticed(repo, monkeypatch):
    read = Counted(repo, lambda: f"{len(log_names(repo.root))} {repo.store.config().include} {dates.today()}")
    changes = [
        lambda: repo.run("journal", "A note"),
        lambda: repo.run("config", "include", '["notes/*.md"]'),
        lambda: monkeypatch.setattr(dates, "now_clock", lambda: 4 * 10**15),
        lambda: monkeypatch.setattr("growmos.base.cache.code_version", lambda: "another release"),
    ]
    read()
    for runs, change in enumerate(changes, 2):
        change()
        assert read()[1] == read()[1] == runs
    assert read("another argument")[1] == len(changes) + 2


def test_a_result_has_the_inputs_of_one_that_it_found_in_the_cache(repo):
    inner = Counted(repo, lambda: text_of(repo, "a"), "inner")
    outer = Counted(repo, lambda: inner()[0].upper(), "outer")
    repo.write("a", "one")
    inner()
    assert outer() == ("ONE", 1) and inner.runs == 1
    repo.write("a", "three")
    assert outer() == ("THREE", 2)


def test_a_result_is_not_kept_if_an_input_changed_under_it_or_is_in_doubt(repo):
    def edited_halfway():
        repo.write("a", "one")
        first = text_of(repo, "a")
        repo.write("a", "three")
        return first + text_of(repo, "a")

    for read in (Counted(repo, edited_halfway), Counted(repo, lambda: tracking.distrust() or "text")):
        assert [read()[1], read()[1]] == [1, 2]


def test_the_rules_for_commands_are_found_without_git_or_duckdb(repo):
    repo.write("app/a.py", SEND)
    repo.run("record", "app", "Retry twice", "--files", "app/gone.py")
    repo.run("record", "app", "Install with pnpm", "--forbid-command", "^npm ", "--files", "app/a.py")
    script = """if True:
        import pathlib, sys
        from growmos.base.store import Store
        from growmos.delivery import commands
        from growmos.graph.graph_use import has_begun_graph
        started = []
        sys.addaudithook(lambda event, details: event == "subprocess.Popen" and started.append(details[1]))
        store = Store(pathlib.Path.cwd())
        assert not commands.denial(store, "ls") and not has_begun_graph(store)
        print("duckdb" in sys.modules, started)"""

    def run():
        return subprocess.run([sys.executable, "-c", script], cwd=repo.root, capture_output=True, text=True).stdout

    assert run().startswith("True")
    repo.write("app/a.py", OTHER)
    repo.commit()
    assert run() == "False []\n"


def test_unchanged_anchors_and_documents_are_not_opened_again(repo, monkeypatch):
    repo.write("app/sms.py", SEND), repo.write("docs/a.md", "Herald calls Kafka")
    repo.extract("docs/a.md", "Herald calls Kafka")
    repo.run("anchor", "Herald", "app/sms.py::send")
    repo.commit()
    repo.run("status"), repo.run("drift")
    repo.run("link", "Herald", "calls", "Redis")
    for opener in ("growmos.languages.places.parse", "growmos.documents.shelf.Document"):
        monkeypatch.setattr(opener, None)
    assert repo.json("status")["pending_sources"] == 0 and codes(repo) == []


def test_a_search_for_lost_code_goes_on_from_the_last_one(repo, monkeypatch):
    repo.write("app/sms.py", SEND + OTHER), repo.write("app/mail.py", OTHER)
    repo.commit()
    repo.run("record", "sms", "Retries", "--files", "app/sms.py::send")
    repo.write("app/sms.py", OTHER), repo.write("app/mail.py", OTHER * 2)
    repo.commit()
    assert codes(repo) == ["ANCHOR_GONE"]
    repo.write("app/new.py", SEND)
    repo.commit()
    parsed, parse = set(), places.parse
    monkeypatch.setattr(places, "parse", lambda path, source: parsed.add(path) or parse(path, source))
    assert codes(repo) == ["ANCHOR_MOVED"] and parsed == {"app/sms.py", "app/new.py"}


def test_the_post_commit_hook_opens_no_graph_after_a_write_that_concerns_no_document(repo, monkeypatch):
    repo.write("docs/a.md", "Herald calls Kafka")
    assert list(backlog(repo.store)) == ["docs/a.md"]
    repo.run("link", "Herald", "calls", "Redis")
    repo.commit()
    with monkeypatch.context() as patch:
        patch.setattr("growmos.projections.snapshots.snapshot", None)
        ran = repo.run("hook", "post-commit")
    assert "1 document to extract" in ran.out + ran.err
    repo.extract("docs/a.md", "Herald calls Kafka")
    assert backlog(repo.store) == {}


def test_large_snapshots_and_unused_results_are_swept(repo):
    cache = repo.store.make_cache()
    for number in range(5):
        with open(cache / f"{number}.duckdb", "wb") as file:
            file.truncate(15_000_000)
    for name in ("old.json", "results/old.json"):
        repo.store.keep(name, 1)
        os.utime(cache / name, (10**9, 10**9))
    (cache / "swept.json").unlink(missing_ok=True)
    repo.run("link", "Herald", "calls", "Redis"), repo.run("show", "Herald")
    assert sum(each.stat().st_size for each in cache.glob("*.duckdb")) < 40_000_000
    assert not list(cache.rglob("old.json"))


def test_status_in_a_fresh_clone_judges_lessons_by_today_and_not_by_the_last_commit(repo, tmp_path, monkeypatch):
    repo.run("record", "ops", "The gateway is slow this week", "--tier", "observational")
    repo.commit()
    monkeypatch.setattr(dates, "now_clock", lambda: 4 * 10**15)
    assert repo.clone(tmp_path / "fresh").json("status")["domains"][0]["stale"] == 1
