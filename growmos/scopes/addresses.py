"""The URLs and paths by which repositories are known."""

import os
import re
from pathlib import Path
from urllib.parse import unquote

from growmos.base import git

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
