"""Review threads, as GitHub's GraphQL and REST APIs give them, and as people save those in a file."""

import codecs
import re
import sys
from collections.abc import Iterator
from contextlib import ExitStack
from io import BufferedReader
from pathlib import Path
from typing import Any, cast

import msgspec

from growmos.base import inputs
from growmos.base.errors import GrowmosError
from growmos.base.store import Store
from growmos.mining.collection import shortened

_LONGEST_COMMENT = 1500
_CODE_LINES = 3
_LINE_CHARS = 140
_HOW_TO_SAVE = "save it with `gh api --paginate 'repos/{owner}/{repo}/pulls/comments' > FILE`"


class Comment(msgspec.Struct, gc=False):
    url: str
    text: str
    author: str
    association: str
    is_bot: bool
    is_hidden: bool = False


class Thread(msgspec.Struct, gc=False):
    """The comments on one place of a pull request, oldest first."""

    pull: str
    path: str | None
    # The last lines of the diff that it is about.
    code: str
    comments: list[Comment]
    # REST tells none of these.
    pull_author: str = ""
    merged_by: str = ""
    is_resolved: bool = False
    is_outdated: bool = False
    resolution: str = ""


class _Author(msgspec.Struct):
    login: str = ""
    typename: str = msgspec.field(name="__typename", default="")
    type: str = ""

    def is_bot(self) -> bool:
        return "Bot" in (self.typename, self.type) or self.login.endswith(("[bot]", "-bot"))


class _CommentNode(msgspec.Struct, rename="camel"):
    body: str
    url: str = ""
    diff_hunk: str = ""
    is_minimized: bool = False
    minimized_reason: str | None = None
    author_association: str = ""
    author: _Author | None = None


class _CommentNodes(msgspec.Struct, rename="camel"):
    nodes: list[_CommentNode | None]
    total_count: int = 0


class _ThreadNode(msgspec.Struct, rename="camel"):
    comments: _CommentNodes
    path: str | None = None
    is_resolved: bool = False
    is_outdated: bool = False
    resolution_reason: str | None = None


class _ThreadNodes(msgspec.Struct, rename="camel"):
    nodes: list[_ThreadNode | None]
    total_count: int = 0


class _PullNode(msgspec.Struct, rename="camel"):
    review_threads: _ThreadNodes
    number: int = 0
    merged_by: _Author | None = None
    author: _Author | None = None


class _RestComment(msgspec.Struct):
    id: int
    body: str | None
    html_url: str = ""
    pull_request_url: str = ""
    in_reply_to_id: int | None = None
    user: _Author | None = None
    author_association: str = ""
    path: str | None = None
    diff_hunk: str | None = None


def _code(diff_hunk: str) -> str:
    lines = [line for line in shortened(diff_hunk[-5000:], 5000).split("\n") if line[1:].strip()]
    return "\n".join(" ".join(line.split())[:_LINE_CHARS] for line in lines[-_CODE_LINES:] if not line.startswith("@@"))


def _comment(url: str, body: str, author: _Author | None, association: str) -> Comment:
    author = author or _Author()
    text = shortened(body, _LONGEST_COMMENT)
    return Comment(url, text, sys.intern(author.login), sys.intern(association.upper()), author.is_bot())


def threads_of_pull(store: Store, node: Any, label: str) -> list[Thread]:
    """The threads of one pull request of a GraphQL reply."""
    pull = inputs.shaped(node, _PullNode, label, "ask for `reviewThreads`, with the `body` of their `comments`")
    is_cut = pull.review_threads.total_count > len(pull.review_threads.nodes)
    threads = []
    for each in filter(None, pull.review_threads.nodes):
        is_cut = is_cut or each.comments.total_count > len(each.comments.nodes)
        nodes = list(filter(None, each.comments.nodes))
        comments = []
        for said in nodes:
            comments.append(_comment(said.url or f"#{pull.number}", said.body, said.author, said.author_association))
            # People also fold away a comment once they have acted on it.
            comments[-1].is_hidden = said.is_minimized and (said.minimized_reason or "").lower() != "resolved"
        if nodes:
            thread = Thread(str(pull.number), each.path, _code(nodes[0].diff_hunk), comments)
            thread.pull_author = pull.author.login if pull.author else ""
            thread.merged_by = pull.merged_by.login if pull.merged_by else ""
            thread.is_resolved = each.is_resolved
            thread.is_outdated = each.is_outdated
            thread.resolution = each.resolution_reason or ""
            threads.append(thread)
    if is_cut:
        store.warn(f"{label} has only the start of some long reviews: with no file, `mine reviews` fetches them whole")
    return threads


def _values(path: Path, label: str) -> Iterator[Any]:
    """Each object of a file that holds JSON values end to end, out of any lists, without reading it whole."""
    import ijson

    with ExitStack() as stack:
        file = cast(BufferedReader, sys.stdin.buffer) if str(path) == "-" else stack.enter_context(open(path, "rb"))
        if not hasattr(file, "peek"):
            file = BufferedReader(file)
        if file.peek(3).startswith(codecs.BOM_UTF8):
            file.read(3)
        start = file.peek(1).lstrip()
        if start[:1] not in (b"[", b"{") or b"\0" in start:
            raise GrowmosError(f"{label} is not JSON in UTF-8", _HOW_TO_SAVE)
        try:
            for value in ijson.items(file, "item" if start.startswith(b"[") else "", multiple_values=True):
                yield from value if isinstance(value, list) else [value]
        except (ijson.JSONError, UnicodeError) as error:
            cause = str(error).partition("\n")[0][:100]
            raise GrowmosError(f"{label} is not valid JSON ({cause})", _HOW_TO_SAVE) from None


def _pulls_in(value: dict[str, Any], label: str) -> list[Any]:
    repository = (value.get("data") or {}).get("repository") if isinstance(value.get("data"), dict) else None
    if not isinstance(repository, dict):
        raise GrowmosError(f"{label} holds a reply with no repository", _HOW_TO_SAVE)
    pulls = inputs.shaped(repository.get("pullRequests") or {}, dict[str, Any], label, _HOW_TO_SAVE)
    nodes = inputs.shaped(pulls.get("nodes") or [repository.get("pullRequest")], list[dict[str, Any] | None], label)
    return list(filter(None, nodes))


def threads_in_file(store: Store, path: Path) -> Iterator[Thread]:
    """The threads of a saved reply, or of several."""
    label = inputs.label_of(str(path))
    by_first_id: dict[int, Thread] = {}
    # A reply may come before the comment that it answers, and pages may overlap.
    rest_comments: dict[int, tuple[int, Comment]] = {}
    for value in _values(path, label):
        if isinstance(value, dict) and ("data" in value or "reviewThreads" in value):
            for pull in _pulls_in(value, label) if "data" in value else [value]:
                if pull.get("mergedAt", True) and pull.get("state", "MERGED") == "MERGED":
                    yield from threads_of_pull(store, pull, label)
            continue
        said = inputs.shaped(value, _RestComment, f"{label} holds what is no review comment", _HOW_TO_SAVE)
        first = said.in_reply_to_id or said.id
        if first not in by_first_id:
            number = re.search(r"/pulls?/(\d+)", said.pull_request_url or said.html_url)
            by_first_id[first] = Thread(number[1] if number else str(first), said.path, _code(said.diff_hunk or ""), [])
        url = said.html_url or f"comment {said.id}"
        rest_comments[said.id] = first, _comment(url, said.body or "", said.user, said.author_association)
    if rest_comments:
        store.warn(f"{label} does not say which pull requests were merged, so all are read")
    for _, (first, comment) in sorted(rest_comments.items()):
        by_first_id[first].comments.append(comment)
    yield from by_first_id.values()
