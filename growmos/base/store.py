"""Where a repository keeps its memory, and who is using it."""

import json
import os
import sys
import zlib
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from growmos.base import cache_folders, git, inputs, tracking
from growmos.base.config import Config
from growmos.base.errors import GrowmosError
from growmos.base.secrets import find_secret, masked
from growmos.base.text import one_line

T = TypeVar("T")

FOLDER = ".growmos"
_GIT_FILES = {
    ".gitignore": ["cache/"],
    ".gitattributes": [
        "* text=auto eol=lf",
        "events/** linguist-generated=true",
        "events/** diff=growmos",
        "lesson-changes/** linguist-generated=false",
    ],
}


def print_warning(message: str) -> None:
    print(f"warning: {one_line(message)}", file=sys.stderr)


def untracked(items: Iterable[T], label: str) -> Iterable[T]:
    """The default for `Store.track`, which shows no progress."""
    return items


class Store(msgspec.Struct):
    """A `.growmos` folder, as it is now or as it was `at` a git ref, a date or an event."""

    root: Path
    at: str | None = None
    client: str = ""
    allow_secrets: bool = False
    on_warning: Callable[[str], None] = print_warning
    # Wraps the items of long work, so that a terminal can show them go by.
    track: Callable[[Iterable[Any], str], Iterable[Any]] = untracked
    warned: set[str] = set()
    on_save: Callable[[Path], object] = id
    # Open snapshots, which a long-lived process reuses while the log stays the same.
    opened: dict[str, Any] = {}
    # The cache, where nothing may be written into the repository: it has no store, or this is not its team's view.
    outside: Path | None = None
    # For a personal store, the folder whose `.growmos/events` is its log. Files and settings are still `root`'s.
    personal: Path | None = None
    # For a linked repository, its name, and the folder from which it is read.
    linked: str = ""
    linked_by: Path | None = None
    # Its files are those of a pinned commit, and never change.
    is_pinned: bool = False
    # It joins the graphs of several repositories, and has no files of its own to hold them against.
    is_joined: bool = False

    @property
    def home(self) -> Path:
        """The folder that the log lies in."""
        return self.personal or self.root

    @property
    def has_log(self) -> bool:
        """False for a repository that has no store."""
        return self.outside is None or self.events.is_dir()

    @property
    def folder(self) -> Path:
        return self.root / FOLDER

    @property
    def events(self) -> Path:
        return self.home / FOLDER / "events"

    @property
    def cache(self) -> Path:
        return self.outside or self.folder / "cache"

    @property
    def config_path(self) -> Path:
        return self.folder / "config.json"

    def replace(self, **changes: Any) -> "Store":
        return msgspec.structs.replace(self, **changes)

    def warning_into(self, warnings: list[str]) -> "Store":
        """Return a copy that adds its warnings to the list, also those that this one has given already."""
        return self.replace(on_warning=warnings.append, warned=set())

    def quiet(self, **changes: Any) -> "Store":
        """Return a copy with warnings off."""
        return self.replace(on_warning=lambda message: None, warned=set(), **changes)

    @tracking.tracked
    def config(self) -> Config:
        """Return the settings."""
        if not self.config_path.exists():
            return Config()
        return inputs.read_json(self.config_path, Config, f"{FOLDER}/config.json")

    def saved_settings(self) -> dict[str, Any]:
        """Return the settings file as a plain dict, so that an edit keeps the keys of other releases."""
        self.config()  # Raises if the file is invalid, so that it is not overwritten.
        if not self.config_path.exists():
            return {}
        return inputs.read_json(self.config_path, dict[str, Any])

    def actor(self) -> str:
        """Return the name that events are signed with, without any email address."""
        name = os.environ.get("GROWMOS_ACTOR") or self.client or git.line(self.root, "config", "user.name")
        if not name:
            name = os.environ.get("GIT_AUTHOR_NAME", "")
        words = [word for word in name.split() if "@" not in word[1:]]
        return " ".join(words)[:100] or "unknown"

    def warn(self, *messages: str) -> None:
        """Give each warning, unless it was given already."""
        for message in messages:
            if message not in self.warned:
                self.warned.add(message)
                self.on_warning(masked(message))

    def refuse_secrets(self, *texts: str) -> None:
        """Raise if a text holds a secret. Call it before respelling one, which would hide a token's prefix."""
        if self.allow_secrets:
            return
        kind = find_secret("\n".join(texts))
        if kind:
            raise GrowmosError(
                f"the text holds what looks like {kind}, so nothing was written",
                "take it out; if it is no secret, run the command with --allow-secrets",
            )

    def _refuse_link_to_outside(self, folder: Path) -> None:
        real = Path(os.path.realpath(folder))
        writable = filter(None, [self.outside or self.root, self.personal])
        if not any(real.is_relative_to(os.path.realpath(each)) for each in writable):
            raise GrowmosError(f"{folder} leads out of the repository", "replace the link with a folder")

    def make_cache(self) -> Path:
        """Make the cache folder if it is missing, and return it."""
        self._refuse_link_to_outside(self.outside or self.folder)
        if self.cache.is_symlink():
            raise GrowmosError(f"{FOLDER}/cache is a link, and old files in it are swept", "remove the link")
        is_new = not self.cache.is_dir()
        cache_folders.make_private(self.cache)  # It holds the text of files that others may not read.
        if is_new:
            # Keeps the cache out of git on branches from before `init` too.
            (self.cache / ".gitignore").write_bytes(b"*\n")
        if self.outside and not (self.outside / cache_folders.ORIGIN).exists():
            (self.outside / cache_folders.ORIGIN).write_bytes(os.fsencode(self.root))
        return self.cache

    def scratch(self, suffix: str = "") -> Path:
        """Return an unused path in the cache. A rename from it into the cache or the repository is atomic."""
        return self.make_cache() / f"tmp-{os.urandom(8).hex()}{suffix}"

    def save(self, path: Path, content: bytes, *, durable: bool = True) -> None:
        """Write a file atomically. With `durable`, it also survives a power cut."""
        self._refuse_link_to_outside(path.parent)
        if self.personal and not path.is_relative_to(self.cache):  # The cache may be on another file system.
            cache_folders.make_private(self.personal)
            draft = self.personal / f"tmp-{os.urandom(8).hex()}"
        else:
            draft = self.scratch()
        try:
            with open(draft, "wb") as file:
                file.write(content)
                if durable:
                    file.flush()
                    os.fsync(file.fileno())
            path.parent.mkdir(parents=True, exist_ok=True)
            os.replace(draft, path)
            self.on_save(path)
        finally:
            draft.unlink(missing_ok=True)

    def save_json(self, path: Path, value: object) -> None:
        """Write a JSON file. Secrets are refused only in its new lines."""
        text = json.dumps(msgspec.to_builtins(value), indent=2, ensure_ascii=False) + "\n"
        before = path.read_text("utf-8", "replace") if path.is_file() else ""
        self.refuse_secrets(*(line for line in text.split("\n") if line.strip(" ,") not in before))
        self.save(path, text.encode())

    def recall(self, name: str, shape: type[T]) -> T | None:
        """Return what `keep` saved, or None if it is gone or damaged. Derived results belong in `base.cache`."""
        try:
            checksum, _, content = (self.cache / name).read_bytes().partition(b"\n")
            if int(checksum) != zlib.crc32(content):
                return None
            return msgspec.json.decode(content, type=shape)
        except (OSError, ValueError, msgspec.DecodeError):
            return None

    def keep(self, name: str, value: object) -> bool:
        """Save state in the cache, with a checksum. Returns False if the cache cannot be written."""
        content = msgspec.json.encode(value)
        try:
            self.save(self.cache / name, b"%d\n%s" % (zlib.crc32(content), content), durable=False)
        except OSError:
            return False
        return True


def write_git_files(store: Store) -> None:
    """Add any missing lines to the store's .gitignore and .gitattributes."""
    for name, wanted in _GIT_FILES.items():
        path = store.folder / name
        present = path.read_bytes().splitlines() if path.exists() else []
        missing = [line.encode() for line in wanted if line.encode() not in present]
        if missing:
            store.save(path, b"\n".join([*present, *missing, b""]))


def holds_unimported_store(root: Path) -> bool:
    """Whether growmos 0.1 wrote this folder and nothing has been brought over."""
    return (root / FOLDER / "schema.json").exists() and not any((root / FOLDER).glob("events/*/*.jsonl"))


def find_root(start: Path) -> Path | None:
    """Return the nearest folder that has a store, within the same git repository."""
    for folder in (start, *start.parents):
        if (folder / FOLDER / "config.json").exists() or (folder / FOLDER / "events").is_dir():
            return folder
        if (folder / ".git").exists():
            break  # A store above belongs to another repository.
    return None


def _git_root(start: Path) -> Path | None:
    for folder in (start, *start.parents):
        if (folder / ".git").exists():
            return folder
    return None


def open_store(start: Path) -> Store:
    """Open the store in or above `start`."""
    root = find_root(start.resolve())
    if root is None:
        refuse_hidden_store(start)
        raise GrowmosError(f"no growmos store in or above {start.resolve()}", "run `growmos init`")
    refuse_unimported_store(root)
    return Store(root)


def open_repository(start: Path) -> Store:
    """The store in or above `start`, or else the git repository there, with its cache among the user's."""
    root = find_root(start.resolve())
    if root is not None and not holds_unimported_store(root):
        return Store(root)
    if root is None:
        root = _git_root(start.resolve())
    if root is None:
        raise GrowmosError(f"no git repository or growmos store in or above {start.resolve()}", "run `git init`")
    return Store(root, outside=cache_folders.cache_outside(root))


def refuse_hidden_store(start: Path) -> None:
    """Raise if the repository has a store that a sparse checkout hides."""
    top = git.line(start, "rev-parse", "--show-toplevel")
    if top and git.left_out(Path(top))(f"{FOLDER}/config.json"):
        raise GrowmosError(f"a sparse checkout hides {FOLDER}/", f"run `git sparse-checkout add {FOLDER}`")


def refuse_unimported_store(root: Path) -> None:
    if holds_unimported_store(root):
        raise GrowmosError(
            f"{root / FOLDER} is a growmos 0.1 store", "run `growmos import growmos`; the old files are kept"
        )


def bundled(name: str) -> Path:
    """Return a folder that ships with growmos: inside the wheel, or at the top of a checkout."""
    package = Path(__file__).parent.parent
    shipped = package / "_bundled" / name
    return shipped if shipped.is_dir() else package.parent / name
