"""Recording a lesson with triggers."""

import json

import pytest

from growmos import Memory

TRIGGERS = {"when": ["a{1,2}b", "c"], "forbid": ["d"], "forbid_command": ["^e"], "scope": ["src/*.{c,h}"]}


def triggers_of(repo, key):
    shown = repo.json("records", "show", key)
    return {name: shown[name] for name in TRIGGERS}


def test_every_way_to_record_takes_triggers(repo):
    repo.write("src/main.c", "")
    flags = [word for name, items in TRIGGERS.items() for item in items for word in (f"--{name}", item)]
    flags = [word.replace("forbid_command", "forbid-command") for word in flags]
    batch = json.dumps([{"type": "convention", "content": "By batch", **TRIGGERS}])
    keys = [
        repo.json("record", "app", "By flags", *flags)["id"],
        repo.json("record", "app", "--batch", "-", stdin=batch)["id"],
        Memory(repo.root).record("app", "By Python", **TRIGGERS).id,
        repo.json("record", "app", "Later")["id"],
    ]
    repo.run("records", "edit", keys[-1], *flags)
    assert [triggers_of(repo, key) for key in keys] == [TRIGGERS] * 4
    repo.run("records", "edit", keys[0], "--forbid", "")
    assert triggers_of(repo, keys[0]) == TRIGGERS | {"forbid": []}


@pytest.mark.parametrize(
    ("pattern", "cause"), [("sleep(", "not a valid pattern"), ("a\nb", "line break"), ("(a{999}){999}", "repeats")]
)
def test_a_pattern_that_cannot_be_used_is_refused(repo, pattern, cause):
    assert cause in repo.refused("record", "app", "No sleeping", "--forbid", pattern)


def test_record_tries_the_triggers_and_warns_of_one_that_is_always_on(repo):
    for number in range(10):
        repo.write(f"job{number}.py", "import time\n" + "time.sleep(1)\n" * (number == 7) + "x = 1\n" * 9)
        repo.commit()
    rare = repo.run("record", "app", "Use the backoff", "--when", r"sleep\(")
    assert "match 1 line today, and would have fired on 1 of the last 10 commits" in rare.out
    assert "job7.py:2: time.sleep(1)" in rare.out and "always on" not in rare.err
    assert "always on" in repo.run("record", "app", "Keep imports sorted", "--when", "^import").err


def test_files_take_globs(repo):
    repo.write("db/2031/add.sql", "")
    repo.run("record", "db", "Migrations only add", "--files", "db/**/*.sql")
    for arguments in (["prime", "--files"], ["ask"], ["records", "list", "--file"]):
        assert "only add" in repo.run(*arguments, "db/2031/add.sql").out
    assert "only add" not in repo.run("records", "list", "--file", "db/notes.md").out
    assert "only add" not in repo.run("records", "prune", "--dry-run").out


def test_slashes_around_a_pattern_are_warned_of(repo):
    assert "slashes around" in repo.run("record", "app", "No sleeping", "--forbid", "/sleep/").err
