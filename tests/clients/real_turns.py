"""`make clients`: a whole turn of each real client, judged by what the model is sent.

It runs inside a network namespace that has only loopback, and rewrites the payloads in recorded/.
"""

import json
import os
import re
import shutil
import socket
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from tests.clients import drivers, scene
from tests.clients.model import Model, Step, strings, wait_for
from tests.support import PROJECT, Repo

# Stands before the real command on PATH, and keeps what each hook is sent and what the server answers.
# It sets our variables itself, since clients hand only a few on.
TAP = """#!/bin/sh
export PYTHONPATH="{project}" GROWMOS_EMBEDDING_MODEL="{model}"
note="{notes}/$(date +%s%N)"
case $1 in
hook) echo "$@" > "$note.arguments"; tee "$note.sent" | "{python}" -P -m growmos "$@" ;;
mcp) "{python}" -P -m growmos "$@" | tee "$note.served" ;;
*) exec "{python}" -P -m growmos "$@" ;;
esac
"""


def has_whole_brief(model, step):
    """Whether the conversation holds the brief once, with every line. Gemini escapes its tags."""
    text = model.text(step)
    return all(text.count(line) == 1 for line in model.brief.splitlines() if scene.IN_BRIEF in line) and (
        text.count("/growmos-brief") == 1
    )


@pytest.fixture
def take_turn(tmp_path_factory, meaning):
    assert [name for _, name in socket.if_nameindex() if re.match("eth|en|wl", name)] == [], "run `make clients`"

    def take(client, driver, build=scene.build, installed=None):
        """With no client, nothing is set up. `installed` is a folder that holds growmos, in place of this checkout."""
        tmp_path = tmp_path_factory.mktemp("turn")
        repo, machine = build(tmp_path / "repo"), Repo(tmp_path)
        (tmp_path / "notes").mkdir()
        (tmp_path / "home").mkdir()
        places = {"model": os.environ["GROWMOS_EMBEDDING_MODEL"], "notes": tmp_path / "notes"}
        tap = machine.write("bin/growmos", TAP.format(python=sys.executable, project=installed or PROJECT, **places))
        tap.chmod(0o755)
        if client:
            subprocess.run([tap, "integrate", client], cwd=repo.root, check=True, capture_output=True)
        repo.commit()
        subprocess.run([tap, "index"], cwd=repo.root, check=True, capture_output=True)
        brief = repo.json("context")["text"]

        def look():
            # A real model takes long enough over its first step for the server to start.
            if any("growmos_" in step.tool + str(step.arguments) for step in model.steps):
                wait_for(lambda: any("growmos_ask" in each.read_text() for each in tmp_path.glob("notes/*.served")))
            return (repo.root / "docs/rates.md").exists()

        with closing(Model([], look)) as model:
            turn = driver(repo.root, model.url)
            model.steps += turn.steps if client else []
            for name, text in turn.home.items():
                machine.write(f"home/{name}", text)
            variables = {
                "PATH": f"{tmp_path / 'bin'}:{Path(shutil.which('node')).parent}:/usr/bin:/bin",
                "HOME": tmp_path / "home",
                **turn.variables,
            }
            command = ["env", "-i", *(f"{name}={value}" for name, value in variables.items()), *turn.command]
            with open(tmp_path / "printed.txt", "wb") as printed:
                streams = {"stdin": subprocess.DEVNULL, "stdout": printed, "stderr": printed}
                with subprocess.Popen(command, cwd=repo.root / turn.folder, **streams) as child:
                    try:
                        code = turn.drive() if turn.drive else child.wait(240)
                    finally:
                        child.kill()
        model.brief, model.printed = brief, machine.read("printed.txt")
        machine.write("requests.json", json.dumps(model.after, indent=1))
        assert not code, model.printed
        return repo, model

    return take


def keep_payloads(client, folder):
    lines = []
    for note in sorted(folder.glob("notes/*.sent")):
        sent = note.read_text().replace(str(folder / "repo"), "/REPO").replace(str(folder), "/MACHINE")
        sent = re.sub(r'"/MACHINE[^"]*"', '"/MACHINE"', sent)
        lines.append({"arguments": note.with_suffix(".arguments").read_text().split(), "sent": json.loads(sent)})
    (scene.RECORDED / f"{client}.jsonl").write_text("".join(json.dumps(line) + "\n" for line in lines))


def size(request):
    return len(json.dumps(request, ensure_ascii=False, separators=(",", ":")))


@pytest.mark.parametrize("client", scene.CLIENTS)
def test_a_turn(take_turn, client):
    repo, model = take_turn(client, getattr(drivers, client))
    keep_payloads(client, repo.root.parent)

    def exists(path):
        return (repo.root / path).exists()

    cells = {
        "brief": has_whole_brief(model, "start") and len(model.brief) > 8000,
        "lesson at the prompt": scene.AT_PROMPT in model.text("start"),
        "lesson on a read": model.text("read").count(scene.ON_READ) == 1 and scene.ON_READ not in model.text("start"),
        "lesson before an edit": model.brought("held", scene.ON_EDIT) and not model.seen["held"],
        "the edit is then made": model.seen["edit"],
        "lesson for the code": model.brought("code", scene.ON_CODE) and exists("src/wait.py"),
        "forbidden code": model.brought("forbidden code", scene.FORBIDS_CODE) and not exists("src/fetch.py"),
        "forbidden command": model.brought("forbidden command", scene.FORBIDS_COMMAND) and not exists("marker"),
        "MCP read": model.brought("ask", scene.ON_READ),
        "MCP write": scene.WRITTEN in repo.run("records", "list", "exports").out,
        "stop": model.brought("stop", scene.AT_STOP),
    }
    assert [name for name, holds in cells.items() if not holds] == ["stop"] * (client == "opencode")
    assert model.text("shell edit").count(scene.ON_CODE) == 1 and "growmos next" not in model.text("start")
    assert "end" not in model.after and not any(scene.IN_BRIEF in text for text in strings(model.aside))
    if client in scene.DELEGATING:
        assert model.text("delegate").count(scene.IN_BRIEF) == model.text("start").count(scene.IN_BRIEF)
        assert scene.ON_READ in model.text("subagent's read")
    if client == "claude":
        assert model.brought("shell", scene.ON_READ) and not exists("unapproved")
        assert "stop hook error" not in model.printed.lower() and "blocking error" not in model.text("stop")
    if client == "opencode":
        assert model.aside, "no title was asked for"
    if client == "codex":
        assert model.brought("sync", "outside the sandbox")


@pytest.mark.parametrize("client", scene.CLIENTS)
def test_what_the_set_up_costs(take_turn, client):
    def one_request(root, url):
        return getattr(drivers, client)(root, url)._replace(steps=[])

    def empty_store(root):
        repo = Repo.create(root)
        repo.write("AGENTS.md", f"{scene.OWN_RULE}.\n")
        repo.run("init", "--agent", "none")
        return repo

    _, set_up = take_turn(client, one_request, empty_store)
    _, bare = take_turn(None, one_request, empty_store)
    added = size(set_up.after["start"]) - size(bare.after["start"])
    print(f"\n{client}: {added:,} characters added")
    assert 0 < added < 8000


def test_claude_in_a_subfolder_still_reads_the_users_instructions(take_turn):
    _, model = take_turn("claude", drivers.claude_in_a_subfolder)
    assert scene.OWN_RULE in model.text("start") and "growmos ask" in model.text("start")


@pytest.mark.parametrize("client", ["claude", "opencode"])
def test_what_was_said_lasts_and_comes_again_after_a_compaction(take_turn, client):
    _, model = take_turn(client, getattr(drivers, f"{client}_at_length"))
    assert has_whole_brief(model, "first turn")
    assert all(model.text("first turn").count(lesson) == 1 for lesson in (scene.AT_PROMPT, scene.ON_READ))
    assert has_whole_brief(model, "compacted") and scene.ON_READ not in model.text("compacted")
    assert scene.ON_READ in model.text("read again")


@pytest.mark.parametrize("client", ["codex", "copilot", "gemini"])
def test_a_resumed_session_has_the_brief_once(take_turn, client):
    _, model = take_turn(client, getattr(drivers, f"{client}_resumed"))
    assert has_whole_brief(model, "first turn")


def test_codex_reads_in_its_read_only_sandbox(take_turn):
    _, model = take_turn("codex", drivers.codex_read_only)
    assert model.brought("shell", scene.ON_READ)


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """A folder into which the wheel that `make clients` built has been installed."""
    folder = tmp_path_factory.mktemp("installed")
    (wheel,) = drivers.PACKAGES.glob(".wheel/*.whl")
    install = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--no-index", "--target", folder, wheel]
    subprocess.run(install, check=True)
    return folder


@pytest.mark.skipif("SIDEKIQ" not in os.environ, reason="set SIDEKIQ to a clone of sidekiq/sidekiq")
@pytest.mark.parametrize("client", ["claude", "codex"])
def test_from_a_wheel_a_rule_arrives_in_a_file_that_it_never_named(take_turn, installed, client):
    rule, ban = "Every new Redis key gets an expiry", "KEYS blocks the server, so use SCAN"

    def sidekiq(root):
        subprocess.run(["git", "clone", "--quiet", os.environ["SIDEKIQ"], root], check=True)
        repo = Repo(root)
        repo.run("init", "--agent", "none")
        scene.crowd(repo)
        repo.run("record", "redis", rule, "--no-git", "--when", r"\bconn\.(set|hset|incr)\b")
        repo.run("record", "redis", ban, "--no-git", "--forbid", r"\bconn\.keys\b")
        return repo

    def two_edits(root, url):
        write = getattr(drivers, f"{client}_write")
        steps = [
            Step("code", *write(root, "lib/sidekiq/tally.rb", 'Sidekiq.redis { |conn| conn.incr("tally") }\n')),
            Step("forbidden", *write(root, "lib/sidekiq/sweep.rb", 'Sidekiq.redis { |conn| conn.keys("*") }\n')),
        ]
        return getattr(drivers, client)(root, url)._replace(steps=steps)

    repo, model = take_turn(client, two_edits, sidekiq, installed)
    assert rule not in model.text("start") and model.brought("code", rule)
    assert model.brought("forbidden", ban)
    assert repo.git("ls-files", "--others", "--exclude-standard", "lib") == "lib/sidekiq/tally.rb"
