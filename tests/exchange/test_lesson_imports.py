"""`import mulch` and `import navigator`."""

import json

import pytest

from tests.support import Repo, with_real_data

CONFIG = """\ufeffversion: '1'\r
domains:
  cli: {allowed_types: [convention, flake], required_fields: [classification]}
  api:
classification_defaults: {shelf_life: {tactical: 20, observational: 40}}
search: {boost_factor: 0.2}
custom_types:
  flake:
    {extends: failure, required: [test], aliases: {test: [spec]}, summary: 'flaky {test}',
     extracts_files: true, files_field: paths, compact: concat}
hooks:
  pre-record: [touch hook-ran]
"""


@pytest.fixture
def repo(tmp_path):
    return Repo.create(tmp_path / "repo", "init", "--agent", "none")


def row(key, content="Tabs", day=1, **more):
    when = f"2026-03-{day:02}T10:00:00.500Z"
    return {
        "id": key,
        "type": "convention",
        "content": content,
        "classification": "tactical",
        "recorded_at": when,
    } | more


def mulch(repo, config=CONFIG, **domains):
    repo.write(".mulch/mulch.config.yaml", config)
    for name, rows in domains.items():
        repo.write(f".mulch/expertise/{name}.jsonl", "".join(json.dumps(each) + "\r\n" for each in rows))


def fields(repo):
    found = repo.sql("SELECT id, fields::VARCHAR FROM records")
    return {key: json.loads(value) if isinstance(value, str) else value for key, value in found}


def test_mulch_brings_settings_archives_and_outcomes(repo):
    flake = row("mx-bbbb", type="flake", description="Slow", resolution="Wait", spec="t.py", paths=["t.py"])
    twice = [{"status": "success"}] * 2
    mulch(repo, cli=[row("mx-aaaa", outcomes=twice, dir_anchors=["src"]), flake | {"outcome": {"status": "partial"}}])
    repo.write(".mulch/archive/cli.jsonl", "# Archived\n" + json.dumps(row("mx-cccc", "Old", archive_reason="stale")))
    repo.run("config", "shelf_life.tactical", "7")
    before = repo.read(".growmos/config.json"), repo.event_files()
    assert repo.json("import", "mulch", "--dry-run")["imported"] == 6
    assert (repo.read(".growmos/config.json"), repo.event_files()) == before

    said = repo.run("import", "mulch").out
    for named in ("touch hook-ran", "search.boost_factor", "flake.compact", "shelf_life.tactical"):
        assert named in said
    assert not list(repo.root.rglob("hook-ran"))
    assert repo.sql("SELECT id, status, confirmations, files, directories FROM records ORDER BY id") == [
        ("mx-aaaa", "active", 2, [], ["src"]),
        ("mx-bbbb", "active", 0.5, ["t.py"], []),
        ("mx-cccc", "archived", 0, [], []),
    ]
    assert "flaky t.py" in repo.run("prime", "--files", "t.py").out
    assert repo.json("config", "shelf_life") == {"tactical": 7, "observational": 40}
    assert repo.json("config", "domains")["cli"]["required_fields"] == ["tier"]
    assert repo.json("import", "mulch", ".mulch")["imported"] == 0


def test_an_edit_at_the_source_wins_unless_it_is_older_or_edited_here(repo):
    outcomes = [{"status": "success"}]
    for content, more in (("One", {"tags": ["a"], "evidence": {"gh": "1"}}), ("Two", {}), ("One", {"day": 2})):
        mulch(repo, cli=[row("mx-aaaa", content, outcomes=outcomes, **more)])
        repo.run("import", "mulch")
        found = fields(repo)["mx-aaaa"]
        assert (found["content"], found.get("tags")) == (content, more.get("tags"))
        assert repo.json("import", "mulch")["imported"] == 0
    mulch(repo, cli=[row("mx-aaaa", "Older")])
    assert "a newer version" in repo.run("import", "mulch").out
    assert fields(repo)["mx-aaaa"]["content"] == "One"
    repo.run("records", "edit", "mx-aaaa", "--content", "Ours")
    mulch(repo, cli=[row("mx-aaaa", "Three", 3)])
    repo.run("import", "mulch")
    assert repo.sql("SELECT fields ->> 'content', confirmations FROM records") == [("Ours", 1)]


def test_a_shared_id_gets_a_suffix_that_links_follow_and_that_lasts(repo):
    later = [row("mx-aaaa", "Later", 2)]
    mulch(repo, "domains: [cli, api]", cli=[row("mx-aaaa"), row("mx-bbbb", "B", supersedes=["api:mx-aaaa"])], api=later)
    repo.run("import", "mulch")
    first = fields(repo)
    assert first["mx-aaaa-api"]["content"] == "Later"
    assert first["mx-bbbb"]["supersedes"] == ["mx-aaaa-api"]
    mulch(repo, "domains: [cli, api]", cli=[])
    repo.run("import", "mulch")
    assert fields(repo) == first


def test_bad_input_is_named(repo):
    assert "no mulch store" in repo.refused("import", "mulch")
    assert "no Navigator store" in repo.refused("import", "navigator")
    for config in ("domains: [", "a: !!python/name:os.getcwd", "prime: {default_mode: loud}"):
        mulch(repo, config)
        assert "mulch.config.yaml" in repo.refused("import", "mulch")
    mulch(repo, cli=[row("mx-aaaa", tags=3), [], row("mx-bbbb", type="unheard")])
    said = repo.run("import", "mulch", code=1).out
    assert "cli.jsonl:1" in said and "cli.jsonl:2" in said
    assert list(fields(repo)) == ["mx-bbbb"]


@pytest.mark.parametrize(("folder", "count"), with_real_data(("mulch", 10), ("stores/mulch", 267)))
def test_a_mulch_store_keeps_every_field(repo, folder, count):
    repo.run("import", "mulch", folder)
    ours, outcomes = fields(repo), dict(repo.sql("SELECT id, json_array_length(outcomes) FROM records"))
    assert len(ours) == count
    names = {"classification": "tier", "dir_anchors": "directories"}
    for file in folder.glob("expertise/*.jsonl"):
        for theirs in map(json.loads, file.read_bytes().splitlines()):
            key = theirs.pop("id")
            key = f"{key}-{file.stem}" if f"{key}-{file.stem}" in ours else key
            assert outcomes[key] == len(theirs.pop("outcomes", []))
            assert ours.pop(key) == {names.get(k, k): v for k, v in theirs.items()} | {"domain": file.stem}
    assert not ours
    assert "imported lessons break" in repo.run("sync").err


MEMORY = """# Decision: Short tokens

## Summary
Tokens last an hour

## Context
One leaked.

## Details
Refresh them quietly.

---
**Captured**: 2026-01-05
**Confidence**: 90%
**Concepts**: auth
**Separation**: time
"""


def navigator(repo, status="in-progress", **memories):
    nodes = {
        "concepts": {
            "authentication": {"name": "Authentication", "aliases": ["auth", "login", "session", "Herald"]},
            "session": {"label": "Session", "description": "A visit", "files": ["s.py"], "related": ["auth"]},
        },
        "tasks": {"TASK-12": {"title": "Add SSO", "status": status, "concepts": ["login"]}},
        "sops": {"SOP-rotate": {"title": "Rotate keys", "file": "/home/a/rotate.md"}},
        "files": {"f1": {"path": "auth.py"}},
        "memories": {
            "mem-001": {"type": "pitfall", "summary": "Clocks drift", "confidence": 85, "concepts": ["auth"]},
            "mem-002": {"type": "decision", "path": "/elsewhere/mem-002.md", "last_validated": "2026-02-01"},
            "mem-003": {"type": "pattern", "summary": "Use cookies", "superseded_by": "mem-002"},
        }
        | memories,
    }
    edges = [
        {"from": "mem-001", "to": "TASK-12", "type": "learned-from"},
        {"from": "mem-001", "to": "f1", "type": "found-in"},
        {"from": "SOP-rotate", "to": "TASK-12", "type": "relates-to", "weight": 0.4},
        {"from": "TASK-12", "to": "TASK-99", "type": "blocks"},
    ]
    repo.write(".agent/knowledge/graph.json", json.dumps({"updated": "2026", "nodes": nodes, "edges": edges}))
    repo.write(".agent/knowledge/memories/decisions/mem-002.md", "\ufeff" + MEMORY.replace("\n", "\r\n"))
    repo.write(".agent/knowledge/memories/pitfalls/resolved/mem-009.md", "# Pitfall: Old bug\n")


def test_navigator_becomes_records_entities_aliases_and_edges(repo):
    repo.run("remember", "Herald", "--type", "SERVICE")
    navigator(repo)
    said = repo.run("import", "navigator").out
    for named in ("TASK-12 blocks TASK-99", "weights", "session (of", "Herald (of"):
        assert named in said
    assert set(repo.facts()) == {
        "TASK-12 implements Authentication",
        "SOP-rotate relates to TASK-12",
        "s.py concerns Session",
        "Session relates to Authentication",
    }
    assert "Authentication" in repo.run("show", "login").out
    found = fields(repo)
    assert found["mem-001"]["about"] == ["concept/authentication", "task/task-12", "file/auth-py"]
    assert (found["mem-001"]["confidence"], found["mem-001"]["files"]) == (0.85, ["auth.py"])
    expected = {"title": "Tokens last an hour", "rationale": "One leaked.", "separation": "time", "confidence": 0.9}
    assert found["mem-002"].items() >= (expected | {"supersedes": ["mem-003"]}).items()
    assert "Refresh them quietly." in found["mem-002"]["details"]
    assert (found["mem-009"]["status"], found["mem-009"]["confidence"]) == ("archived", 0.5)
    assert repo.sql("SELECT recorded[:10] FROM records WHERE id = 'mem-002'") == [("2026-02-01",)]
    assert repo.json("import", "navigator", ".agent/knowledge/graph.json")["imported"] == 0
    repo.run("sync")


def test_navigator_again_follows_edits_and_names_a_bad_node(repo):
    navigator(repo)
    repo.run("import", "navigator")
    navigator(repo, "completed", **{"mem-001": {"type": "pitfall", "summary": "Sync clocks"}, "mem-004": {}})
    assert "mem-004" in repo.run("import", "navigator", code=1).out
    assert fields(repo)["mem-001"]["content"] == "Sync clocks"
    assert "status: completed" in repo.run("show", "TASK-12").out
    assert repo.json("import", "navigator", code=1)["imported"] == 0


def test_an_imported_record_that_breaks_the_rules_does_not_block_sync(repo):
    mulch(repo, "domains: [cli]", cli=[row("mx-aaaa", type="failure", description="Slow")])
    repo.run("import", "mulch")
    warning = repo.run("sync").err
    assert "mx-aaaa: a failure needs resolution" in warning and "growmos records edit ID" in warning
    assert ".growmos/events/" in repo.git("diff", "--cached", "--name-only")
    repo.run("records", "edit", "mx-aaaa", "--resolution", "Wait")
    assert repo.run("sync").err == ""
