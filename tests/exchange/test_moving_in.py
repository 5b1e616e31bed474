import json
import shutil
from hashlib import sha256

import pytest

from growmos.events.ids import edge_id, source_id
from tests.support import Repo, with_real_data

DOC = "Herald is written in C++.\n"


def jsonl(*rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


@pytest.fixture
def legacy(tmp_path):
    """A store in the format of growmos 0.1, where C++ had the id tool/c."""
    repo = Repo.create(tmp_path / "old")
    doc, note, time = source_id("docs/a.md"), source_id("session:x"), "2026-08-01T10:00:00Z"
    files = {
        "schema.json": '{"version": 1, "entity_types": ["SERVICE", "TOOL"]}',
        "config.json": '{"include": ["*.md", "docs/**/*.md"], "chunk_chars": 500}',
        "entities.jsonl": jsonl(
            {"id": "service/herald", "name": "Herald", "type": "SERVICE", "description": "Sends.", "sources": [doc]},
            {"id": "tool/c", "name": "C++", "type": "TOOL", "sources": [doc]},
        ),
        "aliases.jsonl": jsonl(
            {"alias": "notifier", "type": "SERVICE", "entity": "service/herald"},
            {"alias": "C++", "type": "TOOL", "entity": "tool/c"},
        ),
        "mentions.jsonl": jsonl({"source": doc, "name": "notifier", "type": "SERVICE", "description": "A longer one."}),
        "relations.jsonl": jsonl(
            *(
                {
                    "id": edge_id("service/herald", p, "tool/c"),
                    "source": "service/herald",
                    "predicate": p,
                    "target": "tool/c",
                    "sources": [s],
                }
                for p, s in (("written in", doc), ("likes", note))
            )
        ),
        "sources.jsonl": jsonl(
            {
                "id": doc,
                "ref": "docs/a.md",
                "kind": "file",
                "status": "extracted",
                "sha256": sha256(DOC.encode()).hexdigest(),
            },
            {"id": note, "ref": "session:x", "kind": "note"},
        ),
        "profiles/h.json": '{"entity": "service/herald", "summary": "The notifier."}',
        "journal.md": f"# journal\n\n### {time} · ada\n\nFirst.\n\n### A heading\n\nMore.\n",
    }
    for name, content in files.items():
        repo.write(f".growmos/{name}", content)
    repo.write("docs/a.md", DOC)
    repo.write("src/not-a-document.md", "x")
    repo.commit()
    return repo


def test_a_0_1_store_comes_over_whole(legacy):
    for command in (["status"], ["init"], ["journal", "x"]):
        assert "growmos import growmos" in legacy.refused(*command)
    legacy.run("import", "growmos", "--dry-run")
    assert legacy.git("status", "--porcelain") == ""
    legacy.run("import", "growmos")
    card = legacy.json("show", "notifier")
    assert (card["entity"]["description"], card["profile"]["stale"]) == ("Sends.", False)
    assert {edge["target"] for edge in card["edges"]} == {legacy.json("show", "C++")["entity"]["id"]} == {"tool/c"}
    assert [entry["text"] for entry in legacy.json("journal")] == ["First.\n\n### A heading\n\nMore."]
    assert legacy.json("config", "chunk_chars") == 500 and legacy.json("status")["pending_sources"] == 0
    assert legacy.git("ls-files", "--deleted") == ""


def test_imported_facts_follow_their_document(legacy):
    legacy.run("import", "growmos")
    legacy.git("mv", "docs/a.md", "docs/b.md")
    assert legacy.json("scan")["new"] == []
    legacy.write("docs/b.md", "Herald calls Kafka")
    assert "stale" in legacy.run("show", "Herald").out
    legacy.extract("docs/b.md", "Herald calls Kafka")
    assert legacy.json("import", "growmos")["imported"] == 0
    assert set(legacy.facts()) == {"Herald calls Kafka", "Herald likes C++"}


def test_two_branches_import_the_same_store(legacy):
    for branch in ("one", "two"):
        legacy.git("checkout", "-q", "-b", branch, "main")
        legacy.write(f"{branch}.txt", branch)
        legacy.run("import", "growmos")
        legacy.commit()
    digest = legacy.digest()
    legacy.git("merge", "one")
    assert legacy.digest() == digest


@pytest.mark.parametrize(
    ("data", "counts"), with_real_data(("growmos-0.1", [5, 4, 2, 2, 1]), ("stores/growmos", [53, 65, 10, 4, 2]))
)
def test_a_0_1_store_from_elsewhere_keeps_its_ids(tmp_path, data, counts):
    repo = Repo.create(tmp_path)
    repo.run("import", "growmos", shutil.copytree(data, tmp_path / "elsewhere"))
    graph = repo.json("export")
    for table in ("entities", "relations"):
        ids = {json.loads(line)["id"] for line in (data / f"{table}.jsonl").read_bytes().splitlines()}
        assert {row["id"] for row in graph[table]} == ids
    rows = [len(graph[table]) for table in ("entities", "relations", "profiles", "journal")]
    gold_files = list(repo.root.glob(".growmos/eval/gold/*"))
    assert [*rows, len(gold_files)] == counts


def test_mcp_memory(repo):
    lines = jsonl(
        {"type": "relation", "from": "Ada_Q", "to": "Tidewater", "relationType": "works_at"},
        {"type": "entity", "name": "Ada_Q", "entityType": "team lead", "observations": ["Likes tea", "Owns Herald"]},
    )
    repo.write("memory.jsonl", lines + "{oops\n")
    assert [problem["line"] for problem in repo.json("import", "mcp-memory", "memory.jsonl", code=1)["problems"]] == [3]
    assert repo.facts() == {"Ada_Q works at Tidewater": 1}
    assert repo.json("search", "tea")[0]["id"] == "team_lead/ada-q"
    assert repo.json("import", "mcp-memory", "-", stdin=lines)["imported"] == 0
