import itertools

import pytest

from growmos import Memory
from tests.agents.test_hooks import hook, injected
from tests.lessons.test_records import days_later, record, shown

SESSIONS = itertools.count()
CODE = "def send():\n    return 'a text that is long enough'\n\n\ndef other():\n    return 2\n"


@pytest.fixture
def code(repo):
    repo.write("src/a.py", CODE), repo.write("lib/b.py", "b = 1\n")
    repo.commit()
    return repo


def stale(repo):
    return {each["summary"] for each in repo.json("records", "list") if each["stale"]}


def before_editing(repo, path):
    reply = hook(repo, "pre-edit", tool_input={"file_path": str(repo.root / path)}, session_id=str(next(SESSIONS)))
    return injected(reply) if reply else ""


def test_age_counts_only_once_the_code_has_changed(code, monkeypatch):
    code.edit("src/a.py", "2", "3")  # The work that taught it is committed with it.
    key = record(code, "On the file", "--files", "src/a.py", "--type", "pitfall")
    record(code, "Whole folder", "--files", "src")
    record(code, "Elsewhere", "--files", "lib/b.py")
    record(code, "One symbol", "--files", "src/a.py::send")
    record(code, "General", "--no-git")
    record(code, "--type", "decision", "--title", "Chosen", "--rationale", "why", "--files", "src/a.py")
    days_later(monkeypatch, 500)
    assert stale(code) == {"General"}
    code.commit()
    assert stale(code) == {"General"} and "1 stale" in code.run("status").out
    assert len(code.json("records", "prune", "--dry-run")["records"]) == 1
    assert "stale" not in before_editing(code, "src/a.py")
    code.edit("src/a.py", "3", "4")
    assert stale(code) == {"General", "On the file", "Whole folder"} and "3 stale" in code.run("status").out
    assert "stale" in before_editing(code, "src/a.py")
    code.commit()
    assert stale(code) == {"General", "On the file", "Whole folder"}
    code.run("records", "edit", key, "--content", "Reworded")
    assert stale(code) == {"General", "Whole folder"}


@pytest.mark.parametrize("how", ["by hand", "staged", "committed", "name taken again"])
def test_every_reader_follows_a_rename_at_once(code, how):
    key = record(code, "Mind the gap", "--files", "src/a.py::send", "--type", "pitfall")
    code.commit()
    assert "Mind the gap" in before_editing(code, "src/a.py")
    (code.root / "src/a.py").rename(code.root / "lib/new.py")
    if how != "by hand":
        code.git("add", "-A") if how == "staged" else code.commit()
    if how == "name taken again":
        code.write("src/a.py", "unrelated = True\n")
        code.commit()
        later = record(code, "For the newcomer", "--files", "src/a.py")
        assert shown(code, later)["files"] == ["src/a.py"]
    else:
        assert "drifted" not in code.run("prime", "--files", "lib/new.py").out
    assert "Mind the gap" in before_editing(code, "lib/new.py")
    assert "Mind the gap" not in before_editing(code, "src/a.py")
    for read in (["prime", "--files"], ["ask"], ["records", "list", "--file"], ["code", "impact"]):
        assert key in code.run(*read, "lib/new.py").out, read
    assert key not in code.run("prime", "--files", "src/a.py").out


def test_a_folder_is_followed_too(code):
    key = record(code, "Whole folder", "--files", "src")
    code.git("mv", "src", "source")
    assert key in code.run("prime", "--files", "source/a.py").out


def test_a_lesson_never_passes_to_another_file_of_the_same_name(code):
    code.write("b.py", "top = 1\n")
    top, inner = (record(code, f"On {path}", "--files", path, "--type", "pitfall") for path in ("b.py", "lib/b.py"))
    code.commit()
    for path, key in (("b.py", top), ("lib/b.py", inner)):
        assert [each["id"] for each in code.json("prime", "--files", path)["records"]] == [key]
    code.git("rm", "-q", "b.py")
    for _ in ("staged", "committed"):
        assert top not in before_editing(code, "lib/b.py")
        assert code.json("records", "prune", "--dry-run")["records"] == [top]
        code.commit()
    code.write("lib/a.py", "a = 1\n")
    assert "a.py may be lib/a.py, src/a.py" in code.run("record", "db", "Which", "--files", "a.py").err


def test_a_symbol_is_anchored_in_one_step_and_rewording_confirms_it(code):
    key = Memory(code.root).record("db", "Sends a text", files=["src/a.py::send"]).id
    assert shown(code, key)["files"] == ["src/a.py"]
    assert code.json("record", "db", "Sends a text", "--files", "src/a.py::send")["event"] is None
    assert "did you mean send" in code.run("record", "db", "A slip", "--files", "src/a.py::sned").err
    code.write("docs/waiting.md", "# Waiting\n\nHerald calls Kafka.\n")
    code.edit("src/a.py", "a text", "a mail")
    code.run("records", "edit", key, "--tags", "x")
    assert "drifted" in code.run("prime", "db").out and code.json("next")["kind"] == "drift"
    code.run("records", "edit", key, "--content", "Sends a mail")
    assert "drifted" not in code.run("prime", "db").out and code.json("next")["kind"] == "extraction"
    code.run("records", "edit", key, "--files", "lib/b.py")
    assert shown(code, key)["files"] == ["lib/b.py"]
