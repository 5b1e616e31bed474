"""A change that undoes a fix is noticed by `review` and at the stop hook, and `ask PATH` tells what was taken back."""

import pytest

from growmos.base import diffs
from growmos.commits.undone_fixes import undone_fixes
from tests.agents.test_hooks import hook

PATH = "app/files.py"
RAW, CLEAN = "    path = request.raw_uri\n", "    path = clean(request.path)\n"
GUARD = "    if is_hidden(path):\n        raise NotFound(path)\n"
OLD = f"def serve(request):\n{RAW}    log_access(request, path)\n    return read_from_disk(path)\n\n\nLIMIT = 10\n"


@pytest.fixture
def fixed(repo):
    """One fix that replaces a line, and one that only adds lines."""
    repo.write(PATH, OLD)
    repo.commit("Serve files")
    repo.edit(PATH, RAW, CLEAN)
    repo.cleaning = repo.commit("Fix a path traversal\n\nThe raw URI can hold dots.")
    repo.edit(PATH, "    return", f"{GUARD}    return")
    repo.guarding = repo.commit("Prevent serving hidden files")
    return repo


def undone(repo):
    head = repo.git("rev-parse", "HEAD").strip()
    return [each.fix.commit for each in undone_fixes(repo.store, head, diffs.since(repo.root, head), 100)]


def test_review_warns_at_the_line_with_the_commit_and_its_reason(fixed):
    fixed.edit(PATH, CLEAN, RAW.replace(" = ", "="))
    (finding,) = fixed.json("review", "HEAD", code=0)["findings"]
    assert [finding[key] for key in ("code", "severity", "path", "line")] == ["FIX_UNDONE", "warning", PATH, 2]
    assert fixed.cleaning[:9] in finding["message"] and "The raw URI can hold dots." in finding["message"]


def test_a_fix_that_the_branch_itself_made_is_no_finding(fixed):
    fixed.write(PATH, OLD)
    assert fixed.json("review", "HEAD~2")["findings"] == []


def test_the_old_code_need_not_come_back_letter_for_letter(fixed):
    fixed.edit(PATH, CLEAN, "    path = request.raw_uri.lower()\n")
    assert undone(fixed) == [fixed.cleaning]


def test_deleted_code_that_comes_back_in_another_layout_undoes_its_revert(fixed):
    fixed.edit(PATH, GUARD, "")
    revert = fixed.commit("Revert the check, which broke dotfiles")
    fixed.edit(PATH, "    return", "    if is_hidden(path):\n        raise NotFound(\n  path\n)\n    return")
    assert undone(fixed) == [revert]


def test_removing_a_guard_undoes_it(fixed):
    fixed.edit(PATH, GUARD, "")
    assert undone(fixed) == [fixed.guarding]


@pytest.mark.parametrize(
    "files",
    [
        {PATH: OLD.replace(RAW, "    path = normalise(request.url.path)\n" + GUARD)},
        {
            PATH: OLD.replace(RAW, CLEAN).replace(
                "    return", "    reject_unless_public(path, request.user)\n    return"
            )
        },
        {PATH: OLD.replace(RAW, CLEAN), "app/checks.py": GUARD},
        {PATH: "LIMIT = 10\n"},
    ],
    ids=["rewritten", "replaced", "moved", "deleted with its function"],
)
def test_other_changes_to_a_fix_do_not_undo_it(fixed, files):
    for path, text in files.items():
        fixed.write(path, text)
    assert undone(fixed) == []


def test_a_fix_is_followed_through_a_rename(fixed):
    fixed.git("mv", PATH, "app/static.py")
    fixed.commit("Move")
    fixed.edit("app/static.py", CLEAN, RAW)
    assert undone(fixed) == [fixed.cleaning]


def test_a_revert_is_known_by_its_lines_whatever_it_says(fixed):
    fixed.edit(PATH, "read_from_disk", "read_from_cache")
    fixed.commit("Cache files")
    fixed.edit(PATH, "read_from_cache", "read_from_disk")
    assert undone(fixed) == []
    revert = fixed.commit("Serve what is there now")
    fixed.edit(PATH, "read_from_disk", "read_from_cache")
    assert undone(fixed) == [revert]

    hits = fixed.json("ask", PATH)["hits"]
    assert [hit["marks"] for hit in hits] == [["revert"], ["security"], ["latest"], ["latest"]]
    assert hits[0]["id"] == revert and "Cache files" in hits[0]["text"]
    assert hits[1]["id"] == fixed.cleaning


def test_ask_tells_a_regression_and_the_lessons_of_a_scope(fixed):
    lesson = fixed.json("record", "app", "Close what you open", "--scope", "app/**/*.py")["id"]
    fixed.edit(PATH, "10", "20")
    restoring = fixed.commit("Restore support for long names")
    assert [hit["id"] for hit in fixed.json("ask", PATH)["hits"]][:2] == [lesson, restoring]


def test_the_stop_hook_says_once_what_the_turn_undid(fixed):
    fixed.edit(PATH, CLEAN, RAW)
    hook(fixed, "prompt", prompt="Simplify it")
    assert hook(fixed, "stop") is None
    fixed.edit(PATH, GUARD, "")
    reason = hook(fixed, "stop")["reason"]
    assert fixed.guarding[:9] in reason and fixed.cleaning[:9] not in reason
    assert hook(fixed, "stop") is None


def test_the_stop_hook_does_not_blame_a_switch_of_branch(fixed):
    hook(fixed, "prompt", prompt="Look at the old version")
    fixed.git("checkout", "-q", "HEAD~2")
    assert hook(fixed, "stop") is None
