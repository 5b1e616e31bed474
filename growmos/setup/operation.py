"""`integrate`: bring the repository's files in line with the targets that it is set up for."""

import json
import shutil
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Literal

import msgspec

from growmos.base import git, inputs
from growmos.base.errors import GrowmosError
from growmos.base.result import Result
from growmos.base.store import FOLDER, Store
from growmos.base.text import one_line
from growmos.graph.graph_use import has_begun_graph
from growmos.setup import clients, workflow
from growmos.setup.git_diff import set_up_git_diff
from growmos.setup.git_hooks import hook_pieces
from growmos.setup.pieces import Piece
from growmos.setup.workspace import CannotEdit, Workspace, newline_of

Mode = Literal["write", "dry-run", "check"]

_INSTALLED = f"{FOLDER}/integrations.json"
_APPROVALS = {
    "claude": "Claude Code asks once before it starts the growmos server",
    "codex": "Codex runs the hooks once you trust the project and approve them in /hooks",
    "gemini": "Gemini CLI runs the server and hooks once you trust the folder",
    "grok": "Grok runs the hooks once you trust the project",
}


class Installed(msgspec.Struct, omit_defaults=True):
    """What removal cannot tell from the files: the targets that share them, and what was there but empty."""

    targets: list[str] = []
    kept: list[str] = []
    install_from: str = ""


class Change(msgspec.Struct):
    path: str
    action: str


class Skipped(msgspec.Struct):
    """A file that was left alone, with the text to add to it by hand, if any."""

    path: str
    reason: str
    paste: str | None


class Integration(Result):
    """What `integrate` changed, or would change."""

    targets: list[str]
    mode: Mode
    changes: list[Change]
    skipped: list[Skipped]
    notes: list[str]

    def failed(self) -> bool:
        return bool(self.skipped or (self.mode == "check" and self.changes))

    def render(self) -> str:
        form = {"write": "✓ {}d {}", "dry-run": "would {} {}", "check": "✗ need to {} {}"}[self.mode]
        lines = [form.format(each.action, one_line(each.path)) for each in self.changes]
        for each in self.skipped:
            step = f"Add this by hand:\n{each.paste}" if each.paste else "Take growmos out of it by hand."
            lines.append(f"! left {one_line(each.path)} alone: {one_line(each.reason)}. {step}")
        if not lines:
            lines.append(f"✓ nothing to change for {one_line(', '.join(self.targets))}")
        return "\n".join(lines + [f"! {note}" for note in self.notes])


def _pieces(target: str, space: Workspace, source: str, kit: clients.Kit) -> list[Piece]:
    kind, _, file = target.partition(":")
    match kind:
        case "file":
            return [kit.instructions(file)]
        case "mcp":
            return [kit.server(file or ".mcp.json")]
        case "hooks":
            return hook_pieces(space.root)
        case "ci":
            return [workflow.workflow_piece(space.root, source)]
    if target in (*clients.CLIENTS, "generic"):
        return clients.client_pieces(target, space, kit)
    return []  # A later release's target.


def _has_graph(store: Store) -> bool:
    """Whether the team has begun a graph. A damaged log counts as one, so that it does not stop set-up."""
    try:
        return has_begun_graph(store)
    except GrowmosError:
        return True


def _with_file(target: str, file: str, space: Workspace) -> str:
    """The target as `KIND:FILE`."""
    try:
        path = space.locate(file)
    except CannotEdit as reason:
        raise GrowmosError(f"cannot use {file}: {reason}", "name a file inside the repository") from None
    if {".git", FOLDER} & set(Path(space.label(path)).parts):
        raise GrowmosError(f"{file} belongs to git or to the store", "name a file that your agent reads")
    return f"{target}:{space.label(path)}"


def _workflow_notes(root: Path, source: str, install_from: str | None, writes_workflow: bool) -> list[str]:
    """Warnings about the place that the workflow installs growmos from."""
    if install_from and install_from.startswith(".") and not (root / install_from).exists():
        return [f"the workflow installs from {install_from}, which is not there yet"]
    if writes_workflow and source and install_from is None and workflow.is_from_earlier_release(root):
        return [f"the workflow now runs `review --fail-on broken`: if {source} is older, pass --install-from"]
    return []


def _edit(space: Workspace, unwanted: Sequence[Piece], wanted: Sequence[Piece]) -> list[Skipped]:
    """Stage the removal of some pieces and the addition of others. Returns those that could not be edited."""
    skipped = []
    for piece in reversed(unwanted):
        try:
            piece.remove(space)
        except CannotEdit as reason:
            skipped.append(Skipped(space.label(Path(piece.path)), str(reason), None))
    for piece in wanted:
        try:
            piece.put(space)
        except CannotEdit as reason:
            skipped.append(Skipped(space.label(Path(piece.path)), str(reason), piece.text_to_paste()))
    return skipped


def integrate(
    store: Store,
    targets: Sequence[str],
    *,
    file: str | None = None,
    mode: Mode = "write",
    remove: bool = False,
    install_from: str | None = None,
) -> Integration:
    """Add or remove what the targets need. A file that several targets share stays until the last is removed."""
    root = store.root
    installed = Installed()
    if (root / _INSTALLED).exists():
        installed = inputs.read_json(root / _INSTALLED, Installed, _INSTALLED)
    git_folders = git.line(root, "rev-parse", "--show-toplevel", "--git-common-dir").splitlines()
    space = Workspace(root, [root, *(root / each for each in git_folders)], set(installed.kept))

    asked = list(targets)
    if file:
        asked = [_with_file(target, file, space) for target in targets]
    source = installed.install_from
    if install_from is not None:
        source = workflow.checked_source(install_from)
    notes = _workflow_notes(root, source, install_from, "ci" in asked and not remove)
    if "all" in asked:
        asked = list(clients.CLIENTS)
        if git_folders:
            asked.append("hooks")
        asked.append("ci")
        if remove:
            asked += installed.targets
    if "ci" in asked and not remove and not source:
        source = workflow.installed_source() or ""
        if not source and asked == ["ci"]:
            raise GrowmosError("this copy of growmos came from no place that CI can reach", workflow.SOURCE_HINT)
        if not source:
            asked.remove("ci")
            notes.append("no workflow: `growmos integrate ci --install-from URL` writes it")

    after = set(installed.targets).difference(asked) if remove else {*installed.targets, *asked}
    after.discard("hooks")  # Git hooks belong to one clone, so the committed list leaves them out.
    kit = clients.Kit(has_graph=_has_graph(store))

    def plan(names: Collection[str]) -> dict[tuple[type, str], Piece]:
        pieces = {}
        for name in sorted(names, reverse=True):
            for piece in _pieces(name, space, source, kit):
                pieces[piece.identity()] = piece
        return pieces

    present, needed = plan(installed.targets), plan(after)
    wanted = {key: piece for key, piece in needed.items() if key not in present}
    if remove:
        present |= plan(asked)
    else:
        wanted |= plan(asked)
    unwanted = [piece for key, piece in present.items() if key not in needed]
    skipped = _edit(space, unwanted, list(wanted.values()))

    changes = [Change(space.label(path), action) for path, action in space.changes().items()]
    if mode == "write":
        _stage_installed(space, Installed(sorted(after), sorted(space.kept), source if "ci" in after else ""))
        space.commit()
        if not remove:
            set_up_git_diff(store)
        if changes and not remove:
            notes += _advice(space, asked, after)
    return Integration(list(dict.fromkeys(asked)), mode, changes, skipped, notes)


def _stage_installed(space: Workspace, installed: Installed) -> None:
    text = json.dumps(msgspec.to_builtins(installed), indent=2, ensure_ascii=False) + "\n"
    try:
        text = text.replace("\n", newline_of(space.read_or_empty(_INSTALLED)))
        space.write(_INSTALLED, text if installed.targets else None)
    except CannotEdit as reason:
        raise GrowmosError(f"cannot write {_INSTALLED}: {reason}", "make it a plain file in the repository") from None


def _advice(space: Workspace, asked: Collection[str], after: Collection[str]) -> list[str]:
    """What the user must still do or know."""
    notes = [note for name, note in _APPROVALS.items() if name in asked]
    if "opencode" in after and space.read_or_empty("AGENTS.md") and clients.hides_claude_md(space):
        notes.append("OpenCode now reads AGENTS.md in place of CLAUDE.md: list CLAUDE.md under its `instructions`")
    if not shutil.which("growmos"):
        notes.append("`growmos` is not on PATH, where hooks and agents look for it")
    return notes
