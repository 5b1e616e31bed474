"""Facts follow their documents."""

import json

import pytest

from growmos.cli import demo
from growmos.formats.blocks import BLOCK_CHARS, split
from tests.support import Repo, reading, with_real_data

FILLER = "Nothing much is said here. " * 8
TWO_SECTIONS = f"# One\n\nA calls B\n\n{FILLER}\n\n# Two\n\nC calls D\n\n{FILLER}\n"


@pytest.fixture
def chunked(repo):
    """A document of two chunks, each with its own extraction."""
    repo.run("config", "chunk_chars", "300")
    repo.write("docs/a.md", TWO_SECTIONS)
    repo.answer(repo.json("next"), reading("A calls B"))
    repo.answer(repo.json("next"), reading("C calls D"))
    repo.commit()
    return repo


def pending(repo):
    return repo.json("status")["pending_sources"]


def test_blocks_are_markdown_sections():
    text = "intro\n\n# A\n\n```\n# not a heading\n```\n\nB\n---\ntext\n"
    assert [block.line for block in split(text)] == [1, 3, 9]
    assert split(text + "\n\n# C\n")[2].hash == split(text)[2].hash


@pytest.mark.parametrize("text", ["word " * 3000, "a line\n" * 2000, "a paragraph\n\n" * 1000])
def test_long_sections_are_cut_and_lose_nothing(text):
    blocks = split(text)
    assert max(block.end - block.start for block in blocks) <= BLOCK_CHARS
    assert "".join(text[block.start : block.end] for block in blocks).strip() == text.strip()


def test_patterns_follow_gitignore_and_links_stay_inside(repo, tmp_path):
    for path in (
        "A.MD",
        "src/b.md",
        "docs/x/c.md",
        "docs/old/d.md",
        "docs/old/keep.md",
        "docs/ignored.md",
        "CHANGELOG.md",
    ):
        repo.write(path, f"about {path}")
    repo.write(".gitignore", "ignored.md\n")
    repo.write("docs/latin.md", "café".encode("latin-1"))
    (tmp_path / "outside.md").write_text("private")
    (repo.root / "docs/link.md").symlink_to(tmp_path / "outside.md")
    repo.run("config", "exclude", "CHANGELOG*, docs/old/*, !keep.md")
    ran = repo.run("scan", "--json")
    assert json.loads(ran.out)["new"] == ["A.MD", "docs/old/keep.md", "docs/x/c.md"]
    assert "link.md leads out" in ran.err and "latin.md:1 is not UTF-8" in ran.err
    assert "private" not in repo.refused("extract", "docs/link.md") + repo.refused("add", "docs/link.md")


def test_changelogs_and_tools_files_are_no_documents_unless_asked_for(repo):
    prose = ["docs/adr/2-changelog-policy.md", "docs/baseline.txt", "docs/history.md", "docs/schema-changes.md"]
    changelogs = ["Changes.md", "Pro-Changes.md", "History.md", "docs/changelog.md", "docs/release-notes/1.0.md"]
    for path in (*prose, *changelogs, "CHANGELOG.md", "ChangeLog-2.x.md", ".mypy-baseline.txt", "lib/changelog.md"):
        repo.write(path, f"Herald calls Kafka in {path}\n")
    repo.write("docs/chinese.txt", "退款金额必须用整数保存。\n" * 9)
    repo.write("known.txt", "# Known errors\r\n" + "src/a.py:0: error: Function is missing a type\r\n" * 9)
    repo.write("docs/spelling.txt", "herald\nkafka\nredis\nlunr\nnginx\n")
    assert repo.json("scan")["new"] == sorted([*prose, "docs/chinese.txt"])
    assert "passed over" not in repo.run("init", "--agent", "none").out
    repo.run("config", "include", "--add", "docs/release-notes/*.md")
    repo.run("add", "Changes.md", "known.txt")
    added = {"Changes.md", "known.txt", "docs/release-notes/1.0.md"}
    assert set(repo.json("scan")["new"]) == {*prose, "docs/chinese.txt", *added}


def test_an_edit_makes_only_its_own_chunk_pending_and_stale(chunked):
    chunked.edit("docs/a.md", "A calls B", "A calls E\n\nand more")
    assert "stale" in chunked.run("show", "A").out
    assert "from: docs/a.md:11]" in chunked.run("show", "C").out
    packet = chunked.json("next")
    assert "A calls E" in packet["text"] and "C calls D" not in packet["text"] and "A (SERVICE)" in packet["text"]
    chunked.answer(packet, reading("A calls E"))
    assert chunked.facts() == {"A calls E": 1, "C calls D": 1}

    chunked.git("checkout", "docs/a.md")
    assert chunked.json("scan")["changed"] == []
    assert chunked.facts() == {"A calls B": 1, "C calls D": 1}


def test_a_reworded_heading_is_an_edit_and_a_removed_section_is_not(chunked):
    chunked.write("docs/a.md", TWO_SECTIONS.replace("# Two", "# Second"))
    chunked.run("scan")
    assert "C calls D" in chunked.facts()
    chunked.write("docs/a.md", TWO_SECTIONS.partition("# Two")[0].replace("A calls B", "A still calls B"))
    chunked.run("scan")
    assert chunked.facts() == {"A calls B": 1}


def test_a_whole_document_extraction_lasts_until_all_its_text_is_read_again(chunked):
    chunked.extract("docs/a.md", "A calls B", "C calls D")
    assert chunked.sql("SELECT count(*) FROM claims") == [(2,)]
    chunked.edit("docs/a.md", "A calls B", "A calls E")
    chunked.answer(chunked.json("next"), reading("A calls E"))
    assert "C calls D" in chunked.facts()
    chunked.answer(chunked.json("next"), reading("C calls D"))
    assert chunked.facts() == {"A calls E": 1, "C calls D": 1}


def test_renames_copies_and_deletions(chunked):
    chunked.git("mv", "docs/a.md", "docs/b.md")
    assert chunked.json("scan")["new"] == []
    chunked.write("docs/copy.md", "\ufeff" + TWO_SECTIONS.replace("\n", "\r\n"))
    chunked.extract("docs/copy.md", "A calls B")
    chunked.write("docs/other.md", "Also, A calls B")
    chunked.extract("docs/other.md", "A calls B")
    assert chunked.facts() == {"A calls B": 2, "C calls D": 1}
    (chunked.root / "docs/b.md").unlink()
    chunked.run("scan")
    assert chunked.facts() == {"A calls B": 2}
    assert chunked.json("search", "D") == []
    assert chunked.sql("SELECT count(*) FROM claim_history WHERE source = 'service/c'") == [(1,)]


def test_a_sparse_checkout_deletes_nothing(chunked):
    chunked.git("sparse-checkout", "set", ".growmos")
    assert not (chunked.root / "docs/a.md").exists()
    assert chunked.json("scan")["event"] is None
    assert "stale" not in chunked.run("show", "A").out


def test_two_branches_extract_different_chunks(chunked):
    for branch, old, new in (("one", "A calls B", "A calls E"), ("two", "C calls D", "C calls F")):
        chunked.git("checkout", "-q", "-b", branch, "main")
        chunked.edit("docs/a.md", old, new)
        chunked.answer(chunked.json("next"), reading(new))
        chunked.commit()
    chunked.git("merge", "one")
    assert chunked.facts() == {"A calls E": 1, "C calls F": 1}
    assert pending(chunked) == 0


def test_an_answer_for_changed_text_is_refused_and_a_deleted_document_is_passed_over(repo):
    repo.write("docs/a.md", "A calls B")
    repo.write("docs/b.md", "C calls D")
    packet = repo.json("next")
    repo.write("docs/a.md", "A calls E")
    assert "has changed" in repo.answer(packet, reading("A calls B"), code=1).err
    (repo.root / "docs/a.md").unlink()
    assert repo.json("next")["meta"]["ref"] == "docs/b.md"


def test_quotes_are_checked(repo):
    repo.write("docs/a.md", "# T\n\nSo A\ncalls   B.")
    ran = repo.extract("docs/a.md", "A calls B", "A hates B")
    assert "not in the text" in ran.err and "A hates B" in ran.err
    assert repo.sql("SELECT predicate, quote, line FROM claims ORDER BY 1") == [
        ("calls", "A calls B", 3),
        ("hates", None, None),
    ]


def test_an_answer_as_agents_save_it(repo):
    repo.write("docs/a.md", "A calls B")
    answer = reading("A calls B", "A calls Nobody") | {"notes": "extra"}
    answer["entities"] = [{"name": "A", "type": "service", "description": None}, {"Name": "B", "type": "Gizmo", "x": 1}]
    text = f"\ufeffHere it is:\r\n```json\r\n{json.dumps(answer, indent=1)}\r\n```\r\nDone."
    ran = repo.run("apply", "extraction", "-", "--source", "docs/a.md", stdin=text)
    assert "unknown type Gizmo" in ran.err and "Nobody is not among" in ran.err
    assert repo.sql("SELECT source, target FROM relations") == [("service/a", "artifact/b")]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{"nodes": [], "edges": []}', "`entities`"),
        ('{"entities": [], "edges": [{"a": 1}]}', "`edges`"),
        ('{"entities": [{"name": 5, "type": "TOOL"}]}', "$.entities[0].name"),
        ('{"entities": [\n{"name": }', ":2: not valid JSON"),
        ("", "empty"),
    ],
)
def test_a_wrong_answer_is_refused_and_the_document_stays_pending(repo, text, cause):
    repo.write("docs/a.md", "A calls B")
    assert cause in repo.refused("apply", "extraction", "-", "--source", "docs/a.md", stdin=text)
    assert pending(repo) == 1


def test_text_from_stdin_travels_with_the_log(repo, tmp_path):
    repo.run("add", "-", "--name", "standup", stdin="A calls B")
    repo.commit()
    clone = repo.clone(tmp_path / "clone")
    clone.answer(clone.json("next"), reading("A calls B"))
    assert "text:standup:1" in clone.run("show", "A").out


def test_resolution_rules(repo):
    repo.write("docs/a.md", "x")
    repo.extract("docs/a.md", "PG calls X", "Postgres calls Y", "X calls Y")
    clusters = [
        {"canonical": "PostgreSQL", "aliases": ["PG", "Postgres", "Ghost"]},
        {"canonical": "X", "aliases": ["PG"]},
    ]
    ran = repo.answer(repo.json("resolve"), {"clusters": clusters})
    assert "ignored Ghost" in ran.err and "stays in the first" in ran.err
    assert set(repo.facts()) == {"PostgreSQL calls X", "PostgreSQL calls Y", "X calls Y"}
    assert repo.json("status")["provisional"] == 0


def test_tidewater_from_v1_to_v2(tidewater):
    v1 = tidewater.facts()
    demo.advance_to_v2(tidewater.store)
    v2 = tidewater.facts()
    assert "Team Almanac owns Herald" in v2 and "Team Kestrel owns Herald" in v1.keys() - v2.keys()
    assert "Wren Tumbleweed manages contract with Pigeonpost" in v1.keys() - v2.keys()
    assert {
        "ADR-0009 supersedes ADR-0006",
        "Herald sends SMS through Pigeonpost",
        "Herald sends SMS through Gullwing",
    } <= v2.keys()
    runbook = "SELECT edge FROM claims WHERE ref = 'docs/runbooks/{}.md' ORDER BY edge"
    moved = tidewater.sql(runbook.format("consumer-lag"))
    assert len(set(moved)) == 6 and moved == tidewater.sql(runbook.format("scan-backlog"), "--at", "v1")
    assert [fact for fact in v2 if v2[fact] > v1.get(fact, 1)] == []
    gone = tidewater.json("diff", "v1", "v2")["relations"]["removed"]
    assert sum("0004" in row["from"][0] for row in gone) == 5 and v2["ADR-0007 supersedes ADR-0004"] == 1
    assert tidewater.sql("SELECT count(*) FROM entities WHERE name = 'Lighthouse'") == [(2,)]
    assert pending(tidewater) == 0


@pytest.mark.parametrize(("data", "counts"), with_real_data(("answers-0.1", [5, 5, 1, 7]), ("apollo", [19, 30, 1, 22])))
def test_answers_written_for_growmos_0_1_give_the_same_graph(tmp_path, data, counts):
    repo = Repo.create(tmp_path, "init", "--preset", "general")
    for path in sorted(data.glob("docs/*.md")):
        repo.write(f"docs/{path.name}", path.read_bytes())
        repo.run("apply", "extraction", data / "extractions" / f"{path.stem}.json")
    repo.run("apply", "resolution", data / "resolution.json")
    status = repo.json("status")
    assert [status[key] for key in ("nodes", "edges", "components", "surface_forms")] == counts


def test_an_answer_about_another_document_is_pointed_out(repo):
    repo.write("docs/a.md", "Nothing of the kind.")
    assert "none of the answer's names" in repo.extract("docs/a.md", "Herald calls Kafka").err


def test_a_kept_status_warns_again_of_what_it_skips(repo):
    repo.write("docs/a.md", "caf\xe9".encode("cp1252"))
    first, second = repo.run("status"), repo.run("status")
    assert first == second and "docs/a.md:1 is not UTF-8" in second.err
