"""The `growmos` command. Each command parses its arguments, calls one operation and prints the result."""

import atexit
import gc
import io
import os
import re
import sys
from importlib import import_module
from pathlib import Path

import click

from growmos import __version__
from growmos.base.errors import GrowmosError
from growmos.base.text import near_names, one_line

# Purpose → module → commands. A module is imported when one of its commands runs.
COMMANDS = {
    "Every day": {
        "asking": "ask",
        "records": "record",
        "writing": "link",
        "review": "review",
        "view": "view",
        "setup": "init",
    },
    "Ask more narrowly": {"reading": "query search show check context sql", "records": "prime", "code": "code"},
    "Keep what you know": {
        "mining": "mine",
        "writing": "remember journal",
        "records": "records domain learn sync",
        "anchors": "anchor",
    },
    "Build the graph": {
        "harvest": "harvest",
        "pipeline": "next apply scan add extract resolve summarize",
        "wiki": "wiki",
    },
    "Connect agents, git and CI": {"integration": "integrate hooks", "serving": "mcp hook", "headless": "ingest"},
    "Work across repositories": {"repos": "repos"},
    "Check its health": {"quality": "status doctor eval sample gold-template", "anchors": "drift", "tui": "tui"},
    "Correct it": {"corrections": "unlink forget merge split rename undo redact"},
    "See its history": {"audit": "log why diff verify replay textconv"},
    "Import and export": {"exchange": "import export"},
    "Settings and upkeep": {"setup": "demo config schema prompts", "asking": "index", "audit": "compact"},
}


def _module_by_command() -> dict[str, str]:
    found = {}
    for modules in COMMANDS.values():
        for module, names in modules.items():
            for name in names.split():
                found[name] = module
    return found


_MODULES = _module_by_command()
SECTIONS = {purpose: " ".join(modules.values()).split() for purpose, modules in COMMANDS.items()}


class _Commands(click.Group):
    """Imports each command only when it is needed, and groups `--help` by purpose."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_MODULES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _MODULES:
            return None
        found = vars(import_module(f"growmos.cli.{_MODULES[cmd_name]}")).values()
        return next(each for each in found if isinstance(each, click.Command) and each.name == cmd_name)

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if args[0] not in self.list_commands(ctx) and not ctx.resilient_parsing:
            close = near_names(args[0], self.list_commands(ctx))
            message = f"No such command {args[0]!r}."
            if close:
                message += f" Did you mean {close[0]!r}?"
            ctx.fail(message)
        return super().resolve_command(ctx, args)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for purpose, names in SECTIONS.items():
            commands = (self.get_command(ctx, name) for name in names)
            with formatter.section(purpose):
                formatter.write_dl([(f"{each.name:<13}", each.get_short_help_str(90)) for each in commands if each])


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.option("--root", type=click.Path(file_okay=False, path_type=Path), help="Work in this repository.")
@click.version_option(__version__, message="growmos %(version)s")
def growmos(root: Path | None) -> None:
    """Shared, trustworthy memory for coding agents: a cited knowledge graph that lives in your repository."""


def _fail(error: GrowmosError) -> None:
    print(f"error: {one_line(error.message, 1000)}", file=sys.stderr)
    if error.hint:
        print(f"hint: {one_line(error.hint, 1000)}", file=sys.stderr)
    sys.exit(1)


def main() -> None:
    """Run the command line, and print any failure as an error and a hint."""
    # A command makes many objects and few cycles, and at exit there is nothing worth collecting.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # NumPy would start a pool that nothing here uses.
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # A Windows pipe would get the ANSI code page.
            stream.reconfigure(encoding="utf-8", errors="backslashreplace", newline="\n")
    try:
        for argument in sys.argv[1:]:
            argument.encode()
    except UnicodeError:
        _fail(GrowmosError("an argument is not valid UTF-8", "check the terminal's encoding"))
    # Text that opens with a dash, such as a list or an SQL comment, is no option.
    arguments = [f" {each}" if re.match(r"-[^=]*\s", each) else each for each in sys.argv[1:]]
    try:
        # On Windows click would expand a `*` or `~` inside a name or question.
        growmos(arguments, prog_name="growmos", windows_expand_args=False)
    except GrowmosError as error:
        _fail(error)
    except OSError as error:
        place = f"{os.fsdecode(error.filename)}: " if error.filename else ""
        _fail(GrowmosError(f"{place}{error.strerror or error}", "check the path, its permissions and the disk's space"))
