"""Why a lesson is in doubt, the commands that settle that, and who has changed it."""

import json
import shlex

import pytest

from tests.lessons.test_records import days_later, record


@pytest.fixture
def code(repo):
    repo.write("src/a.py", "def send():\n    return 1\n\n\ndef other():\n    return 2\n")
    repo.write("src/deep/b.py", "b = 1\n")
    repo.commit()
    return repo


def offered(repo, key, label):
    (line,) = [line for line in repo.run("show", key).out.splitlines() if line.strip().startswith(label)]
    return shlex.split(line.partition(": ")[2])[1:]


def finding(repo, name):
    return next(each for each in repo.json("doctor") if each["item"] == name)


def test_a_stale_lesson_says_why_and_can_be_confirmed(code, monkeypatch):
    key = record(code, "On two files", "--files", "src/a.py,src/deep/b.py")
    general = record(code, "General", "--no-git")
    code.commit()
    code.edit("src/a.py", "2", "3")
    code.git("rm", "-q", "src/deep/b.py")
    code.commit()
    days_later(monkeypatch, 20)
    assert "Changed since: src/a.py. Gone: src/deep/b.py." in code.run("show", key).out
    assert "It names no code." in code.run("show", general).out
    assert finding(code, "Lessons in doubt")["detail"].startswith("2 lessons (2 stale)")

    code.run(*offered(code, general, "Keep it for good"))
    code.run(*offered(code, key, "Confirm it"))
    assert finding(code, "Lessons in doubt")["status"] == "ok"
    assert [each["action"] for each in code.json("show", key)["history"]] == ["recorded", "confirmed"]


def test_a_drifted_lesson_is_confirmed_or_untied(code):
    changed = record(code, "On sending", "--files", "src/a.py::send")
    gone = record(code, "On the other", "--files", "src/a.py::other")
    code.commit()
    code.write("src/a.py", "def send():\n    return 5\n")
    assert "not checked against the code" in code.run("show", changed, "--at", "HEAD").err
    assert "Confirm it" not in code.run("show", gone).out
    assert f"{gone} stays drifted" in code.run("records", "confirm", changed, gone).err
    assert not code.json("show", changed)["doubts"]
    code.run(*offered(code, gone, "Untie it"))
    assert not code.json("show", gone)["doubts"]


def test_the_past_warns_only_where_the_code_would_matter(code, monkeypatch):
    record(code, "On a file", "--files", "src/a.py")
    code.commit()
    assert not code.run("records", "list", "--at", "HEAD").err
    days_later(monkeypatch, 20)
    record(code, "Later", "--no-git")
    code.commit()
    assert "not checked against the code" in code.run("records", "list", "--at", "HEAD").err


def test_show_names_whoever_reworded_a_lesson(repo, monkeypatch):
    key = record(repo, "Retry twice", "--no-git")
    monkeypatch.setenv("GROWMOS_ACTOR", "Bo")
    repo.run("records", "edit", key, "--content", "Retry once", "--reason", "it doubled the bill")
    monkeypatch.setenv("GROWMOS_ACTOR", "Cy")
    repo.run("records", "edit", key, "--tags", "sms")
    heading, *lines = repo.run("show", key).out.splitlines()
    assert "by Tester, " in heading and "reworded by Bo, " in heading and "Cy" not in heading
    assert lines[-2].endswith('it said "Retry twice" (it doubled the bill)')
    assert lines[-1].startswith("  changed by Cy, ") and lines[-1].endswith(": tags")


def test_a_folder_has_the_lessons_of_the_folders_in_it(code):
    key = record(code, "On a folder", "--directories", "src/deep", "--no-git")
    assert [each["id"] for each in code.json("records", "list", "--file", "src")] == [key]
    assert not code.json("records", "list", "--file", "src/a.py")


def test_doctor_names_the_lesson_that_a_crowded_file_never_brings(code):
    lessons = [{"text": f"Rule {n}: {f'word{n} ' * 300}", "files": "src/a.py"} for n in range(7)]
    lessons[3]["tier"] = "observational"
    code.run("record", "sms", "--batch", "-", "--no-git", stdin=json.dumps(lessons))
    last = code.json("records", "list")[-1]["id"]
    assert finding(code, "Lessons out of reach")["detail"].endswith(f"brings 1 lesson: {last}")
    code.run("records", "edit", last, "--when", "send")
    assert finding(code, "Lessons out of reach")["detail"].endswith("brings every lesson")
