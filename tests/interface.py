"""Lists the public interface of the installed growmos, one fact to a line.

The list holds commands, flags, MCP tools, `Memory` methods, SQL columns and JSON keys. This file uses only what every
release has, so `python -I tests/interface.py` in a release's environment prints that release's list.
"""

import contextlib
import inspect
import io
import json
import shlex
import shutil
import subprocess
import tempfile
from pathlib import Path
from unittest import mock

import click

from growmos import Memory
from growmos.agents.server import _listing
from growmos.agents.tools import TOOLS
from growmos.cli import growmos, main

# Every release opens this store, so the commands below can run on it.
STORE = Path(__file__).parent / "fixtures/format-1"
TABLES = [
    "aliases",
    "anchors",
    "claim_history",
    "claims",
    "entities",
    "events",
    "health",
    "journal",
    "mention_history",
    "mentions",
    "profiles",
    "records",
    "relations",
    "sources",
]
# Run in this order, with `--json`. Those that write come last.
COMMANDS = [
    "status",
    "context",
    "query Herald",
    "search Herald",
    "show Herald",
    "check '(Herald) --[calls]--> (Kafka)'",
    "why Herald",
    "log",
    "diff",
    "verify",
    "replay",
    "doctor",
    "drift",
    "export",
    "journal",
    "schema",
    "config",
    "prime",
    "records list",
    "records show m_3408ab4e62",
    "records rank",
    "records audit",
    "domain list",
    "code index",
    "code scope send",
    "code impact src/a.py",
    "wiki init",
    "wiki route architecture",
    "wiki heartbeat",
    "harvest",
    "scan",
    "next",
    "remember Relay --type SERVICE",
    "link Relay calls Herald",
    "record ops 'Restart the relay after a deploy'",
    "anchor Relay src/a.py",
    "rename Relay Courier",
    "unlink Courier calls Herald",
    "forget Courier",
]


def _command(command, path):
    yield path
    arguments = [each for each in command.params if isinstance(each, click.Argument)]
    for each in command.params:
        names = [f"#{arguments.index(each)}"] if each in arguments else each.opts
        for name in names:
            yield f"{path} {name} {'flag' if getattr(each, 'is_flag', False) else 'value'}"
            if each.required:
                yield f"{path} requires {name}"
            if each.multiple or each.nargs == -1:
                yield f"{path} {name} repeats"
            yield from (f"{path} {name}={choice}" for choice in getattr(each.type, "choices", ()))
    if isinstance(command, click.Group):
        context = click.Context(command)
        for name in command.list_commands(context):
            yield from _command(command.get_command(context, name), f"{path} {name}")


def _tool(name):
    schema = _listing(name).input_schema
    yield name
    yield from (f"{name} {key} {json.dumps(shape, sort_keys=True)}" for key, shape in schema["properties"].items())
    yield from (f"{name} requires {key}" for key in schema.get("required", ()))


def _method(name):
    yield f"Memory.{name}"
    for place, each in enumerate(inspect.signature(getattr(Memory, name)).parameters.values()):
        where = f" #{place}" if each.kind is each.POSITIONAL_OR_KEYWORD else ""
        yield f"Memory.{name} {each.replace(annotation=each.empty)}{where}"
        if each.default is each.empty and each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD):
            yield f"Memory.{name} requires {each.name}"


def _run(*arguments):
    """What a command prints with `--json`, parsed."""
    out, err = io.StringIO(), io.StringIO()
    with (
        mock.patch.multiple("sys", argv=["growmos", *arguments, "--json"], stdout=out, stderr=err),
        contextlib.suppress(SystemExit),
    ):
        main()
    assert out.getvalue() and "error: " not in err.getvalue(), (arguments, err.getvalue())
    return json.loads(out.getvalue())


def _keys(value, path=""):
    """The path of every key in a JSON value, such as `.edges[].source`."""
    if isinstance(value, dict):
        for key, item in value.items():
            yield f"{path}.{key}"
            yield from _keys(item, f"{path}.{key}")
    elif isinstance(value, list):
        for item in value:
            yield from _keys(item, f"{path}[]")


def _columns_and_keys():
    lines = []
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        shutil.copytree(STORE / "files", folder, dirs_exist_ok=True)
        shutil.copytree(STORE / "store", ".growmos")
        for git in ("init -q", "add -A", "-c user.name=Tester -c user.email=tester@example.com commit -qm store"):
            subprocess.run(["git", *git.split()], check=True)
        for table in TABLES:
            for column in _run("sql", f"DESCRIBE {table}"):
                lines.append(f"sql {table}.{column['column_name']} {column['column_type']}")
        for command in COMMANDS:
            lines += [f"json {command}: {key}" for key in _keys(_run(*shlex.split(command)))]
    return lines


def interface():
    lines = {*_command(growmos, "growmos"), *_columns_and_keys()}
    for name in TOOLS:
        lines.update(_tool(name))
    for name in dir(Memory):
        if name == "__init__" or not name.startswith("_"):
            lines.update(_method(name))
    return lines


if __name__ == "__main__":
    print("\n".join(sorted(interface())))
