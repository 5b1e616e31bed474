"""Fetches a page as text, within limits of size and time."""

import re
import threading
import time
from concurrent.futures import Future
from contextlib import closing, suppress
from typing import NamedTuple
from urllib.parse import unquote

import httpx2

from growmos import __version__
from growmos.base import inputs, limits
from growmos.base.errors import GrowmosError
from growmos.base.secrets import find_secret
from growmos.formats.html_text import html_to_text

_MOST_REDIRECTS = 5
_CREDENTIAL = re.compile(
    r"token|secret|passw|pwd|credential|signature|session|jwt|^x-(amz|goog)-|(key|auth|authorization)$|^(sig|code|pass)$",
    re.IGNORECASE,
)
_TEXT_TYPE = re.compile(r"text/.*|application/(.*\+)?(json|xml|yaml|toml)|")


class Page(NamedTuple):
    url: str
    title: str
    text: str


def client(headers: dict[str, str], seconds: float) -> httpx2.Client:
    """A client that follows no redirect by itself."""
    try:
        return httpx2.Client(headers={"user-agent": f"growmos/{__version__}", **headers}, timeout=seconds)
    except (ImportError, ValueError, httpx2.InvalidURL):
        raise GrowmosError("the proxy in the environment cannot be used", "name an http:// proxy, or none") from None


def read_body(response: httpx2.Response, label: str, limit: int, deadline: float) -> bytes:
    """Read a streamed body of at most `limit` bytes by `deadline`, which is a `time.monotonic()` value."""
    body = bytearray()
    for piece in response.iter_bytes():
        body += piece
        limits.enforce(label, len(body), limit, "bytes", "ask for something smaller")
        if time.monotonic() > deadline:  # httpx2 times each read, not their sum.
            raise httpx2.ReadTimeout("too slow")
    return bytes(body)


def public_url(url: httpx2.URL) -> str:
    """The address without its user, password, fragment, and parameters that look like credentials."""
    kept = []
    for pair in url.query.decode().split("&"):
        name = unquote(pair.partition("=")[0])
        if not _CREDENTIAL.search(name) and not find_secret(unquote(pair)):
            kept.append(pair)
    return str(url.copy_with(userinfo=b"", fragment=None, query="&".join(kept).encode() or None))


def _decoded(raw: bytes, charset: str | None, label: str) -> str:
    declared = re.search(rb"<meta[^>]+charset=[\"']?([\w-]+)", raw[:2048], re.IGNORECASE)
    with suppress(LookupError, UnicodeError):
        raw = raw.decode(charset or (declared[1].decode() if declared else "utf-8")).encode()
    return inputs.decode(raw, label)


def _download(url: httpx2.URL, label: str) -> Page:
    deadline = time.monotonic() + limits.FETCH_SECONDS
    with client({"accept": "text/markdown, text/html, text/*;q=0.9, */*;q=0.1"}, limits.FETCH_SECONDS) as http:
        request = http.build_request("GET", url)
        # httpx2 would read a redirect's body whole, whatever its size.
        for _ in range(_MOST_REDIRECTS + 1):
            with closing(http.send(request, stream=True)) as response:
                if response.next_request:
                    request = response.next_request
                    continue
                if not response.is_success:
                    raise GrowmosError(f"{label} answered {response.status_code}", "check the address")
                kind = response.headers.get("content-type", "").partition(";")[0].strip().lower()
                if not _TEXT_TYPE.fullmatch(kind):
                    raise GrowmosError(f"{label} is {kind[:60]}, not text", "convert it, and add the file")
                raw = read_body(response, label, limits.PAGE_BYTES, deadline)
            text = _decoded(raw, response.charset_encoding, label)
            is_html = "html" in kind or (not kind and text.lstrip().startswith("<"))
            title, text = html_to_text(text) if is_html else ("", text)
            limits.enforce(f"the text of {label}", len(text.encode()), limits.DOCUMENT_BYTES, "bytes")
            return Page(label, title, text)
    raise GrowmosError(f"{label} redirects more than {_MOST_REDIRECTS} times", "add the final address")


def fetch_page(given: str) -> Page:
    """Download a page and return its text. Credentials are removed from the URL that is kept."""
    try:
        url = httpx2.URL(given)
        label = public_url(url)
    except (httpx2.InvalidURL, UnicodeError):
        raise GrowmosError("the URL is not valid", "check its host and port") from None
    limits.enforce("the URL", len(label), limits.NAME_CHARS, "characters", "save the page, and add the file")
    page: Future[Page] = Future()

    def download() -> None:
        try:
            page.set_result(_download(url, label))
        except Exception as error:
            page.set_exception(error)

    # Only waiting from outside bounds a slow name lookup, or headers that trickle in.
    threading.Thread(target=download, daemon=True).start()
    try:
        return page.result(limits.FETCH_SECONDS)
    except (TimeoutError, httpx2.TimeoutException):
        problem = f"it is over the limit of {limits.FETCH_SECONDS} seconds"
    except (httpx2.HTTPError, httpx2.InvalidURL, UnicodeError) as error:
        problem = str(error) if isinstance(error, httpx2.ConnectError) else type(error).__name__
    raise GrowmosError(f"cannot fetch {label}: {problem}", "check the address, or save the page and add the file")
