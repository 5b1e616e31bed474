"""What all commands share: finding the store, `--json`, `--at`, and printing."""

import errno
import os
import sys
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, TypeVar

import click

from growmos.base.parameters import Amount
from growmos.base.secrets import masked, masked_value
from growmos.base.text import inert_json, printable
from growmos.cli import terminal

if TYPE_CHECKING:
    from growmos.base.result import Result
    from growmos.base.store import Store

COUNT = click.IntRange(0, 10**9)
FILE = click.Path(allow_dash=True, readable=False)
POSITIVE = click.IntRange(1, 10**9)

Function = TypeVar("Function", bound=Callable[..., Any])
Access = Literal["reads", "writes", "both", "plain", "any repository", "reads any repository", "no store"]


def given_root() -> Path | None:
    """Return the value of `--root`, if it was given."""
    root: Path | None = click.get_current_context().find_root().params["root"]
    return root


def start_folder() -> Path:
    return given_root() or Path.cwd()


def write_out(text: str) -> None:
    """Write to stdout. A closed pipe is no error."""
    try:
        sys.stdout.write(text)
        sys.stdout.flush()
    except OSError as error:
        # A closed pipe, as after `| head`, which Windows calls an invalid argument.
        if error.errno not in (errno.EPIPE, errno.EINVAL):
            raise
        # Python would complain again when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def show(text: str) -> None:
    """Print text: in colour on a terminal, and never with secrets or control characters."""
    if not text:
        return
    text = masked(text)
    if terminal.is_for_a_person(sys.stdout):
        terminal.print_styled(text)
    else:
        write_out(printable(text) + "\n")


def _present(result: "Result") -> None:
    """Print a result as a table if it has one and stdout is a terminal, or else as text."""
    table = result.table() if terminal.is_for_a_person(sys.stdout) else None
    if table and table[1]:
        terminal.print_table(*masked_value(table))
    else:
        show(result.render())


def as_json(value: object) -> str:
    import msgspec

    return inert_json(msgspec.json.format(msgspec.json.encode(masked_value(value))).decode()) + "\n"


def _open(access: Access, personal: bool, arguments: dict[str, Any]) -> "Store":
    """Open what a command works on. `--personal` needs no store, and for `ask` a folder of clones will do."""
    from growmos.base.store import open_repository, open_store

    if access.endswith("any repository") and "repos" in arguments:
        from growmos.scopes.selection import open_searchable

        return open_searchable(start_folder())
    if arguments.get("everywhere"):
        from growmos.scopes.personal import open_anywhere

        return open_anywhere(start_folder())
    if access.endswith("any repository") or arguments.get("personal"):
        return open_repository(start_folder())
    if personal:
        from growmos.scopes.personal import open_memory

        return open_memory(start_folder())
    return open_store(start_folder())


def repo_option(verb: str) -> Callable[[Function], Function]:
    """Return the option `--repo`. `verb` opens its help."""
    text = f"{verb} a linked repository or a nested clone, or `all`. Can be repeated."
    return click.option("--repo", "repos", multiple=True, metavar="NAME|all", help=text)


def personal_options(function: Function) -> Function:
    """Add `--personal` and `--everywhere` to a command that writes."""
    everywhere = click.option("--everywhere", is_flag=True, help="Keep it for yourself, in all of your repositories.")
    personal = click.option("--personal", is_flag=True, help="Keep it for yourself, outside git. Needs no `init`.")
    return personal(everywhere(function))


def command(
    access: Access, name: str | None = None, group: click.Group | None = None, *, personal: bool = False
) -> Callable[[Callable[..., "Result | None"]], click.Command]:
    """Make a command from a function that takes the store and returns a result, or prints for itself.

    `access` says what the command needs. "reads" adds `--at`, "writes" adds `--allow-secrets`, "both" adds both and
    "plain" neither. With "any repository" it also runs where there is no store. With "no store" the function is given
    none. With `personal`, the user's own memory is enough where there is no store.
    """

    def decorate(function: Callable[..., "Result | None"]) -> click.Command:
        @wraps(function)
        def run(*, json: bool, at: str | None = None, allow_secrets: bool = False, **arguments: Any) -> None:
            if access == "no store":
                result = function(**arguments)
            else:
                store = _open(access, personal, arguments)
                store = store.replace(at=at, allow_secrets=allow_secrets)
                if terminal.is_for_a_person(sys.stderr):
                    store.track = terminal.counting
                result = function(store, **arguments)
            if result is None:
                return
            if json:
                write_out(as_json(result.payload()))
            else:
                _present(result)
            if result.failed():
                sys.exit(1)

        make_command = group.command if group else click.command
        made = make_command(name or function.__name__.replace("_", "-"))(run)
        if access in ("reads", "both", "reads any repository"):
            made.params.append(
                click.Option(
                    ["--at"], metavar="WHEN", help="Read the memory as it was at a git ref, a date or an event."
                )
            )
        if access in ("writes", "both"):
            made.params.append(
                click.Option(["--allow-secrets"], is_flag=True, help="Allow text that looks like a secret.")
            )
        made.params.append(click.Option(["--json"], is_flag=True, help="Print JSON."))
        return made

    return decorate


def amount(of: Amount[Any], *flags: str, unset: bool = False) -> Callable[[Function], Function]:
    """Return the option for a numeric parameter. With `unset` its default is None, and the help explains that."""
    return click.option(
        f"--{of.name.replace('_', '-')}",
        *flags,
        type=click.IntRange(of.least, of.most) if isinstance(of.least, int) else click.FloatRange(of.least, of.most),
        default=None if unset else of.default,
        show_default=True,
        metavar="TOKENS" if of.name == "budget" else "N",
        help=of.help.format(default=of.default),
    )


def wants_json() -> bool:
    return bool(click.get_current_context().params["json"])


def write_data(text: str) -> None:
    """Print masked data, such as an export: unchanged into a pipe, and without control characters on a terminal."""
    write_out(printable(text.replace("\r\n", "\n")) if sys.stdout.isatty() else text)


def one_or_three(words: tuple[str, ...]) -> tuple[str, ...]:
    """Check that the arguments are one id or name, or the three parts of an edge."""
    if len(words) not in (1, 3):
        raise click.UsageError('Give one id or name, or A PREDICATE B. Put quotes around "several words".')
    return words
