"""Which files are read, and who may read the caches."""

import json
import os
import sys

import pytest

from growmos.base import diffs
from growmos.base.gate import CREDENTIALS, Gate, holds_credentials
from growmos.base.ignore_rules import IGNORE_FILES
from tests.scopes.hooks import edit_hook
from tests.support import Repo

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs links or modes")


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    folder = tmp_path / "home"
    folder.mkdir()
    (folder / ".gitconfig").write_text("[user]\nname = Tester\nemail = tester@example.com\n")
    monkeypatch.setenv("HOME", str(folder))
    monkeypatch.setenv("USERPROFILE", str(folder))
    return folder


def found(repo, word, *options):
    return sorted({hit["path"] for hit in repo.json("ask", word, *options, code=None)["hits"] if hit["path"]})


def skipped(repo):
    return {each["path"]: each["reason"] for each in repo.json("index")["skipped"]}


def test_credentials_are_told_from_their_examples():
    private = ".env api/.ENV.local prod.env .netrc tls/example.com.key .ssh/work id_ed25519 .aws/credentials a.tfstate"
    public = ".env.example .env.local.sample example.env id_ed25519.pub src/env.py src/secrets.py keys.md .env/site.py"
    assert [path for path in f"{private} {public}".split() if holds_credentials(path)] == private.split()


def test_credentials_stay_out_tracked_or_not(repo):
    for path in (".env", ".env.example"):
        repo.write(path, "WOMBAT=1\n")
    repo.commit()
    repo.write(".netrc", "machine wombat\n")
    assert found(repo, "wombat") == found(repo, "wombat", "--at", "HEAD") == [".env.example"]
    assert skipped(repo) == {".env": CREDENTIALS, ".netrc": CREDENTIALS}
    assert CREDENTIALS in repo.refused("add", ".env")


@pytest.mark.parametrize("name", IGNORE_FILES)
def test_each_ignore_file_is_obeyed_as_people_save_it(tmp_path, name):
    repo = Repo(tmp_path)
    repo.write(f"team/{name}", "\ufeffhr/ \r\n# note\r\n\r\n!\r\n*.csv\r\n!open.csv\r\n/top.md\r\n[Pp]ay*\r\n")
    hidden = ["team/hr/a.md", "team/x/hr/b/a.md", "team/a.csv", "team/top.md", "team/Pay.md"]
    shown = ["hr/a.md", "team/open.csv", "team/x/top.md", "team/three.md"]
    assert Gate(tmp_path).allowed(hidden + shown) == shown
    assert Gate(tmp_path).reason(hidden[0]) == f"listed in team/{name}"


def test_rules_that_cannot_be_read_stop_the_reading(repo):
    repo.write(".growmosignore", "hr/\n".encode("utf-16"))  # as PowerShell's `>` writes it
    assert Gate(repo.root).reason("hr/pay.md")
    repo.write(".growmosignore", "café/\n".encode("latin-1"))
    assert ".growmosignore" in repo.refused("ask", "wombat")


@posix_only
def test_claude_codes_denials_are_obeyed(home):
    repo = Repo.create(home / "work")

    def deny(folder, name, *rules):
        Repo(folder).write(f".claude/{name}", json.dumps({"permissions": {"deny": rules, "allow": ["Read(ok.md)"]}}))

    deny(repo.root, "settings.json", "Read(./a.md)", "Read(/b.md)", "Read(vault/**)", "Edit(ok.md)", "Bash(cat:*)")
    deny(repo.root, "settings.local.json", f"Read(/{repo.root}/c.md)")
    deny(home, "settings.json", "Read(~/work/d/**)", "Read(**/*.ledger)", "Read(/ok.md)", "Read(~/other/**)")
    hidden = ["a.md", "b.md", "c.md", "d/x.md", "x/vault/x.md", "x/y.ledger"]
    assert Gate(repo.root).allowed([*hidden, "ok.md", "x/b.md"]) == ["ok.md", "x/b.md"]
    assert Gate(repo.root / "d").reason("x.md") and Gate(repo.root / "x").reason("vault/x.md")


@posix_only
def test_a_link_is_judged_by_where_it_leads(repo):
    repo.write(".env", "WOMBAT=1\n")
    repo.write("hr/pay.md", "wombat\n")
    repo.write(".ignore", "hr/\n.growmos/\n")
    (repo.root / "notes.md").symlink_to(".env")
    (repo.root / "people").symlink_to("hr")
    assert found(repo, "wombat") == []
    assert CREDENTIALS in skipped(repo)["notes.md"]
    assert "listed in .ignore" in repo.run("extract", "people/pay.md", code=1).err
    assert not Gate(repo.root).reason(".growmos/wiki/index.md")


def test_a_new_rule_holds_at_once_for_every_reader_and_loses_no_fact(repo):
    repo.write("docs/hr/pay.md", "Wombat calls Kafka.\n")
    repo.write("docs/hr/new.md", "A wombat is paid well.\n")
    repo.write("hr/pay.py", "def wombat():\n    return 91000\n")
    first = repo.commit()
    repo.extract("docs/hr/pay.md", "Wombat calls Kafka")
    repo.run("anchor", "Wombat", "hr/pay.py::wombat")
    repo.run("record", "pay", "Keep pay out of code", "--forbid", r"return \d+")
    assert "91000" in repo.run("code", "get", "wombat").out and "paid well" in repo.run("next").out
    repo.write(".cursorignore", "hr/\n")
    repo.commit()
    repo.write("hr/pay.py", "def wombat():\n    return 92000\n")

    assert found(repo, "wombat", "--kind", "code", "--kind", "document") == []
    assert ".cursorignore" in repo.refused("code", "get", "hr/pay.py")
    assert "paid well" not in repo.run("next").out
    assert diffs.since(repo.root, "HEAD") == diffs.of_commits(repo.root, [first])[first] == []
    reviewed = repo.run("review", "HEAD")
    assert "92000" not in reviewed.out and "hr/pay.py" in reviewed.err
    assert "92000" not in edit_hook(repo, "hr/pay.py", "def wombat():\n    pass\n")
    assert repo.json("drift")["findings"] == []
    repo.run("scan")
    assert list(repo.facts()) == ["Wombat calls Kafka"]

    (repo.root / ".cursorignore").unlink()
    assert repo.json("scan")["new"] == ["docs/hr/new.md"] and "92000" in repo.run("review", "HEAD", code=1).out


def test_untracked_files_of_the_home_folder_stay_out(home):
    repo = Repo.create(home)
    repo.write("notes.md", "wombat\n")
    repo.commit()
    repo.write("Documents/diary.md", "wombat\n")
    assert found(Repo(home / "Documents"), "wombat") == ["notes.md"]
    assert "home folder" in skipped(repo)["*"]
    assert Gate(home).reason("Documents/diary.md") and diffs.since(home, "HEAD") == []


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such a name")
def test_index_names_a_file_whose_name_is_not_text(repo):
    repo.write(os.fsdecode(b"caf\xe9.md"), "wombat\n")
    assert skipped(repo) == {"caf\\xe9.md": "its name is not UTF-8"}


@posix_only
def test_caches_and_personal_stores_are_their_owners_alone(repo, tmp_path, home, data_folder):
    repo.store.make_cache().chmod(0o755)  # as an earlier release made it
    data_folder.mkdir(mode=0o755)
    plain = Repo.create(tmp_path / "plain")
    for each in (repo, plain):
        each.write("notes.md", "wombat\n")
        each.run("record", "mine", "Feed the wombat", "--personal")
        each.run("ask", "wombat")
    for top in (repo.store.folder, home, data_folder):
        holders = [file for file in top.rglob("*") if file.is_file() and b"wombat" in file.read_bytes()]
        assert holders
        for file in holders:
            folders = [folder for folder in file.parents if top in folder.parents]
            assert any(folder.stat().st_mode & 0o077 == 0 for folder in folders), file
