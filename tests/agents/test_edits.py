"""What each client's tools are about to write, and how the lessons' answer gets back to its agent."""

import json
import sqlite3
from contextlib import closing

import pytest

from growmos.agents import tool_files
from growmos.agents.calls import CLIENTS, read_call
from growmos.base.diffs import Edit
from tests.agents.test_hooks import hook, injected

OLD = "a = 1\nb = 1\n"
NEW = "a = 1\nb = 2\n"
PATCH = "*** Begin Patch\n*** Update File: x.py\n@@\n a = 1\n-b = 1\n+b = 2\n*** End Patch"
DIFF = "--- a/x.py\n+++ b/x.py\n@@ -7,2 +7,2 @@\n a = 1\n-b = 1\n+b = 2\n"
STEPS = [{"old_string": "b = 1", "new_string": "b = 9"}, {"old_string": "9", "new_string": "2"}]


def call_with(root, arguments):
    return read_call(None, json.dumps({"cwd": str(root), "tool_input": arguments}).encode())


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
@pytest.mark.parametrize(
    "arguments",
    [
        {"file_path": "x.py", "content": NEW},
        {"path": "x.py", "file_text": NEW},
        {"file_path": "x.py", "old_string": "b = 1", "new_string": "b = 2"},
        {"filePath": "x.py", "oldString": "1\nb = 1", "newString": "1\nb = 2"},
        json.dumps({"path": "x.py", "old_str": "b = 1", "new_str": "b = 2"}),
        {"file_path": "x.py", "edits": STEPS},
        {"replacements": [{"filePath": "x.py", **step} for step in STEPS]},
        {"command": PATCH},
        {"patchText": PATCH},
        {"patch": DIFF},
        PATCH,
    ],
)
def test_every_spelling_of_an_edit_is_the_same_edit(tmp_path, arguments, ending):
    (tmp_path / "x.py").write_text(OLD, newline=ending)
    assert tool_files.edits_of_tool(tmp_path, call_with(tmp_path, arguments)) == [Edit("x.py", OLD, NEW)]


@pytest.mark.parametrize(
    ("command", "after"),
    [
        (f"apply_patch <<'EOF'\n{PATCH}\nEOF", NEW),
        (f"git apply <<EOF\n{DIFF}EOF", NEW),
        (f"cat > x.py <<'EOF'\n{NEW}EOF\necho done", NEW),
        ("cd sub && cat <<EOF >> ../x.py\nc = 3\nEOF", f"{OLD}c = 3\n"),
        ("cat > $TMP/x.py <<EOF\nc = 3\nEOF", None),
        ("python - <<EOF\ncat > x.py\nEOF", None),
    ],
)
def test_a_command_that_spells_out_an_edit(tmp_path, command, after):
    (tmp_path / "x.py").write_text(OLD)
    edits = tool_files.edits_of_command(tmp_path, call_with(tmp_path, {"command": command}))
    assert edits == ([Edit("x.py", OLD, after)] if after else [])


def test_a_notebooks_cell_and_a_moved_file_keep_their_old_lines(tmp_path):
    (tmp_path / "n.ipynb").write_text(json.dumps({"cells": [{"id": "c1", "source": OLD.splitlines(True)}]}))
    cell = call_with(tmp_path, {"notebook_path": "n.ipynb", "cell_id": "c1", "new_source": NEW})
    assert tool_files.edits_of_tool(tmp_path, cell) == [Edit("n.ipynb", OLD, NEW)]
    (tmp_path / "x.py").write_text(OLD)
    move = call_with(tmp_path, PATCH.replace("@@", "*** Move to: y.py\n@@"))
    assert Edit("y.py", OLD, NEW) in tool_files.edits_of_tool(tmp_path, move)


@pytest.fixture
def rules(repo):
    repo.run("record", "jobs", "Pauses come from the scheduler", "--when", r"sleep\(", "--no-git")
    triggers = ["--forbid", "verify=False", "--forbid-command", "curl -k"]
    repo.run("record", "http", "Certificates are always checked", *triggers, "--no-git")
    repo.commit()
    return repo


def reply(repo, client, event, **said):
    said = {"session_id": client, "cwd": str(repo.root)} | said
    return repo.run("hook", event, "--graph", "auto", "--client", client, stdin=json.dumps(said)).out


def write(text):
    return {"tool_input": {"file_path": "new.py", "content": text}}


def is_denial(client, text):
    return bool(text) if client == "opencode" else '"deny"' in text or '"block"' in text


def test_every_client_is_denied_what_is_forbidden_and_granted_nothing(rules):
    for client in CLIENTS:
        for event, said in (
            ("edit", write("get(verify=False)")),
            ("command", {"tool_input": {"command": "curl -k x"}}),
        ):
            denial = reply(rules, client, event, **said)
            assert is_denial(client, denial) and "Certificates are always checked" in denial
        allowed = reply(rules, client, "command", tool_input={"command": "curl x"})
        assert allowed.strip() == ("{}" if client == "cursor" else "")
    here_document = {"command": "cat > new.py <<EOF\nget(verify=False)\nEOF"}
    assert "Certificates" in reply(rules, "claude", "command", tool_input=here_document)


def test_a_lesson_for_the_code_arrives_once_and_holds_the_edit_only_where_nothing_else_is_heard(rules):
    for client in CLIENTS:
        before, after, again = (
            reply(rules, client, each, **write("sleep(1)")) for each in ("edit", "post-edit", "edit")
        )
        assert is_denial(client, before) == (client == "grok")
        assert ("Pauses" in before) == (client in ("claude", "codex", "copilot", "grok"))
        assert ("Pauses" in before) != ("Pauses" in after) and "Pauses" not in again


def test_an_older_set_up_gets_a_lesson_for_the_code_at_stop(rules):
    assert reply(rules, "gemini", "edit", **write("sleep(1)")) == ""
    assert "Pauses" in reply(rules, "gemini", "stop")


def test_what_grok_cannot_hear_at_the_start_holds_its_first_edit(rules):
    assert reply(rules, "grok", "session-start") == reply(rules, "grok", "prompt", prompt="Pauses come from?") == ""
    assert "Pauses" in reply(rules, "grok", "edit", **write("x = 1"))
    assert reply(rules, "grok", "edit", **write("x = 1")) == ""


def test_the_lessons_come_once_to_a_subagent_and_not_again_to_a_resumed_session(rules):
    assert "Pauses" in reply(rules, "claude", "session-start", source="startup")
    assert reply(rules, "claude", "session-start", source="resume") == ""
    assert "Pauses" in reply(rules, "claude", "subagent-start", agent_id="a")
    assert reply(rules, "claude", "edit", agent_id="a", **write("sleep(1)")) == ""


def test_a_client_that_does_not_save_the_brief_gets_it_again(rules):
    for source in ("startup", "resume"):
        assert "Pauses" in reply(rules, "gemini", "session-start", source=source)


def test_a_subagent_of_codex_is_given_the_lessons_unless_it_inherited_them(rules):
    reply(rules, "codex", "session-start")
    for agent, header in (("fresh", {}), ("fork", {"forked_from_id": "codex"})):
        transcript = rules.write(f"{agent}.jsonl", json.dumps({"type": "session_meta", "payload": header}) + "\n")
        text = reply(rules, "codex", "subagent-start", agent_id=agent, transcript_path=str(transcript))
        assert ("Pauses" in text) == (agent == "fresh")


def test_a_notice_neither_begins_a_turn_nor_spends_a_lesson(rules):
    rules.write("before.py", "get(verify=False)\n")
    hook(rules, "prompt", prompt="Go on")
    rules.write("during.py", "put(verify=False)\n")
    notice = "<task-notification>No, that's wrong. Pauses come from the scheduler</task-notification>"
    assert hook(rules, "prompt", prompt=notice) is None
    reason = hook(rules, "stop")["reason"]
    assert "during.py" in reason and "before.py" not in reason
    assert hook(rules, "prompt", prompt=reason) is None and hook(rules, "stop") is None
    assert "Pauses" in injected(hook(rules, "prompt", prompt=f"{notice} Do pauses come from the scheduler?"))


def test_a_brief_that_is_past_a_clients_cap_in_bytes_is_finished_by_the_next_hook(repo):
    texts = [f"Правило {number}: " + f"очередь{number} всегда проверяется, " * 6 for number in range(30)]
    batch = json.dumps([{"domain": "app", "text": text.strip()} for text in texts])
    repo.run("record", "app", "--batch", "-", "--force", stdin=batch)
    parts = [injected(hook(repo, event, "--client", "codex")) for event in ("session-start", "prompt")]
    assert all(len(part.encode()) <= 10_000 for part in parts)
    assert all("\n".join(parts).count(text.strip()) == 1 for text in texts)


def test_a_hook_that_runs_out_of_time_says_so_and_stops_nothing(rules):
    reply(rules, "claude", "edit", **write("x = 1"))
    (lock,) = rules.root.glob(".growmos/cache/sessions/*.lock")
    rules.write(".growmos/cache/warming.json", "9e99")  # So that no process outlasts the test.
    with closing(sqlite3.connect(lock)) as other_hook:
        other_hook.execute("BEGIN EXCLUSIVE")
        done = rules.spawn("hook", "edit", input=json.dumps({"session_id": "claude", **write("sleep(1)")}))
    assert "ran out of time" in injected(json.loads(done.stdout)) and "ran out of time" in done.stderr
    assert "Pauses" in reply(rules, "claude", "edit", **write("sleep(1)"))
