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
from growmos.setup.workspace import Untouchable, Workspace, newline_of

Mode = Literal["write", "dry-run", "check"]

_RECORD = f"{FOLDER}/integrations.json"
_APPROVALS = {
    "claude": "Claude Code asks once before it starts the growmos server",
    "codex": "Codex runs the hooks once you trust the project and approve them in /hooks",
    "gemini": "Gemini CLI runs the server and hooks once you trust the folder",
    "grok": "Grok runs the hooks once you trust the project",
}


class Record(msgspec.Struct, omit_defaults=True):
    """What removal cannot tell from the files: who shares them, and what was there but empty."""

    targets: list[str] = []
    kept: list[str] = []
    install_from: str = ""


class Change(msgspec.Struct):
    path: str
    action: str


class Skipped(msgspec.Struct):
    path: str
    reason: str
    paste: str | None


class Integration(Result):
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
        lines = lines or [f"✓ nothing to change for {one_line(', '.join(self.targets))}"]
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
    return clients.client_pieces(target, space, kit) if target in (*clients.CLIENTS, "generic") else []


def _has_graph(store: Store) -> bool:
    """Set-up can be changed or removed while the log is damaged."""
    try:
        return has_begun_graph(store)
    except GrowmosError:
        return True


def _with_file(target: str, file: str, space: Workspace) -> str:
    try:
        path = space.locate(file)
    except Untouchable as reason:
        raise GrowmosError(f"cannot use {file}: {reason}", "name a file inside the repository") from None
    if {".git", FOLDER} & set(Path(space.label(path)).parts):
        raise GrowmosError(f"{file} belongs to git or to the store", "name a file that your agent reads")
    return f"{target}:{space.label(path)}"


def integrate(
    store: Store,
    targets: Sequence[str],
    *,
    file: str | None = None,
    mode: Mode = "write",
    remove: bool = False,
    install_from: str | None = None,
) -> Integration:
    root, notes = store.root, []
    record = inputs.read_json(root / _RECORD, Record, _RECORD) if (root / _RECORD).exists() else Record()
    in_git = git.line(root, "rev-parse", "--show-toplevel", "--git-common-dir").splitlines()
    space = Workspace(root, [root, *((root / each).resolve() for each in in_git)], set(record.kept))
    asked = [_with_file(target, file, space) for target in targets] if file else list(targets)
    source = workflow.checked_source(install_from) if install_from is not None else record.install_from
    if install_from and install_from.startswith(".") and not (root / install_from).exists():
        notes.append(f"the workflow installs from {install_from}, which is not there yet")
    if "ci" in asked and source and install_from is None and not remove and workflow.is_from_earlier_release(root):
        notes.append(f"the workflow now runs `review --fail-on broken`: if {source} is older, pass --install-from")
    if "all" in asked:
        asked = [*clients.CLIENTS, *(["hooks"] if in_git else []), "ci", *(record.targets if remove else [])]
    if "ci" in asked and not remove and not (source := source or workflow.installed_source() or ""):
        if asked == ["ci"]:
            raise GrowmosError("this copy of growmos came from no place that CI can reach", workflow.SOURCE_HINT)
        asked.remove("ci")
        notes.append("no workflow: `growmos integrate ci --install-from URL` writes it")

    # Git hooks belong to one clone, so the committed record leaves them out.
    after = (set(record.targets) - set(asked) if remove else {*record.targets, *asked}) - {"hooks"}

    kit = clients.Kit(has_graph=_has_graph(store))

    def plan(names: Collection[str]) -> dict[tuple[type, str], Piece]:
        found = (piece for name in sorted(names, reverse=True) for piece in _pieces(name, space, source, kit))
        return {piece.identity(): piece for piece in found}

    had, needed = plan(record.targets), plan(after)
    unwanted = {key: piece for key, piece in (had | (plan(asked) if remove else {})).items() if key not in needed}
    wanted = {key: piece for key, piece in needed.items() if key not in had} | ({} if remove else plan(asked))
    skipped = []
    for piece, put in [*((each, False) for each in reversed(unwanted.values())), *((e, True) for e in wanted.values())]:
        try:
            piece.put(space) if put else piece.take(space)
        except Untouchable as reason:
            skipped.append(Skipped(space.label(Path(piece.path)), str(reason), piece.paste() if put else None))

    changes = [Change(space.label(path), action) for path, action in space.changes().items()]
    if mode == "write":
        _stage_record(space, Record(sorted(after), sorted(space.kept), source if "ci" in after else ""))
        space.commit()
        if not remove:
            set_up_git_diff(store)
        if changes and not remove:
            notes += _advice(space, asked, after)
    return Integration(list(dict.fromkeys(asked)), mode, changes, skipped, notes)


def _stage_record(space: Workspace, record: Record) -> None:
    text = json.dumps(msgspec.to_builtins(record), indent=2, ensure_ascii=False) + "\n"
    try:
        space.write(_RECORD, text.replace("\n", newline_of(space.peek(_RECORD))) if record.targets else None)
    except Untouchable as reason:
        raise GrowmosError(f"cannot write {_RECORD}: {reason}", "make it a plain file in the repository") from None


def _advice(space: Workspace, asked: Collection[str], after: Collection[str]) -> list[str]:
    notes = [note for name, note in _APPROVALS.items() if name in asked]
    if "opencode" in after and space.peek("AGENTS.md") and clients.hides_claude_md(space):
        notes.append("OpenCode now reads AGENTS.md in place of CLAUDE.md: list CLAUDE.md under its `instructions`")
    if not shutil.which("growmos"):
        notes.append("`growmos` is not on PATH, where hooks and agents look for it")
    return notes
