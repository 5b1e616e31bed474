"""The instructions in packets: ours, or the team's own from `.growmos/prompts/`."""

from pathlib import Path

import msgspec

from growmos.base import inputs, limits
from growmos.base.errors import GrowmosError
from growmos.base.files import inside
from growmos.base.result import Message, Result
from growmos.base.store import Store, bundled
from growmos.base.text import counted
from growmos.formats.blocks import text_hash


class PromptFile(msgspec.Struct):
    name: str
    changed: bool
    path: str


class Prompts(Result):
    prompts: list[PromptFile]

    def payload(self) -> object:
        return self.prompts

    def render(self) -> str:
        lines = []
        for each in self.prompts:
            place = each.path if each.changed else "default"
            lines.append(f"{each.name:<14}{place}")
        return "\n".join(lines)


def names() -> list[str]:
    return sorted(path.stem for path in bundled("prompts").glob("*.md"))


def _custom_path(store: Store, name: str) -> Path:
    """Return where the team's own version of a prompt is, or would be."""
    if name not in names():
        raise GrowmosError(f"no prompt is called {name!r}", f"choose from {', '.join(names())}")
    path = store.folder / "prompts" / f"{name}.md"
    if inside(store.root, str(path)) is None:
        raise GrowmosError(f"{path} leads out of the repository", "replace the link with a file")
    return path


def prompt(store: Store, name: str) -> str:
    """Return the text of a prompt: the team's own if there is one, or else the default."""
    path = _custom_path(store, name)
    if not path.exists():
        path = bundled("prompts") / path.name
    return inputs.read_text(path, limits.TEXT_CHARS).strip()


def list_prompts(store: Store) -> Prompts:
    found = []
    for name in names():
        path = _custom_path(store, name)
        found.append(PromptFile(name, path.exists(), path.relative_to(store.root).as_posix()))
    return Prompts(found)


def editable_copy(store: Store, name: str) -> Path:
    """Return the path of the team's own prompt, first copying the default there if need be."""
    path = _custom_path(store, name)
    if not path.exists():
        store.save(path, f"{prompt(store, name)}\n".encode())
    return path


def reset_prompts(store: Store, name: str | None = None) -> Message:
    """Delete the team's own version of one prompt, or of all."""
    wanted = [name] if name else names()
    paths = [_custom_path(store, each) for each in wanted]
    changed = [path for path in paths if path.exists()]
    for path in changed:
        path.unlink()
    return Message(f"✓ {counted(len(changed), 'prompt')} put back to the default")


def enclosed(text: str) -> str:
    """Wrap users' text in tags that it cannot forge, since they hold its hash."""
    mark = text_hash(text, 4)
    return f"<text-{mark}>\n{text}\n</text-{mark}>"
