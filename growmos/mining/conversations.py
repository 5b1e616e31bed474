"""The source `conversations`: what the user said to their agents in this repository. Nothing else reads transcripts."""

import os
import re
from collections.abc import Iterator
from functools import cache
from hashlib import sha256
from pathlib import Path

from growmos.base import git
from growmos.base.errors import GrowmosError
from growmos.base.gate import Gate
from growmos.base.store import Store
from growmos.base.text import squeezed
from growmos.formats.prompt_text import corrects_or_rules, without_machine_text
from growmos.mining.collection import Collection, shortened
from growmos.mining.transcripts import UNREADABLE, Turn, read_transcript
from growmos.pipeline.shortlist import Remark

# What stands in the user's place and is not theirs: a client's notices, and the lessons that our own hooks gave.
_NOT_TYPED = re.compile(
    r"\A(?:\[Request interrupted|\w+ hook feedback:|This session is being continued|Caveat: |# AGENTS\.md instructions)"
    r"|\[m_[0-9a-f]{10};|=== growmos task packet|<growmos-brief>"
)
_CORRECTION_WEIGHT = 1.5
# What opens a session is a task, and can correct nothing.
_OPENING_WEIGHT = -1.0
_CONTEXT_CHARS = 240
# Claude Code cuts the name of a project's folder here.
_LONGEST_FOLDER_NAME = 200


class _Repository:
    """Tells the sessions of this repository and its worktrees from all others."""

    def __init__(self, store: Store) -> None:
        listed = git.line(store.root, "worktree", "list", "--porcelain").split("\n")
        prefix = git.line(store.root, "rev-parse", "--show-prefix")
        trees = [Path(line.removeprefix("worktree "), prefix) for line in listed if line.startswith("worktree ")]
        self.roots = list(dict.fromkeys([store.root, *trees]))
        self.hashes = {sha256(os.fsencode(root)).hexdigest() for root in self.roots}
        self.holds = cache(self._holds)
        self.gate = Gate(store.root)

    def _holds(self, folder: str) -> bool:
        if not os.path.isabs(folder) or "\0" in folder:
            return False
        real = Path(os.path.realpath(folder))
        for each in (real, *real.parents):
            if each in self.roots:
                return True
            if os.path.exists(each / ".git"):  # A clone inside ours is another repository.
                return False
        return False

    def holds_project(self, digest: str, transcript: Path) -> bool:
        """Gemini CLI names a project by a hash, and writes its folder beside the folder of chats."""
        marker = transcript.parent.parent / ".project_root"
        return digest in self.hashes or (marker.is_file() and self.holds(os.fsdecode(marker.read_bytes()).strip()))

    def relative(self, path: str) -> str | None:
        """A file's path in the repository, or None if it lies outside."""
        if not os.path.isabs(path):
            return path or None
        roots = [root for root in self.roots if Path(path).is_relative_to(root)]
        return Path(path).relative_to(max(roots, key=lambda root: len(root.parts))).as_posix() if roots else None


def client_folders() -> dict[str, Path]:
    """The folder of transcripts of each client that has one."""

    def home(variable: str, usual: str) -> Path:
        return Path(os.environ.get(variable) or os.path.expanduser(usual))

    folders = {
        "Claude Code": home("CLAUDE_CONFIG_DIR", "~/.claude") / "projects",
        "Codex": home("CODEX_HOME", "~/.codex") / "sessions",
        "Gemini CLI": home("GEMINI_CLI_HOME", "~") / ".gemini" / "tmp",
        "Copilot": home("COPILOT_HOME", "~/.copilot") / "session-state",
    }
    return {client: folder for client, folder in folders.items() if os.path.isdir(folder)}


def _usual_files(repository: _Repository) -> Iterator[Path]:
    patterns = {
        "Claude Code": [
            f"{re.sub('[^a-zA-Z0-9]', '-', str(root))[:_LONGEST_FOLDER_NAME]}*/*.jsonl" for root in repository.roots
        ],
        "Codex": ["**/rollout-*.jsonl"],
        "Gemini CLI": ["*/chats/session-*.json*"],
        "Copilot": ["*/events.jsonl"],
    }
    for client, folder in client_folders().items():
        for pattern in patterns[client]:
            yield from folder.glob(pattern)


def _files(repository: _Repository, given: Path | None) -> list[Path]:
    if given is None:
        found = set(_usual_files(repository))
    elif given.is_dir():
        found = {*given.rglob("*.jsonl"), *given.rglob("session-*.json")}
    else:
        return [given]
    if given and not found:
        raise GrowmosError(f"there is no transcript in {given}", "name a .jsonl file, or a folder of them")
    return sorted((path for path in found if path.parent.name != "subagents"), reverse=True)


def _context(done: dict[str, Turn]) -> str:
    """What the agent last did, and last said, before the user spoke."""
    lines = []
    for kind, label in (("edit", "wrote"), ("command", "ran"), ("agent", "said")):
        if kind in done and not (kind == "command" and "edit" in done):
            lines.append(f"the agent {label}: {squeezed(shortened(done[kind].text, _CONTEXT_CHARS))}")
    return "\n".join(lines)


def _read(file: Path, repository: _Repository, collection: Collection, *, is_named: bool) -> None:
    """Add one transcript's remarks. Unless the user named it, it is read only as far as shows that it is another's."""
    session = file.parent.name if file.stem == "events" else file.stem
    is_ours = is_named
    was_ours = False
    done: dict[str, Turn] = {}
    has_agent_acted = False
    for client, line, turn in read_transcript(file, collection.left_out):
        if turn.kind in ("folder", "project"):
            is_ours = (
                repository.holds(turn.text) if turn.kind == "folder" else repository.holds_project(turn.text, file)
            )
            was_ours = was_ours or is_ours
            if not was_ours and not is_named:
                return
        elif turn.kind != "user":
            has_agent_acted = True
            if turn.text and is_ours:
                done[turn.kind] = turn
        elif text := without_machine_text(turn.text).strip():
            if not is_ours:
                collection.left_out["from other repositories"] += 1
            elif _NOT_TYPED.search(text):
                collection.left_out["from hooks and clients"] += 1
            else:
                weight = 0 if has_agent_acted else _OPENING_WEIGHT
                if corrects_or_rules(text):
                    weight += _CORRECTION_WEIGHT
                path = repository.relative(done["edit"].path) if "edit" in done else None
                if path is None or repository.gate.reason(path):
                    done.pop("edit", None)
                ref = f"{client}:{session}:{line}"
                collection.add(Remark("conversations", ref, text, path, _context(done), (), session, weight))
                done = {}


def collect(store: Store, given: Path | None) -> Collection:
    """The user's words in each client's transcripts, or in the file or folder that is given."""
    repository = _Repository(store)
    collection = Collection()
    for file in store.track(_files(repository, given), "transcripts"):
        try:
            _read(file, repository, collection, is_named=given is not None)
        except OSError as error:
            if file == given:
                raise
            store.warn(f"cannot read {file}: {error.strerror}")
    if given and not collection.remarks and collection.left_out.keys() == {UNREADABLE}:
        hint = "give the JSON Lines, in UTF-8, that Claude Code, Codex, Gemini CLI or Copilot wrote"
        raise GrowmosError(f"{given} holds no words of a user's, and has lines that cannot be read", hint)
    return collection
