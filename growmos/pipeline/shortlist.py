"""The remarks that `mine` chose, which wait to be judged, and the keys of those that were.

Both lie in the user's data folder, since a remark may come from a private conversation, and no cache can rebuild them.
"""

from collections.abc import Iterable
from pathlib import Path

import msgspec

from growmos.base import inputs
from growmos.base.store import Store
from growmos.base.text import squeezed
from growmos.formats.blocks import text_hash
from growmos.scopes.folders import make_repository_folder, repository_folders

SOURCES = ("reviews", "conversations", "rules", "commits")
_FOLDER = "mining"


class Remark(msgspec.Struct, gc=False):
    """Something that a person wrote. Only `text` may be quoted as evidence."""

    source: str
    # Where it can be read: a link, a commit's sha, a file and line, or a client's session and line.
    ref: str
    text: str
    path: str | None = None
    # What led to it, and what came of it.
    context: str = ""
    # The globs that its rule file gives it.
    scope: tuple[str, ...] = ()
    # The pull request or session. Saying a thing twice on one occasion is no sign of a rule.
    occasion: str = ""
    # What its source knows for or against it, on the scale of the ranking.
    weight: float = 0

    def key(self) -> str:
        """The same for the same words, since a line moves and a resumed session is copied."""
        return text_hash(f"{self.scope} {squeezed(self.text).casefold()}", 8)


class Group(msgspec.Struct, gc=False):
    """Remarks that say the same. `shown` has the best of them first, and `keys` stands for all."""

    shown: list[Remark]
    keys: list[str]
    occasions: int


def _folder(store: Store) -> Path | None:
    return next((folder / _FOLDER for folder in repository_folders(store)), None)


def _save(store: Store, name: str, value: object) -> None:
    home = make_repository_folder(store)
    store.replace(personal=home).save(home / _FOLDER / name, msgspec.json.encode(value))


def judged_keys(store: Store) -> set[str]:
    """The keys of the remarks that an answered packet held."""
    folder = _folder(store)
    keys: set[str] = set()
    for path in folder.glob("judged-*.json") if folder else ():
        keys.update(inputs.read_json(path, list[str]))
    return keys


def mark_judged(store: Store, groups: Iterable[Group]) -> None:
    """Each answer has a file of its own, so that agents who answer at once lose nothing."""
    keys = [key for group in groups for key in group.keys]
    if keys:
        _save(store, f"judged-{text_hash(' '.join(keys))}.json", keys)


def save_shortlist(store: Store, source: str, groups: list[Group]) -> None:
    """Replace what waits from this source."""
    _save(store, f"{source}.json", groups)


def waiting_groups(store: Store) -> dict[str, list[Group]]:
    """For each source, the groups that no answer has covered yet, best first."""
    folder = _folder(store)
    if folder is None or not folder.is_dir():
        return {}
    judged = judged_keys(store)
    waiting = {}
    for source in SOURCES:
        path = folder / f"{source}.json"
        if path.is_file():
            waiting[source] = [group for group in inputs.read_json(path, list[Group]) if group.keys[0] not in judged]
    return waiting
