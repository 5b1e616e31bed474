"""The packet loop beyond extraction, and the measures of its quality."""

import json
import os
from concurrent.futures import ThreadPoolExecutor

import pytest

from benchmarks import quality
from growmos.events import kinds, writer
from tests.support import reading


@pytest.fixture
def three(repo):
    for name in "ABC":
        repo.write(f"docs/{name}.md", f"{name} calls Hub")
    return repo


def states(repo, **options):
    return {item["item"]: item["status"] for item in repo.json("doctor", **options)}


def test_the_loop_runs_in_order_and_ends_healthy(three):
    order = []
    assert [item for item, state in states(three).items() if state != "ok"] == ["Gold set", "Incremental update"]
    while (packet := three.json("next"))["kind"]:
        order.append(packet["kind"])
        text = packet["meta"].get("ref", "docs/A.md")[5] + " calls Hub"
        answers = {"resolution": {"clusters": []}, "profile": {"summary": "The hub."}, "review": {"ok": True}}
        three.answer(packet, answers.get(packet["kind"]) or reading(text))
    assert order == ["extraction"] * 3 + ["resolution", "profile", "gold", "gold", "review"]
    assert "up to date" in packet["text"] and set(states(three).values()) == {"ok"}
    three.run("doctor", "--strict")
    three.run("link", "D", "calls", "Hub", "--type-a", "SERVICE")
    assert three.json("summarize")["meta"]["entity"] == "service/hub"


def test_every_doctor_item_can_fail(three, monkeypatch):
    monkeypatch.setenv("GROWMOS_EMBEDDING_MODEL", "./no-model")
    three.run("config", "max_entities_per_doc", "2")
    for name in "ABC":
        three.extract(f"docs/{name}.md", f"{name} hates Hub")
    three.write("docs/A.md", "changed")
    three.write("docs/D.md", "new")
    three.run("import", "triples", "-", stdin="source,predicate,target\n" + "".join(f"x{n},p,y{n}\n" for n in range(5)))
    three.run("undo", three.json("log", "--kind", "schema")[0]["id"])
    key = three.json("record", "db", "one")["id"]
    writer.append(three.store, [kinds.Revise(key, {"type": "undefined"})])
    three.run("anchor", key, "docs/D.md")
    three.write("docs/D.md", "newer")
    three.write(".growmos/eval/aliases.json", "{")
    three.write(".growmos/events/x/y.jsonl", "junk")
    # That one only advises, so that `--strict` does not start to fail on an upgrade.
    assert [name for name, state in states(three, code=1).items() if state == "ok"] == ["Lessons out of reach"]


def test_tidewater_takes_few_packets_in_batches(tmp_path):
    with pytest.warns(UserWarning):
        packets, characters = quality.whole_loop(tmp_path / "loop")
    assert packets <= 15 and characters <= 90_000


def test_a_batch_is_applied_whole_or_not_at_all(three):
    packet = three.json("next", "--batch")
    answers = [reading(f"{name} calls Hub") | {"task": number} for number, name in enumerate("AB", 1)]
    three.answer(packet, {"answers": [*answers, {"task": 3, "nodes": []}]}, code=1)
    assert three.facts() == {}
    assert "1 of 3 tasks" in three.answer(packet, {"answers": answers}).err
    assert len(three.facts()) == 2 and three.json("status")["pending_sources"] == 1


def test_agents_get_different_packets_until_a_lease_expires(three, monkeypatch):
    def ask(agent):
        return json.loads(three.spawn("next", "--json", env=os.environ | {"GROWMOS_ACTOR": agent}).stdout)

    with ThreadPoolExecutor(4) as pool:
        packets = dict(zip("wxyz", pool.map(ask, "wxyz"), strict=True))
    assert sorted(each["meta"].get("ref", "") for each in packets.values()) == [
        "",
        "docs/A.md",
        "docs/B.md",
        "docs/C.md",
    ]
    holder = next(agent for agent, each in packets.items() if each["kind"])
    monkeypatch.setenv("GROWMOS_ACTOR", holder)
    assert three.json("next") == packets[holder]
    monkeypatch.setenv("GROWMOS_ACTOR", "latecomer")
    assert three.json("next")["kind"] is None
    for lease in three.root.glob(".growmos/cache/leases/*"):
        os.utime(lease, (0, 0))
    assert three.json("next")["meta"]["ref"] == "docs/A.md"


def test_the_daily_cap(three):
    three.run("config", "max_docs_per_run", "1")
    three.answer(three.json("next"), reading("A calls Hub"))
    assert three.json("next")["kind"] == "resolution"
    assert three.json("next", "--force")["kind"] == "extraction"


def test_a_review_can_unlink_what_it_rejects(tidewater):
    edge = tidewater.json("link", "Team Kestrel", "owns", "Herald")["id"]
    assert tidewater.run("sample", "--seed", "3").out == tidewater.run("sample", "--seed", "3").out
    review = json.dumps({"ok": False, "issues": ["Moved."], "fixes": [f"growmos unlink {edge}", "rm -rf docs"]})
    assert "no edge of Redis" in tidewater.refused("apply", "review", "-", "--entity", "Redis", stdin=review)
    assert "advice, not run" in tidewater.run("apply", "review", "-", "--entity", "Herald", stdin=review).out
    assert "Team Kestrel owns Herald" not in tidewater.facts() and "Moved." in tidewater.run("journal").out


def test_eval_shows_what_a_new_prompt_did(three):
    three.extract("docs/A.md", "A calls Hub")
    three.run("gold-template", "docs/A.md")
    assert "--force" in three.refused("gold-template", "docs/A.md")
    three.run(
        "apply",
        "gold",
        "-",
        "--source",
        "docs/A.md",
        "--reviewer",
        "ada",
        stdin=json.dumps(reading("a p Hub", "X p Y")),
    )
    three.write(".growmos/prompts/extraction.md", "Try harder.")
    three.extract("docs/A.md", "A calls Hub", "Ex calls Y")
    three.write(".growmos/eval/aliases.json", '{"Ex": "X"}')
    (doc,) = three.json("eval")["docs"]
    assert (doc["raw"]["f1"], doc["previous"]["raw"], doc["reviewed_by"]) == (1, {"p": 1, "r": 0.5, "f1": 0.667}, "ada")
    assert "+0.333 since the previous prompt" in three.run("eval").out


def test_status_shows_health_over_commits(repo):
    for target in "BC":
        repo.run("link", "A", "calls", target)
        repo.commit()
    assert "edges 0 → 1 → 2" in repo.run("status").out


def test_likely_pairs_come_first_and_split_ones_never(repo):
    rows = "Postgres,p,PostgreSQL\nDLQ,p,Dead Letter Queue\nADR-1,p,ADR-2\n"
    repo.run("import", "triples", "-", stdin=f"source,predicate,target\n{rows}")
    repo.run("remember", "Beacon", "--type", "TOOL")
    repo.run("remember", "Beacon", "--type", "CONCEPT")

    def pairs():
        return [line for line in repo.run("resolve", "--type", "concept").out.splitlines() if " / " in line]

    assert set(pairs()) == {"- Beacon / tool/beacon", "- Dead Letter Queue / DLQ", "- Postgres / PostgreSQL"}
    repo.run("merge", "Postgres", "PostgreSQL")
    repo.run("split", "Postgres")
    assert len(pairs()) == 2


def test_a_late_profile_and_a_reviewed_gold_file_are_refused(tidewater):
    packet = tidewater.json("summarize", "--entity", "Herald")
    tidewater.run("unlink", "Herald", "written in", "Python")
    assert "have changed" in tidewater.answer(packet, {"summary": "Written in Python."}, code=1).err
    gold = ["apply", "gold", "-", "--source", "docs/ownership.md"]
    tidewater.run(*gold, "--reviewer", "Ann", stdin='<think>{"a"}</think>\n{"entities": [{"name": "Herald"}]}')
    assert "Ann has reviewed" in tidewater.refused(*gold, stdin='{"entities": []}')
