import json
import os
import subprocess
from contextlib import closing

import pytest

from tests.clients.model import wait_for
from tests.loopback import Server, reply
from tests.mining.test_sources import RULE, rest
from tests.support import GROWMOS

LESSON = "Jobs never sleep, because the scheduler kills a job that pauses."
CENTS = "Prices must always be whole cents, or the ledger breaks."


def proposed(rule=LESSON, quote="never sleep in a job", remark=1, **more):
    return {"rule": rule, "domain": "jobs", "evidence": [{"remark": remark, "quote": quote}], **more}


def packet_of(repo, *bodies):
    saved = repo.write(repo.root.parent / "saved.json", json.dumps([rest(*each) for each in enumerate(bodies, 1)]))
    return repo.json("mine", "reviews", saved)


def waiting(repo):
    return {each["summary"]: each["id"] for each in repo.json("records", "decide")["proposals"]}


def evidence(repo):
    (lesson,) = repo.json("records", "list")
    return lesson["fields"]["evidence"]


def test_a_proposal_steers_nobody_until_it_is_accepted(repo):
    repo.write("jobs.py", "sleep(1)\n")
    repo.commit()
    packet = packet_of(repo, RULE + " My cat is ill.")
    assert (
        packet["meta"]["packets_ahead"] == 1
        and repo.json("next", "--force")["meta"]["apply"] == packet["meta"]["apply"]
    )
    assert "does not say" in repo.answer(packet, {"lessons": [proposed(quote="always sleep in a job")]}, code=1).err
    assert "match 1 line today" in repo.answer(packet, {"lessons": [proposed(forbid=[r"sleep\("])]}).out
    assert "answered already" in repo.answer(packet, {"lessons": []}, code=1).err

    repo.write("jobs.py", "sleep(1)\nsleep(2)\n")
    for command in (["context"], ["prime", "--full"], ["ask", "may a job sleep"], ["review", "HEAD"]):
        assert "scheduler" not in repo.run(*command, code=None).out
    assert repo.git("status", "--short") == "M jobs.py"
    assert packet_of(repo, RULE + " My cat is ill.")["kind"] is None

    repo.run("records", "accept", waiting(repo)[LESSON])
    assert evidence(repo) == {"quote": "never sleep in a job", "source": "https://github.example/shop/pull/1#r1"}
    assert "LESSON_BROKEN" in repo.run("review", "HEAD", "--json", code=None).out
    assert waiting(repo) == {} and not any(b"cat is" in path.read_bytes() for path in repo.event_files())


def test_a_repeat_adds_evidence_once_it_is_accepted(repo):
    known = repo.json("record", "jobs", LESSON, "--no-git")["id"]
    packet = packet_of(repo, RULE)
    assert known in packet["text"]
    before = repo.event_files()
    repo.answer(packet, {"lessons": [proposed(rule="", repeats=known)]})
    repo.answer(packet_of(repo, "Again: we never sleep in a job!"), {"lessons": [proposed(quote="Again: we never")]})
    assert repo.event_files() == before
    repo.run("records", "accept", *(each["id"] for each in repo.json("records", "decide")["proposals"]))
    assert {evidence(repo)["quote"], evidence(repo)["quote 2"]} == {"never sleep in a job", "Again: we never"}


def test_what_was_rejected_is_not_proposed_again(repo):
    repo.answer(packet_of(repo, RULE), {"lessons": [proposed()]})
    key = waiting(repo)[LESSON]
    repo.run("records", "reject", key)
    assert "no proposal" in repo.refused("records", "accept", key)
    again = proposed(rule="A job never sleeps, because the scheduler kills jobs that pause.")
    assert "not proposed again" in repo.answer(packet_of(repo, f"Careful. {RULE}"), {"lessons": [again]}).out
    assert waiting(repo) == {}


def test_a_forbid_from_a_fix_matches_before_and_not_after(repo):
    repo.write("jobs.py", "time.sleep(5)\n")
    repo.commit("Add a job")
    repo.write("jobs.py", "scheduler.sleep(5)\n")
    fix = repo.commit(f"Yield to the scheduler\n\n{RULE}")
    assert [(each["ref"], each["path"]) for each in repo.json("mine", "commits", "--list")["candidates"]] == [
        (fix, "jobs.py")
    ]
    packet = repo.json("mine", "commits")
    assert "| - time.sleep(5)" in packet["text"]
    assert "that the commit added" in repo.answer(packet, {"lessons": [proposed(forbid=["sleep"])]}, code=1).err
    assert "that the commit removed" in repo.answer(packet, {"lessons": [proposed(forbid=["pause"])]}, code=1).err
    repo.answer(packet, {"lessons": [proposed(forbid=[r"time\.sleep"])]})
    repo.run("records", "accept", waiting(repo)[LESSON])
    assert evidence(repo)["source"] == fix


def test_a_rule_keeps_its_scope_and_an_always_loaded_one_stays_out_of_the_brief(repo):
    repo.write("AGENTS.md", f"{RULE}\n")
    repo.write("shop/AGENTS.md", "Prices are whole cents.\n")
    lessons = [proposed(), proposed("Keep prices in cents.", "whole cents", 2)]
    repo.answer(repo.json("mine", "rules"), {"lessons": lessons})
    repo.run("records", "accept", *waiting(repo).values())
    assert sorted(each["scope"] for each in repo.json("records", "list")) == [[], ["shop/**"]]
    brief = repo.run("context").out
    assert "prices in cents" in brief and LESSON not in brief


def test_ingest_keeps_the_sound_lessons_of_an_answer(repo, monkeypatch):
    packet_of(repo, RULE, CENTS)
    answers = [{"lessons": [proposed(), proposed("Use euros.", "always in euros", 2)]}, {"lessons": []}]
    with closing(Server()) as model:
        model.respond = lambda request: reply(request, answers.pop(0))
        for name, value in {"PROVIDER": "openai", "BASE_URL": f"{model.url}/v1", "API_KEY": "none"}.items():
            monkeypatch.setenv(f"GROWMOS_{name}", value)
        assert "stay pending" in repo.run("ingest").err
    assert "whole cents" in model.requests[1].text and "scheduler kills it" not in model.requests[1].text
    assert list(waiting(repo)) == [LESSON]


def test_a_person_decides_with_one_key_each(repo, monkeypatch):
    pty = pytest.importorskip("pty")
    termios = pytest.importorskip("termios")
    rules = [LESSON, "Keep prices in cents.", "Name branches after tickets.", "Deploy on Mondays."]
    repo.answer(packet_of(repo, RULE), {"lessons": [proposed(rule) for rule in rules]})
    order = list(waiting(repo))
    monkeypatch.setenv("VISUAL", "sed -i 's/^content: .*/content: Reworded by hand./'")
    monkeypatch.setenv("NO_COLOR", "1")
    ours, theirs = pty.openpty()
    with subprocess.Popen([*GROWMOS, "records", "decide"], cwd=repo.root, stdin=theirs, stdout=theirs) as child:
        os.close(theirs)
        for key in "aeapr":
            shown = b""
            while b"[q]uit" not in shown:
                shown += os.read(ours, 4096)
            wait_for(lambda: not termios.tcgetattr(ours)[3] & termios.ICANON)
            os.write(ours, key.encode())
        assert child.wait(60) == 0
    os.close(ours)
    assert {each["summary"] for each in repo.json("records", "list")} == {order[0], "Reworded by hand."}
    assert [each["summary"] for each in repo.json("records", "list", "--personal")] == [order[2]]
    assert waiting(repo) == {}
