"""The paths that pages name: whether they exist, and how much they have changed since."""

import posixpath
import re
from collections.abc import Iterator
from typing import NamedTuple

from growmos.base import git
from growmos.base.diffs import lines_of
from growmos.base.store import FOLDER
from growmos.base.text import listed
from growmos.drift.documents.links import target_of
from growmos.drift.documents.mentions import is_outdated
from growmos.drift.documents.repository import Repository
from growmos.drift.findings import Finding
from growmos.formats.markdown_page import Page, Piece, is_instructions
from growmos.formats.sections import format_of

STALE_COMMITS = 20
# A path, perhaps with a line number, a symbol or a fragment after it.
_PATH = re.compile(r"(?:\./)?([\w.@][\w.@+/-]{0,250}?)/?(?::\d+(?:[-:]\d+)?|::?[A-Za-z_][\w.:]*|#\w[\w.-]*)?")
_PLACEHOLDER = re.compile(
    r"(?:^|[/_.-])(?:foo|bar|baz|xxx+|my|your|some|example|NAME|PATH|FILE|DIR|ID|N+|X+|YYYY)(?:$|[/_.-])|\.\.\.|path/to"
)
_IMPORTED_SUFFIXES = (".ts", ".tsx", ".js", ".py", ".rs", ".rb")
# A word that is not the end of a longer path, a glob or a variable. `@` in front is how Claude Code imports a file.
_WORD = re.compile(r"(?<![\w./@$~>}\\-])(?<![^\s*]\*)@?(?:\./)?([\w.][\w.+/-]{0,250})")
_LOOKS_LIKE_PATH = re.compile(r"\w/|\.[A-Za-z]|^[A-Z]\w+file$|^justfile$")
# Comments are not checked, and links have a check of their own.
_NOT_READ = re.compile(r"(?s:<!--.*?(?:-->|\Z))|\[[^\[\]\n]*\]\([^()\n]*\)|\b\w+://\S+")


class _Mention(NamedTuple):
    page: Page
    path: str
    line: int
    # Where it may lie: from the root, and from the page's folder.
    places: list[str]
    # Whether it is spelled with a slash at its end.
    is_folder: bool = False

    def finding(self, what: str) -> Finding:
        return Finding("MISSING_PATH", "error", f"{self.path} {what}", self.page.path, self.line)


def _places(page: Page, path: str) -> list[str]:
    from_page = posixpath.join(posixpath.dirname(page.path), path)
    return [each for each in map(posixpath.normpath, (path, from_page)) if not each.startswith("..")]


def _path_in(piece: Piece) -> str:
    """The path that a span of inline code consists of, or ""."""
    found = _PATH.fullmatch(piece.text)
    return found[1] if found and re.search(r"/|\.\w", piece.text) else ""


def _stated(page: Page) -> Iterator[_Mention]:
    """The paths in inline code that the page gives as fact, and not as an example or as something past."""
    for piece in page.code:
        path = _path_in(piece)
        if path and not piece.aside:
            yield _Mention(page, path, piece.line, _places(page, path), piece.text.endswith("/"))


def _is_absent(repository: Repository, mention: _Mention) -> bool:
    if not mention.places or mention.path.startswith(FOLDER) or any(map(repository.has, mention.places)):
        return False
    # An import leaves out the suffix.
    return not any(mention.places[0] + suffix in repository.files for suffix in _IMPORTED_SUFFIXES)


def _not_ignored(repository: Repository, mentions: list[_Mention]) -> list[_Mention]:
    ignored = repository.ignored({place for mention in mentions for place in mention.places})
    return [mention for mention in mentions if ignored.isdisjoint(mention.places)]


def _is_missing(repository: Repository, mention: _Mention) -> bool:
    if not _is_absent(repository, mention) or repository.ending_in(mention.path) or _PLACEHOLDER.search(mention.path):
        return False
    # In a manual, a bare name or a tool's hidden folder is as likely to be the reader's.
    return mention.page.is_internal or ("/" in mention.path and not mention.places[0].startswith("."))


def missing_paths(repository: Repository) -> Iterator[Finding]:
    """The paths that pages state and the repository lacks."""
    missing = [each for page in repository.pages for each in _stated(page) if _is_missing(repository, each)]
    for mention in _not_ignored(repository, missing):
        suffix = posixpath.splitext(mention.path)[1]
        folder = posixpath.dirname(mention.places[0])
        if any(map(repository.last_seen, mention.places)):
            yield mention.finding("is no longer there")
        elif mention.page.is_internal:
            if folder.partition("/")[0] in repository.folders and (suffix or mention.is_folder):
                yield mention.finding("does not exist")
        # Any project has a `src/index.ts`. A deeper folder that exists here, with files of that kind, is ours.
        elif "/" in folder and suffix and _holds_files_like(repository, folder, suffix):
            finding = mention.finding("does not exist")
            finding.severity = "warning"
            yield finding


def _holds_files_like(repository: Repository, folder: str, suffix: str) -> bool:
    return any(path.endswith(suffix) and posixpath.dirname(path) == folder for path in repository.files)


def _path_like_words(repository: Repository, page: Page) -> Iterator[_Mention]:
    """Each word of a page that could be a path: in prose, in commands and in blocks of code."""
    text = _NOT_READ.sub(lambda skipped: " " + "\n" * skipped[0].count("\n"), repository.text(page.path) or "")
    for number, line in enumerate(lines_of(text), 1):
        for word in _WORD.findall(line):
            path = word.rstrip("./")
            if path and _LOOKS_LIKE_PATH.search(word):
                yield _Mention(page, path, number, _places(page, path))


def deleted_paths(repository: Repository) -> Iterator[Finding]:
    """The paths that an instructions file names, in any wording, and that git shows to have been deleted."""
    outdated = []
    for page in repository.pages:
        if not is_instructions(page.path):
            continue
        in_code = {(_path_in(piece), piece.line) for piece in page.code}
        for mention in _path_like_words(repository, page):
            deleted = _deleted_place(repository, mention) if _is_absent(repository, mention) else ""
            if not deleted:
                continue
            is_sure = deleted in mention.places and (mention.path, mention.line) in in_code
            is_sure = is_sure and not repository.ending_in(mention.path)
            last_seen = repository.last_seen(deleted)
            if is_outdated(repository, page, mention.line, mention.path, last_seen, is_sure=is_sure):
                outdated.append(mention)
    for mention in _not_ignored(repository, outdated):
        yield mention.finding("is no longer there")


def _deleted_place(repository: Repository, mention: _Mention) -> str:
    """The deleted path that an absent one stood for, or "". A page may give only a path's last parts."""
    fitting = repository.ending_in(mention.path)
    for place in mention.places:
        if repository.last_seen(place):
            has_moved = any(repository.is_no_older_than_deletion(each, place) for each in fitting)
            return "" if has_moved else place
    return "" if fitting else repository.last_deleted_ending_in(mention.path)


def _subjects(repository: Repository, page: Page) -> set[str]:
    """The code that a page is about. A manual names folders in passing, so there only files count."""
    named = {target_of(page, link.text) or "" for link in page.links}
    for mention in _stated(page):
        present = list(filter(repository.has, mention.places))
        fitting = present[:1] or repository.ending_in(mention.path)
        if len(fitting) == 1:
            named.update(fitting)
    subjects = named & repository.files
    if page.is_internal:
        subjects |= named & repository.folders
    return {path for path in subjects if not format_of(path)}


def stale_pages(repository: Repository) -> Iterator[Finding]:
    """The committed pages whose code has had many commits since they last changed."""
    subjects = {page.path: _subjects(repository, page) for page in repository.pages if not page.is_history}
    if not any(subjects.values()):
        return
    root = repository.store.root
    edited = git.paths(root, "diff", "--name-only", "-z", "--relative", "HEAD")
    if edited is None:
        return
    committed = set(git.paths(root, "ls-files", "-z") or ()).difference(edited)
    for page, paths in subjects.items():
        if page not in committed:
            continue
        since = {path: repository.commits_since(page, path) for path in sorted(paths)}
        commits = len(set().union(*since.values()))
        if commits >= STALE_COMMITS:
            busiest = sorted(filter(since.get, since), key=lambda path: -len(since[path]))
            message = f"{commits} commits have changed {listed(busiest, 3)} since this page last changed"
            yield Finding("STALE_FILE", "warning", message, page)
