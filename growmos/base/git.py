"""Runs git."""

import os
import re
import subprocess
from collections.abc import Callable, Sequence
from pathlib import Path

from growmos.base import tracking
from growmos.base.errors import GrowmosError
from growmos.base.stamps import exists

LOWEST_VERSION = 2, 30
_TRUNKS = [f"refs/remotes/origin/{name}" for name in ("HEAD", "main", "master")]
_TRUNKS += [f"refs/heads/{name}" for name in ("main", "master", "trunk")]
# Failures that say nothing of what was asked, and must not pass for "there is none".
_REFUSAL = re.compile(
    r"^(?:fatal|error): (.*(?:dubious ownership|unsafe repository|bad config|repo version|repository extension"
    r"|index file (?:corrupt|smaller)|invalid gitfile).*)",
    re.M,
)


def run(root: Path, *arguments: str, stdin: bytes = b"") -> bytes | None:
    """What git printed, or None where it said no, found no repository or is not installed."""
    # Without optional locks, `git status` leaves the index alone and cannot get in a commit's way.
    command = ["git", "--no-optional-locks", "-c", "core.quotepath=off", *arguments]
    try:
        done = subprocess.run(
            command, cwd=root, input=stdin, capture_output=True, check=False, env=os.environ | {"LANGUAGE": "en"}
        )
    except (OSError, ValueError):
        return None
    if done.returncode and (refusal := _REFUSAL.search(done.stderr.decode(errors="replace"))):
        raise GrowmosError(f"git refuses this repository: {refusal[1]}", "run `git status`, and do as it says")
    return done.stdout if done.returncode == 0 else None


def require_version(root: Path) -> None:
    """An older git takes `--end-of-options` for a ref, and so finds no commit at all."""
    found = re.search(r"(\d+)\.(\d+)", line(root, "--version"))
    if found and (int(found[1]), int(found[2])) < LOWEST_VERSION:
        raise GrowmosError(f"git {found[0]} is too old", "upgrade to git {}.{} or later".format(*LOWEST_VERSION))


def is_inside_repository(folder: Path) -> bool:
    """By the files alone, so whether or not git will work there."""
    return any((each / ".git").exists() for each in (folder, *folder.parents))


def line(root: Path, *arguments: str) -> str:
    return (run(root, *arguments) or b"").decode(errors="replace").strip()


def paths(root: Path, *arguments: str) -> list[str] | None:
    """The paths printed by a command that was given `-z`."""
    output = run(root, *arguments)
    return None if output is None else os.fsdecode(output).split("\0")[:-1]


def find_commit(root: Path, ref: str) -> str | None:
    """A year is a ref only where a tag or branch is called so, and never the start of a hash."""
    if re.fullmatch(r"(19|20)\d\d", ref) and not line(root, "show-ref", "--", ref):
        return None
    return line(root, "rev-parse", "--verify", "--quiet", "--end-of-options", f"{ref}^{{commit}}") or None


def commit(root: Path, ref: str) -> str:
    found = find_commit(root, ref)
    if found is None:
        raise GrowmosError(f"git knows no commit {ref!r}", history_hint(root))
    return found


def merge_base(root: Path, first: str, second: str) -> str:
    base = line(root, "merge-base", commit(root, first), commit(root, second))
    if not base:
        raise GrowmosError(f"{first} and {second} share no history here", history_hint(root))
    return base


def default_branch(root: Path) -> str | None:
    known = line(root, "for-each-ref", "--format=%(refname)", *_TRUNKS).split()
    return next((ref.split("/", 2)[2] for ref in _TRUNKS if ref in known), None)


@tracking.tracked
def branch_point(root: Path) -> str:
    """The commit at which HEAD left the default branch, or "" if there is none."""
    trunk = default_branch(root)
    return line(root, "merge-base", "HEAD", trunk) if trunk else ""


def history_hint(root: Path) -> str:
    require_version(root)
    shallow = line(root, "rev-parse", "--is-shallow-repository")
    if shallow == "true":
        return "this is a shallow clone: run `git fetch --unshallow` (in GitHub Actions, set fetch-depth: 0)"
    return "list commits with `git log --oneline`" if shallow else "this is no git repository: run `git init`"


def blobs(root: Path, names: Sequence[str]) -> list[bytes | None]:
    """The content of each named file, in one process."""
    request = b"".join(os.fsencode(name) + b"\n" for name in names)
    output = run(root, "cat-file", "--batch", stdin=request) if names else b""
    if output is None:
        raise GrowmosError("git could not read its objects", "check the repository with `git fsck`")
    contents: list[bytes | None] = []
    position = 0
    for _ in names:
        end = output.index(b"\n", position)
        kind, size = output[position:end].split(b" ")[-2:]
        position = end + 1
        if size.isdigit():
            contents.append(output[position : position + int(size)] if kind == b"blob" else None)
            position += int(size) + 1
        else:
            contents.append(None)
    return contents


@tracking.tracked
def _hidden(root: Path) -> tuple[set[str], list[str]]:
    """The paths outside a sparse checkout, and the folders of absent submodules."""
    hidden: set[str] = set()
    submodules = []
    for entry in paths(root, "ls-files", "-z", "-t", "--stage", "--", ".", ":!.growmos/events") or ():
        details, _, path = entry.partition("\t")
        if details.startswith("S "):
            hidden.update(path[:cut] for cut, mark in enumerate(f"{path}/") if mark == "/")
        if details[2:].startswith("160000") and not (root / path / ".git").exists():
            submodules.append(f"{path}/")
    return hidden, submodules


def left_out(root: Path) -> Callable[[str], bool]:
    """A test for the files and folders that a sparse checkout or an absent submodule hides, and are not gone."""
    listing = tracking.once(_hidden)

    def is_left_out(path: str) -> bool:
        if exists(root, path):
            return False
        hidden, submodules = listing(root)
        return path in hidden or path.startswith(tuple(submodules))

    return is_left_out
