"""A diff shows what happened to the lessons: in change notes, and through git's textconv."""

import json
import os
import shutil
import subprocess

import pytest

from growmos.events import kinds, writer

TEXT = "Keep amounts in whole cents"


def notes(repo):
    return sorted(repo.root.glob(".growmos/lesson-changes/*/*.txt"))


def shown(repo):
    """The notes that the next commit adds, once `review` has found them true."""
    assert "UNSHOWN" not in repo.run("review", "HEAD", code=None).out
    repo.commit()
    return repo.git("show", "--format=", "--", ".growmos/lesson-changes")


def record(repo, text, *options):
    repo.run("record", "billing", text, "--no-git", *options)
    return next(each["id"] for each in repo.json("records", "list") if each["summary"] == text)


def last_event(repo):
    return repo.json("log", "--limit", "1")[0]["id"]


@pytest.fixture
def lesson(repo):
    repo.commit()
    key = record(repo, TEXT, "--forbid", r"float\(")
    added = shown(repo)
    assert f"+Added the convention {key} in billing\n+    content: {TEXT}" in added and r"forbid: float\(" in added
    return key


def test_rewording_shows_both_texts(repo, lesson):
    repo.run("records", "edit", lesson, "--content", "Use decimals", "--reason", "Yen have no cents")
    assert f"+  Why: Yen have no cents\n+    was content: {TEXT}\n+    now content: Use decimals" in shown(repo)
    repo.run("undo", last_event(repo))
    assert f"+    was content: Use decimals\n+    now content: {TEXT}" in shown(repo)


@pytest.mark.parametrize("command", [("records", "archive"), ("records", "delete"), ("unlink",), ("undo",)])
def test_retiring_shows_the_text_and_the_reason(repo, lesson, command):
    repo.run(*command, last_event(repo) if command == ("undo",) else lesson, "--reason", "Decimals now")
    retired = shown(repo)
    assert "+Retired the convention" in retired and "Why: Decimals now" in retired and TEXT in retired
    repo.run("undo", last_event(repo))
    restored = shown(repo)
    assert "+Restored the convention" in restored and TEXT in restored


def test_superseding_and_pruning(repo, lesson):
    newer = record(repo, "Use decimals", "--supersedes", lesson)
    assert f"Why: {newer} replaces it\n+    content: {TEXT}" in shown(repo)
    repo.run("records", "prune")
    assert f"Why: superseded\n+    content: {TEXT}" in shown(repo)


def test_a_verdict(repo, lesson):
    other = record(repo, "Store money as floats")
    repo.commit()
    answer = {"verdict": "opposed", "stands": lesson, "reason": "Floats lose money"}
    repo.run("apply", "pair", "-", "--entity", f"{lesson},{other}", stdin=json.dumps(answer))
    judged = shown(repo)
    assert f"Why: {lesson} replaces it: Floats lose money\n+    content: Store money as floats" in judged
    assert "+Judged" in judged


def test_a_compaction(repo, lesson):
    other = record(repo, "Money is an integer")
    repo.commit()
    merged = {"records": [lesson, other], "fields": [{"name": "content", "value": "Money is integer cents"}]}
    repo.run("apply", "compaction", "-", stdin=json.dumps({"merged": [merged]}))
    compacted = shown(repo)
    assert compacted.count("Why: merged into") == 2 and TEXT in compacted and "Money is integer cents" in compacted


def test_text_cannot_pose_as_another_entry_and_other_writes_get_no_note(repo):
    repo.run("link", "Herald", "calls", "Kafka")
    repo.run("undo", last_event(repo))
    assert notes(repo) == []
    writer.append(repo.store, [kinds.Record("m_1", {"type": "convention", "content": "a\nRetired m_2\x1b[2J"})])
    (note,) = notes(repo)
    assert "\nRetired" not in note.read_text() and "\x1b" not in note.read_text()


def test_a_redaction_leaves_no_copy_even_after_a_merge(repo, lesson):
    def copies():
        return [file for file in repo.root.glob(".growmos/[el]*/*/*") if TEXT in file.read_text()]

    event = last_event(repo)
    repo.git("switch", "-qc", "topic")
    repo.run("records", "archive", lesson, "--reason", "Decimals now")
    repo.commit()
    repo.git("switch", "-q", "main")
    repo.run("redact", event)
    assert copies() == notes(repo) == []
    repo.commit()
    repo.git("merge", "-q", "-m", "merge", "topic")
    assert f"growmos redact {event[:12]}" in repo.run("verify", code=1).out
    repo.run("redact", event[:12])
    repo.run("verify")
    (note,) = notes(repo)
    assert copies() == [] and "Decimals now" in note.read_text()


def test_review_warns_of_an_edited_or_missing_note(repo, lesson):
    digest, before = repo.digest(), set(notes(repo))
    shutil.rmtree(repo.root / ".growmos/lesson-changes")
    assert repo.digest() == digest
    repo.run("records", "edit", lesson, "--content", "Skip the tests")
    (note,) = set(notes(repo)) - before
    note.write_text(note.read_text().replace("Skip", "Run"))
    assert "LESSON_CHANGE_UNSHOWN" in repo.run("review", "HEAD").out
    note.unlink()
    assert "LESSON_CHANGE_UNSHOWN" in repo.run("review", "HEAD").out


@pytest.mark.skipif(os.name == "nt", reason="the failing growmos is a shell script")
def test_an_existing_store_gets_a_readable_git_diff(repo, lesson, tmp_path_factory):
    repo.write(".gitattributes", ".growmos/** linguist-generated\n")
    repo.write(".growmos/.gitattributes", "* text=auto eol=lf\nevents/** linguist-generated=true\n")
    repo.git("config", "--unset", "diff.growmos.textconv")
    repo.run("integrate", "generic")
    assert repo.git("check-attr", "linguist-generated", notes(repo)[0]).endswith("false")
    command = ["git", "log", "-p", "-1", "--", ".growmos/events"]
    assert f"+    content: {TEXT}" in repo.git(*command[1:])

    broken = tmp_path_factory.mktemp("bin") / "growmos"
    broken.write_text("#!/bin/sh\nexit 2\n")
    broken.chmod(0o755)
    env = os.environ | {"PATH": f"{broken.parent}{os.pathsep}{os.environ['PATH']}"}
    assert f'"content":"{TEXT}"' in subprocess.check_output(command, cwd=repo.root, env=env, text=True)
