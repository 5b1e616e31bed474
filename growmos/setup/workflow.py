"""The GitHub workflow, and where it installs growmos from."""

import json
import re
from importlib import metadata
from pathlib import Path
from urllib.parse import urlsplit

from growmos.base import git
from growmos.base.errors import GrowmosError
from growmos.setup.pieces import Piece, WholeFile, packaged

SOURCE_HINT = "pass --install-from with a git+https:// URL, the URL of a wheel, or a ./path in this repository"
_URL_OR_PATH = re.compile(r"(growmos ?@ ?)?((git\+)?(https?|ssh)://\S+|\.|\.{0,2}/[^\r\n]*|\w[\w.-]*/\S+)")
_FORGE = r"https://(?:github\.com|gitlab\.com|codeberg\.org|bitbucket\.org)/[^/]+/[^/@#]+"
# The address of a repository, perhaps with a ref. Without `git+`, pip would download it as an archive.
_REPOSITORY = re.compile(rf"(growmos ?@ ?)?({_FORGE}|ssh://[^#]+?|https?://[^#@]+\.git)/?([@#]\S+)?")
_PAGE_IN_REPOSITORY = re.compile(rf"{_FORGE}(/-)?/(tree|blob|commit|src)/")


def installable(source: str) -> str:
    """The source as pip needs it: a repository's address gets `git+`."""
    found = _REPOSITORY.fullmatch(source)
    if found is None:
        return source
    name, address, ref = found.groups("")
    return f"{name}git+{address}{ref}"


def checked_source(source: str) -> str:
    """The value of `--install-from`, if it is safe to commit and pip can install it."""
    if not _URL_OR_PATH.fullmatch(source):
        raise GrowmosError(f"{source!r} is no URL or path, and `growmos` on PyPI is another package", SOURCE_HINT)
    if "${{" in source or re.search(r"https?://[^/]*@", source):
        raise GrowmosError("the install source holds a credential or an expression, and gets committed", SOURCE_HINT)
    if _PAGE_IN_REPOSITORY.search(source):
        raise GrowmosError(f"{source} is a web page, which pip cannot install", SOURCE_HINT)
    return installable(source)


def installed_source() -> str | None:
    """Where this copy came from, if a CI runner could reach it."""
    try:
        origin = json.loads(metadata.distribution("growmos").read_text("direct_url.json") or "{}")
    except (metadata.PackageNotFoundError, ValueError):
        return None
    url = origin.get("url", "")
    commit = origin.get("vcs_info", {}).get("commit_id")
    if url.startswith("file:") and "archive_info" not in origin:
        from urllib.request import url2pathname  # slow to import

        clone = Path(url2pathname(urlsplit(url).path))
        if not (clone / ".git").exists():
            return None
        # The newest commit that the remote is known to have.
        commit = git.line(clone, "merge-base", "HEAD", "@{upstream}") or "HEAD"
        url = re.sub(r"^git@([^:/]+):", r"https://\1/", git.line(clone, "remote", "get-url", "origin"))
    if not url.startswith(("https://", "http://", "ssh://")):
        return None
    url = re.sub(r"^(https?://)[^/]*@", r"\1", url)  # Leave out a credential.
    if commit:
        url = f"git+{url}@{commit}"
    if "subdirectory" in origin:
        url += f"#subdirectory={origin['subdirectory']}"
    return url


def _workflow_path(prefix: str) -> str:
    """The workflow's path from a store's root, which lies at `prefix` in the repository."""
    return "../" * prefix.count("/") + ".github/workflows/growmos.yml"


def is_from_earlier_release(root: Path) -> bool:
    """Whether there is a workflow that may install a growmos with no `review --fail-on broken`."""
    file = root / _workflow_path(git.line(root, "rev-parse", "--show-prefix"))
    return file.is_file() and b"--fail-on broken" not in file.read_bytes()


def workflow_piece(root: Path, source: str) -> Piece:
    """The workflow for the store at `root`, which installs growmos from `source`."""
    prefix = git.line(root, "rev-parse", "--show-prefix")
    text = packaged("workflow.yml")
    text = text.replace("__FOLDER__", json.dumps(prefix or "."))
    text = text.replace("__CACHE__", json.dumps(f"{prefix}.growmos/cache"))
    text = text.replace("__SOURCE__", json.dumps(installable(source)))
    return WholeFile(_workflow_path(prefix), text)
