"""Fetches the review threads of merged pull requests from the repository's own GitHub host.

Each page is added to a file in the cache as it arrives, so a run that was killed goes on where it stopped, and a later
run asks only for what has changed.
"""

import os
import subprocess
import time
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import urlsplit

import msgspec

from growmos.base import git, limits
from growmos.base.errors import GrowmosError
from growmos.base.programs import find_program
from growmos.base.secrets import masked_value
from growmos.base.store import Store
from growmos.base.text import one_line
from growmos.formats.blocks import text_hash
from growmos.mining.threads import Thread, threads_of_pull
from growmos.scopes import addresses

_PULLS_PER_PAGE = 25
# One run goes this far into the past, and the next goes on from there.
_OLDER_PULLS_PER_RUN = 1000
_ATTEMPTS = 5
_SECONDS_PER_REQUEST = 60
_LONGEST_WAIT = 3700
_LARGEST_REPLY = 5 * limits.PAGE_BYTES
_LOOPBACK = ("localhost", "127.0.0.1", "::1")
_PUBLIC_TOKENS = ("GH_TOKEN", "GITHUB_TOKEN")
_ENTERPRISE_TOKENS = ("GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN")
_OR_A_FILE = "or give a saved file: `growmos mine reviews FILE`"

_COMMENTS = """fragment comments on PullRequestReviewCommentConnection {
  pageInfo { hasNextPage endCursor }
  nodes { url body diffHunk isMinimized minimizedReason authorAssociation author { __typename login } }
}"""
_THREADS = """fragment threads on PullRequestReviewThreadConnection {
  pageInfo { hasNextPage endCursor }
  nodes { id path isResolved isOutdated resolutionReason comments(first: 20) { ...comments } }
}"""
_PULLS_QUERY = f"""query($owner: String!, $name: String!, $count: Int!, $endCursor: String) {{
  repository(owner: $owner, name: $name) {{
    pullRequests(states: MERGED, first: $count, after: $endCursor, orderBy: {{field: UPDATED_AT, direction: DESC}}) {{
      pageInfo {{ hasNextPage endCursor }}
      nodes {{ id number updatedAt author {{ login }} mergedBy {{ login }} reviewThreads(first: 50) {{ ...threads }} }}
    }}
  }}
}}
{_THREADS}
{_COMMENTS}"""
_THREADS_QUERY = f"""query($id: ID!, $endCursor: String) {{
  node(id: $id) {{ ... on PullRequest {{ more: reviewThreads(first: 50, after: $endCursor) {{ ...threads }} }} }}
}}
{_THREADS}
{_COMMENTS}"""
_COMMENTS_QUERY = f"""query($id: ID!, $endCursor: String) {{
  node(id: $id) {{
    ... on PullRequestReviewThread {{ more: comments(first: 100, after: $endCursor) {{ ...comments }} }}
  }}
}}
{_COMMENTS}"""


class Project(NamedTuple):
    """A repository on a host that may be GitHub."""

    host: str
    owner: str
    name: str
    endpoint: str


class _Page(msgspec.Struct):
    """One line of the file: some pull requests' threads, and how far the fetching had come with them."""

    threads: dict[int, list[Thread]]
    # Every change up to this time is in the file.
    newest: str = ""
    # Where the older pull requests go on.
    cursor: str | None = None
    has_older: bool = True


def project_of(store: Store) -> Project | None:
    """The repository that pull requests go to: the remote `upstream`, as in a fork, or else the main one."""
    for remote in filter(None, ["upstream", git.main_remote(store.root)]):
        address = git.line(store.root, "config", "--get", f"remote.{remote}.url")
        if not address or addresses.local_path(address, store.root):
            continue
        host, *names = addresses.canonical(address, store.root).split("/")
        if len(names) != 2:
            continue
        if host in ("github.com", "www.github.com", "ssh.github.com"):
            return Project("github.com", names[0], names[1], "https://api.github.com/graphql")
        if host.endswith(".ghe.com"):
            return Project(host, names[0], names[1], f"https://api.{host}/graphql")
        scheme = "https"
        if address.startswith(("http://", "https://")):
            if address.startswith("http://") and host in _LOOPBACK:
                scheme = "http"
            host = urlsplit(address).netloc.rpartition("@")[2].lower()
        return Project(host, names[0], names[1], f"{scheme}://{host}/api/graphql")
    return None


def token_variables(host: str) -> tuple[str, ...]:
    """The variables whose token is meant for this host. A remote alone must not draw a token to another."""
    if host == "github.com":
        return _PUBLIC_TOKENS
    named = os.environ.get("GH_HOST"), os.environ.get("GITHUB_SERVER_URL", "").partition("://")[2].rstrip("/")
    return (*_ENTERPRISE_TOKENS, *_PUBLIC_TOKENS) if host in named else ()


def _token_of_gh(host: str) -> str:
    # With one of these set, `gh` would give it for any host.
    variables = {name: value for name, value in os.environ.items() if name not in _PUBLIC_TOKENS + _ENTERPRISE_TOKENS}
    try:
        command = [find_program("gh"), "auth", "token", f"--hostname={host}"]
        done = subprocess.run(command, env=variables, stdin=subprocess.DEVNULL, capture_output=True, timeout=30)
    except (OSError, subprocess.TimeoutExpired):
        return ""
    return "" if done.returncode else done.stdout.decode(errors="replace").strip()


def _token(host: str) -> str:
    given = (os.environ.get(name, "").strip() for name in token_variables(host))
    token = next(filter(None, given), "") or _token_of_gh(host)
    if not token:
        variables = "GH_TOKEN" if host == "github.com" else f"GH_HOST={host} and GH_TOKEN"
        raise GrowmosError(f"there is no token for {host}", f"run `gh auth login`, set {variables}, {_OR_A_FILE}")
    if not token.isascii() or not token.isprintable():
        raise GrowmosError(f"the token for {host} has characters that no token has", "copy it again")
    return token


class _Api:
    """GitHub's GraphQL API. It follows no redirect, so the token reaches one host."""

    def __init__(self, store: Store, project: Project) -> None:
        from growmos.pipeline import web

        self.store = store
        self.project = project
        self.token = _token(project.host)
        self.http = web.client({"authorization": f"Bearer {self.token}"}, _SECONDS_PER_REQUEST)
        self.knows_resolutions = True

    def close(self) -> None:
        self.http.close()

    def _post(self, query: str, variables: dict[str, Any]) -> tuple[int, Any, dict[str, Any]]:
        """The status, headers and body. The status is 0 if there was no reply."""
        import httpx2

        from growmos.pipeline import web

        if not self.knows_resolutions:
            query = query.replace(" resolutionReason", "")
        deadline = time.monotonic() + _SECONDS_PER_REQUEST
        try:
            with self.http.stream(
                "POST", self.project.endpoint, json={"query": query, "variables": variables}
            ) as reply:
                raw = web.read_body(reply, "GitHub's reply", _LARGEST_REPLY, deadline)
        except (httpx2.HTTPError, httpx2.InvalidURL) as error:
            return 0, httpx2.Headers(), {"message": str(error) or type(error).__name__}
        try:
            return reply.status_code, reply.headers, msgspec.json.decode(raw, type=dict[str, Any])
        except msgspec.DecodeError:
            return reply.status_code, reply.headers, {}

    def _wait_out_the_limit(self, headers: Any) -> None:
        from growmos.pipeline.headless.client import retry_after

        seconds = retry_after(headers)
        reset = headers.get("x-ratelimit-reset", "")
        if seconds is None and headers.get("x-ratelimit-remaining") == "0" and reset.isdecimal():
            seconds = max(int(reset) - time.time(), 0) + 1
        if seconds is None:
            seconds = 60
        if seconds > _LONGEST_WAIT:
            raise GrowmosError(f"{self.project.host} asks for a wait of {seconds:,.0f} s", "run it again then")
        self.store.warn(f"GitHub's rate limit is reached: waiting {seconds:,.0f} s. Ctrl-C keeps what was fetched")
        time.sleep(seconds)

    def ask(self, query: str, **variables: Any) -> Any:
        """The `data` of the reply. Waits out a rate limit, and tries again after a passing failure."""
        host = self.project.host
        for attempt in range(_ATTEMPTS):
            status, headers, body = self._post(query, variables)
            if status == 200 and body.get("data") and not body.get("errors"):
                return body["data"]
            said = str(body.get("errors") or body.get("message") or "no data").replace(self.token, "[secret]")
            problem = f"answered {status}: {one_line(said, 300)}" if status else f"cannot be reached: {said}"
            is_limited = "retry-after" in headers or headers.get("x-ratelimit-remaining") == "0"
            if "resolutionReason" in said and self.knows_resolutions:  # An Enterprise Server may lack it.
                self.knows_resolutions = False
            elif status == 429 or (status in (200, 403) and (is_limited or "rate limit" in said.lower())):
                self._wait_out_the_limit(headers)
            elif status == 0 or status >= 500 or "timeout" in said.lower():
                if "count" in variables:  # GitHub gives up on a query that takes ten seconds.
                    variables["count"] = max(variables["count"] // 2, 1)
                time.sleep(0.25 * 2**attempt)
            else:
                hint = f"check the remote's address and that the token may read its pull requests, {_OR_A_FILE}"
                raise GrowmosError(f"{host} {problem}", hint)
        raise GrowmosError(f"{host} {problem}", "run it again later: what was fetched is kept")

    def _complete(self, connection: dict[str, Any], query: str, parent: str) -> None:
        """Add the later pages to a list of threads or comments."""
        page = connection["pageInfo"]
        while page["hasNextPage"]:
            more = self.ask(query, id=parent, endCursor=page["endCursor"])["node"]["more"]
            connection["nodes"] += more["nodes"]
            page = more["pageInfo"]

    def pulls(self, cursor: str | None, since: str = "") -> tuple[_Page, bool]:
        """One page of the pull requests that changed after `since`, and whether it reached back that far."""
        try:
            project = self.project
            data = self.ask(
                _PULLS_QUERY, owner=project.owner, name=project.name, count=_PULLS_PER_PAGE, endCursor=cursor
            )
            found = data["repository"]["pullRequests"]
            page = _Page({}, "", found["pageInfo"]["endCursor"], found["pageInfo"]["hasNextPage"])
            for pull in filter(None, found["nodes"]):
                page.newest = max(page.newest, pull["updatedAt"])
                if pull["updatedAt"] < since:
                    return page, True
                self._complete(pull["reviewThreads"], _THREADS_QUERY, pull["id"])
                for thread in filter(None, pull["reviewThreads"]["nodes"]):
                    self._complete(thread["comments"], _COMMENTS_QUERY, thread["id"])
                page.threads[pull["number"]] = threads_of_pull(self.store, pull, "GitHub's reply")
        except (LookupError, TypeError):
            raise GrowmosError(
                f"{self.project.host} does not answer as GitHub does", f"check the remote, {_OR_A_FILE}"
            ) from None
        return page, not page.has_older


class _Download:
    """The file of fetched pages. `state` has the threads of all, and the position of the last."""

    def __init__(self, file: Path) -> None:
        self.file = file
        self.state = _Page({})
        if file.is_file():
            with open(file, "rb") as lines:
                for line in lines:
                    try:
                        self._take(msgspec.json.decode(line, type=_Page))
                    except msgspec.DecodeError:
                        continue  # Torn by a kill. The position before it holds, so it was fetched again.

    def _take(self, page: _Page) -> None:
        self.state.threads.update(page.threads)
        self.state = msgspec.structs.replace(page, threads=self.state.threads)

    def add(self, page: _Page) -> None:
        with open(self.file, "ab") as file:
            file.write(b"\n" + msgspec.json.encode(masked_value(page)))
        self._take(page)


def _catch_up(api: _Api, download: _Download) -> Iterator[int]:
    """Fetch what has changed since the last run. Yields each pull request's number."""
    since = newest = download.state.newest
    cursor = None
    is_done = not since
    while not is_done:
        page, is_done = api.pulls(cursor, since)
        cursor = page.cursor
        newest = max(newest, page.newest)
        download.add(msgspec.structs.replace(download.state, threads=page.threads, newest=newest if is_done else since))
        yield from page.threads


def _go_back(api: _Api, download: _Download) -> Iterator[int]:
    """Fetch older pull requests than any run has. Yields each one's number."""
    fetched = 0
    while (download.state.has_older or not download.state.newest) and fetched < _OLDER_PULLS_PER_RUN:
        page, _ = api.pulls(download.state.cursor)
        page.newest = download.state.newest or page.newest
        download.add(page)
        if not page.threads:
            return
        fetched += len(page.threads)
        yield from page.threads


def fetched_threads(store: Store) -> Iterator[Thread]:
    """The threads of the merged pull requests, newest first."""
    project = project_of(store)
    if project is None:
        raise GrowmosError("no remote of this repository is on GitHub", f"add one, {_OR_A_FILE}")
    download = _Download(store.make_cache() / f"reviews-{text_hash(' '.join(project), 4)}.jsonl")
    with closing(_Api(store, project)) as api:
        for fetch in (_catch_up, _go_back):
            for _ in store.track(fetch(api, download), "pull requests"):
                pass
    pulls = download.state.threads
    if download.state.has_older:
        store.warn(
            f"{len(pulls):,} pull requests are fetched so far: each run goes {_OLDER_PULLS_PER_RUN:,} further back"
        )
    for number in sorted(pulls, reverse=True):
        yield from pulls.pop(number)
