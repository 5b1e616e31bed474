"""The table of commits follows whatever happens to a clone, and asks git about each commit once."""

import subprocess

import pytest

from growmos.base import diffs, git
from growmos.commits.history import History
from growmos.commits.log import Change

TEXT = "".join(f"line {number}\n" for number in range(20))


@pytest.fixture
def project(repo):
    repo.write("a.txt", TEXT)
    repo.commit("Add\n\nThe reason")
    repo.git("mv", "a.txt", "b.txt")
    repo.commit("Move")
    repo.edit("b.txt", "line 3\n", "fixed\n")
    repo.commit("Fix")
    return repo


def subjects(repo):
    return [commit.subject for commit in History(repo.store).recent(10)]


def changes(repo):
    return [commit.files for commit in History(repo.store).recent(3, files=True)]


def test_messages_renames_and_lines(project):
    history = History(project.store)
    fix, move, add = history.recent(3, files=True)
    assert (add.body, move.files) == ("The reason", (Change("R", "b.txt", "a.txt"),))
    assert history.touching("a.txt", history.ids(10)) == [move, add]
    assert history.hunks([fix.id]) == {fix.id: [diffs.Hunk("b.txt", 4, ["line 3"], ["fixed"])]}


def test_only_new_commits_are_read(project, monkeypatch):
    changes(project)
    project.write("c.txt", "text")
    new = project.commit("More")
    asked, run = [], git.run

    def spy(root, *arguments, stdin=b""):
        asked.extend(stdin.decode().split())
        return run(root, *arguments, stdin=stdin)

    monkeypatch.setattr(git, "run", spy)
    assert changes(project)[0] == (Change("A", "c.txt"),) and asked == [new]


def test_rewritten_history_and_other_branches(project):
    assert subjects(project) == ["Fix", "Move", "Add", "init"]
    project.git("commit", "--amend", "-m", "Mend")
    assert subjects(project) == ["Mend", "Move", "Add", "init"]
    project.git("switch", "-c", "side", "HEAD~2")
    project.git("pack-refs", "--all")
    assert subjects(project) == ["Add", "init"]


def test_deepening_corrects_the_commit_at_the_boundary(project, tmp_path):
    clone = project.clone(tmp_path / "shallow", "--depth=1")
    assert Change("A", "b.txt") in changes(clone)[0]
    assert History(clone.store).boundary == {clone.git("rev-parse", "HEAD")}
    clone.git("fetch", "--unshallow")
    assert changes(clone) == changes(project) and not History(clone.store).boundary


@pytest.mark.parametrize("left_out", ["blob:none", "tree:0"])
def test_a_partial_clone_fetches_nothing(project, tmp_path, left_out):
    project.git("config", "uploadpack.allowFilter", "true")
    clone = project.clone(tmp_path / "partial", f"--filter={left_out}")
    before = clone.git("count-objects", "-v")
    history = History(clone.store)
    assert subjects(clone) == subjects(project)
    assert changes(clone) == (changes(project) if left_out == "blob:none" else [(), (), ()])
    history.touching("a.txt", history.ids(10)), history.select(paths=["a.txt"]), history.hunks(history.ids(10))
    assert clone.git("count-objects", "-v") == before


def test_a_long_history_is_read_only_as_far_as_it_is_asked_for(repo, monkeypatch):
    commit = "commit refs/heads/long\ncommitter T <t@example.com> {} +0000\ndata 1\nx\n"
    stream = "".join(commit.format(10**9 + number) for number in range(5000))
    subprocess.run(["git", "fast-import", "--quiet"], cwd=repo.root, input=stream.encode(), check=True)
    printed, run = [], git.run

    def spy(*arguments, **options):
        printed.append(run(*arguments, **options))
        return printed[-1]

    tip = repo.git("rev-parse", "long")
    monkeypatch.setattr(git, "run", spy)
    assert len(History(repo.store, tip).recent(10, files=True)) == 10
    assert sum(map(len, filter(None, printed))) < 5000
