"""Waiting for another process that has the index."""

import sqlite3
from contextlib import closing

import pytest

from growmos.base import index_files


@pytest.fixture
def rival(repo, monkeypatch):
    """Another connection to an index that is out of date."""
    monkeypatch.setattr(index_files, "_QUIET_SECONDS", 0.01)
    repo.run("ask", "otter")
    repo.write("a.md", "otter")
    (file,) = repo.store.cache.glob("index/files-*.sqlite")
    with closing(sqlite3.connect(file, isolation_level=None)) as db:
        yield db


@pytest.mark.parametrize("lock", ["BEGIN", "BEGIN IMMEDIATE", "BEGIN EXCLUSIVE"])
def test_a_command_says_that_it_waits_and_then_goes_on(repo, rival, lock, monkeypatch):
    rival.execute(lock)
    rival.execute("SELECT * FROM sources").fetchall()
    notices = []

    def release(notice):
        notices.append(notice)
        rival.execute("ROLLBACK")

    monkeypatch.setattr(index_files, "print_warning", release)
    assert "a.md:1" in repo.run("ask", "otter").out
    assert len(notices) == 1 and "for another growmos process" in notices[0]


def test_it_answers_from_memory_if_the_other_never_lets_go(repo, rival, monkeypatch):
    monkeypatch.setattr(index_files, "_LOCK_SECONDS", 0.02)
    rival.execute("BEGIN EXCLUSIVE")
    ran = repo.run("ask", "otter")
    assert "a.md:1" in ran.out and "waiting" in ran.err
