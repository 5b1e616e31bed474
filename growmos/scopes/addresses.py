"""The URLs and paths by which repositories are known."""

import os
import re
from pathlib import Path
from urllib.parse import unquote

from growmos.base import git, limits
from growmos.base.errors import GrowmosError

# The ways to fetch that run no program of the address's choosing.
_PROTOCOLS = ("https", "http", "ssh", "git", "file")
_URL = re.compile(r"(?P<scheme>[a-zA-Z][\w+.-]*)://(?:(?P<user>[^/]*)@)?(?P<host>[^/@]*)(?P<path>/.*)?")
# As in `git@host:team/name.git`. One letter before the colon is a Windows drive.
_SSH = re.compile(r"(?:(?P<user>[^/\\@]+)@)?(?P<host>[^/\\:@]{2,}):(?P<path>.+)")


def origin(root: Path) -> str:
    """The address that a repository was cloned from, or "" if it has none."""
    return git.line(root, "config", "--get", "remote.origin.url")


def local_path(address: str, root: Path) -> Path | None:
    """The folder that an address names, or None if it is on another machine. A relative one starts at `root`."""
    url = _URL.fullmatch(address)
    if url and url["scheme"].lower() == "file":
        path = unquote(url["path"] or "")
        return Path(re.sub(r"^/(?=[a-zA-Z]:)", "", path))
    if url or _SSH.fullmatch(address):
        return None
    return root / address


def canonical(address: str, root: Path) -> str:
    """One spelling for all the addresses of a repository, whatever their protocol or user."""
    folder = local_path(address, root)
    if folder:
        return os.path.realpath(folder.parent if folder.name == ".git" else folder)
    parts = _URL.fullmatch(address) or _SSH.fullmatch(address)
    assert parts
    path = (parts["path"] or "").strip("/").removesuffix(".git")
    return f"{parts['host'].partition(':')[0]}/{path}".lower()


def without_credentials(address: str) -> str:
    """The address without its password or token. The user of an SSH address is no secret, and is needed."""
    url = _URL.fullmatch(address)
    if not url or url["user"] is None:
        return address
    user = f"{url['user'].partition(':')[0]}@" if url["scheme"].lower() == "ssh" else ""
    return f"{url['scheme']}://{user}{url['host']}{url['path'] or ''}"


def check(address: str) -> None:
    """Refuse an address that git could take for an option or a program, or that would commit a secret."""
    limits.enforce("a repository's address", len(address), limits.NAME_CHARS, "characters")
    url = _URL.fullmatch(address)
    if without_credentials(address) != address or (url and "?" in address):
        hint = "leave it out: git gets it from your credential helper or SSH key"
        raise GrowmosError("the URL holds a user, password or token, and gets committed", hint)
    parts = url or _SSH.fullmatch(address)
    pieces = [address, *parts.group("user", "host", "path")] if parts else [address]
    is_option = any(piece and piece.startswith("-") for piece in pieces)
    is_helper = re.match(r"[\w+.-]*::", address) or (url and url["scheme"] not in _PROTOCOLS)
    if not address.strip() or not address.isprintable() or is_option or is_helper:
        hint = "give a folder, `git@HOST:PATH`, or a URL that starts with https://, ssh://, git:// or file://"
        raise GrowmosError(f"{address!r} is no path or git URL", hint)
