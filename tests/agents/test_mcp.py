"""The installed command, through the SDK's own client."""

import asyncio
import json
import os
import re
import shutil
import subprocess

import mcp
import pytest
from mcp.types import Implementation

from growmos.agents.tools import TOOLS
from growmos.base.text import count_tokens
from tests.corrections.test_corrections import TOKEN
from tests.support import Repo, reading


def connect(repo, *options, **settings):
    server = mcp.StdioServerParameters(
        command=shutil.which("growmos"), args=["mcp", *options], cwd=repo.root, env=dict(os.environ)
    )
    return mcp.Client(server, client_info=Implementation(name="test-agent", version="1"), **settings)


async def call(client, tool, fails=False, /, **arguments):
    result = await client.call_tool(f"growmos_{tool}", arguments)
    assert result.is_error == fails, result.content[0].text
    return result.content[0].text


@pytest.mark.parametrize("revision", ["2024-11-05", "2026-07-28"])
def test_every_tool(tidewater, revision, monkeypatch):
    tidewater.write("docs/new.md", "Herald calls Redis")
    tidewater.write("app.py", "def send_sms():\n    pass\n")
    # The client always offers its newest handshake, so the oldest has to be put in that place.
    monkeypatch.setattr("mcp.client.session.LATEST_HANDSHAKE_VERSION", "2024-11-05")
    used = set()

    async def session():
        async with connect(tidewater, mode="legacy" if revision < "2026" else "auto") as client:
            assert client.protocol_version == revision

            async def says(words, tool, /, **arguments):
                used.add(f"growmos_{tool}")
                text = await call(client, tool, **arguments)
                assert words in text
                return text

            await says("Hubs", "context")
            await says("app.py:1-2", "ask", question="Where is an SMS sent?", kinds=["code"])
            await says("(Team Kestrel) --[owns]--> (Herald)", "query", question="Who owns Herald?")
            await says("service/herald", "entity", name="Herald")
            await says("Herald", "search", text="sms")
            await says("supported", "check", text="(Herald) --[owned by]--> (Team Kestrel)")
            await says("1 document to extract", "status")
            await says("review", "sample")
            await says("created tool/vim", "remember", name="Vim", type="TOOL", description="An editor.")
            edge = re.search(r"r_\w+", await says("created", "link", source="Herald", predicate="likes", target="Vim"))[
                0
            ]
            await says("added", "journal", text="hello")
            await says("created", "record", domain="sms", text="Mind the rate limit", type="pitfall", files=["app.py"])
            key = tidewater.json("records", "list", "sms")[0]["id"]
            await says("set when", "edit_lesson", id=key, when=["send_sms"])
            await says("rate limit", "prime", files=["app.py"])
            await says("def send_sms", "code_scope", task="How is an SMS sent?")
            await says("app.py::send_sms", "code_lookup", symbol="send_sms", relation="where-defined")
            await says("score", "drift")
            await says("Mind the rate limit", "review")
            await says("rate limit", "code_impact", target="app.py")
            await says("test-agent", "log", entity="Vim")
            await says("stated by hand", "why", subject=edge)
            await says("+ (Herald) --[likes]--> (Vim)", "diff")
            await says("85", "sql", query="SELECT nodes FROM health", at="v1")
            unlinked = await says("unlinked", "unlink", edge=edge)
            await says("+ (Herald)", "undo", event=re.search(r"growmos undo (\w+)", unlinked)[1])
            arguments = json.loads((await says("+def send_sms", "next")).rpartition(", and ")[2])
            await says("obeys", "apply", payload={"verdict": "obeys"}, **arguments)
            arguments = json.loads((await says("Herald calls Redis", "next")).rpartition(", and ")[2])
            await says("1 relation", "apply", payload=reading("Herald calls Redis"), **arguments)
            return (await client.list_tools()).tools

    listed = asyncio.run(session())
    assert used == {tool.name for tool in listed} == set(TOOLS)
    shown = [[tool.name, tool.description, tool.input_schema] for tool in listed]
    assert count_tokens(json.dumps(shown, separators=(",", ":"))) < 75 * len(listed)


def test_errors_limits_worktrees_and_other_processes(repo, tmp_path):
    repo.git("worktree", "add", "-q", tmp_path / "linked")
    stranger = Repo.create(tmp_path / "stranger", "init")

    async def session():
        async with connect(repo) as client:
            assert "hint: " in await call(client, "entity", True, name="Nobody")
            assert "`nme`" in await call(client, "entity", True, name="x", nme="x")
            assert TOKEN not in await call(client, "journal", True, text=TOKEN)
            assert "not a worktree" in await call(client, "status", True, root=str(stranger.root))
            stranger.write("private.md", "A p B")
            await call(
                client, "apply", True, kind="extraction", payload=reading("A p B"), source="../stranger/private.md"
            )
            assert count_tokens(await call(client, "sql", query="SELECT repeat('x', 999) FROM range(999)")) < 6100
            reply = await call(client, "link", source="A", predicate="p", target="B", root=str(tmp_path / "linked"))
            assert reply.endswith(f"(root: {tmp_path / 'linked'})") and repo.facts() == {}
            repo.git("checkout", "-q", "-b", "topic")
            repo.run("link", "C", "p", "D")
            repo.commit()
            await call(client, "entity", name="C")
            repo.git("checkout", "-q", "main")
            await call(client, "entity", True, name="C")
        async with connect(repo, "--read-only") as client:
            assert all(tool.annotations.read_only_hint for tool in (await client.list_tools()).tools)
            await call(client, "journal", True, text="no")

    asyncio.run(session())
    assert Repo(tmp_path / "linked").facts() == {"A p B": 1}


def test_fifty_pipelined_writes_through_two_servers_are_kept(repo):
    async def session():
        async with connect(repo) as one, connect(repo) as other:
            writes = (call((one, other)[n % 2], "link", source=f"S{n}", predicate="p", target="Hub") for n in range(50))
            beside = [
                asyncio.to_thread(repo.spawn, *command, stdin=subprocess.DEVNULL)
                for command in (["replay"], ["hook", "stop"])
            ]
            return (await asyncio.gather(*writes, *beside))[50:]

    assert [(done.returncode, done.stderr) for done in asyncio.run(session())] == [(0, "")] * 2
    assert len(repo.facts()) == 50


def test_the_core_is_seven_small_tools_that_can_take_a_lesson_back(repo):
    key = repo.json("record", "app", "Use tabs")["id"]

    async def session():
        async with connect(repo, "--tools", "core") as client:
            tools = (await client.list_tools()).tools
            assert len(tools) == 7
            assert len(json.dumps([each.model_dump(by_alias=True, exclude_none=True) for each in tools])) <= 4000
            await call(client, "unlink", edge=key)

    asyncio.run(session())
    assert repo.sql("SELECT status FROM records") == [("archived",)]


def test_the_tools_for_lessons_record_triggers_try_them_and_mend_them(repo):
    repo.write("app.py", "reply = requests.get(url)\n")
    repo.commit()
    triggers = {"when": [r"requests\.\w{3,4}\("], "forbid": ["timeout=None"], "forbid_command": ["curl -k"]}

    async def session():
        async with connect(repo, "--tools", "lessons") as client:
            names = [tool.name.removeprefix("growmos_") for tool in (await client.list_tools()).tools]
            assert names == ["ask", "record", "edit_lesson", "unlink", "review"]
            await call(client, "record", True, domain="http", text="Set a timeout", when=["("])
            reply = await call(client, "record", domain="http", text="Set a timeout", scope=["*.py"], **triggers)
            assert "app.py:1" in reply
            assert triggers.items() <= repo.json("records", "list")[0].items()
            key = re.search(r"m_\w+", reply)[0]
            assert "app.py:1" in await call(client, "edit_lesson", id=key, when=["url"], forbid=[])

    asyncio.run(session())
    (lesson,) = repo.json("records", "list")
    assert (lesson["when"], lesson["scope"]) == (["url"], ["*.py"]) and not lesson.get("forbid")
