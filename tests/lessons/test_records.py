import json

import pytest

from growmos.base import dates
from growmos.base.text import count_tokens
from tests.agents.test_hooks import hook, injected
from tests.test_docs import blocks

DAY = 86_400_000_000


def record(repo, *arguments, domain="db"):
    return repo.json("record", domain, *arguments)["id"]


def shown(repo, key):
    return repo.json("records", "show", key)


def days_later(monkeypatch, days):
    now = dates.now_clock()
    monkeypatch.setattr(dates, "now_clock", lambda: now + days * DAY)


def test_required_fields_repeats_and_updates(repo):
    assert "needs resolution" in repo.refused("record", "db", "It hung", "--type", "failure")
    assert "no field 'title'" in repo.refused("record", "db", "x", "--title", "y")
    key = record(repo, "--type", "pattern", "--name", "Outbox", "--description", "Write the event with the row")
    assert (
        repo.json("record", "db", "Write the event with the row", "--type", "pattern", "--name", "outbox")["event"]
        is None
    )
    assert record(repo, "In one transaction", "--type", "pattern", "--name", "Outbox") == key
    assert shown(repo, key)["summary"] == "Outbox: In one transaction"
    record(repo, "Always close the pool in tests")
    assert "close to" in repo.run("record", "db", "Always close the connection pool in tests", "--dry-run").err
    assert len(repo.json("records", "list")) == 2


def test_evidence_comes_from_git_and_concepts_must_be_known(tidewater):
    for name in "abc":
        tidewater.write(f"src/{name}.py", name)
    assert "did you mean Herald" in tidewater.refused("record", "sms", "x", "--about", "Hearld")
    key = record(
        tidewater, "Don't retry sends", "--correction", "--about", "notification service,Backoff", "--allow-new-concept"
    )
    found = shown(tidewater, key)
    assert (found["type"], found["confidence"], found["directories"], len(found["files"])) == (
        "pitfall",
        0.8,
        ["src"],
        3,
    )
    assert found["fields"]["evidence"] == {"commit": tidewater.git("rev-parse", "HEAD")}
    assert found["about"] == ["concept/backoff", "service/herald"]
    for read in (
        ["query", "Herald"],
        ["search", "retries"],
        ["show", "Team Kestrel", "--depth", "1"],
        ["diff"],
        ["why", key],
        ["context"],
        ["log", "--entity", key],
    ):
        assert "retry sends" in tidewater.run(*read).out
    assert tidewater.json("records", "list", "--at", "HEAD") == []


def test_the_settings_of_the_manual(repo):
    repo.write(".growmos/config.json", blocks("docs/records.md", "json")[0])
    assert "takes only release_decision" in repo.refused("record", "release", "x")
    fields = ["--type", "release_decision", "--title", "Ship", "--rationale", "Ready"]
    assert "needs version" in repo.refused("record", "release", *fields)
    key = record(
        repo,
        *fields,
        "--field",
        "tag=2",
        "--contradiction",
        "Speed vs safety",
        "--separation",
        "time",
        domain="release",
    )
    assert shown(repo, key)["summary"] == "Ship (v2)"
    assert [len(repo.json("records", "list", "--contradiction", words)) for words in ("safety speed", "cost")] == [1, 0]
    assert "disabled" in repo.run("record", "db", "Read this first", "--type", "guide").err
    repo.write(".growmos/config.json", "{}")
    assert "Ship" in repo.run("prime", "release").out
    assert "not defined" in repo.run("sync", code=1).out and repo.git("diff", "--cached") == ""


def test_a_batch_is_whole_or_absent_and_findings_have_their_own_confidence(repo):
    items = [{"content": "one"}, {"type": "failure", "description": "two"}]
    assert "lesson 2: " in repo.refused("record", "db", "--batch", "-", stdin=json.dumps(items))
    findings = {
        "research_findings": {"memories": [{"type": "pattern", "summary": "Pools are lazy", "evidence": "db.py:3"}]}
    }
    found = shown(repo, repo.json("record", "db", "--batch", "-", stdin=json.dumps(findings))["id"])
    assert (found["confidence"], found["files"]) == (0.7, ["db.py"])
    assert "1 new event" in repo.run("sync").out and repo.git("diff", "--cached", "--name-only")


def test_move_archive_restore_delete_and_undo(repo):
    key = record(repo, "A rule")
    repo.run("records", "move", key[:7], "api")
    assert record(repo, "A rule") != key
    repo.run("records", "archive", key)
    assert [each["id"] for each in repo.json("records", "list", "--archived")] == [key] and key not in repo.run(
        "search", "rule"
    ).out
    repo.run("records", "restore", key)
    deletion = repo.json("records", "delete", key)["event"]
    assert repo.json("records", "list", "api") == []
    repo.run("undo", deletion)
    assert shown(repo, key)["status"] == "active"


def test_two_clones_edit_one_record_and_one_clock_is_a_day_slow(repo, tmp_path, monkeypatch):
    key = record(repo, "Original")
    repo.commit()
    slow = repo.clone(tmp_path / "slow")
    repo.run("records", "edit", key, "--content", "On time", "--tags", "a")
    with monkeypatch.context() as patch:
        days_later(patch, -1)
        slow.run("records", "edit", key, "--content", "Slow", "--tier", "foundational")
    heads = [each.commit() for each in (repo, slow)]
    for each, other, head in ((repo, slow, heads[1]), (slow, repo, heads[0])):
        each.git("fetch", "-q", other.root)
        each.git("merge", "--no-edit", head)
        assert [shown(each, key)[field] for field in ("summary", "tags", "tier")] == ["On time", ["a"], "foundational"]
    assert "'On time' holds over Tester's 'Slow'" in repo.run("doctor").out
    repo.run("records", "edit", key, "--content", "Agreed")
    assert "holds over" not in repo.run("doctor").out


def test_trust_moves_with_time_and_use_and_prune_follows(repo, monkeypatch):
    lasting = record(repo, "Lasting", "--tier", "foundational")
    old, homeless = record(repo, "Old"), record(repo, "Homeless", "--files", "gone.py", "--tier", "foundational")
    passing = record(repo, "New", "--supersedes", old)
    assert set(repo.json("records", "prune", "--dry-run")["records"]) == {old, homeless}
    days_later(monkeypatch, 70)
    assert shown(repo, lasting)["confidence"] == 0.8 and "2 stale" in repo.run("status").out
    repo.run("records", "outcome", passing, "--status", "success")
    assert (repo.json("records", "rank")[0]["id"], shown(repo, passing)["confidence"]) == (passing, 0.95)
    assert "✗ 0% of conventions state a rule" in repo.run("records", "audit", "--strict", code=1).out
    repo.run("records", "prune")
    assert [each["id"] for each in repo.json("records", "list")] == [lasting]


def test_compaction_keeps_the_evidence(repo):
    keys = [
        record(repo, f"Close the pool after each {word}", "--files", f"{word}.py", "--issue", word)
        for word in ("test", "run")
    ]
    record(repo, "Something else entirely")
    repo.run("records", "outcome", keys[0], "--status", "success")
    packet = repo.json("records", "compact")
    assert [sorted(group) for group in packet["meta"]["groups"]] == [sorted(keys)]
    repo.answer(packet, {"merged": [{"records": keys, "fields": [{"name": "content", "value": "Close the pool"}]}]})
    merged, _ = repo.json("records", "list")
    assert (merged["files"], merged["fields"]["evidence"]["issue"], merged["confirmations"]) == (
        ["test.py", "run.py"],
        "test, run",
        1,
    )


@pytest.fixture
def many(repo):
    items = [{"content": f"General rule number {n}"} for n in range(120)]
    items += [{"content": "For the folder", "directories": ["src"]}, {"content": "Elsewhere", "files": ["lib/pool.py"]}]
    items += [{"type": "pitfall", "content": "The pool leaks", "files": ["src/pool.py"], "domain": "pool"}]
    repo.run("record", "db", "--batch", "-", stdin=json.dumps(items))
    return repo


def test_prime_and_learn(many):
    assert many.json("prime")["mode"] == "manifest"
    many.write("src/pool.py", "changed")
    for options in ([], ["--files", "src/pool.py"]):
        text = many.run("prime", "--budget", "200", *options).out
        lines = text.splitlines()
        assert "file src/pool.py" in lines[1] and "folder of src/pool.py" in lines[2] and "Elsewhere" not in text
        assert count_tokens(text) <= 200 and lines[-1].startswith(f"{122 - len(lines) + 2} lessons left out")
    assert len(many.json("prime", "pool")["records"]) == 1
    assert many.json("learn")["domains"] == {"db": 1, "pool": 1}


def test_hooks_bring_records_once(many):
    edit = {"tool_input": {"file_path": str(many.root / "src/pool.py")}}
    assert "The pool leaks" in injected(hook(many, "pre-edit", **edit))
    assert hook(many, "pre-edit", **edit) is None
    assert "The pool leaks" in injected(hook(many, "prompt", prompt="why is the pool leaking?", session_id="other"))
    assert hook(many, "prompt", prompt="rename this variable", session_id="third") is None


def test_a_lesson_that_is_recorded_for_another_file_holds_for_both(repo):
    repo.write("src/a.py", "a"), repo.write("lib/b.py", "b")
    key = record(repo, "Close the pool", "--files", "src/a.py")
    assert record(repo, "Close the pool", "--files", "b.py,src") == key
    assert (shown(repo, key)["files"], shown(repo, key)["directories"]) == (["src/a.py", "lib/b.py"], ["src"])
    story = repo.run("why", key).out
    assert 'set "files = src/a.py, b.py; directories = src"' in story and "on the evidence of commit " in story
    assert "has no srd/a.py," in repo.run("record", "db", "x", "--files", "srd/a.py,src/*.py,a.py").err


def test_files_from_git_are_named_and_leave_out_the_agents_set_up(repo):
    repo.run("integrate", "claude"), repo.run("integrate", "copilot"), repo.run("integrate", "opencode")
    assert shown(repo, record(repo, "A general rule"))["files"] == []
    repo.write("a.py", "a")
    assert "for what has changed: a.py (" in repo.run("record", "db", "Another").out


def test_a_record_follows_its_file_through_renames(repo):
    repo.write("a.py", "print('something long enough to be told apart')\n"), repo.write("x.py", "other\n")
    key = record(repo, "Careful here", "--files", "a.py")
    repo.commit()
    for old, new in (("a.py", "b.py"), ("x.py", "y.py"), ("b.py", "c d.py")):
        repo.git("mv", old, new)
        repo.commit()
    repo.git("mv", "c d.py", "é.py")
    assert repo.json("records", "prune")["records"] == []
    assert [(each["code"], each["path"]) for each in repo.json("drift")["findings"]] == [("RECORD_FILE_MOVED", "a.py")]
    assert "changed, moved or gone: a.py" in repo.run("doctor").out
    assert repo.json("drift", "--fix")["findings"] == []
    assert [each["id"] for each in repo.json("prime", "--files", "é.py")["records"]] == [key]


@pytest.mark.parametrize("slip", [["bd"], ["--type", "pitfal"], ["--tier", "bogus"]])
def test_a_mistyped_filter_is_pointed_out(repo, slip):
    record(repo, "A rule")
    assert f"{slip[-1]!r}: there are " in repo.run("records", "list", *slip).err


def test_a_large_store_still_warns_of_the_lesson_recorded_just_before(repo, monkeypatch):
    monkeypatch.setattr("growmos.lessons.passages._LEAST_SIZE_TO_LAG", 1)
    record(repo, "Close the pool")
    record(repo, "Name queries by their table")
    first = record(repo, "Refund orders through the ledger service")
    assert repo.json("record", "db", "Refund all orders through the ledger")["records"][0]["near"] == [first]
    found = [hit["id"] for hit in repo.json("ask", "refund orders", "--kind", "lesson")["hits"]]
    assert found.count(first) == 1 and len(found) == 2
