"""`repos`: links other repositories, fetches them, moves their pins, and opts out of their rules."""

import os
from collections.abc import Sequence
from pathlib import Path

import msgspec

from growmos.audit.changes import Diff
from growmos.audit.diff import compare
from growmos.base import git, limits
from growmos.base.config import Link
from growmos.base.errors import GrowmosError
from growmos.base.result import Message, Result
from growmos.base.store import Store
from growmos.base.text import counted, listed, one_line, quoted
from growmos.events.files import uncommitted_events
from growmos.lessons.scoped import lessons_from
from growmos.projections.snapshots import snapshot
from growmos.scopes import addresses, links
from growmos.scopes.copies import Copy
from growmos.scopes.others import Scope, handbooks

_COMMIT_IT = "Commit .growmos/config.json."


class LinkedRepository(msgspec.Struct):
    name: str
    url: str
    commit: str
    rules: bool
    # The reason for each rule that this repository opts out of, by its id.
    skipped: dict[str, str]
    # Where this user fetches it from, if they have agreed to.
    source: str | None
    # Why it cannot be read, if it cannot.
    problem: str | None

    def lines(self) -> list[str]:
        notes = ["handbook"] if self.rules else []
        if self.source and self.source != self.url:
            notes.append(f"from {self.source}")
        lines = [f"{self.name}  {self.url}  {self.commit[:12]}  {'; '.join(notes)}".rstrip()]
        lines += [f"  opted out of {key}: {quoted(reason)}" for key, reason in self.skipped.items()]
        if self.problem:
            lines.append(f"  ! {self.problem}")
        return list(map(one_line, lines))


class Links(Result):
    """Linked repositories. With `must_work`, one that cannot be read is a failure."""

    repositories: list[LinkedRepository]
    must_work: bool = False
    closing: str = ""

    def payload(self) -> object:
        return self.repositories

    def failed(self) -> bool:
        return self.must_work and any(each.problem for each in self.repositories)

    def render(self) -> str:
        if not self.repositories:
            return "No repository is linked. Link one with `growmos repos add NAME PATH|URL`."
        lines = [line for each in self.repositories for line in each.lines()]
        return "\n".join([*lines, self.closing]).rstrip()


class Moved(msgspec.Struct):
    """What `repos update` did for one link."""

    name: str
    old: str
    new: str
    # What changes in its store. None where the old pin cannot be read.
    diff: Diff | None = None
    problem: str | None = None

    def __str__(self) -> str:
        if self.problem:
            return one_line(f"! {self.name} stays at {self.old[:12]}: {self.problem}")
        if self.old == self.new:
            return f"✓ {self.name} is up to date at {self.new[:12]}"
        changes = self.diff.render() if self.diff else "The old pin cannot be read, so what changes is not known."
        return f"✓ {self.name}: {one_line(self.old[:12])} → {self.new[:12]}\n{changes}"


class Updated(Result):
    repositories: list[Moved]

    def failed(self) -> bool:
        return any(each.problem for each in self.repositories)

    def render(self) -> str:
        lines = list(map(str, self.repositories))
        if any(each.old != each.new for each in self.repositories):
            lines.append(_COMMIT_IT)
        return "\n".join(lines) or "No repository is linked."


def _told(error: GrowmosError) -> str:
    return f"{error.message} ({error.hint})"


def _chosen(store: Store, names: Sequence[str]) -> dict[str, Link]:
    """The links of these names, or all."""
    known = store.config().repos
    for name in names:
        if name not in known:
            hint = f"choose from {listed(known, 20)}" if known else "link it with `growmos repos add NAME PATH|URL`"
            raise GrowmosError(f"no linked repository is called {name!r}", hint)
    return {name: link for name, link in known.items() if name in names or not names}


def _save(store: Store, changes: dict[str, Link | None]) -> None:
    """Set or remove links. Keys that a later release put in a link are kept."""
    saved = store.saved_settings()
    repos = saved.setdefault("repos", {})
    for name, link in changes.items():
        if link is None:
            del repos[name]
        else:
            unknown = {key: value for key, value in repos.get(name, {}).items() if key not in Link.__struct_fields__}
            repos[name] = msgspec.to_builtins(link) | unknown
    store.save_json(store.config_path, saved)


def _described(store: Store, name: str, link: Link, problem: str | None = None) -> LinkedRepository:
    if problem is None:
        try:
            links.open_link(store, name, link, fetch=False)
        except GrowmosError as error:
            problem = _told(error)
    url = addresses.without_credentials(link.url)
    source = links.agreed_sources(store).get(link.url)
    return LinkedRepository(name, url, link.commit, link.rules, link.skipped, source, problem)


def list_links(store: Store) -> Links:
    """Each link, and whether it can be read. Nothing is fetched."""
    return Links([_described(store, name, link) for name, link in store.config().repos.items()])


def _source(address: str, start: Path) -> str:
    """What git should fetch for an address: the URL, or the absolute path of a clone."""
    addresses.check(address)
    folder = addresses.local_path(os.path.expanduser(address), start)
    if folder is None:
        return address
    folder = Path(os.path.realpath(folder))
    if not (folder / ".git").exists() and not (folder / "objects").is_dir():
        raise GrowmosError(f"there is no git repository at {folder}", "give the top folder of a clone, or a git URL")
    if not git.find_commit(folder, "HEAD"):
        raise GrowmosError(f"{folder} has no commit to pin", "commit there first")
    return str(folder)


def _url_to_commit(store: Store, source: str) -> str:
    """The address that teammates get: a clone's origin, or else its path from this repository."""
    folder = addresses.local_path(source, store.root)
    if folder is None:
        return source
    origin = addresses.origin(folder)
    if origin and addresses.local_path(origin, folder) is None:
        url = addresses.without_credentials(origin)
        addresses.check(url)
        return url
    if origin and os.path.isdir(addresses.canonical(origin, folder)):
        folder = Path(addresses.canonical(origin, folder))
    if folder.drive != store.root.drive:
        return folder.as_posix()
    return Path(os.path.relpath(folder, store.root)).as_posix()


def _refuse_a_repeat(store: Store, url: str, source: str) -> None:
    places = {addresses.canonical(each, store.root) for each in (url, source)}
    own = [git.line(store.root, "rev-parse", "--show-toplevel"), addresses.origin(store.root), str(store.root)]
    own.append(git.line(store.root, "rev-parse", "--git-common-dir"))
    if os.path.isdir(source):  # It may be a worktree of this one.
        places.add(addresses.canonical(git.line(Path(source), "rev-parse", "--git-common-dir"), Path(source)))
    if any(addresses.canonical(each, store.root) in places for each in own if each):
        raise GrowmosError("a repository cannot be linked to itself", "name another one")
    for name, link in store.config().repos.items():
        if addresses.canonical(link.url, store.root) in places:
            raise GrowmosError(f"{url} is linked already, as {name}", "see `growmos repos list`")


def _warn_of_what_others_lack(store: Store, name: str, source: str, commit: str) -> None:
    """A clone's HEAD gets pinned, and that may be neither all that is in it nor on its remote."""
    clone = Path(source)
    if not clone.is_absolute() or not (clone / ".git").exists():
        return
    waiting = uncommitted_events(Store(clone))
    if waiting:
        update = f"`growmos repos update {name}`"
        store.warn(f"{name} has {counted(waiting, 'uncommitted event')}: commit there, then run {update}")
    if addresses.origin(clone) and not git.line(clone, "branch", "--remotes", "--contains", commit):
        store.warn(f"{name}'s commit {commit[:12]} is not pushed, so teammates and CI cannot fetch it yet")


def add_link(store: Store, name: str, address: str, *, rules: bool = False, start: Path | None = None) -> Links:
    """Link a repository at its present commit. A relative path is from `start`, or else from this repository."""
    links.check_name(name)
    if name.lower() in map(str.lower, store.config().repos):
        hint = f"choose another name, or read your own checkout with `growmos repos fetch {name} --from PATH`"
        raise GrowmosError(f"a linked repository is already called {name}", hint)
    source = _source(address, start or store.root)
    url = _url_to_commit(store, source)
    store.refuse_secrets(url)
    _refuse_a_repeat(store, url, source)
    copy = Copy(source)
    link = Link(url, copy.fetch(), rules)
    try:
        linked = links.as_linked(store, name, copy.make_checkout(link.commit))
    except GrowmosError as error:
        raise GrowmosError(f"{name} cannot be linked: {error.message}", error.hint) from None
    closing = f"{_COMMIT_IT} Each teammate then runs `growmos repos fetch` once."
    if rules:
        closing = f"Rules that now hold here: {len(lessons_from(Scope(linked))):,}. {closing}"
    links.agree(store, url, source)
    _save(store, {name: link})
    _warn_of_what_others_lack(store, name, source, link.commit)
    if addresses.local_path(url, store.root):
        store.warn(f"{name} has no remote, so teammates and CI need it at {url} too")
    return Links([_described(store, name, link)], closing=closing)


def _source_of(store: Store, link: Link) -> str:
    return links.agreed_sources(store).get(link.url) or _source(link.url, store.root)


def fetch_links(
    store: Store,
    names: Sequence[str] = (),
    *,
    only_rules: bool = False,
    instead: str | None = None,
    start: Path | None = None,
) -> Links:
    """Agree to read these links, or all, and fetch their pinned commits. `instead` stands in for one link's URL."""
    if instead is not None and len(names) != 1:
        raise GrowmosError("--from stands in for one repository", "name it: `growmos repos fetch NAME --from PATH`")
    found = []
    for name, link in _chosen(store, names).items():
        if only_rules and not link.rules:
            continue
        problem = None
        try:
            links.check(name, link)
            source = _source_of(store, link) if instead is None else _source(instead, start or store.root)
            Copy(source).make_checkout(link.commit)
            links.agree(store, link.url, source)
        except GrowmosError as error:
            problem = _told(error)
        found.append(_described(store, name, link, problem))
    return Links(found, must_work=True)


def _move(store: Store, name: str, link: Link) -> Moved:
    links.check_name(name)
    addresses.check(link.url)
    source = _source_of(store, link)
    copy = Copy(source)
    moved = Moved(name, link.commit, copy.fetch())
    new = links.as_linked(store, name, copy.make_checkout(moved.new))
    links.agree(store, link.url, source)
    _warn_of_what_others_lack(store, name, source, moved.new)
    try:
        old = links.open_link(store, name, link, fetch=True)
    except GrowmosError:
        return moved
    moved.diff = compare(new, snapshot(old), snapshot(new), moved.old[:12], moved.new[:12])
    return moved


def update_links(store: Store, names: Sequence[str] = ()) -> Updated:
    """Move the pins of these links, or of all, to their repositories' latest commits, and show what that changes."""
    moves = []
    changes: dict[str, Link | None] = {}
    for name, link in _chosen(store, names).items():
        try:
            moved = _move(store, name, link)
        except GrowmosError as error:
            moved = Moved(name, link.commit, link.commit, problem=_told(error))
        moves.append(moved)
        if moved.new != moved.old:
            changes[name] = msgspec.structs.replace(link, commit=moved.new)
    if changes:
        _save(store, changes)
    return Updated(moves)


def remove_link(store: Store, name: str) -> Message:
    """Take a link out of the settings."""
    _chosen(store, [name])
    _save(store, {name: None})
    return Message(one_line(f"✓ {name} is no longer linked. {_COMMIT_IT}"))


def skip_rule(store: Store, cited: str, reason: str) -> Message:
    """Opt this repository out of a handbook's rule."""
    limits.enforce("the reason", len(reason), limits.TEXT_CHARS, "characters")
    if not reason.strip():
        raise GrowmosError("opting out of a rule needs a reason", "give one with --reason")
    present, missing = handbooks(store, fetch=True)
    changes: dict[str, Link | None] = {}
    for scope in present:
        if any(lesson.id == cited for lesson, _ in lessons_from(Scope(scope.store))):
            link = store.config().repos[scope.store.linked]
            changes[scope.store.linked] = msgspec.structs.replace(link, skipped=link.skipped | {cited: reason.strip()})
    if not changes:
        if missing:
            raise missing[0]
        raise GrowmosError(f"no handbook has a rule with the id {cited!r}", "`growmos prime --full` shows their ids")
    _save(store, changes)
    return Message(f"✓ {cited} of {listed(changes)} no longer holds here. {_COMMIT_IT}")


def unskip_rule(store: Store, cited: str) -> Message:
    """Make a handbook's rule hold here again."""
    changes: dict[str, Link | None] = {}
    for name, link in store.config().repos.items():
        if cited in link.skipped:
            rest = {key: reason for key, reason in link.skipped.items() if key != cited}
            changes[name] = msgspec.structs.replace(link, skipped=rest)
    if not changes:
        raise GrowmosError(f"this repository has not opted out of {cited!r}", "see `growmos repos list`")
    _save(store, changes)
    return Message(one_line(f"✓ {cited} holds here again. {_COMMIT_IT}"))
