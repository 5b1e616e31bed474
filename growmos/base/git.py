"""Runs git."""

import os
import re
import subprocess
from collections.abc import Callable, Sequence
from pathlib import Path

from growmos.base import tracking
from growmos.base.errors import GrowmosError
from growmos.base.programs import find_program
from growmos.base.stamps import exists

LOWEST_VERSION = 2, 30
_TRANSFER_SECONDS = 600
_SUBMODULE_MODE = "160000"
_TRUNK_NAMES = ("main", "master", "trunk")
# A fork is cloned from `origin`, and by custom calls the repository that it follows `upstream`.
_TRUNK_REMOTES = ("origin", "upstream")
# Failures that say nothing of what was asked, and must not pass for "there is none".
_REFUSAL = re.compile(
    r"^(?:fatal|error): (.*(?:dubious ownership|unsafe repository|bad config|repo version|repository extension"
    r"|index file (?:corrupt|smaller)|invalid gitfile).*)",
    re.M,
)


def run(root: Path, *arguments: str, stdin: bytes = b"") -> bytes | None:
    """Return what git printed, or None if it failed, found no repository or is not installed."""
    # Without optional locks, `git status` leaves the index alone and cannot get in a commit's way.
    try:
        command = [find_program("git"), "--no-optional-locks", "-c", "core.quotepath=off", *arguments]
        done = subprocess.run(
            command, cwd=root, input=stdin, capture_output=True, check=False, env=os.environ | {"LANGUAGE": "en"}
        )
    except (OSError, ValueError):
        return None
    if done.returncode == 0:
        return done.stdout
    refusal = _REFUSAL.search(done.stderr.decode(errors="replace"))
    if refusal:
        raise GrowmosError(f"git refuses this repository: {refusal[1]}", "run `git status`, and do as it says")
    return None


def transfer(folder: Path, *arguments: str) -> str:
    """Clone, fetch or check out a repository that is not the user's. Returns why that failed, or "" if it did not.

    It runs no hook and no program that an address names, and asks for a password only where a person can answer.
    """
    # Inside a git hook, these point at the user's repository. Settings that are passed on must stay.
    local = [name for name in line(folder, "rev-parse", "--local-env-vars").split() if "CONFIG" not in name]
    environment = {name: value for name, value in os.environ.items() if name not in local}
    environment |= {"LANGUAGE": "en", "GIT_LFS_SKIP_SMUDGE": "1"}
    if not os.isatty(0):
        environment["GIT_TERMINAL_PROMPT"] = "0"
    try:
        command = [
            find_program("git"),
            "-c",
            f"core.hooksPath={os.devnull}",
            "-c",
            "protocol.ext.allow=never",
            *arguments,
        ]
        done = subprocess.run(
            command, cwd=folder, input=b"", capture_output=True, check=False, env=environment, timeout=_TRANSFER_SECONDS
        )
    except subprocess.TimeoutExpired:
        return f"git took more than {_TRANSFER_SECONDS // 60} minutes"
    except OSError as error:
        return f"cannot run git: {error.strerror}"
    if not done.returncode:
        return ""
    said = done.stderr.decode(errors="replace").strip().partition("\n")[0]
    return said.removeprefix("fatal: ") or "git failed"


def require_version(root: Path) -> None:
    """Raise if git is too old. Such a git takes `--end-of-options` for a ref, and so finds no commit at all."""
    found = re.search(r"(\d+)\.(\d+)", line(root, "--version"))
    if found and (int(found[1]), int(found[2])) < LOWEST_VERSION:
        raise GrowmosError(f"git {found[0]} is too old", "upgrade to git {}.{} or later".format(*LOWEST_VERSION))


def is_inside_repository(folder: Path) -> bool:
    """Whether there is a `.git` in or above the folder, whether or not git will work there."""
    return any((each / ".git").exists() for each in (folder, *folder.parents))


def line(root: Path, *arguments: str) -> str:
    """Return what git printed as stripped text, or "" if it failed."""
    return (run(root, *arguments) or b"").decode(errors="replace").strip()


def paths(root: Path, *arguments: str) -> list[str] | None:
    """The paths printed by a command that was given `-z`."""
    output = run(root, *arguments)
    return None if output is None else os.fsdecode(output).split("\0")[:-1]


def find_commit(root: Path, ref: str) -> str | None:
    """Return a ref's commit, or None. A year counts only as a tag or branch, never as the start of a hash."""
    if re.fullmatch(r"(19|20)\d\d", ref) and not line(root, "show-ref", "--", ref):
        return None
    return line(root, "rev-parse", "--verify", "--quiet", "--end-of-options", f"{ref}^{{commit}}") or None


def commit(root: Path, ref: str) -> str:
    """Return a ref's commit, or raise an error that says how to get it."""
    found = find_commit(root, ref)
    if found is None:
        raise GrowmosError(f"git knows no commit {ref!r}", history_hint(root))
    return found


def merge_base(root: Path, first: str, second: str, *merged_in: str) -> str:
    """The best common ancestor of `first` and `second`, as if `second` were merged with the commits `merged_in`."""
    base = line(root, "merge-base", commit(root, first), commit(root, second), *merged_in)
    if not base:
        raise GrowmosError(f"{first} and {second} share no history here", history_hint(root))
    return base


def merge_heads(root: Path) -> list[str]:
    """The commits that an unfinished merge is bringing in."""
    file = root / line(root, "rev-parse", "--git-path", "MERGE_HEAD")
    if not file.is_file():
        return []
    return re.findall(r"^[0-9a-f]{40,64}$", file.read_text("ascii", "replace"), re.M)


def working_tree_base(root: Path, ref: str) -> str:
    """The merge base of `ref` and the working tree, which in the middle of a merge holds both sides."""
    return merge_base(root, ref, "HEAD", *merge_heads(root))


def _trunks(root: Path) -> list[str]:
    """The refs that may be the default branch. A local one counts only if no remote has one."""
    patterns = ["refs/remotes/*/HEAD"]
    for name in _TRUNK_NAMES:
        patterns += [f"refs/heads/{name}", f"refs/remotes/*/{name}"]
    upstream_of = {}
    for entry in line(root, "for-each-ref", "--format=%(refname) %(upstream)", *patterns).splitlines():
        ref, _, upstream = entry.partition(" ")
        upstream_of[ref] = upstream

    def first_present(prefix: str, names: Sequence[str]) -> list[str]:
        for name in names:
            if prefix + name in upstream_of:
                return [prefix + name]
        return []

    local = first_present("refs/heads/", _TRUNK_NAMES)
    remotes = list(_TRUNK_REMOTES)
    if local and upstream_of[local[0]].startswith("refs/remotes/"):
        remotes.append(upstream_of[local[0]].split("/")[2])
    remote = []
    for name in dict.fromkeys(remotes):
        remote += first_present(f"refs/remotes/{name}/", ("HEAD", *_TRUNK_NAMES))
    other_remotes = [ref for ref in upstream_of if ref.endswith("/HEAD")]
    return remote or local or other_remotes


def default_branch(root: Path) -> str | None:
    """The branch that work is merged into. Of several remotes', the one that lacks the fewest of our commits."""
    trunks = _trunks(root)
    if not trunks:
        return None
    if len(trunks) > 1:
        tips = ["HEAD", *merge_heads(root)]
        trunks.sort(key=lambda trunk: int(line(root, "rev-list", "--count", *tips, f"^{trunk}", "--") or 0))
    return trunks[0].split("/", 2)[2]


@tracking.tracked
def branch_point(root: Path) -> str:
    """The commit at which the working tree left the default branch, or "" if there is none."""
    trunk = default_branch(root)
    if not trunk:
        return ""
    return line(root, "merge-base", trunk, "HEAD", *merge_heads(root))


def main_remote(root: Path) -> str | None:
    """`origin`, or else the first remote whose name is safe to put in a hint's command."""
    remotes = [name for name in line(root, "remote").split() if re.fullmatch(r"\w[\w.-]*", name)]
    if "origin" in remotes:
        return "origin"
    return remotes[0] if remotes else None


def fetch_hint(root: Path) -> str | None:
    """How to get the commits and branches that a shallow or single-branch clone lacks. None in a whole clone."""
    remote = main_remote(root)
    is_shallow = line(root, "rev-parse", "--is-shallow-repository") == "true"
    steps = ""
    if remote and "*" not in line(root, "config", "--get-all", f"remote.{remote}.fetch"):
        steps = f'`git remote set-branches {remote} "*"`, then '
    if is_shallow:
        fetch = f"git fetch --unshallow {remote or ''}".strip()
        return f"this is a shallow clone: run {steps}`{fetch}` (in GitHub Actions, set fetch-depth: 0)"
    if steps:
        return f"this clone lacks other branches: run {steps}`git fetch {remote}`"
    return None


def history_hint(root: Path) -> str:
    """What to do about a commit that git cannot find."""
    require_version(root)
    if not line(root, "rev-parse", "--git-dir"):
        return "this is no git repository: run `git init`"
    if not find_commit(root, "HEAD"):
        return "this branch has no commit yet: commit your files first"
    return fetch_hint(root) or "list commits with `git log --oneline`"


def blobs(root: Path, names: Sequence[str]) -> list[bytes | None]:
    """Return the content of each named object, or None where it is no file. One process reads them all."""
    if not names:
        return []
    request = b"".join(os.fsencode(name) + b"\n" for name in names)
    output = run(root, "cat-file", "--batch", stdin=request)
    if output is None:
        raise GrowmosError("git could not read its objects", "check the repository with `git fsck`")
    contents: list[bytes | None] = []
    position = 0
    for _ in names:
        end = output.index(b"\n", position)
        kind, size = output[position:end].split(b" ")[-2:]
        position = end + 1
        content = None
        if size.isdigit():
            if kind == b"blob":
                content = output[position : position + int(size)]
            position += int(size) + 1
        contents.append(content)
    return contents


@tracking.tracked
def _hidden(root: Path) -> tuple[set[str], list[str]]:
    """The paths outside a sparse checkout, and the folders of absent submodules."""
    hidden: set[str] = set()
    submodules = []
    for entry in paths(root, "ls-files", "-z", "-t", "--stage", "--", ".", ":!.growmos/events") or ():
        details, _, path = entry.partition("\t")
        if details[2:].startswith(_SUBMODULE_MODE) and not (root / path / ".git").exists():
            submodules.append(f"{path}/")
        if details.startswith("S "):
            while path and path not in hidden:
                hidden.add(path)
                path = path.rpartition("/")[0]
    return hidden, submodules


def left_out(root: Path) -> Callable[[str], bool]:
    """Return a test for paths that a sparse checkout or an absent submodule hides, and that are not deleted."""
    listing = tracking.once(_hidden)

    def is_left_out(path: str) -> bool:
        if exists(root, path):
            return False
        hidden, submodules = listing(root)
        return path in hidden or path.startswith(tuple(submodules))

    return is_left_out
