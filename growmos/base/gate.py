"""The gate for what may be read. Whatever reads a repository's files, now or from git's history, asks it first."""

import os
import posixpath
import re
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from growmos.base import ignore_rules, tracking
from growmos.base.errors import GrowmosError
from growmos.base.files import holds_home_folder, inside, repository_files
from growmos.base.ignore_rules import IGNORE_FILES, Rules, Source
from growmos.base.store import FOLDER

CREDENTIALS = "holds credentials by convention"
UNTRACKED_AT_HOME = "untracked, and the repository is the home folder"

# All in lower case.
_CREDENTIAL_NAMES = frozenset(
    """.env .envrc .flaskenv .dev.vars .netrc _netrc .authinfo .pgpass pgpass.conf .my.cnf .mylogin.cnf .npmrc .pypirc
    .git-credentials .htpasswd .dockercfg .s3cfg .boto .vault-token .vault_pass .secrets .terraformrc kubeconfig
    credentials.json .credentials.json credentials.toml credentials.yml credentials.yaml credentials.tfrc.json
    secrets.json secrets.toml secrets.yml secrets.yaml secrets.properties terraform.tfvars""".split()  # noqa: SIM905
)
_CREDENTIAL_STARTS = (".env.", ".env-", ".env_", ".envrc.", ".dev.vars.", "id_rsa", "id_dsa", "id_ecdsa", "id_ed25519")
_CREDENTIAL_ENDS = (
    *(".env", ".pem", ".key", ".p8", ".p12", ".pfx", ".ppk", ".jks", ".keystore", ".kdbx", ".keytab"),
    *(".tfstate", ".tfstate.backup", ".kubeconfig", "secrets.tfvars", "secret.tfvars"),
)
_GOOGLE_KEY_STARTS = ("client_secret", "service-account", "service_account", "serviceaccountkey")
_CREDENTIAL_FOLDERS = ("/.ssh/", "/.gnupg/", "/.envs/", "/.secrets/")
_CREDENTIAL_PATHS = ("/.aws/credentials", "/.docker/config.json", "/.kube/config", "/.gem/credentials", "/gh/hosts.yml")
_EXAMPLE_WORDS = frozenset(["example", "examples", "sample", "template", "tmpl", "tpl", "dist", "schema", "pub"])


def holds_credentials(path: str) -> bool:
    """Whether files of this name hold credentials by convention. Their examples, such as `.env.example`, do not."""
    path = "/" + path.lower()
    name = path.rpartition("/")[2]
    is_named_so = (
        name in _CREDENTIAL_NAMES
        or name.startswith(_CREDENTIAL_STARTS)
        or name.endswith(_CREDENTIAL_ENDS)
        or (name.endswith(".json") and name.startswith(_GOOGLE_KEY_STARTS))
        or path.endswith(_CREDENTIAL_PATHS)
        or ("/." in path and any(folder in path for folder in _CREDENTIAL_FOLDERS))
    )
    if not is_named_so:
        return False
    words = re.split("[-_.]", name)
    if "env" in words:  # example.env is an example, but example.com.key is a key.
        return _EXAMPLE_WORDS.isdisjoint(words)
    return words[-1] not in _EXAMPLE_WORDS


class _Listing(NamedTuple):
    """What the gate needs to know of one folder."""

    sources: list[Source]
    links: list[str]


@tracking.tracked
def _listing(root: Path, folder: str) -> _Listing:
    names = []
    links = []
    try:
        with os.scandir(f"{root}/{folder}") as entries:
            for entry in entries:
                if entry.name in IGNORE_FILES:
                    names.append(entry.name)
                if entry.is_symlink():
                    links.append(entry.name)
    except (OSError, ValueError):  # The folder is only in history, or its files cannot be read anyway.
        pass
    sources = [ignore_rules.ignore_file(root / folder, name, posixpath.join(folder, name)) for name in names]
    return _Listing(sorted(sources, key=lambda source: ".growmosignore" not in source.reason), sorted(links))


class _Folder(NamedTuple):
    # Its own, and those of the folders around it.
    rules: list[Rules]
    links: set[str]
    is_behind_link: bool


class Gate:
    """Tells which files must not be read. It keeps the rules that it has read, so make a new one for each operation."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self._prefix = ignore_rules.absolute(root)
        self._folder = tracking.once(self._read_folder)
        self._is_home = holds_home_folder(root)
        self._tracked = tracking.once(lambda: set(repository_files(root)))

    def _read_folder(self, folder: str) -> _Folder:
        if folder:
            parent, _, name = folder.rpartition("/")
            outer: _Folder = self._folder(parent)
            rules = outer.rules
            is_behind_link = outer.is_behind_link or name in outer.links or name == ".."
        else:
            rules = [Rules(source) for source in ignore_rules.outer_sources(self.root)]
            is_behind_link = False
        if is_behind_link:
            return _Folder(rules, set(), is_behind_link)
        listing = _listing(self.root, folder)
        return _Folder([*map(Rules, listing.sources), *rules], set(listing.links), is_behind_link)

    def _reason_by_name(self, path: str, folder: _Folder) -> str:
        # People hide the store from their search tools, and do not mean to hide it from growmos.
        if path.startswith(f"{FOLDER}/"):
            return ""
        if holds_credentials(path):
            return CREDENTIALS
        for rules in folder.rules:
            if rules.match(self._prefix + path):
                return rules.reason
        if self._is_home and path not in self._tracked() and os.path.isfile(self.root / path):
            return UNTRACKED_AT_HOME
        return ""

    def reason(self, path: str) -> str:
        """Return why the file at this path from the root is left out, or "" if it may be read.

        A link is judged by its name and by where it leads. `files.inside` stops one that leaves the repository.
        """
        parent, _, name = path.rpartition("/")
        folder = self._folder(parent)
        reason = self._reason_by_name(path, folder)
        is_link = folder.is_behind_link or name in folder.links
        if reason or not is_link:
            return reason
        real = inside(self.root, path)
        if real is None:
            return ""
        target = real.relative_to(self.root).as_posix()
        reason = self._reason_by_name(target, self._folder(target.rpartition("/")[0]))
        return f"leads to a file that is left out: {reason}" if reason else ""

    def allowed(self, paths: Iterable[str]) -> list[str]:
        """Return those of the paths that may be read."""
        return [path for path in paths if not self.reason(path)]

    def require(self, path: str) -> None:
        """Raise an error if the file must not be read."""
        reason = self.reason(path)
        if reason:
            raise refusal(path, reason)


def refusal(path: str, reason: str) -> GrowmosError:
    return GrowmosError(f"{path} is not read ({reason})", "`growmos index` lists what is left out, and why")


@tracking.tracked
def readable_files(root: Path) -> list[str]:
    """Return the repository's files that may be read."""
    return Gate(root).allowed(repository_files(root))
