import subprocess
import sys

import pytest

from growmos.commits.log import Change, log
from tests.support import Repo

TEXT = "".join(f"line {number}\n" for number in range(20))


@pytest.fixture
def history(tmp_path, monkeypatch):
    monkeypatch.setenv("GIT_COMMITTER_DATE", "2024-03-05T23:30:00-0800")
    repo = Repo.create(tmp_path)
    repo.write("app/old.txt", TEXT)
    repo.write("top.txt", "top")
    repo.commit("Café opens\n\nWhy \x01 and \x1e\n\nM\nhow")
    repo.git("mv", "app/old.txt", "app/new.txt")
    repo.commit("Move")
    repo.git("commit", "--allow-empty", "--allow-empty-message", "-m", "")
    return repo


def test_a_commit_has_its_message_and_files(history):
    empty, moved, first = log(history.root, files=True, renames=True)
    assert (first.subject, first.body) == ("Café opens", "Why \x01 and \x1e\n\nM\nhow")
    assert (first.date, first.author, first.parents) == ("2024-03-05", "Tester", ())
    assert first.files == (Change("A", "app/old.txt"), Change("A", "top.txt"))
    assert (moved.parents, moved.files) == ((first.id,), (Change("R", "app/new.txt", "app/old.txt"),))
    assert (empty.id, empty.subject, empty.body, empty.files) == (history.git("rev-parse", "HEAD"), "", "", ())
    assert log(history.root, files=True)[1].files == (Change("A", "app/new.txt"), Change("D", "app/old.txt"))
    assert [each.files for each in log(history.root)] == [(), (), ()]


def test_the_users_settings_change_nothing(history):
    def read():
        return [
            log(history.root, files=True),
            log(history.root, files=True, renames=True),
            log(history.root, "--grep=^Mov.$"),
            log(history.root, "--", "app/new.txt"),
        ]

    before = read()
    history.git("notes", "add", "-m", "A note")
    for setting in (
        *("log.showSignature=true", "i18n.logOutputEncoding=UTF-16", "diff.renames=copies", "color.ui=always"),
        *("log.follow=true", "log.showRoot=false", "log.decorate=full", "log.date=relative", "format.pretty=raw"),
        *("log.abbrevCommit=true", "log.mailmap=true", "grep.patternType=fixed", "core.quotePath=true"),
    ):
        history.git("config", *setting.split("="))
    assert read() == before and all(before)


@pytest.mark.skipif(sys.platform == "win32", reason="Windows forbids these names")
def test_odd_file_names(history):
    names = {"\nM", "two\nlines", 'a "b"\t\\', "清关.md", " ", "R100"}
    for name in names:
        history.write(name, name)
    history.commit()
    assert {each.path for each in log(history.root, files=True)[0].files} == names


def test_paths_are_relative_to_a_root_inside_the_repository(history):
    assert log(history.root / "app", files=True)[-1].files == (Change("A", "old.txt"),)


def test_commits_by_id(history):
    last, moved, first = log(history.root, files=True)
    assert log(history.root, ids=[first.id, "f" * 40, last.id, moved.id], files=True) == [first, last, moved]
    assert log(history.root, ids=[moved.id], files=True) == [moved]
    assert log(history.root, ids=[]) == log(history.root, ids=["f" * 40]) == []


def test_no_history(tmp_path):
    assert log(tmp_path) == []
    subprocess.run(["git", "init", "-q"], cwd=tmp_path, check=True)
    assert log(tmp_path, files=True) == []
