"""Which lessons an edit, a command and the end of a turn bring."""

import pytest

from growmos.base.diffs import Edit
from growmos.delivery import moments
from growmos.delivery.told import Told

RULE = "Wait with the shared backoff, because a fixed sleep made all workers retry at once"


def record(repo, text, *options):
    return repo.json("record", "app", text, *options)["id"]


def edit(repo, path, after, told=None):
    before = repo.read(path) if (repo.root / path).exists() else ""
    return moments.edit(repo.store, told or Told(), [Edit(path, before, after)])


@pytest.fixture
def forbidding(repo):
    repo.write("app/old.py", "import time\n\ndef wait():\n    time.sleep(5)\n")
    repo.key = record(repo, RULE, "--forbid", r"\bsleep\(\d")
    repo.commit()
    return repo


def test_code_of_a_lessons_kind_brings_it_once_with_the_line(repo):
    record(repo, RULE, "--when", r"retry|attempts?\b", "--files", "app/other.py")
    told = Told()
    assert edit(repo, "lib/new.py", "x = 1\n", told) == moments.Advice()
    advice = edit(repo, "lib/new.py", "x = 1\nfor attempt in range(3):\n", told)
    assert RULE in advice.for_code and "lib/new.py:2: for attempt in range(3):" in advice.for_code
    assert not advice.forbidden
    assert edit(repo, "lib/more.py", "retry()\n", told) == moments.Advice()


def test_a_forbidden_line_is_denied_every_time(forbidding):
    told = Told()
    for _ in range(2):
        reason = edit(forbidding, "tests/test_new.py", "sleep(1)\n", told).forbidden
        assert RULE in reason and "tests/test_new.py:1: sleep(1)" in reason


@pytest.mark.parametrize(
    "after",
    [
        "import time\n\ndef wait():\n    time.sleep(5)\n    log()\n",
        "def wait():\n    time.sleep(5)\n\nimport time\n",
        "import time\r\n\r\ndef wait():\r\n\ttime.sleep( 5 )\r\n",
        "import time\n\ndef wait():\n    time.sleep(\n        5,\n    )\n",
    ],
)
def test_a_line_that_was_there_before_never_counts(forbidding, after):
    assert not edit(forbidding, "app/old.py", after).forbidden


def test_a_second_copy_of_an_old_line_is_new(forbidding):
    assert edit(forbidding, "app/old.py", forbidding.read("app/old.py") + "    time.sleep(5)\n").forbidden


def test_a_line_may_be_moved_to_another_file_in_two_edits(forbidding):
    assert edit(forbidding, "app/new.py", "time.sleep(5)\n").forbidden
    forbidding.write("app/old.py", "import time\n")
    assert not edit(forbidding, "app/new.py", "time.sleep(5)\n").forbidden


@pytest.mark.parametrize(
    ("comment", "is_waived"),
    [
        ("# growmos: allow {key} because the device needs a second to boot", True),
        ("// {key}: the device needs a second", True),
        ("# growmos: allow {key}", False),
        ("# growmos: allow m_0123456789 because the device needs it", False),
        ('+ say("# {key} because I can")', False),
    ],
)
def test_a_waiver_is_a_comment_with_the_lesson_and_a_reason(forbidding, comment, is_waived):
    line = f"sleep(1)  {comment.format(key=forbidding.key)}\n"
    assert bool(edit(forbidding, "app/new.py", line).forbidden) is not is_waived


def test_patterns_apply_to_source_unless_a_scope_says_otherwise(repo):
    record(repo, "Never say simply", "--forbid", "simply", "--scope", "docs/**/*.md")
    record(repo, "No tabs", "--forbid", "TAB")
    assert edit(repo, "docs/a/b.md", "simply\n").forbidden and edit(repo, "src/a.go", "TAB\n").forbidden
    assert not edit(repo, "src/a.go", "simply\n").forbidden and not edit(repo, "docs/a/b.md", "TAB\n").forbidden


def test_an_archived_lesson_forbids_nothing(forbidding):
    forbidding.run("records", "archive", forbidding.key)
    assert edit(forbidding, "app/new.py", "sleep(1)\n") == moments.Advice()


def test_a_pattern_that_runs_too_long_is_given_up_by_name_and_the_others_still_run(forbidding):
    slow = record(forbidding, "Keep names short", "--forbid", r"(?:a|aa)+(?=a)(?:a|aa)+\1?$(b)")
    reason = edit(forbidding, "app/new.py", f"b = {'a' * 200}!\nsleep(1)\n").forbidden
    assert RULE in reason and f"of {slow} ran too long" in reason


def test_a_lesson_with_no_trigger_comes_by_words_and_meaning(repo, meaning):
    record(repo, "Round invoice totals with banker's rounding, since the tax office rejects other totals", "--no-git")
    record(repo, "Close the websocket before reconnecting", "--no-git")
    code = "def invoice_total(lines, tax):\n    return round(sum(lines) * tax, 2)\n"
    told = edit(repo, "billing.py", code).for_code
    assert "banker" in told and "websocket" not in told
    assert not edit(repo, "ui.py", "def draw(canvas):\n    canvas.fill(BLUE)\n").for_code


@pytest.mark.parametrize(
    ("script", "is_denied"),
    [
        ("npm install left-pad", True),
        ("cd web && npm install", True),
        ("echo 'npm install'", False),
        ("pnpm install", False),
        ("npm install  # growmos: allow {key} because the vendor's script needs it", False),
    ],
)
def test_a_forbidden_command_is_denied(repo, script, is_denied):
    key = record(repo, "Use pnpm", "--forbid-command", r"^npm (install|i)\b")
    assert ("Use pnpm" in moments.command(repo.store, script.format(key=key))) is is_denied


def test_stop_sees_what_the_shell_wrote_in_this_turn_and_says_it_once(forbidding):
    forbidding.write("app/users_own.py", "sleep(2)\n")
    told = Told()
    moments.begin_turn(forbidding.store, told)
    assert moments.stop(forbidding.store, told, graph="auto") == ""
    forbidding.write("app/committed.py", "sleep(3)\n")
    forbidding.commit()
    forbidding.write("app/new.py", "sleep(4)\n")
    reason = moments.stop(forbidding.store, told, graph="auto")
    assert "app/committed.py:1" in reason and "app/new.py:1" in reason and "users_own" not in reason
    assert moments.stop(forbidding.store, told, graph="auto") == ""
