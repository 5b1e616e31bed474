import json

import pytest

from growmos.agents import tools
from tests.lessons.test_records import record, shown

TEXTS = "Bulk enrolment is transactional", "Bulk enrolment stays non-transactional"


def on_two_branches(repo, write, texts=TEXTS):
    base, results = repo.commit(), []
    for branch, text in zip("ab", texts, strict=True):
        repo.git("checkout", "-qb", branch, base)
        results.append(write(text))
        repo.commit()
    repo.git("merge", "--no-edit", "a")
    return results


@pytest.fixture
def merged(repo):
    repo.write("enrol.py", "x = 1\n")
    record(repo, "Never send during quiet hours", "--files", "enrol.py")
    repo.keys = on_two_branches(repo, lambda text: record(repo, text, "--files", "enrol.py"))
    return repo


def test_a_pair_comes_before_extraction_and_is_asked_once(merged, tmp_path):
    merged.write("docs/a.md", "# A\n\nHerald calls Kafka.\n")
    packet = merged.json("next")
    assert packet["meta"]["pair"] == sorted(merged.keys) and all(text in packet["text"] for text in TEXTS)
    for wrong in ({"verdict": "maybe"}, {"verdict": "opposed", "stands": "m_other"}):
        merged.answer(packet, wrong, code=1)
    merged.answer(packet, {"verdict": "Compatible"})
    assert json.loads(merged.last_write().read_text())["v"] == 2
    merged.commit()
    assert merged.clone(tmp_path / "clone").json("next")["kind"] == "extraction"
    assert "disputed" not in merged.run("prime", "db").out
    merged.run("records", "edit", merged.keys[0], "--content", "Bulk enrolment is always transactional")
    assert "reworded" in merged.answer(packet, {"verdict": "same"}, code=1).err
    assert merged.json("next")["kind"] == "pair"


def test_opposed_lessons_are_disputed_until_one_goes(merged):
    merged.answer(merged.json("next"), {"verdict": "opposed"})
    assert merged.run("prime", "db").out.count("disputed") == 2 and merged.json("next")["kind"] != "pair"
    for read in (["show", merged.keys[0]], ["show", merged.keys[1]], ["doctor"]):
        assert all(text in merged.run(*read).out for text in TEXTS)
    merged.run("records", "archive", merged.keys[0])
    assert "disputed" not in merged.run("prime", "db").out


@pytest.mark.parametrize("verdict", ["opposed", "same"])
def test_the_one_that_stands_replaces_the_other_until_that_is_undone(merged, verdict):
    kept, other = merged.keys
    merged.answer(merged.json("next", "--batch"), {"answers": [{"task": 1, "verdict": verdict, "stands": kept}]})
    primed = merged.run("prime", "db").out
    assert kept in primed and other not in primed and "disputed" not in primed
    assert f"{kept} stands" in merged.run("why", other).out
    merged.run("undo", merged.json("log", "--limit", "1")[0]["id"])
    assert shown(merged, other)["superseded_by"] == [] and merged.json("next")["kind"] == "pair"


def test_meaning_finds_what_shares_no_word(repo, meaning, monkeypatch):
    key = record(repo, "Always shrink uploaded photos")
    record(repo, "Close the pool in tests")
    arguments = "record", "db", "Never resize submitted images"
    with monkeypatch.context() as patch:
        patch.setenv("GROWMOS_EMBEDDING_MODEL", "off")
        assert "close to" not in repo.run(*arguments, "--dry-run").err
    assert repo.json(*arguments)["records"][0]["near"] == [key]
    assert key in repo.json("next")["meta"]["pair"]


def test_facts_between_the_same_entities(repo):
    uses = repo.json("link", "Api", "uses", "Redis")["id"]
    assert "oppose" not in repo.run("link", "Api", "monitors", "Redis").err
    assert uses in repo.run("link", "Api", "no longer uses", "Redis").err
    while (packet := repo.json("next"))["kind"] == "pair":
        repo.answer(packet, {"verdict": "opposed" if uses in packet["meta"]["pair"] else "compatible"})
    assert repo.run("show", "Api").out.count("disputed") == 2 and "no longer uses" in repo.run("show", uses).out
    repo.run("unlink", uses)
    assert "disputed" not in repo.run("show", "Api").out
    kept = repo.json("link", "Web", "depends on", "Api")["id"]
    assert "depends on" in repo.run("link", "Web", "depend on", "Api").err
    repo.answer(repo.json("next"), {"verdict": "same", "stands": kept})
    assert [fact for fact in repo.facts() if "Web" in fact] == ["Web depends on Api"]


def test_two_branches_edits_of_one_lesson_are_disputed(repo):
    key = record(repo, "Original")
    on_two_branches(repo, lambda text: repo.run("records", "edit", key, "--content", text))
    assert "disputed" in repo.run("prime").out and all(text in repo.run("show", key).out for text in TEXTS)
    repo.run("records", "edit", key, "--content", TEXTS[1])
    assert "disputed" not in repo.run("prime").out


def test_two_branches_descriptions_are_disputed_and_two_in_a_row_are_not(repo):
    def describe(text):
        repo.run("remember", "Hub", "--type", "SERVICE", "--desc", text)

    describe("First"), describe("Second")
    assert "disputed" not in repo.run("show", "Hub").out
    on_two_branches(repo, describe)
    for read in (["show", "Hub"], ["doctor"]):
        assert all(text in repo.run(*read).out for text in TEXTS)
    describe(TEXTS[1])
    assert "disputed" not in repo.run("show", "Hub").out


def test_the_mcp_tools_take_the_packets_arguments(merged):
    packet = tools.next_(merged.store)
    tools.apply(merged.store, packet.kind, {"verdict": "opposed"}, **packet.meta["arguments"])
    assert merged.run("prime", "db").out.count("disputed") == 2
