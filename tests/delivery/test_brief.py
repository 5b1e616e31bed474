import json


def test_on_day_one_it_says_what_the_repository_is_and_where_things_are(repo):
    repo.write(
        "README.md", "# Herald\n\n[![ci](b.svg)](x)\n\nHerald is a service that sends [texts](docs/a.md) to people.\n"
    )
    for path in ("app/send.py", "app/retry.py", "tests/test_send.py", "docs/adr/0001-kafka.md"):
        repo.write(path, "# One\n")
    repo.write("package.json", '{"name": "herald", "dependencies": {"left": "1", "right": "1"}}')
    brief = repo.run("context").out
    assert '"Herald is a service that sends texts to people." (README.md)' in brief and "0 entities" not in brief
    assert "Source files: app/ (2)\n" in brief and "Decisions: docs/adr/ (1 record)" in brief
    repo.run("harvest")
    assert "package.json" not in repo.run("context").out


def record_many(repo, count, text, **fields):
    lessons = [{"type": "convention", "content": text.format(n=n), **fields} for n in range(count)]
    repo.write("../batch.json", json.dumps(lessons))
    repo.run("record", "app", "--batch", "../batch.json", "--no-git")


LONG = (
    "Rule {n}: the ledger of region {n} is closed by hand. " + "Nobody may reopen it without a second signature. " * 4
)


def test_lessons_that_fit_all_arrive_whole_and_once(repo):
    record_many(repo, 18, LONG)
    brief = repo.run("context").out
    assert [brief.count(LONG.format(n=n).strip()) for n in range(18)] == [1] * 18
    assert "left out" not in brief and len(brief) < 10_000


def test_of_too_many_lessons_those_that_nothing_else_would_bring_come_first(repo):
    for name in ("send", "retry"):
        repo.write(f"{name}.py", "")
    repo.commit()
    repo.run("record", "app", "Speak to customers in their own language", "--no-git")
    repo.run("record", "app", "Mind retry", "--files", "retry.py")
    record_many(repo, 60, "File. " + LONG, files=["send.py"])
    repo.run("record", "app", "Sleep with jitter", "--when", "sleep")
    repo.commit()
    repo.git("checkout", "-qb", "work")
    repo.write("retry.py", "tries = 3")
    brief = repo.run("context").out
    assert brief.index("own language") < brief.index("Mind retry") < brief.index("File. Rule")
    assert "jitter" not in brief and len(brief) < 10_000
    shown = brief.count("\n- convention")
    assert f"({63 - shown} lessons left out." in brief
    assert brief.count('second signature."') == shown - 2
