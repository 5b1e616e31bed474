import json
import shutil
from unittest import mock

import pytest

from growmos.events import envelope, kinds
from growmos.scopes.others import handbooks
from tests.scopes.hooks import command_hook, edit_hook, hook
from tests.support import Repo

SETTINGS = ".growmos/config.json"


@pytest.fixture(scope="module")
def _handbook(tmp_path_factory):
    book = Repo.create(tmp_path_factory.mktemp("book"), "init")
    book.write("tools/lint.py", "pass\n")
    book.commit()
    lessons = [
        {"text": "Never print: use the logger.", "forbid": r"print\(", "forbid_command": "push --force"},
        {"text": "The linter must not sleep.", "files": "tools/lint.py", "forbid": "sleep", "forbid_command": "sleep"},
        {"text": "Queries name their columns.", "files": "**/*.sql"},
    ]
    book.run("record", "style", "--batch", "-", stdin=json.dumps(lessons))
    book.commit()
    return book.root, {each["summary"].split()[0]: each["id"] for each in book.json("records", "list")}


@pytest.fixture
def book(_handbook, tmp_path):
    """A handbook beside `repo`. `ids` has its lessons' ids by their first words."""
    book = Repo(shutil.copytree(_handbook[0], tmp_path / "book", ignore=shutil.ignore_patterns("cache")))
    book.ids = _handbook[1]
    return book


@pytest.fixture
def linked(repo, book):
    repo.run("repos", "add", "org", "../book", "--rules")
    repo.commit()
    return repo


def findings(repo, code):
    review = repo.json("review", "HEAD", "--fail-on", "broken", code=code)
    return [(each["code"], each["message"]) for each in review["findings"]]


def as_another_user(monkeypatch, tmp_path):
    monkeypatch.setenv("GROWMOS_DATA_DIR", str(tmp_path / "teammate"))


def test_a_handbooks_general_lessons_hold_in_the_brief_the_hooks_and_review(linked, book):
    pin = {"url": "../book", "commit": book.git("rev-parse", "HEAD"), "rules": True}
    assert json.loads(linked.read(SETTINGS))["repos"] == {"org": pin}
    label = f"{book.ids['Never']}; style; from org"
    brief = hook(linked, "session-start")
    assert label in brief and book.ids["Queries"] in brief and book.ids["The"] not in brief
    assert label in edit_hook(linked, "app.py", "print(1)\n")
    assert label in command_hook(linked, "git push --force") and not command_hook(linked, "sleep 1")
    assert linked.json("ask", "use the logger")["hits"][0]["repo"] == "org"
    linked.write("app.py", "print(1)\nsleep(1)\n")
    assert findings(linked, 1) == [("LESSON_BROKEN", "a lesson forbids this line: print(1) [from org]")]
    assert "only read" in linked.refused("records", "archive", book.ids["Never"])
    assert not book.git("status", "--porcelain", "--ignored")


def test_warm_hooks_open_no_graph_and_still_see_each_change(linked):
    linked.run("record", "style", "Keep answers short.", "--personal")

    def every_hook():
        return hook(linked, "session-start"), edit_hook(linked, "app.py", "print(1)\n"), command_hook(linked, "ls")

    cold = every_hook()
    with mock.patch("growmos.projections.snapshots.located", side_effect=AssertionError):
        assert every_hook() == cold
    for scope in ([], ["--personal"]):
        key = linked.json("record", "style", f"No printing {scope}.", "--forbid", "print", *scope)["id"]
        brief, denial, _ = every_hook()
        assert key in brief and key in denial


def test_a_committed_link_reads_nothing_until_the_user_agrees(linked, book, tmp_path, monkeypatch):
    as_another_user(monkeypatch, tmp_path)
    linked.write("app.py", "print(1)\n")
    assert [code for code, _ in findings(linked, 1)] == ["RULES_MISSING"]
    assert "growmos repos fetch org" in hook(linked, "session-start")
    assert "handbook org is left out" in linked.run("ask", "logger").err
    assert linked.json("repos", "list")[0]["problem"] and not (tmp_path / "teammate").exists()
    own = book.root.rename(tmp_path / "my checkout")
    assert "no git repository" in linked.run("repos", "fetch", code=1).out
    linked.run("repos", "fetch", "org", "--from", own)
    assert [code for code, _ in findings(linked, 1)] == ["LESSON_BROKEN"]
    assert not linked.git("diff")


def test_the_pin_holds_until_it_is_moved_and_review_tells_of_the_move(linked, book):
    book.run("records", "archive", book.ids["Never"])
    added = book.json("record", "style", "Parse input with ast.", "--forbid", "eval")["id"]
    book.commit()
    assert added not in linked.run("context").out
    assert "Parse input with ast" in linked.run("repos", "update").out
    assert added in linked.run("context").out and "up to date" in linked.run("repos", "update").out
    linked.write("app.py", "print(1)\n")
    (_, broken), (code, moved) = findings(linked, 1)
    assert "as the base had it" in broken and code == "CHECK_WEAKENED" and "moves the pin" in moved


def test_a_damaged_handbook_does_not_pass_for_whole(repo, book):
    file = book.last_write()
    file.write_bytes(file.read_bytes().replace(b"logger", b"lodger"))
    book.commit()
    repo.run("repos", "add", "org", book.root, "--rules")
    ((code, message),) = findings(repo, 1)
    assert code == "RULES_MISSING" and "does not match its hash" in message


def test_opting_out_and_dropping_the_link_are_on_record(linked, book):
    key = book.ids["Never"]
    assert "no handbook has a rule" in linked.refused("repos", "skip", book.ids["The"], "--reason", "No.")
    linked.run("repos", "skip", key, "--reason", "This is a command-line tool.")
    assert not edit_hook(linked, "app.py", "print(1)\n") and not command_hook(linked, "git push --force")
    ((code, message),) = findings(linked, 0)
    assert code == "CHECK_WEAKENED" and "command-line tool" in message
    linked.run("repos", "unskip", key)
    linked.run("init", "--force", "--agent", "none")
    assert key in command_hook(linked, "git push --force")
    linked.run("repos", "remove", "org")
    assert ("CHECK_WEAKENED", "the change drops the handbook org, and its rules with it") in findings(linked, 0)


def test_an_unreachable_link_is_named_and_the_rest_is_updated(linked, book, tmp_path):
    other = Repo.create(tmp_path / "plain")
    other.commit("no store here")
    linked.run("repos", "add", "plain", other.root.as_uri())
    latest = other.commit("more")
    book.root.rename(tmp_path / "gone")
    org, plain = linked.json("repos", "update", code=1)["repositories"]
    assert "cannot fetch" in org["problem"] and plain["new"] == latest
    assert book.ids["Never"] in linked.run("context").out


def test_a_clones_origin_is_committed_without_its_token(repo, book):
    book.git("remote", "add", "origin", "https://someone:hunter2@git.invalid/org/book.git")
    assert "not pushed" in repo.run("repos", "add", "org", book.root).err
    assert json.loads(repo.read(SETTINGS))["repos"]["org"]["url"] == "https://git.invalid/org/book.git"


def test_its_own_links_and_symbolic_links_are_not_followed(linked, book, tmp_path):
    outer = Repo.create(tmp_path / "outer", "init")
    outer.commit("outer")
    (linked.root / "leak.md").symlink_to(book.root / "tools/lint.py")
    linked.commit()
    outer.run("repos", "add", "inner", linked.root, "--rules")
    ran = outer.run("context")
    assert "logger" not in ran.out and not ran.err
    assert not (handbooks(outer.store).present[0].store.root / "leak.md").is_symlink()


def test_bad_links_are_refused_and_change_nothing(linked, book, tmp_path):
    newer = Repo.create(tmp_path / "newer", "init")
    with mock.patch.object(kinds.Journal, "FORMAT", envelope.FORMAT + 1):
        newer.run("journal", "From a later release.")
    newer.commit()
    Repo.create(tmp_path / "empty")
    linked.git("worktree", "add", "-q", tmp_path / "tree")
    for name, address, said in [
        ("ORG", "../newer", "already called"),
        ("again", book.root, "linked already"),
        ("me", ".", "itself"),
        ("me", "../tree", "itself"),
        ("all", "../newer", "meaning of its own"),
        ("../x", "../newer", "cannot name"),
        ("x", "../nowhere", "no git repository"),
        ("x", "../empty", "no commit"),
        ("x", "../newer", "newer format"),
        ("x", "https://me:hunter2@git.invalid/x", "password"),
        ("x", "ftp://git.invalid/x", "no path or git URL"),
    ]:
        error = linked.refused("repos", "add", name, address)
        assert said in error and "hunter2" not in error
    assert not linked.git("status", "--porcelain")


@pytest.mark.parametrize("url", ["ext::touch ran", "--upload-pack=touch ran", "ssh://-oProxyCommand=false/x", "-x:y"])
def test_a_committed_url_is_never_an_option_or_a_program(repo, url, data_folder):
    repo.write(SETTINGS, json.dumps({"repos": {"org": {"url": url, "commit": "a" * 40, "rules": True}}}))
    for verb in ("fetch", "update"):
        assert "no path or git URL" in repo.run("repos", verb, code=1).out
    assert not data_folder.exists()
