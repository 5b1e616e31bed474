"""The command line, MCP and `Memory` agree with each other."""

import inspect
import json
import subprocess
import sys

import msgspec
import pytest

from growmos import GrowmosError, Memory
from growmos.agents.server import Service
from growmos.agents.tools import TOOLS
from growmos.base import parameters

# An operation's required arguments, and the amounts that it takes.
WALK = {
    "ask": ({"question": "Who owns Herald?"}, [parameters.ASK_BUDGET, parameters.ASK_LIMIT]),
    "query": ({"question": "Who owns Herald?"}, [parameters.QUERY_BUDGET, parameters.QUERY_TRIPLES]),
    "search": ({"text": "Herald"}, [parameters.SEARCH_LIMIT]),
    "context": ({}, [parameters.CONTEXT_BUDGET]),
    "prime": ({}, [parameters.PRIME_BUDGET]),
    "sql": ({"query": "SELECT * FROM range(3)"}, [parameters.SQL_LIMIT]),
    "log": ({}, [parameters.LOG_LIMIT]),
    "code_scope": ({"task": "How is an SMS sent?"}, [parameters.SCOPE_BUDGET]),
    "code_impact": ({"target": "send_sms"}, [parameters.IMPACT_DEPTH]),
}
APP = "def send_sms():\n    pass\n\n\ndef notify():\n    send_sms()\n"


def through_mcp(repo, name, **arguments):
    result = Service(repo.root, read_only=True).call(f"growmos_{name}", arguments, "test")
    assert not result.is_error, result.content[0].text
    return result.content[0].text


@pytest.mark.parametrize("name", WALK)
def test_defaults_and_bounds_are_the_same_everywhere(tidewater, name):
    tidewater.write("app.py", APP)
    required, amounts = WALK[name]
    words, method = [*name.split("_"), *required.values()], getattr(Memory(tidewater.root), name)
    offered = {each.name: each.default for each in TOOLS[f"growmos_{name}"].parameters}
    for amount in amounts:
        default = inspect.signature(method).parameters[amount.name].default
        assert default in (amount.default, None) and offered.get(amount.name, default) == default
        assert default is None or str(default) in tidewater.run(*words, "--help").out
        flag = f"--{amount.name.replace('_', '-')}"
        tidewater.run(*words, flag, amount.least - 1, code=2)
        printed = tidewater.run(*words, flag, amount.least).out.strip()
        with pytest.warns(UserWarning) as warned:
            assert method(**required, **{amount.name: -1}) == method(**required, **{amount.name: amount.least})
        warning = f"{amount.name} -1 is out of bounds, so {amount.least} is used"
        assert warning in [str(each.message) for each in warned]
        if amount.name in offered:
            told = through_mcp(tidewater, name, **required, **{amount.name: -1})
            assert warning in told
            assert name == "log" or told.startswith(printed)  # MCP's log has one line for each event.


def test_the_walk_leaves_out_no_budget_or_limit():
    taking = {
        name
        for name, method in inspect.getmembers(Memory, inspect.isfunction)
        if {"budget", "limit", "depth"} & inspect.signature(method).parameters.keys()
    }
    assert taking == WALK.keys()


@pytest.mark.filterwarnings("ignore:this is close to")
def test_prime_follows_its_setting_everywhere(repo):
    memory = Memory(repo.root)
    for topic in ("queues", "retries", "billing", "logging", "deploys", "alerts"):
        memory.record("ops", f"Always ask the owner of {topic} before changing how {topic} are configured")
    whole = memory.prime("ops").render()
    repo.run("config", "prime_budget", "70")
    short = repo.run("prime", "ops").out.strip()
    assert short == Memory(repo.root).prime("ops").render() == through_mcp(repo, "prime", domains=["ops"]) != whole


@pytest.mark.filterwarnings("ignore:only the first")
def test_a_program_may_still_ask_for_nothing(tidewater):
    memory = Memory(tidewater.root)
    assert memory.search("Herald", limit=0) == memory.sql("SELECT 1", limit=0) == []


def test_memory_reads_what_the_commands_print(tidewater):
    tidewater.write("app.py", APP)
    memory = Memory(tidewater.root)
    memory.code_index()
    for result, words in [
        (memory.log(limit=3, entity="Herald"), ["log", "-n", 3, "--entity", "Herald"]),
        (memory.why("Team Kestrel", "owns", "Herald"), ["why", "Team Kestrel", "owns", "Herald"]),
        (memory.drift(), ["drift"]),
        (memory.code_index(), ["code", "index"]),
        (memory.code_scope("send an SMS"), ["code", "scope", "send an SMS"]),
        (memory.code_get("notify"), ["code", "get", "notify"]),
        (memory.code_query("who-calls", "send_sms"), ["code", "query", "who-calls", "send_sms"]),
        (memory.code_impact("app.py"), ["code", "impact", "app.py"]),
    ]:
        assert json.loads(msgspec.json.encode(result.payload())) == tidewater.json(*words)
    with pytest.raises(GrowmosError, match="no working tree"):
        Memory(tidewater.root, at="v1").drift()


def test_help_shows_defaults_without_loading_the_operation():
    traced = [sys.executable, "-X", "importtime", "-m", "growmos", "search", "--help"]
    done = subprocess.run(traced, capture_output=True, encoding="utf-8")
    assert "default: 10" in done.stdout and "duckdb" not in done.stderr
