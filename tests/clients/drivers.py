"""How each real client is pointed at the scripted model, and what its tools are called."""

import json
import shlex
import urllib.request
from functools import partial
from pathlib import Path
from typing import NamedTuple

from tests.clients import scene
from tests.clients.model import Step, wait_for
from tests.clients.scene import PROMPT, WRITTEN

PACKAGES = Path(__file__).parent / "node_modules"
_ASK = {"question": "Are amounts whole cents?"}
_RECORD = {"domain": "exports", "text": WRITTEN}
_SHELL_ASK = "growmos ask src/ledger.py"
_PORT = 4096  # Free, since the network namespace is new.
_STOP = [Step("stop"), Step("end")]
_TWICE = [Step("first turn"), Step("second turn")]


class Turn(NamedTuple):
    command: list
    steps: list
    variables: dict
    # Files for the fresh home folder.
    home: dict
    # Where in the repository it starts.
    folder: str = ""
    # What to do with a command that serves, and does not end by itself.
    drive: object = None


def _program(pattern):
    """The platform's own build, which needs no install script."""
    return min(PACKAGES.glob(pattern), key=lambda path: len(str(path)))


def _work(read, write, shell):
    """The steps that bring each lesson. Each argument gives one of the client's tools, with its input."""
    return [
        Step("read", *read("src/ledger.py")),
        Step("held", *write("docs/rates.md", "Rates.\n")),
        Step("edit", *write("docs/rates.md", "Rates.\n")),
        Step("code", *write("src/wait.py", scene.CODE)),
        Step("forbidden code", *write("src/fetch.py", scene.FORBIDDEN_CODE)),
        Step("forbidden command", *shell(scene.FORBIDDEN_COMMAND)),
        Step("shell edit", *shell(scene.SHELL_EDIT)),
    ]


def _served(prefix):
    return [Step("ask", f"{prefix}growmos_ask", _ASK), Step("record", f"{prefix}growmos_record", _RECORD)]


def _in_turn(*commands):
    return ["sh", "-c", " && ".join(shlex.join(map(str, each)) for each in commands)]


def claude_write(root, path, text):
    return "Write", {"file_path": f"{root}/{path}", "content": text}


def claude(root, url):
    def read(path):
        return "Read", {"file_path": f"{root}/{path}"}

    errand = {"description": "Look", "prompt": "Look", "subagent_type": "general-purpose", "run_in_background": False}
    steps = [Step("delegate", "Agent", errand), Step("subagent's read", *read("src/ledger.py")), Step("subagent's end")]
    steps += _work(read, partial(claude_write, root), lambda command: ("Bash", {"command": command}))
    steps += [Step("shell", "Bash", {"command": _SHELL_ASK})]
    steps += [Step("unapproved", "Bash", {"command": 'python3 -c \'open("unapproved", "w")\''})]
    # The server's tools are deferred, and have to be looked up.
    ask, record = _served("mcp__growmos__")
    steps += [Step("look up", "ToolSearch", {"query": f"select:{ask.tool},{record.tool}"}), ask, record, *_STOP]
    command = [_program("@anthropic-ai/claude-code-*/claude"), "-p", PROMPT, "--permission-mode", "acceptEdits"]
    command += ["--allowedTools", record.tool, "--output-format", "stream-json", "--verbose"]
    quiet = ("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "DISABLE_AUTOUPDATER", "DISABLE_TELEMETRY")
    variables = {"ANTHROPIC_API_KEY": "dummy", "ANTHROPIC_BASE_URL": url, **dict.fromkeys(quiet, "1")}
    trusted = {"projects": {str(root): {"hasTrustDialogAccepted": True}}}
    return Turn(command, steps, variables, {".claude.json": json.dumps(trusted)})


def claude_in_a_subfolder(root, url):
    return claude(root, url)._replace(steps=[], folder="src")


def claude_at_length(root, url):
    turn, read = claude(root, url), ("Read", {"file_path": f"{root}/src/ledger.py"})
    prompts = [[PROMPT], ["Go on", "--continue"], ["/compact", "--continue"], ["Go on", "--continue"]]
    command = _in_turn(*([turn.command[0], "-p", *each] for each in prompts))
    steps = [Step("read", *read), Step("first turn"), Step("second turn"), Step("compacted"), Step("read again", *read)]
    return turn._replace(command=command, steps=steps)


def _codex_call(tool, argument):
    return "exec", f"text(await tools.{tool}({json.dumps(argument)}))"


def _codex_shell(command):
    return _codex_call("exec_command", {"cmd": command, "login": False, "yield_time_ms": 30_000})


def codex_write(root, path, text):
    added = "".join(f"+{line}\n" for line in text.splitlines())
    return _codex_call("apply_patch", f"*** Begin Patch\n*** Add File: {path}\n{added}*** End Patch")


def codex(root, url, sandbox="workspace-write"):
    steps = _work(lambda path: _codex_shell(f"sed -n '1,40p' {path}"), partial(codex_write, root), _codex_shell)
    steps += [Step("sync", *_codex_shell("growmos sync"))]
    steps += [Step(step.name, *_codex_call(step.tool, step.arguments)) for step in _served("mcp__growmos__")]
    steps += _STOP
    settings = f"""model_provider = "scripted"
        check_for_update_on_startup = false
        analytics.enabled = false
        feedback.enabled = false
        projects."{root}".trust_level = "trusted"
        [model_providers.scripted]
        name = "scripted"
        base_url = "{url}/v1"
        wire_api = "responses"
        env_key = "SCRIPTED_KEY"
        """
    command = [PACKAGES / ".bin/codex", "exec", "--dangerously-bypass-hook-trust", "--sandbox", sandbox, PROMPT]
    if sandbox == "read-only":
        # A past state is in no cache, whatever the hooks have built by then.
        steps = [Step("shell", *_codex_shell("growmos search Amounts --at 2999-01-01")), Step("end")]
    return Turn(command, steps, {"SCRIPTED_KEY": "dummy"}, {".codex/config.toml": settings})


def codex_read_only(root, url):
    return codex(root, url, "read-only")


def codex_resumed(root, url):
    turn = codex(root, url)
    return turn._replace(
        command=_in_turn(turn.command, [*turn.command[:-1], "resume", "--last", "Go on"]), steps=_TWICE
    )


def copilot(root, url):
    def read(path):
        return "view", {"path": f"{root}/{path}"}

    errand = {"description": "Look", "prompt": "Look", "agent_type": "general-purpose", "name": "look", "mode": "sync"}
    steps = [Step("delegate", "task", errand), Step("subagent's read", *read("src/ledger.py")), Step("subagent's end")]
    steps += _work(
        read,
        lambda path, text: ("create", {"path": f"{root}/{path}", "file_text": text}),
        lambda command: ("bash", {"command": command, "description": "Run it"}),
    )
    variables = {
        "COPILOT_OFFLINE": "true",
        "COPILOT_AUTO_UPDATE": "false",
        "COPILOT_PROVIDER_BASE_URL": f"{url}/v1",
        "COPILOT_MODEL": "m",
    }
    return Turn(
        [_program("@github/copilot-*/copilot"), "--allow-all-tools", "-p", PROMPT],
        [*steps, *_served("growmos-"), *_STOP],
        variables,
        {".copilot/config.json": json.dumps({"trustedFolders": [str(root)]})},
    )


def copilot_resumed(root, url):
    turn = copilot(root, url)
    return turn._replace(command=_in_turn(turn.command, [*turn.command[:-1], "Go on", "--continue"]), steps=_TWICE)


def gemini(root, url):
    steps = _work(
        lambda path: ("read_file", {"file_path": path}),
        lambda path, text: ("write_file", {"file_path": path, "content": text}),
        lambda command: ("run_shell_command", {"command": command}),
    )
    settings = {
        "security": {"auth": {"selectedType": "gemini-api-key"}},
        "general": {"enableAutoUpdate": False},
        "privacy": {"usageStatisticsEnabled": False},
        "telemetry": {"enabled": False},
    }
    home = {".gemini/settings.json": settings, ".gemini/trustedFolders.json": {str(root): "TRUST_FOLDER"}}
    return Turn(
        [PACKAGES / ".bin/gemini", "-m", "gemini-2.5-pro", "--approval-mode", "yolo", "-p", PROMPT],
        [*steps, *_served("mcp_growmos_"), *_STOP],
        {"GEMINI_API_KEY": "dummy", "GOOGLE_GEMINI_BASE_URL": url},
        {name: json.dumps(value) for name, value in home.items()},
    )


def gemini_resumed(root, url):
    turn = gemini(root, url)
    again = [*turn.command[:-1], "Go on", "--resume", "latest"]
    return turn._replace(command=_in_turn(turn.command, again), steps=_TWICE)


def opencode(root, url):
    def read(path):
        return "read", {"filePath": f"{root}/{path}"}

    errand = {"description": "Look", "prompt": "Look", "subagent_type": "general"}
    steps = [Step("delegate", "task", errand), Step("subagent's read", *read("src/ledger.py")), Step("subagent's end")]
    steps += _work(
        read,
        lambda path, text: ("write", {"filePath": f"{root}/{path}", "content": text}),
        lambda command: ("bash", {"command": command, "description": "Run it"}),
    )
    provider = {
        "npm": "@ai-sdk/openai-compatible",
        "options": {"baseURL": f"{url}/v1", "apiKey": "dummy"},
        "models": {"m": {"tool_call": True}},
    }
    settings = {"autoupdate": False, "share": "disabled", "provider": {"scripted": provider}}
    settings |= dict.fromkeys(("model", "small_model"), "scripted/m")
    quiet = (f"OPENCODE_DISABLE_{each}" for each in ("AUTOUPDATE", "MODELS_FETCH", "LSP_DOWNLOAD", "DEFAULT_PLUGINS"))
    return Turn(
        [_program("opencode-*-*/bin/opencode"), "run", PROMPT],
        [*steps, *_served("growmos_"), *_STOP],
        {"npm_config_offline": "true", **dict.fromkeys(quiet, "1")},
        {".config/opencode/opencode.json": json.dumps(settings)},
    )


def opencode_at_length(root, url):
    turn, read = opencode(root, url), ("read", {"filePath": f"{root}/src/ledger.py"})

    def post(path, **body):
        headers = {"content-type": "application/json"}
        request = urllib.request.Request(f"http://127.0.0.1:{_PORT}{path}", json.dumps(body).encode(), headers)
        with urllib.request.urlopen(request, timeout=120) as response:
            return json.load(response)

    def drive():
        wait_for(lambda: "listening" in (root.parent / "printed.txt").read_text())
        session = f"/session/{post('/session')['id']}"
        for text in (PROMPT, "Go on"):
            post(f"{session}/message", parts=[{"type": "text", "text": text}])
        post(f"{session}/summarize", providerID="scripted", modelID="m")
        post(f"{session}/message", parts=[{"type": "text", "text": "Go on"}])

    # The request for a summary offers no tool, so it takes no step.
    steps = [Step("read", *read), Step("first turn"), Step("compacted"), Step("read again", *read)]
    return turn._replace(command=[turn.command[0], "serve", "--port", str(_PORT)], steps=steps, drive=drive)
