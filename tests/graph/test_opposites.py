import pytest

from growmos.graph.opposites import opposite_pairs
from tests.lessons.test_records import record
from tests.pipeline.test_pairs import on_two_branches

RULES = "Always flush the session before a read", "Never flush the session before a read"


def are_opposite(first, second):
    lessons = [{"content": each} if isinstance(each, str) else each for each in (first, second)]
    return bool(list(opposite_pairs({str(n): {"type": "convention"} | each for n, each in enumerate(lessons)})))


@pytest.mark.parametrize(
    "pair",
    [
        RULES,
        ("Flush sessions before a read.", "Don’t flush the session before reads: it deadlocks"),
        ("Workers must retry, because the queue drops jobs", "Workers must not retry. It charges twice."),
        ("Use mocks in tests", "Avoid using mocks in tests"),
        ("Use tabs, not spaces, in Go files", "Use spaces instead of tabs in Go files"),
        ("Prefer httpx over requests", "Never use `httpx`"),
        ("Enrolment is transactional", "Enrolment isn't transactional"),
        ({"content": RULES[0], "directories": ["db"]}, {"content": RULES[1], "files": ["db/a.py"], "type": "pitfall"}),
    ],
)
def test_opposites(pair):
    assert are_opposite(*pair)


@pytest.mark.parametrize(
    "pair",
    [
        ("Always flush before a read", "Never flush after a read"),
        ("Flush before you commit", "Never commit before you flush"),
        ("Use tabs, not spaces, in Makefiles", "Use spaces, not tabs, in Python"),
        ("Use tabs, not spaces", "Never use spaces"),
        ("Always use ===", "Never use =="),
        ("Log when the call is cached", "Log when the call is not cached"),
        ("The cache is warm", "The cache is not always warm"),
        ("In tests: use mocks", "In production: never use mocks"),
        ({"content": "Flushing before a read", "type": "pitfall"}, "Never flush before a read"),
        ({"content": RULES[0], "files": ["a.py"]}, {"content": RULES[1], "files": ["b.py"]}),
        ({"content": RULES[0], "scope": ["api/**"]}, {"content": RULES[1], "scope": ["jobs/**"]}),
    ],
)
def test_lessons_that_can_both_hold(pair):
    assert not are_opposite(*pair)


def test_merged_opposites_are_disputed_until_a_verdict(repo):
    repo.write("a.py", "x = 1\n")
    keys = on_two_branches(repo, lambda text: record(repo, text, "--files", "a.py"), RULES)
    assert repo.run("prime", "db").out.count("disputed") == 2
    packet = repo.json("next")
    assert packet["meta"]["pair"] == sorted(keys)
    repo.answer(packet, {"verdict": "compatible"})
    assert "disputed" not in repo.run("prime", "db").out
