"""Runs every command, tool and hook, from their registries, over secrets in files, commits and inputs."""

import inspect
import json
import shutil
import warnings

import click
import duckdb
import pytest

from growmos import Memory
from growmos.agents.server import Service
from growmos.agents.tools import TOOLS
from growmos.cli import growmos, serving
from tests.loopback import Server, reply
from tests.scopes.hooks import hook
from tests.secrets.made_up import TEXTS, leaked
from tests.support import Repo, reading

EVERY = "\n".join(TEXTS.values())
CODE = f'def connect_wombat():\n    """Connects the wombat.\n{EVERY}\n    """\n    return dial()\n'
# They wait for a client or a person, or work elsewhere. The server's tools and the hooks have their own tests here.
NOT_RUN = {"mcp", "hook", "tui", "demo"}
# What an argument or parameter of each name is given. Any other that is required gets a secret.
BY_NAME = {
    **dict.fromkeys(["question", "text", "task"], "connect wombat"),
    **dict.fromkeys(["name", "entity", "subject"], "Wombat"),
    **dict.fromkeys(["target", "symbol", "ids"], "connect_wombat"),
    **dict.fromkeys(["source", "refs", "path", "file"], "docs/wombat.md"),
    "domain": "db",
    "folder": "docs",
    "base": "HEAD~",
    "query": "SELECT * FROM events",
}
SPECIAL = {
    "ask": [["connect wombat", "--limit", "30", "--budget", "20000"], ["app.py"], [".env"]],
    "sql": [[BY_NAME["query"]]],
    "view": [["--no-open"]],
    "code get": [["connect_wombat"], ["app.py", "--jsonl"], [".env"]],
    "diff": [["HEAD~2"]],
    "link": [["Wombat", "uses", TEXTS["GitHub"]]],
    "prompts": [["list"]],
    "add": [[".env"], ["-"]],
}
# They read the graph. Each is also run on a log that holds secrets.
GRAPH_READERS = {"show", "why", "log", "diff", "sql", "export", "search", "query", "view", "prime", "records list"}


def commands(group=growmos, words=()):
    for name in group.list_commands(None):
        command = group.get_command(None, name)
        if isinstance(command, click.Group):
            yield from commands(command, (*words, name))
        else:
            yield " ".join([*words, name]), command


def calls(name, command):
    """The command's arguments, in each of its formats."""
    arguments = []
    formats = [[]]
    for parameter in command.params:
        choices = getattr(parameter.type, "choices", None)
        if parameter.name == "format_":
            formats += [["--format", choice] for choice in choices if choice != parameter.default]
        elif parameter.required or (isinstance(parameter, click.Argument) and parameter.name in BY_NAME):
            if isinstance(parameter, click.Option):
                arguments.append(parameter.opts[0])
            arguments.append(choices[0] if choices else BY_NAME.get(parameter.name, TEXTS["GitHub"]))
    if any(parameter.name == "json" for parameter in command.params):
        formats.append(["--json"])
    for given in SPECIAL.get(name, [arguments]):
        for options in formats:
            yield [*name.split(), *given, *options]


def run_all(repo, names=None):
    """Return all that the commands printed, after checking each."""
    printed = ""
    for name, command in commands():
        if name in NOT_RUN or (names and name not in names):
            continue
        start = len(printed)
        for call in calls(name, command):
            # Other formats are tried where the first had something to mask.
            if {"--json", "--format"}.intersection(call) and "[secret]" not in printed[start:]:
                continue
            ran = repo.run(*call, stdin=EVERY, code=None)
            assert ran.code != 2, f"give {name} its arguments in SPECIAL"
            assert not leaked(ran.out + ran.err), call
            if ran.out and ("--json" in call or "json" in call) and "--jsonl" not in call:
                json.loads(ran.out)
            printed += ran.out
    return printed


def stored(*folders):
    """The kinds of secret that lie in any file of these folders."""
    files = [file for folder in folders for file in folder.rglob("*") if file.is_file()]
    return {file.name: kinds for file in files if (kinds := leaked(file.read_bytes().decode("latin-1")))}


@pytest.fixture(scope="module")
def _planted(tmp_path_factory):
    repo = Repo.create(tmp_path_factory.mktemp("planted"), "init", "--agent", "none")
    repo.write("app.py", "def connect_wombat():\n    pass\n")
    repo.write("docs/wombat.md", "Wombat calls Kafka.\n")
    repo.extract("docs/wombat.md", "Wombat calls Kafka")
    repo.run("anchor", "Wombat", "app.py::connect_wombat")
    repo.run("record", "db", "Connect the wombat through the pool", "--files", "app.py", "--forbid", "Q7")
    repo.run("record", "db", "A wombat has one password", "--files", "app.py", "--when", "Q7")
    repo.commit()
    repo.write("app.py", CODE)
    repo.write("README.md", f"Wombat is a service that connects to {TEXTS['URL']}.\n\nSee [it](gone.md?{TEXTS['npm']})")
    repo.write("docs/wombat.md", f"Wombat calls Kafka.\n\n# Connect the wombat\n\n{EVERY}\n")
    repo.write("package.json", json.dumps({"name": "wombat", "dependencies": {"a": TEXTS["URL"]}}))
    repo.commit(f"Fix the wombat, connect with {TEXTS['GitHub']}\n\nIt failed because of\n{EVERY}")
    repo.write(".env", EVERY)
    return repo.root


@pytest.fixture
def planted(_planted, tmp_path, data_folder):
    repo = Repo(shutil.copytree(_planted, tmp_path / "repo"))
    yield repo
    assert not stored(repo.store.folder, data_folder.parent)


def test_no_command_prints_or_stores_a_secret(planted):
    assert run_all(planted).count("[secret]") > 10 * len(TEXTS)


def test_no_tool_prints_or_stores_a_secret(planted):
    service = Service(planted.root, read_only=False)
    printed = ""
    for name, tool in TOOLS.items():
        given = {}
        for parameter in tool.parameters:
            if parameter.default is parameter.empty or parameter.name == "base":
                given[parameter.name] = EVERY if tool.effect == "writes" else BY_NAME.get(parameter.name, EVERY)
        text = service.call(name, given, "test").content[0].text
        assert not leaked(text), name
        printed += text
    assert printed.count("[secret]") > 3 * len(TEXTS)


def test_no_method_returns_a_secret(planted):
    printed = ""
    for name, method in inspect.getmembers(Memory(planted.root), inspect.ismethod):
        parameters = inspect.signature(method).parameters.values()
        wanted = [each.name for each in parameters if each.default is each.empty]
        if name == "review":
            wanted = ["base"]
        if not name.startswith("_") and name not in ("init", "record") and set(wanted) <= BY_NAME.keys():
            with warnings.catch_warnings(record=True) as warned:
                warnings.simplefilter("always")
                text = repr(method(*(BY_NAME[each] for each in wanted))) + str([each.message for each in warned])
            assert not leaked(text), name
            printed += text
    assert printed.count("[secret]") > 3 * len(TEXTS)


def test_no_hook_prints_or_stores_a_secret(planted):
    events = serving.hook.params[0].type.choices
    written = {"file_path": str(planted.root / "new.py"), "content": CODE}
    for event in events:
        tool = {"tool_name": "Write", "tool_input": written}
        if event == "command":
            tool = {"tool_name": "Bash", "tool_input": {"command": f"cat > new.py <<END\n{CODE}END\n"}}
        if event == "stop":
            planted.write("late.py", CODE)
        printed = hook(planted, event, session_id="one", prompt=f"connect the wombat {EVERY}", **tool)
        assert not leaked(printed), event
        if event in ("edit", "command", "stop"):
            assert "[secret]" in printed and json.loads(printed), event


def test_a_hook_hands_back_the_persons_own_prompt_unchanged(planted):
    prompt = f"connect the wombat through the pool with {TEXTS['JSON']}"
    call = json.dumps({"sessionId": "one", "cwd": str(planted.root), "prompt": prompt, "transformedPrompt": prompt})
    printed = planted.run("hook", "prompt", "--client", "copilot", stdin=call).out
    assert json.loads(printed)["modifiedTransformedPrompt"].startswith(prompt)


def test_no_secret_is_sent_to_a_model(planted, monkeypatch):
    server = Server()
    server.respond = lambda request: reply(request, reading("Wombat calls Kafka"))
    settings = {"PROVIDER": "openai", "BASE_URL": server.url, "EXTRACT_MODEL": "fast", "REASON_MODEL": "strong"}
    for name, value in settings.items():
        monkeypatch.setenv(f"GROWMOS_{name}", value)
    monkeypatch.setenv("OPENAI_API_KEY", "none")
    try:
        for call in (["ingest"], ["review", "HEAD~", "--judge"], ["query", f"Wombat {EVERY}", "--auto"]):
            server.requests.clear()
            planted.run(*call, code=None)
            sent = "".join(request.text for request in server.requests)
            assert "[secret]" in sent and not leaked(sent), call
    finally:
        server.close()


def test_secrets_in_the_log_are_masked_in_every_format(repo, tmp_path):
    repo.commit()
    repo.commit()
    repo.run("remember", "Wombat", "--type", "SERVICE", "--desc", EVERY, "--allow-secrets")
    repo.run("link", "Wombat", "calls", "Kafka", "--type-b", "SERVICE")
    repo.run("record", "db", f"Connect the wombat {EVERY}", "--allow-secrets")
    repo.run("journal", "Connect the wombat", "--files", TEXTS["GitHub"], "--allow-secrets")
    assert run_all(repo, GRAPH_READERS).count("[secret]") > 10 * len(TEXTS)
    out = tmp_path / "out"
    repo.run("export", "--format", "csv", "--out", out)
    assert not stored(out)
    repo.run("export", "--format", "parquet", "--out", out)
    rows = str([duckdb.read_parquet(str(file)).fetchall() for file in out.glob("*.parquet")])
    assert "['[secret]']" in rows and not leaked(rows)
