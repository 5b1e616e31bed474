import json
import random
import re

import pytest

from growmos import GrowmosError
from growmos.base import limits
from growmos.corrections import operations as corrections
from growmos.graph import rows
from growmos.graph.writing.statements import link, remember
from growmos.pipeline.apply import apply
from growmos.pipeline.packets import Target
from growmos.projections.snapshots import snapshot
from tests.support import reading

# Made up, and joined here so that no scanner takes this file for a leak.
TOKEN = "ghp_" + "a1B2c3D4e5" * 4


def take_back(repo, ran):
    return repo.run(*re.search(r"To take it back: growmos (.*)", ran.out)[1].split())


def test_an_unlinked_edge_stays_out_until_it_is_linked_or_undone(repo):
    repo.write("docs/a.md", "A calls B")
    repo.extract("docs/a.md", "A calls B")
    unlinked = repo.run("unlink", "A", "calls", "B", "--reason", "wrong")
    assert "- (A) --[calls]--> (B)" in unlinked.out
    repo.write("docs/a.md", "A calls B, still")
    assert "stayed out" in repo.extract("docs/a.md", "A calls B").err
    assert repo.facts() == {} and 'because "wrong"' in repo.run("why", "A", "calls", "B").out
    take_back(repo, unlinked)
    assert repo.facts() == {"A calls B": 1}
    repo.run("unlink", "A", "calls", "B")
    repo.run("link", "A", "calls", "B")
    assert repo.facts() == {"A calls B": 1}


def test_unlinking_a_slip_takes_its_placeholder_along(tidewater):
    edge = tidewater.json("link", "Hearld", "likes", "Redis")["id"]
    tidewater.run("unlink", edge)
    assert "did you mean Herald" in tidewater.refused("show", "Hearld")
    assert "why" in tidewater.refused("show", edge)


def test_forget(tidewater):
    tidewater.run("forget", "Herald")
    assert not [fact for fact in tidewater.facts() if "Herald" in fact]
    assert not tidewater.json("why", "notification service")["live"]


def test_merge_rename_and_split_keep_old_ids_and_send_edges_home(repo):
    cited = repo.json("link", "Postgres", "feeds", "X", "--type-a", "TOOL")["id"]
    repo.run("link", "PostgreSQL", "backs", "Y", "--type-a", "DEPENDENCY")
    repo.run("merge", "Postgres", "PostgreSQL")
    halfway = repo.json("show", cited)["edge"]["id"]
    repo.run("rename", "PostgreSQL", "Main DB")
    assert {repo.json("show", old)["edge"]["source"] for old in (cited, halfway)} == {"dependency/main-db"}
    assert [event["kind"] for event in repo.json("why", cited)["history"]] == ["merge", "rename"]
    assert "growmos merge" in repo.refused("rename", "X", "Y")
    assert "tool/postgres" in repo.refused("split", "Main DB")
    repo.run("split", "Postgres")
    assert set(repo.facts()) == {"Postgres feeds X", "Main DB backs Y"}
    answer = {"clusters": [{"canonical": "Main DB", "aliases": ["tool/postgres"]}]}
    assert (
        "split off before" in repo.run("apply", "resolution", "-", "--type", "DEPENDENCY", stdin=json.dumps(answer)).err
    )
    assert set(repo.facts()) == {"Postgres feeds X", "Main DB backs Y"}


def test_a_write_followed_by_its_undo_restores_the_graph(repo):
    rng, store = random.Random(3), repo.store.replace(on_warning=lambda message: None)
    repo.write("docs/a.md", "text")

    def name():
        return rng.choice("ABCDEF")

    def state():
        return [read(snapshot(store)) for read in (rows.entities, rows.aliases, rows.relations)]

    writes = [
        lambda: link(store, name(), rng.choice("pq"), name(), source=name()),
        lambda: remember(store, name(), rng.choice(["SERVICE", "NEW"]), name()),
        lambda: apply(store, "extraction", reading(f"{name()} p {name()}"), Target(source="docs/a.md")),
        lambda: corrections.merge(store, name(), name()),
        lambda: corrections.rename(store, name(), name() + "2"),
        lambda: corrections.split(store, name()),
        lambda: corrections.unlink(store, rng.choice([edge.id for edge in state()[2]] or ["r_0000"])),
        lambda: corrections.forget(store, name()),
    ]
    undone = set()
    for index in [0, 0, 0, *range(8), *range(8)]:
        before = state()
        for _ in range(20):
            try:
                written = writes[index]()
            except GrowmosError:
                continue
            if getattr(written, "written", True):
                after, undo = state(), corrections.undo(store, written.event)
                assert state() == before
                corrections.undo(store, undo.event)
                assert state() == after
                undone.add(index)
                break
    assert undone == set(range(8))


def test_why_tells_extracted_from_stated_and_names_the_commit(tidewater):
    commit = tidewater.git("rev-parse", "--short", "HEAD")
    edge = tidewater.json("link", "Team Kestrel", "owns", "Herald", "--source", "docs/architecture.md")["id"]
    text = tidewater.run("why", edge).out
    assert "extracted from docs/ownership.md:7" in text and f"commit {commit}" in text
    assert "stated by hand, naming docs/architecture.md" in text and "not committed" in text
    assert "docs/architecture.md (by hand)" in tidewater.run("show", edge).out


def test_log_filters(tidewater):
    tidewater.run("link", "Herald", "likes", "Redis")

    def kinds(*options):
        return [event["kind"] for event in tidewater.json("log", *options)]

    assert kinds("--limit", "2") == ["link", "profile"]
    assert kinds("--by", "tester", "--since", "v1") == kinds("--kind", "link", "--since", "yesterday") == ["link"]
    assert kinds("--until", "2001") == []
    assert set(kinds("--entity", "Herald")) == {"link", "profile", "merge", "extraction"}


def test_at_a_ref_a_date_or_an_event(repo):
    first = repo.json("link", "A", "calls", "B")["event"]
    repo.commit()
    repo.run("link", "A", "calls", "C")
    assert repo.facts("--at", "HEAD") == repo.facts("--at", first[:8]) == {"A calls B": 1}
    assert repo.facts("--at", "2001-01-01") == {} and len(repo.facts("--at", "today")) == 2
    reads = [
        "query A",
        "search A",
        "show A",
        "status",
        "export",
        "log",
        "why A",
        "journal",
        "schema",
        "verify",
        "replay",
    ]
    for read in reads:
        assert "concept/c" not in repo.run(*read.split(), "--at", "HEAD", "--json").out
    assert "no git ref, date" in repo.refused("status", "--at", "soon")


def test_an_edge_whose_end_has_passed_is_marked(repo):
    repo.run("link", "A", "calls", "B", "--start", "2019", "--end", "2020/3")
    repo.run("link", "A", "calls", "C", "--end", "2999")
    for read in (["query", "A"], ["show", "A"]):
        text = repo.run(*read).out
        assert "ended 2020-03" in text and "until 2999" in text
    assert "ended 2020-03" in repo.run("diff").out
    assert "before the start" in repo.refused("link", "A", "p", "B", "--start", "2021", "--end", "2020")


@pytest.mark.parametrize(
    "arguments",
    [
        ["remember", TOKEN, "--type", "TOOL"],
        ["remember", "CI", "--type", "TOOL", "--desc", f"uses\n{TOKEN}"],
        ["link", "A", "p", "B", "--source", TOKEN],
        ["journal", "--", "-----BEGIN OPENSSH " + "PRIVATE KEY-----\n" + TOKEN[4:]],
        ["import", "triples", "-"],
        ["add", "-"],
        ["forget", TOKEN],
    ],
)
def test_a_secret_reaches_neither_the_log_nor_the_error(repo, arguments):
    assert TOKEN[4:].lower() not in repo.refused(*arguments, stdin=f"source,predicate,target\nA,p,{TOKEN}").lower()


def test_what_only_looks_like_a_secret_passes(repo):
    repo.run("journal", f"fixed in {repo.git('rev-parse', 'HEAD')}, on branch task-{'ab12' * 10}")
    assert len(repo.json("journal")) == 1


def test_redact_erases_every_copy_everywhere(repo, tmp_path):
    event = repo.json("remember", "CI", "--type", "NEW", "--desc", TOKEN, "--allow-secrets")["event"]
    leaked = repo.commit()
    clone = repo.clone(tmp_path / "clone")
    assert "[secret]" in clone.run("show", "CI").out
    ran = repo.run("redact", event[:12])
    assert "history still holds" in ran.out and TOKEN not in ran.out
    assert not any(TOKEN.encode() in path.read_bytes() for path in repo.root.glob(".growmos/**/*") if path.is_file())
    assert TOKEN not in repo.run("diff", leaked).out + repo.run("export", "--at", leaked).out
    repo.commit()
    repo.run("verify", "--base", leaked)
    clone.git("pull", "-q")
    assert clone.json("export")["entities"] == [] and clone.digest() == repo.digest()

    repo.git("checkout", leaked, "--", ".growmos/events")
    assert repo.json("export")["entities"] == [] and "still here" in repo.run("verify", code=1).out
    repo.run("redact", event[:12])
    repo.last_write().unlink()
    assert "tombstone with no redact" in repo.run("verify", code=1).out


@pytest.mark.parametrize(
    ("arguments", "stdin", "limit"),
    [
        (["remember", "x" * 501, "--type", "TOOL"], "", limits.NAME_CHARS),
        (["add", "-"], "x" * 2_000_001, limits.DOCUMENT_BYTES),
        (["apply", "extraction", "-"], " " * 4_000_001, limits.ANSWER_BYTES),
        (["apply", "extraction", "-"], "[" * 100_000, limits.JSON_DEPTH),
        (["add", "-"], "\x01" * 1_500_000, limits.EVENT_BYTES),
        (["query", "x", "--hops", "7"], "", limits.HOPS),
    ],
    ids=["name", "document", "answer", "nesting", "event", "hops"],
)
def test_input_past_a_limit_is_refused_by_name(repo, arguments, stdin, limit):
    assert f"limit of {limit:,}" in repo.refused(*arguments, stdin=stdin)


def test_redact_names_the_events_that_repeat_its_text(repo):
    repo.run("link", "Herald", "calls", "Kafka")
    leaked = repo.json("link", "Herald", "uses", "zebrapass99")["event"]
    unlinked = repo.json("unlink", "Herald", "uses", "zebrapass99")["event"]
    assert repo.json("redact", leaked)["echoes"] == [unlinked]
