"""Files as people save and type them: each gives the clean file's result, or is named with the next step."""

import json
from unicodedata import normalize

import pytest

from growmos.base import dates
from growmos.base.errors import GrowmosError
from growmos.documents.document import Document
from growmos.documents.wiki_pages import page_text, parse_page
from growmos.harvest.decisions import Names, decision_facts
from growmos.languages.manifests import is_manifest, read_manifest
from tests.exchange.test_lesson_imports import MEMORY, fields, mulch, navigator, row


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("9 Aug 2025", "2025-08-09"),
        ("August 9th, 2025", "2025-08-09"),
        ("09-AUG-2025", "2025-08-09"),
        ("Sept.\xa02025", "2025-09"),
        ("2025-08-09t10:00:00z", "2025-08-09"),
        ("2025-08-09 10:00:00 UTC", "2025-08-09"),
    ],
)
def test_dates_with_one_reading(typed, meant):
    assert dates.period(typed, "the start") == meant


@pytest.mark.parametrize("typed", ["01/02/2024", "31 Feb 2025", "1 May 2, 2025", "may-2025", "maybe 2025"])
def test_other_dates_are_not_guessed(typed):
    assert dates.span(typed) is None


def test_front_matter_as_typed():
    text = "\n---\nName: No\nTriggers: [on, 3.10, 010]\nLast updated: 9 Aug 2025\nDraft: true\nOrder: 2\n---\nBody\n"
    page = parse_page("p.md", text)
    expected = {"name": "No", "triggers": ["on", "3.10", "010"], "last_updated": "9 Aug 2025"}
    assert (page.front, page.body) == (expected | {"Draft": True, "Order": 2}, "Body\n")
    assert parse_page("p.md", page_text(page.front, page.body)).front == page.front
    with pytest.raises(GrowmosError, match=r"p\.md:4: not valid YAML"):
        parse_page("p.md", "\n---\nname: a\ndescription: Pay: things\n---\n")


def test_a_quote_is_found_however_accents_were_saved(repo):
    document = Document(repo.store, "a.md", normalize("NFD", "Résumé\n\nThe café calls Kafka.\n"))
    assert document.line_of("café calls Kafka") == 3


@pytest.mark.parametrize(
    "top",
    [
        "---\n# These are optional.\nstatus: Accepted\n---\n# Use B\n",
        "2. Use B\n========\n\nStatus\n======\n\nACCEPTED\n",
        "# Use B\n\nStatus\n" + "-" * 72 + "\n\nAccepted\n",
        " # Use B\n\n## Status ##\n\nAccepted\n",
        "# Use B\n\n**Status**\xa0— accepted\n",
    ],
)
def test_decision_records(repo, top):
    document = Document(repo.store, "docs/adr/0002-b.md", top + "\nSupersedes [the first](..\\adr\\0001-a.md)\n")
    facts = decision_facts(document, Names([document.ref]), pytest.fail)
    found = [(fact.subject.description, fact.predicate, fact.object.name) for fact in facts]
    assert found == [("Use B", "has status", "accepted"), ("Use B", "supersedes", "ADR-0001")]


def test_manifests():
    go = read_manifest("go.mod", "  module a.io/x\n  require (\n    a.io/b v1.0.0\n  )\n  require a.io/c v2.0.0\n")
    assert (go.name, [each.name for each in go.dependencies]) == ("a.io/x", ["a.io/b", "a.io/c"])
    npm = read_manifest("Package.JSON", '{"dependencies": {"hono": "4"}}')
    assert is_manifest(npm.path) and (npm.kind, npm.dependencies[0].name) == ("package.json", "hono")


def test_codeowners_that_a_forge_would_ignore_are_named(repo):
    repo.write("CODEOWNERS", "src\\api\\ @ann\n/web/ @bob, @cy\n/db/ dee\n/my\\ docs/ @eve\n")
    said = repo.run("harvest").err
    assert all(part in said for part in ("line 1: write its path with forward", "owner on line 2", "owner on line 3"))
    assert set(repo.facts()) == {"@cy owns web", "@eve owns my docs"}


def test_an_empty_settings_file_is_filled(repo):
    repo.write(".cursor/mcp.json", "\ufeff\r\n")
    repo.run("integrate", "cursor")
    assert list(json.loads(repo.read(".cursor/mcp.json")[1:])["mcpServers"]) == ["growmos"]
    repo.run("integrate", "cursor", "--remove")
    assert json.loads(repo.read(".cursor/mcp.json")[1:]) == {}


def test_mulch_edited_on_windows(repo):
    mulch(repo, "domains: [cli, no]")
    typed = row("mx-aaaa", type="Convention", classification="TACTICAL", files=[".\\src\\a.py"], dir_anchors=["a\\b"])
    rows = [typed | {"recorded_at": "March 4, 2026"}, row("mx-bbbb", "B", recorded_at="03/04/2026")]
    repo.write(".mulch/expertise/CLI.JSONL", "\r".join(map(json.dumps, rows)))
    repo.write(".mulch/expertise/no.jsonl", json.dumps(row("mx-cccc", "café"), ensure_ascii=False).encode("cp1252"))
    said = repo.run("import", "mulch", code=1).out
    assert "mx-bbbb: the date '03/04/2026' is not used" in said
    assert "no.jsonl:1: is not UTF-8 text (save the file as UTF-8)" in said
    assert repo.sql("SELECT type, tier, files, directories, recorded[:10] FROM records ORDER BY id") == [
        ("convention", "tactical", ["src/a.py"], ["a/b"], "2026-03-04"),
        ("convention", "tactical", [], [], None),
    ]
    mulch(repo, "domains: [cli, no]", no=[])
    repo.edit(".mulch/expertise/CLI.JSONL", "03/04/2026", "2026-04-03")
    repo.run("import", "mulch")
    assert repo.sql("SELECT recorded[:10] FROM records ORDER BY id") == [("2026-03-04",), ("2026-04-03",)]


def test_a_navigator_memory_edited_by_hand(repo):
    navigator(repo, **{"mem-001": {"summary": "Clocks drift", "files": ["src\\a.py"], "created": "5 Jan 2026"}})
    (repo.root / ".agent/knowledge/memories/decisions/mem-002.md").unlink()
    typed = MEMORY.replace("## Context", "## CONTEXT").replace("**: 90%", ":** 90 %").replace("\n", "  \n")
    repo.write(".agent/knowledge/memories/Decisions/MEM-002.MD", typed)
    repo.run("import", "navigator")
    found = fields(repo)
    expected = {"title": "Tokens last an hour", "rationale": "One leaked.", "separation": "time", "confidence": 0.9}
    assert found["mem-002"].items() >= expected.items()
    assert repo.sql("SELECT files[1], recorded[:10] FROM records WHERE id = 'mem-001'") == [("src/a.py", "2026-01-05")]


def test_an_event_with_an_unclear_date_waits_and_does_not_double(repo):
    repo.write(".mex/events/decisions.jsonl", '{"message": "Slow", "timestamp": "03/04/2025"}\n')
    assert "decisions.jsonl:1: the date '03/04/2025' is unclear" in repo.run("import", "mex", code=1).out
    repo.edit(".mex/events/decisions.jsonl", "03/04/2025", "3 April 2025")
    repo.run("import", "mex")
    assert [(each["at"], each["text"]) for each in repo.json("journal")] == [("2025-04-03T00:00:00Z", "Slow")]


def test_a_0_1_store_from_windows(repo):
    repo.write("notes/a.md", "Herald.\n")
    repo.write("old/schema.json", '{"entity_types": ["TOOL"]}')
    repo.write("old/config.json", json.dumps({"include": ["notes\\*.md"]}))
    repo.write("old/sources.jsonl", json.dumps({"id": "s", "ref": "notes\\a.md", "kind": "File"}))
    repo.write("old/entities.jsonl", '{"id": "tool/herald", "name": "Herald", "type": "TOOL", "sources": ["s"]}')
    repo.write("old/journal.md", "# growmos journal\n\nAsk Ann first.\n\n### 2026-08-17T11:51:11Z · claude\n\nOne.\n")
    assert "not here" not in repo.run("import", "growmos", "old").out
    assert "notes/*.md" in repo.json("config", "include")
    assert repo.sql("SELECT source FROM log WHERE kind = 'extraction'") == [("notes/a.md",)]
    assert {each["text"] for each in repo.json("journal")} == {"Ask Ann first.", "One."}
