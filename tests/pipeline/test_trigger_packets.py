import json

import pytest

WORDS = ["harbour", "lantern", "meadow", "quartz", "saddle", "tundra", "violet", "walnut", "zephyr", "anchor"]


def record_long_lessons(repo, count):
    lessons = [{"type": "convention", "content": f"{word} " * 200} for word in WORDS[:count]]
    repo.run("record", "app", "--batch", "-", "--no-git", stdin=json.dumps(lessons))


def test_no_packet_comes_while_the_brief_holds_every_lesson(repo):
    record_long_lessons(repo, 3)
    assert repo.json("next")["kind"] is None
    assert len(repo.json("records", "triggers")["meta"]["lessons"]) == 3


@pytest.fixture
def packet(repo):
    repo.write("app.py", "harbour = 1\n")
    repo.commit()  # Uncommitted code would get a judgment packet first.
    record_long_lessons(repo, 10)
    return repo.json("next")


def test_each_lesson_is_asked_about_once(repo, packet):
    first, *others = packet["meta"]["lessons"]
    assert packet["kind"] == "triggers" and len(others) == 7
    ran = repo.answer(packet, {"lessons": [{"id": first, "when": ["harbour"]}, *({"id": key} for key in others)]})
    assert f"{first}: its triggers match 1 line today" in ran.out
    assert repo.json("records", "show", first)["when"] == ["harbour"]
    last = repo.json("next")
    assert len(last["meta"]["lessons"]) == 2
    repo.answer(last, {"lessons": [{"id": key} for key in last["meta"]["lessons"]]})
    assert repo.json("next")["kind"] is None


def test_a_bad_answer_writes_nothing(repo, packet):
    first, second, *_ = packet["meta"]["lessons"]
    before = repo.event_files()
    good = {"id": first, "when": ["harbour"]}
    assert f"{second}: when: `(`" in repo.answer(packet, {"lessons": [good, {"id": second, "when": ["("]}]}, 1).err
    assert "not in this packet" in repo.answer(packet, {"lessons": [good, {"id": "m_0123456789"}]}, 1).err
    assert repo.event_files() == before
    repo.run("records", "edit", second, "--content", "Something else")
    assert "reworded" in repo.answer(packet, {"lessons": [good]}, 1).err
