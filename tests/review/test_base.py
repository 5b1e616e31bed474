"""Which commit a review compares with, and what it says when it cannot read the whole change."""

import re
import shlex
import shutil

import pytest
from blake3 import blake3

from growmos.events.files import file_name


@pytest.fixture
def elsewhere(tmp_path_factory):
    return tmp_path_factory.mktemp("clones")


def add(repo, name, text="text\n"):
    repo.write(name, text)
    return repo.commit(name)


def compared(repo, *base):
    found = repo.json("review", *base)
    return found["base"], found["files"]


@pytest.mark.parametrize("remote", ["upstream", "company"])
def test_a_fork_whose_origin_is_behind(repo, elsewhere, remote):
    repo.commit()
    fork = repo.clone(elsewhere / "fork").clone(elsewhere / "work")
    tip = add(repo, "theirs.txt")
    fork.git("remote", "add", "-f", remote, repo.root)
    if remote == "company":
        fork.git("branch", "-u", "company/main")
    fork.git("switch", "-qc", "topic", f"{remote}/main")
    add(fork, "ours.txt")
    assert compared(fork) == (tip, 1)


@pytest.mark.parametrize("command", ["merge", "rebase"])
def test_the_middle_of_a_merge_or_rebase(repo, command):
    add(repo, "both.txt")
    repo.git("switch", "-qc", "topic")
    add(repo, "both.txt", "ours\n")
    repo.git("switch", "-q", "main")
    repo.write("theirs.txt", "text\n")
    tip = add(repo, "both.txt", "theirs\n")
    repo.git("switch", "-q", "topic")
    assert "CONFLICT" in repo.git(command, "main", check=False)
    assert compared(repo) == compared(repo, "main") == (tip, 1)


def test_githubs_merge_commit_and_merge_queue(repo, monkeypatch):
    start = repo.commit()
    repo.git("switch", "-qc", "topic")
    add(repo, "ours.txt")
    repo.git("switch", "-qc", "release", "main")
    tip = add(repo, "theirs.txt")
    repo.git("merge", "-q", "--no-ff", "-m", "merge", "topic")
    monkeypatch.setenv("GITHUB_EVENT_NAME", "pull_request")
    assert compared(repo) == (start, 2)  # Actions checked out another commit.
    monkeypatch.setenv("GITHUB_SHA", repo.git("rev-parse", "HEAD"))
    assert compared(repo) == (tip, 1)
    monkeypatch.setenv("GITHUB_EVENT_NAME", "merge_group")
    monkeypatch.setenv("GITHUB_REF", f"refs/heads/gh-readonly-queue/release/pr-7-{tip}")
    assert compared(repo) == (tip, 1)


@pytest.mark.parametrize(
    ("options", "trunk", "base"),
    [
        (["--depth=1"], "main", []),
        (["--depth=1", "--origin=hub"], "develop", []),
        (["--depth=1", "--no-single-branch"], "main", []),
        (["--single-branch"], "main", ["main"]),
    ],
)
def test_following_the_hints_finds_the_base(repo, elsewhere, options, trunk, base):
    start = repo.commit()
    repo.git("branch", "-M", trunk)
    repo.git("switch", "-qc", "topic")
    add(repo, "a.txt")
    add(repo, "b.txt")
    repo.git("switch", "-q", trunk)
    clone = repo.clone(elsewhere / "clone", "--branch=topic", *options)
    for _ in range(2):
        for command in re.findall(r"`git ([^`]*)`", clone.run("review", *base, code=None).err):
            clone.git(*shlex.split(command))
    assert compared(clone, *base) == (start, 2)


def test_deleting_the_store_loses_its_events(repo):
    repo.run("record", "tax", "Never round")
    repo.commit()
    repo.git("switch", "-qc", "topic")
    shutil.rmtree(repo.root / ".growmos")
    repo.commit()
    assert "LOG_EVENT_LOST" in repo.run("review", "--fail-on", "broken", code=1).out
    assert not (repo.root / ".growmos").exists()
    assert "growmos init" in repo.refused("review", "HEAD")


def test_unread_events_fail_the_gate_even_if_the_base_has_them(repo):
    repo.commit()
    body = b'{"v":99,"clock":5,"at":null,"by":"x","kind":"future","data":{}}'
    event = blake3(body).hexdigest(20)
    repo.write(f".growmos/events/{file_name(5, [event])}", b'{"id":"%s",%s\n' % (event.encode(), body[1:]))
    for _ in ("new in the change", "in the base"):
        assert "! LOG_NEWER" in repo.run("review").out
        assert "✗ LOG_NEWER" in repo.run("review", "--fail-on", "broken", code=1).out
        repo.commit()
