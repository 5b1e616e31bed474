import json
import shutil

import platformdirs
import pytest

from growmos import Memory
from growmos.agents.server import Service
from growmos.scopes import folders
from growmos.scopes.personal import personal_stores
from tests.scopes.hooks import command_hook, edit_hook, hook
from tests.support import Repo

MINE = "Run the tests with my own script, quicktest.sh."


def project(folder, *init):
    repo = Repo.create(folder, *init)
    repo.write("app.py", f"NAME = {folder.name!r}\n")
    repo.commit()
    return repo


def lessons(repo, question="quicktest script"):
    return [(hit["text"], hit["personal"]) for hit in repo.json("ask", question, "--kind", "lesson")["hits"]]


@pytest.mark.parametrize("init", [(), ("init",)])
def test_personal_memory_reaches_its_owner_and_leaves_the_repository_alone(tmp_path, init):
    repo = project(tmp_path / "app", *init)
    triggers = "--forbid", r"print\(", "--forbid-command", "^pytest"
    key = repo.json("record", "testing", MINE, "--personal", *triggers)["id"]
    repo.run("journal", "The zebra branch is half done.", "--personal")
    assert lessons(repo) == [(MINE, True)]
    (note,) = repo.json("ask", "zebra branch")["hits"]
    assert note["personal"] and note["kind"] == "note"
    assert [each["personal"] for each in repo.json("journal", "--personal")] == [True]
    assert [each["personal"] for each in repo.json("prime", "testing")["records"]] == [True]
    assert repo.json("records", "show", key)["personal"]
    label = f"{key}; testing; personal"
    brief = hook(repo, "session-start")
    assert label in brief and "zebra" in brief
    assert label in hook(repo, "prompt", prompt="Run the tests with the quicktest script")
    assert label in command_hook(repo, "pytest -q")
    assert label in edit_hook(repo, "app.py", "print(1)\n")
    assert not repo.git("status", "--porcelain")
    assert (repo.root / ".growmos").exists() == bool(init)


def test_it_reaches_no_export_page_or_review(repo, tmp_path):
    repo.run("record", "style", "Never print a zebra.", "--personal", "--forbid", r"print\(")
    repo.run("journal", "A zebra note.", "--everywhere")
    assert "zebra" in repo.run("context").out
    repo.write("app.py", "print(1)\n")
    repo.run("view", "--out", tmp_path / "page.html", "--no-open")
    assert "zebra" not in (tmp_path / "page.html").read_text("utf-8")
    for words in (["export"], ["review", "HEAD"], ["log"], ["records", "list"], ["journal"], ["sync"]):
        assert "zebra" not in repo.run(*words).out
    assert not repo.git("diff", "--cached")


def test_it_holds_in_every_clone_and_worktree_and_outlives_the_caches(tmp_path):
    repo, other = project(tmp_path / "app", "init"), project(tmp_path / "other")
    repo.commit("second")
    repo.run("record", "testing", MINE, "--personal")
    repo.git("worktree", "add", "-q", tmp_path / "tree")
    copies = [Repo(tmp_path / "tree"), repo.clone(tmp_path / "full"), repo.clone(tmp_path / "shallow", "--depth=1")]
    assert [lessons(each) for each in copies] == [[(MINE, True)]] * 3
    assert lessons(other) == [] and hook(other, "session-start") == ""
    moved = Repo(repo.root.rename(tmp_path / "moved"))
    assert lessons(moved) == [(MINE, True)]
    for store in (*personal_stores(moved.store), moved.store):
        shutil.rmtree(store.cache)
    assert lessons(moved) == [(MINE, True)]
    moved.write("draft.py", "")
    moved.run("record", "style", "Answer in short sentences.", "--personal", "--everywhere")
    assert [each["files"] for each in other.json("records", "list", "--personal")] == [[]]


def test_the_data_folder_is_the_platforms_own(monkeypatch):
    monkeypatch.delenv("GROWMOS_DATA_DIR")
    assert folders.data_folder() == platformdirs.user_data_path("growmos", appauthor=False)


def test_everywhere_needs_no_repository(repo, tmp_path):
    Repo(tmp_path).run("record", "testing", MINE, "--everywhere")
    assert lessons(repo) == [(MINE, True)] and not (tmp_path / ".growmos").exists()


def test_one_recorded_before_the_first_commit_stays(tmp_path):
    repo = Repo.create(tmp_path / "new")
    repo.run("record", "testing", MINE, "--personal")
    assert lessons(repo) == [(MINE, True)]
    repo.commit()
    assert lessons(repo) == lessons(repo.clone(tmp_path / "clone")) == [(MINE, True)]


def test_commands_find_a_personal_lesson_by_its_id(repo):
    key = repo.json("record", "testing", MINE, "--personal")["id"]
    assert MINE in repo.run("context").out
    event = repo.json("records", "edit", key, "--content", "Use the quicktest script on Fridays.")["event"]
    assert "Fridays" in repo.run("context").out and "Fridays" in repo.run("show", key).out
    assert event[:12] in repo.run("why", key).out
    repo.run("undo", event)
    assert lessons(repo) == [(MINE, True)]
    repo.run("records", "archive", key)
    assert lessons(repo) == []
    repo.run("records", "restore", key)
    repo.run("records", "edit", key, "--status", "draft")
    assert lessons(repo) == [] and key not in repo.run("context").out
    assert not repo.git("status", "--porcelain")


def test_redacting_leaves_the_text_nowhere(repo, data_folder):
    event = repo.json("record", "testing", "The word is xylophone9.", "--personal")["event"]
    assert "xylophone9" in repo.run("context").out + repo.run("ask", "word").out
    repo.run("redact", event)
    tops = repo.root, data_folder, personal_stores(repo.store)[0].cache
    files = [file for top in tops for file in top.rglob("*") if file.is_file()]
    assert not [file for file in files if b"xylophone9" in file.read_bytes()]


def test_sharing_moves_a_lesson_with_its_triggers_entities_and_anchors(repo):
    repo.write("app.py", "def run():\n    pass\n")
    repo.run("remember", "Herald", "--type", "SERVICE")
    repo.commit()
    fields = "--when", "run", "--about", "Herald", "--files", "app.py::run", "--status", "draft"
    key = repo.json("record", "testing", MINE, "--personal", *fields)["id"]
    assert repo.json("records", "share", key)["records"][0]["anchored"] == ["app.py::run"]
    (shared,) = repo.json("records", "list")
    assert (shared["id"], shared["when"], shared["about"]) == (key, ["run"], ["service/herald"])
    assert lessons(repo) == [(MINE, False)] and repo.json("records", "list", "--personal") == []
    assert "no personal lesson" in repo.refused("records", "share", key)


def test_a_personal_and_a_team_lesson_that_disagree_are_both_shown_so(repo):
    team = repo.json("record", "git", "Always squash commits.", "--forbid-command", "merge --no-ff")["id"]
    mine = repo.json("record", "git", "Never squash commits.", "--personal")["id"]
    for words in (["context"], ["prime"], ["ask", "squash commits"]):
        out = repo.run(*words).out
        assert f"personal; disagrees with {team}" in out and f"disagrees with {mine}" in out
    assert team in command_hook(repo, "git merge --no-ff topic")


def test_mcp_and_python_write_personal_memory_without_a_store(tmp_path):
    repo = project(tmp_path / "app")
    service = Service(repo.root, read_only=False)
    lesson = {"domain": "testing", "text": MINE}
    assert "growmos init" in service.call("growmos_record", lesson, "test").content[0].text
    assert not service.call("growmos_record", lesson | {"personal": True}, "test").is_error
    memory = Memory(repo.root, need_store=False)
    memory.record("style", "Keep answers short.", everywhere=True)
    assert [each.personal for each in memory.prime().records] == [True, True]
    assert "--personal" in json.dumps(hook(repo, "prompt", prompt="From now on use tabs."))
