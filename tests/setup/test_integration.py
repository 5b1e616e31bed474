"""Set-up touches only what is ours, and can be taken back byte for byte."""

import json
import os
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from growmos.cli.integration import AGENTS
from growmos.setup import clients, workflow
from growmos.setup.blocks import MARKDOWN
from tests.support import Repo

SOURCE = "git+https://example.com/team/growmos@v1"
posix = pytest.mark.skipif(os.name != "posix", reason="needs links and executable scripts")


def tree(repo):
    paths = [*repo.root.rglob("*")]
    return {
        name: (path.is_symlink(), path.stat().st_mode, path.is_file() and path.read_bytes())
        for path in paths
        if not (name := path.relative_to(repo.root).as_posix()).startswith((".git/", ".growmos/cache"))
        or name.startswith(".git/hooks")
    }


def round_trip(repo, target, *options):
    """Install twice and remove. Returns the text of each file while installed."""
    before = tree(repo)
    planned = repo.json("integrate", target, *options, "--dry-run")["changes"]
    repo.run("integrate", target, *options, "--check", code=1)
    assert tree(repo) == before
    assert repo.json("integrate", target, *options)["changes"] == planned
    installed = tree(repo)
    assert repo.json("integrate", target, *options)["changes"] == [] and tree(repo) == installed != before
    repo.run("integrate", target, *options, "--check")
    repo.run("integrate", target, *options, "--remove")
    assert tree(repo) == before
    return {name: content.decode("utf-8-sig", "replace") for name, (_, _, content) in installed.items() if content}


def script(repo, path, text):
    repo.write(path, text).chmod(0o755)


@pytest.fixture
def calls(tmp_path, monkeypatch):
    """A `growmos` that notes its arguments and then fails."""
    log = tmp_path / "calls"
    log.touch()
    script(Repo(tmp_path), "bin/growmos", f'#!/bin/sh\necho "$@" >> "{log}"\necho "said $2"\nexit 3\n')
    monkeypatch.setenv("PATH", str(tmp_path / "bin"), prepend=os.pathsep)
    return lambda: log.read_text().splitlines()


def without_growmos():
    return os.pathsep.join(each for each in os.get_exec_path() if not shutil.which("growmos", path=each))


@pytest.mark.parametrize("target", [*AGENTS, "mcp", "hooks", "all"])
def test_every_target_comes_and_goes(repo, target):
    for name, text in round_trip(repo, target).items():
        if name.endswith((".json", ".toml")):
            assert (json if name.endswith(".json") else tomllib).loads(text)


@pytest.mark.parametrize("text", ["", "\n", "Rules", "Rules\n", "Rules\n\n\n", "\ufeffOne\r\nTwo", "One\r\nTwo\r\n"])
def test_instruction_files_get_their_bytes_back(repo, text):
    repo.write("docs/agent.md", text)
    installed = round_trip(repo, "file", "--file", "docs/agent.md")["docs/agent.md"]
    assert "growmos ask" in installed and "growmos record" in installed
    assert "\r" not in text or installed.count("\n") == installed.count("\r\n")


@pytest.mark.parametrize(
    "text",
    [
        "{}",
        "{ }\n",
        "{\n}\n",
        '{"a":1.50,"b":"\\u00e9 // }"}',
        '\ufeff{\r\n\t"hooks": {},\r\n\t"mcpServers": {\r\n\t}\r\n}',
        '{\n    "hooks": {"Stop": [], "stop": [{"command": "mine"}]}\n}\n',
        '{\n  "version": 1\n}\n',
        '{\n  "hooks": {\n    "Stop": [\n      {"hooks": [{"type": "command", "command": "mine"}]}\n    ]\n  }\n}\n',
    ],
)
@pytest.mark.parametrize("target", ["claude", "cursor"])
def test_settings_get_their_bytes_back(repo, target, text):
    names = {"claude": (".claude/settings.json", ".mcp.json"), "cursor": (".cursor/hooks.json", ".cursor/mcp.json")}
    for name in names[target]:
        repo.write(name, text)
    installed = round_trip(repo, target)
    settings, servers = (installed[name] for name in names[target])
    assert "growmos hook stop" in json.dumps(json.loads(settings)["hooks"]) and ("mine" in settings) == ("mine" in text)
    assert json.loads(servers)["mcpServers"]["growmos"] == {"command": "growmos", "args": ["mcp", "--tools", "lessons"]}


@pytest.mark.parametrize(
    "text",
    ['// top\n{\n  /* a */ "x": 1 // why\n}\n', "{ // none yet\n}", '{\n  "x": 1, // why\n}', '{"x": [1,],\n// z\n}'],
)
def test_comments_stay_where_the_client_allows_them(repo, text):
    for name in (".gemini/settings.json", "opencode.jsonc"):
        repo.write(name, text)
    repo.write(".codex/config.toml", '# mine\r\nmodel = "x"')
    (repo.root / ".cursor").mkdir()
    installed = round_trip(repo, "all")
    assert "opencode.json" not in installed and "growmos" in installed["opencode.jsonc"]
    assert tomllib.loads(installed[".codex/config.toml"])["mcp_servers"]["growmos"]["args"] == [
        "mcp",
        "--tools",
        "lessons",
    ]


@pytest.mark.parametrize(
    ("target", "name", "content"),
    [
        ("claude", ".claude/settings.json", "{ // mine\n}"),
        ("claude", ".claude/settings.json", '{"hooks": {"Stop": 3}}'),
        ("claude", ".claude/settings.json", '{"hooks": null}'),
        ("claude", ".mcp.json", "[]"),
        ("claude", ".claude/skills/growmos/SKILL.md", "My own skill"),
        ("codex", ".codex/config.toml", "mcp_servers = {}"),
        ("generic", "AGENTS.md", "<!-- growmos:start -->\nand no end"),
        ("generic", "AGENTS.md", "Rules".encode("utf-16")),
    ],
)
def test_what_cannot_be_edited_is_left_with_text_to_paste(repo, target, name, content):
    before = repo.write(name, content).read_bytes()
    assert f"left {name} alone" in (out := repo.run("integrate", target, code=1).out) and "by hand" in out
    repo.run("integrate", target, "--remove", code=None)
    assert (repo.root / name).read_bytes() == before


def test_what_0_1_left_is_replaced_and_later_edits_outlive_removal(repo):
    repo.write("CLAUDE.md", "Above\n\n<!-- growmos:start — managed -->\nstale\n<!-- growmos:end -->\nBelow\n")
    group = [{"command": "growmos hook stop"}, {"command": "mine"}]
    repo.write(".claude/settings.json", json.dumps({"hooks": {"Stop": [{"hooks": group}]}}))
    repo.run("integrate", "claude")
    assert "stale" not in repo.read("CLAUDE.md") and repo.read("CLAUDE.md").count("growmos:start") == 1
    assert repo.read(".claude/settings.json").count("growmos hook stop") == 1
    repo.write(".mcp.json", json.dumps({"mcpServers": {**json.loads(repo.read(".mcp.json"))["mcpServers"], "b": {}}}))
    repo.run("integrate", "claude", "--remove")
    assert repo.read("CLAUDE.md") == "Above\nBelow\n"
    assert json.loads(repo.read(".claude/settings.json")) == {"hooks": {"Stop": [{"hooks": group[1:]}]}}
    assert json.loads(repo.read(".mcp.json")) == {"mcpServers": {"b": {}}}


def test_the_skill_rule_and_git_hook_of_0_1_are_replaced(repo):
    skill, rule, hook = ".claude/skills/growmos/SKILL.md", ".cursor/rules/growmos.mdc", ".git/hooks/post-commit"
    repo.write(skill, "---\nname: growmos\ndescription: Use the repository's living knowledge graph, stale\n")
    repo.write(rule, "---\n---\n<!-- growmos:start -->\nstale\n<!-- growmos:end -->\n")
    script(repo, hook, "#!/bin/sh\n\n# growmos-hook: stale\ngrowmos scan --quiet || true\n")
    repo.run("integrate", "all")
    assert [name for name in (skill, rule, hook) if "stale" in repo.read(name)] == []


def test_neither_instruction_file_hides_the_other(repo):
    repo.write("AGENTS.md", "Rules\n")
    installed = round_trip(repo, "claude")
    assert "CLAUDE.md" not in installed and "growmos ask" in installed["AGENTS.md"]
    repo.write("CLAUDE.md", "@AGENTS.md\n")
    assert round_trip(repo, "claude")["CLAUDE.md"] == "@AGENTS.md\n"
    (repo.root / "AGENTS.md").replace(repo.root / "CLAUDE.md")
    assert "AGENTS.md" not in round_trip(repo, "opencode")
    round_trip(repo, "all")


def test_clients_share_files_and_each_keeps_its_own_hooks(repo):
    for client in ("cursor", "copilot"):
        repo.run("integrate", client)
    alone = tree(repo)
    repo.run("integrate", "claude")
    assert all(tree(repo)[name] == alone[name] for name in (".cursor/hooks.json", ".github/hooks/growmos.json"))
    assert json.loads(repo.read(".claude/settings.json"))["hooks"]["PreToolUse"][0]["matcher"].startswith("Edit|")
    repo.run("integrate", "cursor", "--check")
    repo.run("integrate", "claude", "--remove")
    assert tree(repo) == alone


def test_what_0_2_set_up_is_brought_up_to_date(repo):
    def old(event, client):
        return {"type": "command", "command": f"growmos hook {event} --client {client} || exit 0"}

    repo.write("CLAUDE.md", MARKDOWN.put(None, "@AGENTS.md"))
    repo.write(".claude/settings.json", json.dumps({"hooks": {"PreToolUse": [{"hooks": [old("pre-edit", "claude")]}]}}))
    repo.write(".github/hooks/growmos.json", json.dumps({"hooks": {"userPromptSubmitted": [old("prompt", "copilot")]}}))
    repo.run("integrate", "all")
    hooks = repo.read(".claude/settings.json") + repo.read(".github/hooks/growmos.json")
    assert "||" not in hooks and "userPromptSubmitted" not in hooks and hooks.count("growmos hook read") == 2
    assert not (repo.root / "CLAUDE.md").exists()


def test_claude_may_run_what_reads_and_the_users_own_rules_stay(repo):
    repo.write(".claude/settings.json", json.dumps({"permissions": {"allow": ["Bash(growmos ask:*)"]}}))
    rules = json.loads(round_trip(repo, "claude")[".claude/settings.json"])["permissions"]["allow"]
    assert rules.count("Bash(growmos ask:*)") == 1 and "Bash(growmos query:*)" in rules and "record" not in str(rules)


@posix
def test_links_are_followed_only_inside_the_repository(repo, tmp_path):
    outside = tmp_path / "outside"
    outside.mkdir()
    repo.write("AGENTS.md", "Rules\n")
    (repo.root / "CLAUDE.md").symlink_to("AGENTS.md")
    assert "@AGENTS.md" not in round_trip(repo, "claude")["AGENTS.md"]
    (repo.root / ".gemini").symlink_to(outside)
    (repo.root / "GEMINI.md").symlink_to(outside / "new.md")
    repo.git("config", "core.hooksPath", outside)
    for target in ("gemini", "hooks"):
        assert "leads out of the repository" in repo.run("integrate", target, code=1).out
    repo.refused("integrate", "file", "--file", "../outside/x.md")
    repo.refused("integrate", "file", "--file", ".git/config")
    assert list(outside.iterdir()) == []


def test_init_detects_agents_or_names_the_step(tmp_path):
    repo = Repo.create(tmp_path)
    assert "growmos integrate" in repo.run("init").out
    repo.write("GEMINI.md", "Rules\n")
    repo.run("init", "--agent", "none")
    assert {path.name for path in tmp_path.iterdir()} <= {".git", ".gitattributes", ".growmos", "GEMINI.md"}
    assert repo.json("init")["integration"]["targets"] == ["gemini"]
    assert json.loads(repo.read(".gemini/settings.json"))["hooks"]["AfterAgent"][0]["hooks"][0]["timeout"] == 10_000
    assert repo.json("init", "--agent", "all")["integration"]["targets"] == list(clients.CLIENTS) == list(AGENTS[:-1])
    assert repo.json("scan")["new"] == []


@posix
@pytest.mark.parametrize(
    "hook",
    [
        "#!/bin/sh -e\ntouch ran\nexit $(cat status)",
        "#!/usr/bin/env bash\ntouch ran\nexec test $(cat status) = 0\n",
        f"#!{sys.executable}\nopen('ran', 'w')\nraise SystemExit(int(open('status').read()))\n",
    ],
)
@pytest.mark.parametrize("linked", [False, True])
def test_the_users_git_hook_still_runs_and_still_decides(repo, calls, hook, linked):
    script(repo, "mine" if linked else ".git/hooks/pre-commit", hook)
    if linked:
        (repo.root / ".git/hooks/pre-commit").symlink_to("../../mine")
    round_trip(repo, "hooks")
    repo.run("hooks")
    repo.write("status", "0")
    head = repo.commit()
    assert (repo.root / "ran").exists() and calls() == ["hook pre-commit --graph auto", "hook post-commit --graph auto"]
    repo.write("status", "1")
    repo.git("commit", "-am", "refused", check=False)
    assert repo.git("rev-parse", "HEAD") == head


@posix
def test_hooks_go_where_husky_and_pre_commit_keep_them(repo, calls):
    managed = '#!/bin/sh\n# File generated by pre-commit: https://pre-commit.com\nexec "$0.legacy"\n'
    script(repo, ".git/hooks/pre-commit", managed)
    assert round_trip(repo, "hooks")[".git/hooks/pre-commit"] == managed
    repo.run("hooks")
    repo.commit()
    repo.git("config", "core.hooksPath", ".husky/_")
    script(repo, ".husky/_/pre-commit", "#!/bin/sh\nsh -e .husky/pre-commit\n")
    repo.write(".husky/pre-commit", "touch ran\n")
    round_trip(repo, "hooks")
    repo.run("hooks")
    repo.commit()
    assert calls().count("hook pre-commit --graph auto") == 2 and (repo.root / "ran").exists()


@posix
def test_nothing_fails_where_growmos_is_not_installed(repo, monkeypatch):
    repo.run("integrate", "all")
    monkeypatch.setenv("PATH", without_growmos())
    repo.commit()
    repo.git("checkout", "-b", "other")
    for groups in json.loads(repo.read(".claude/settings.json"))["hooks"].values():
        for group in groups:
            done = subprocess.run(group["hooks"][0]["command"], shell=True, capture_output=True)
            assert (done.returncode, done.stdout) == (0, b"")


@pytest.mark.parametrize("shell", [("sh", "-c"), ("pwsh", "-NoProfile", "-NonInteractive", "-Command")])
def test_a_hook_command_succeeds_in_each_shell_with_or_without_growmos(repo, shell):
    program = shutil.which(shell[0]) or pytest.skip(f"{shell[0]} is not on PATH")
    repo.run("record", "db", "The pool leaks", "--files", "pool.py")
    repo.run("integrate", "copilot")
    command = json.loads(repo.read(".github/hooks/growmos.json"))["hooks"]["preToolUse"][0]["command"]
    said = json.dumps({"sessionId": "s", "toolArgs": {"path": "pool.py"}})
    assert "The pool leaks" in repo.run(*command.split()[1:], stdin=said.replace('"s"', '"as cmd.exe splits it"')).out
    for path, is_there in ((os.environ["PATH"], True), (without_growmos(), False)):
        # Without ICU, .NET does not start unless it is told to do without.
        variables = os.environ | {"PATH": path, "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT": "1"}
        done = subprocess.run(
            [program, *shell[1:], command], cwd=repo.root, env=variables, input=said.encode(), capture_output=True
        )
        assert done.returncode == 0 and (b"The pool leaks" in done.stdout if is_there else done.stdout == b"")


@posix
@pytest.mark.skipif(not shutil.which("node"), reason="node is not on PATH")
def test_the_opencode_plugin_keeps_what_the_hooks_print_until_a_compaction(repo, calls):
    repo.run("integrate", "opencode")
    repo.write("plugin.mjs", repo.read(".opencode/plugins/growmos.js"))
    drive = """const hooks = await (await import("./plugin.mjs")).Growmos({ directory: "." }), sessionID = "s"
        const sent = async (...ids) => {
          const messages = ids.map((id) => ({ info: { id, sessionID, role: "user" }, parts: [] }))
          await hooks["experimental.chat.messages.transform"]({}, { messages })
          return messages.flatMap(({ parts }) => parts.map(({ text }) => text))
        }
        for (const id of "ab") await hooks["chat.message"]({ sessionID }, { message: { id }, parts: [] })
        const before = await sent("a", "b")
        await hooks.event({ event: { type: "session.compacted", properties: { sessionID } } })
        console.log(JSON.stringify([...before, ...(await sent("c"))]))"""
    command = ["node", repo.write("drive.mjs", drive)]
    assert json.loads(subprocess.check_output(command, cwd=repo.root)) == []
    stand_in = Path(shutil.which("growmos"))
    stand_in.write_text(stand_in.read_text().replace("exit 3", "exit 0"))
    sent = json.loads(subprocess.check_output(command, cwd=repo.root))
    assert sent == ["said session-start\n\nsaid prompt", "said prompt", "said session-start"]
    assert calls()[-2:] == [
        "hook prompt --graph auto --client opencode",
        "hook session-start --graph auto --client opencode",
    ]


@pytest.mark.parametrize("source", ["growmos", "growmos==0.2", "https://me:pw@example.com/x.whl", "./${{x}}"])
def test_ci_never_installs_by_name_or_commits_a_password(repo, source):
    repo.refused("integrate", "ci", "--install-from", source)


def test_ci_installs_from_where_this_copy_came(repo, tmp_path, monkeypatch):
    site = Repo(tmp_path / "site")
    site.write("growmos-1.dist-info/METADATA", "Name: growmos\nVersion: 1\n")
    monkeypatch.syspath_prepend(site.root)
    assert "--install-from" in repo.refused("integrate", "ci")
    origin = {"url": "https://me:pw@example.com/g.git", "vcs_info": {"commit_id": "abc"}}
    site.write("growmos-1.dist-info/direct_url.json", json.dumps(origin))
    assert '"git+https://example.com/g.git@abc"' in round_trip(repo, "ci")[".github/workflows/growmos.yml"]
    site.write("growmos-1.dist-info/direct_url.json", json.dumps({"url": repo.root.as_uri(), "dir_info": {}}))
    repo.git("remote", "add", "origin", "git@example.com:team/g.git")
    assert workflow.installed_source() == "git+https://example.com/team/g.git@HEAD"


def test_documents_and_the_graphs_tools_are_left_out_until_a_graph_is_begun(repo):
    def texts():
        names = ["AGENTS.md", ".agents/skills/growmos/SKILL.md", ".mcp.json", ".codex/config.toml", "opencode.json"]
        return [repo.read(name) for name in names]

    repo.write("docs/a.md", "Herald calls Redis")
    repo.run("scan")
    repo.run("record", "app", "Use tabs")
    repo.run("integrate", "all")
    instructions, skill, *servers = before = texts()
    assert all("--when" in text and "growmos next" not in text for text in (instructions, skill))
    assert all('"lessons"' in text for text in servers)

    repo.run("link", "Herald", "calls", "Redis")
    repo.run("integrate", "all")
    instructions, skill, *servers = texts()
    assert "growmos next" in instructions and "growmos next" in skill
    assert servers == [text.replace('"lessons"', '"core"') for text in before[2:]]


def test_a_released_set_up_is_upgraded_beside_the_users_own_hooks(repo):
    mine = {"matcher": "Bash", "hooks": [{"type": "command", "command": "mine"}]}
    old = {"matcher": "Edit", "hooks": [{"type": "command", "command": "growmos hook edit --client claude ; exit 0"}]}
    repo.write(".claude/settings.json", json.dumps({"hooks": {"PreToolUse": [old, mine]}}))
    server = {"command": "growmos", "args": ["mcp", "--tools", "core"]}
    repo.write(".mcp.json", json.dumps({"mcpServers": {"growmos": server}}))
    repo.run("integrate", "claude")
    groups = json.loads(repo.read(".claude/settings.json"))["hooks"]["PreToolUse"]
    assert [group["hooks"][0]["command"].split()[:3][-1] for group in groups] == ["mine", "edit", "command"]
    assert json.loads(repo.read(".mcp.json"))["mcpServers"]["growmos"]["args"] == ["mcp", "--tools", "lessons"]
    repo.run("integrate", "claude", "--check")
