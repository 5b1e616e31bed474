import json

import pytest

from growmos import GrowmosError, Memory
from tests.lessons.test_records import record

WRONG, WHY = "Always flush the session before a read", "it deadlocks the pool"


@pytest.fixture
def retired(repo):
    repo.key = record(repo, WRONG)
    repo.run("records", "archive", repo.key, "--reason", WHY)
    return repo


def test_a_retired_lesson_is_refused_until_the_writer_names_it(retired):
    assert WHY in retired.refused("record", "db", WRONG)
    with pytest.raises(GrowmosError, match=WHY):
        Memory(retired.root).record("orm", "Flush sessions before reads")
    retired.write("batch.json", json.dumps([{"domain": "db", "text": text} for text in ("Name every index", WRONG)]))
    assert WHY in retired.refused("record", "db", "--batch", "batch.json")
    assert retired.json("records", "list") == []
    record(retired, "Flush sessions before reads", "--supersedes", retired.key)
    assert [each["summary"] for each in retired.json("records", "list")] == ["Flush sessions before reads"]


def test_other_words_are_refused_and_the_opposite_is_not(retired, meaning):
    assert WHY in retired.refused("record", "db", "Before reading, make sure that the session has been flushed")
    assert WHY in retired.run("record", "db", "Never flush the session before a read").err
    assert WHY not in retired.run("record", "ui", "Buttons take the theme's colours").err


def test_a_deleted_lesson_counts_and_a_pruned_one_does_not(repo):
    repo.run("records", "delete", record(repo, WRONG), "--reason", WHY)
    assert WHY in repo.refused("record", "db", WRONG)
    assert WHY in repo.run("record", "db", WRONG, "--force").err
    key = record(repo, "Name every index", "--files", "gone.py")
    assert key in repo.run("records", "prune").out
    assert record(repo, "Name every index") == key


def test_a_lesson_that_lost_a_dispute_counts(repo):
    record(repo, WRONG)
    winner = record(repo, "Never flush the session before a read")
    repo.answer(repo.json("next"), {"verdict": "opposed", "stands": winner, "reason": WHY})
    assert WHY in repo.refused("record", "orm", "Flush sessions before reads")
