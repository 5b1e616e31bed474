import json
import re
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from growmos.base.text import count_tokens
from tests.support import GROWMOS, Repo


def hook(repo, event, *options, **said):
    out = repo.run("hook", event, *options, stdin=json.dumps({"session_id": "s1"} | said)).out
    return json.loads(out) if out else None


def injected(reply):
    return reply["hookSpecificOutput"]["additionalContext"]


def test_each_clients_dialect(repo):
    def start(client):
        return hook(repo, "session-start", "--client", client, session_id=client)

    assert start("claude") == start("codex") and injected(start("gemini")) == repo.json("context")["text"]
    assert start("cursor")["additional_context"] == start("copilot")["additionalContext"]
    repo.write("docs/a.md", "new")
    stops = {
        client: hook(repo, "stop", "--client", client, session_id=client) for client in ("codex", "cursor", "copilot")
    }
    assert [list(reply) for reply in stops.values()] == [
        *(["decision", "reason"], ["followup_message"], ["decision", "reason", "hookSpecificOutput"])
    ]


def test_a_hook_that_is_registered_twice_answers_once(repo):
    assert hook(repo, "session-start", "--client", "claude")
    assert hook(repo, "session-start", "--client", "cursor") is None


@pytest.fixture
def lessons(repo):
    repo.write("src/pool.py", "size = 1\n")
    repo.run("record", "db", "Name queries by their table", "--files", "src/")
    repo.run("record", "db", "One pool", "--type", "decision", "--rationale", "few sockets", "--files", "src/pool.py")
    repo.run("record", "db", "The pool leaks", "--type", "pitfall", "--files", "src/pool.py")
    return repo


def on_file(repo, event, *options, path="src/pool.py", **said):
    return hook(repo, event, *options, tool_input={"file_path": str(repo.root / path)}, **said)


def test_a_read_brings_every_type_best_first_once_for_each_agent_and_again_after_a_compaction(lessons):
    assert on_file(lessons, "read", agent_id="subagent")
    lines = injected(on_file(lessons, "read")).splitlines()
    assert [line.split()[0] for line in lines[1:]] == ["pitfall", "decision", "convention"]
    assert on_file(lessons, "read") is None and on_file(lessons, "edit") is None
    hook(lessons, "compact")
    assert injected(on_file(lessons, "read")).count("The pool leaks") == 1
    assert "The pool leaks" in injected(hook(lessons, "session-start", source="compact"))
    assert on_file(lessons, "read") is None
    for other in ("pool.py", "../elsewhere/src/pool.py"):
        assert on_file(lessons, "read", path=other, session_id="other") is None


def test_an_edit_is_held_once_however_many_lessons_there_are(lessons):
    for number in range(6):
        lessons.run("record", "db", f"Rule {number} " + f"word{number} " * 80, "--files", "src/pool.py")
    reply = on_file(lessons, "edit")["hookSpecificOutput"]
    reason = reply["permissionDecisionReason"]
    assert reply["permissionDecision"] == "deny" and "The pool leaks" in reason and "has more" in reason
    assert count_tokens(reason) < 650
    lessons.run("record", "db", "Learnt just now", "--type", "pitfall", "--files", "src/pool.py")
    assert on_file(lessons, "edit") is None


def test_an_edit_is_never_held_where_that_cannot_be_remembered(lessons):
    assert on_file(lessons, "edit", session_id="") is None
    shutil.rmtree(lessons.root / ".growmos/cache")
    lessons.write(".growmos/cache", "in the way")
    assert on_file(lessons, "edit") is None and "The pool leaks" in injected(on_file(lessons, "read"))


def test_copilot_and_cursor_get_lessons_in_their_own_dialects(lessons):
    prompt = "change src/pool.py"
    assert hook(lessons, "prompt", "--client", "claude", prompt=prompt, timestamp="now") is None
    assert on_file(lessons, "edit", "--client", "copilot", tool_name="read_file") is None
    held = hook(lessons, "edit", "--client", "copilot", toolArgs=json.dumps({"path": "src/pool.py"}))
    assert held["permissionDecision"] == "deny" and "The pool leaks" in held["permissionDecisionReason"]
    sent = hook(lessons, "prompt", "--client", "copilot", prompt=prompt, transformedPrompt="As sent", session_id="2")
    assert sent["modifiedTransformedPrompt"].startswith("As sent\n") and "leaks" in sent["modifiedTransformedPrompt"]
    held = on_file(lessons, "edit", "--client", "claude", cursor_version="3", session_id="3")
    assert held["permission"] == "deny" and "The pool leaks" in held["agent_message"]


def test_hooks_that_fire_at_once_answer_once(lessons):
    said = json.dumps({"session_id": "s", "cursor_version": "3", "tool_input": {"file_path": "src/pool.py"}})

    def fire(client):
        return lessons.spawn("hook", "read", "--client", client, input=said).stdout

    on_file(lessons, "read")
    with ThreadPoolExecutor() as pool:
        assert "".join(pool.map(fire, ["claude", "cursor"] * 2)).count("The pool leaks") == 1


def test_a_read_loads_no_database_engine_model_or_ranking(lessons):
    on_file(lessons, "read")
    traced = [sys.executable, "-X", "importtime", "-m", "growmos", "hook", "read"]
    said = json.dumps({"tool_input": {"command": "sed -n '1,9p' src/pool.py | head"}})
    done = subprocess.run(traced, cwd=lessons.root, input=said, capture_output=True, encoding="utf-8", check=True)
    assert "The pool leaks" in done.stdout and not re.search("duckdb|numpy|onnx|ranking|health", done.stderr)


def test_geminis_prompt_is_read_without_our_own_brief(tidewater):
    brief = "<hook_context>Hubs: Herald</hook_context>\n\n"
    assert hook(tidewater, "prompt", "--client", "gemini", prompt=f"{brief}Tidy up") is None
    assert "Herald" in injected(hook(tidewater, "prompt", "--client", "gemini", prompt=f"{brief}who owns Herald?"))


def test_the_prompt_hook_gives_a_few_facts_once_and_nothing_on_a_weak_match(tidewater):
    for weak in ("Go ahead and fix the failing test", "which service should we work on?", ""):
        assert hook(tidewater, "prompt", prompt=weak) is None
    lines = injected(hook(tidewater, "prompt", prompt="who owns herald? I need a review")).splitlines()
    assert lines[1].startswith("(Team Kestrel) --[owns]--> (Herald)") and len(lines) <= 7
    assert hook(tidewater, "prompt", prompt="who owns herald? I need a review") is None
    assert "汇率服务" in injected(hook(tidewater, "prompt", prompt="请修改关税计算器的逻辑"))
    assert tidewater.git("status", "--porcelain") == ""


def test_an_everyday_word_is_a_name_only_where_it_is_marked_as_one(repo):
    for a, b in (("Site", "next"), ("Site", "lunr"), ("Docs", "Site")):
        repo.run("link", a, "depends on", b)
    assert hook(repo, "prompt", prompt="Next, tell me what I should do next") is None
    for session, prompt in enumerate(("upgrade `next`", "is Next slow?", "upgrade lunr")):
        _, fact = injected(hook(repo, "prompt", prompt=prompt, session_id=str(session))).splitlines()
        assert ("(lunr)" if "lunr" in prompt else "(next)") in fact


def test_stop_asks_once_and_never_for_the_backlog(repo):
    repo.write("docs/old.md", "from before")
    hook(repo, "session-start")
    assert hook(repo, "stop") is None
    repo.write("docs/new.md", "mine")
    assert hook(repo, "stop", stop_hook_active=True) is None
    replies = [reply for _ in range(10) if (reply := hook(repo, "stop"))]
    assert len(replies) == 1 and "docs/new.md" in replies[0]["reason"] and "old.md" not in replies[0]["reason"]
    repo.commit()
    assert hook(repo, "stop", session_id="never started") is None
    repo.write("docs/newer.md", "mine too")
    repo.run("config", "stop_hook", "false")
    assert hook(repo, "stop") is None


@pytest.mark.parametrize("event", ["session-start", "prompt", "edit", "stop", "post-merge"])
def test_a_hook_never_fails(repo, tmp_path, event):
    assert Repo.create(tmp_path / "no-store").run("hook", event).out == ""
    shutil.rmtree(repo.root / ".growmos/cache")
    repo.write(".growmos/cache", "in the way")
    repo.write("docs/a.md", "new")
    assert "block" not in repo.run("hook", event, stdin="not json").out
    repo.write(".growmos/config.json", "{")
    assert repo.run("hook", event).out == ""


def test_a_hook_gives_up_at_its_deadline(repo):
    with subprocess.Popen([*GROWMOS, "hook", "prompt"], cwd=repo.root, stdin=subprocess.PIPE) as child:
        assert child.wait(60) == 0  # Its stdin is never closed.


def test_git_hooks_report(repo):
    repo.run("journal", "x")
    repo.write("docs/a.md", "new")
    assert "1 event will be left out" in repo.run("hook", "pre-commit").out
    repo.git("add", ".growmos")
    assert repo.run("hook", "pre-commit").out == ""
    assert "1 document to extract" in repo.run("hook", "post-merge").out


@pytest.mark.parametrize(
    "command",
    ["--help", "--version", "journal x", "status", "context", "hook session-start", "hook prompt", "hook stop"],
)
def test_what_runs_often_does_not_import_duckdb(tidewater, command):
    tidewater.run(*command.split())
    traced = [sys.executable, "-X", "importtime", "-m", "growmos", *command.split()]
    done = subprocess.run(
        traced, cwd=tidewater.root, input='{"prompt": "hello"}', capture_output=True, encoding="utf-8", check=True
    )
    assert "click" in done.stderr and "duckdb" not in done.stderr
