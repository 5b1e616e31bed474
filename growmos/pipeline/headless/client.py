"""One call to a model, with its retries. Safe in any thread: it never touches the store."""

import json
import random
import re
import threading
import time
from contextlib import suppress
from email.utils import parsedate_to_datetime
from typing import Any

import httpx2

from growmos.base import limits
from growmos.base.errors import GrowmosError
from growmos.base.secrets import masked
from growmos.base.text import one_line, squeezed
from growmos.pipeline import web
from growmos.pipeline.answers import as_answer, parse_answer
from growmos.pipeline.headless.dialects import DIALECTS, TRUNCATED, ModelRequest, Reply, headers
from growmos.pipeline.headless.endpoints import Endpoint

RETRIES = 3
FIRST_WAIT = 0.5
LONGEST_WAIT = 120
# Local servers take a made-up key such as "none", which may well be a word of the answer.
_SHORTEST_SECRET = 12
_NO_CREDIT = "the account has no credit: add some, and run it again"
_BAD_KEY = "the key is not accepted: check it, and GROWMOS_BASE_URL"
# Providers give these under 400, 402, 403 and 429, so only the body tells.
_FATAL_CAUSES = {
    "the account's spend limit is reached: raise it, or wait until it resets": re.compile(
        r"spend(ing)?[ _-](limit|cap)|usage limits|billing_hard_limit|monthly (api )?(usage|limit)", re.I
    ),
    _NO_CREDIT: re.compile(
        r"insufficient[ _](quota|credit|balance|funds)|credit[ _]balance|(no|any|available) credits", re.I
    ),
    _BAD_KEY: re.compile(
        r"(invalid|incorrect|expired)[ _](x-)?api[ _-]key|api[ _]key[ _](not valid|invalid|expired)", re.I
    ),
}


class FatalError(GrowmosError):
    """Every other request would fail in the same way."""


class Unavailable(GrowmosError):
    """The server gave no answer, even after retries."""


def retry_after(given: httpx2.Headers) -> float | None:
    """Return how many seconds the server asks us to wait, from a header that gives a number or a date."""
    for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1)):
        with suppress(KeyError, ValueError):
            return max(0.0, float(given[name]) * unit)
    with suppress(KeyError, ValueError, OverflowError):
        return max(0.0, parsedate_to_datetime(given["retry-after"]).timestamp() - time.time())
    return None


def checked_answer(reply: Reply, shape: type) -> Any:
    """Parse the reply as `shape`. Refuses one that was cut off, refused or malformed."""
    if reply.flaw:
        hint = "raise GROWMOS_MAX_TOKENS or lower chunk_chars" if reply.flaw == TRUNCATED else "try another model"
        raise GrowmosError(f"the reply {reply.flaw}", hint)
    try:
        return as_answer(parse_answer(reply.text, "the reply"), shape, "the reply")
    except GrowmosError as error:
        raise GrowmosError(error.message, "run it again, or try a stronger model") from None


class Client:
    """An HTTP client for one model endpoint. Closing it ends any wait between retries."""

    def __init__(self, endpoint: Endpoint) -> None:
        self.endpoint = endpoint
        self.dialect = DIALECTS[endpoint.provider]
        self.http = web.client(headers(endpoint), endpoint.seconds)
        self.closed = threading.Event()

    def close(self) -> None:
        self.closed.set()
        self.http.close()

    def call(self, request: ModelRequest) -> Reply:
        """Send the request and return the reply. Temporary failures are retried, with backoff."""
        request = request._replace(instructions=masked(request.instructions), material=masked(request.material))
        body = {"model": request.model, **self.dialect.request(self.endpoint, request)}
        for attempt in range(RETRIES + 1):
            wait = None
            try:
                response, raw = self._post(body)
            except httpx2.TimeoutException:
                problem = f"timed out after {self.endpoint.seconds} s (GROWMOS_TIMEOUT)"
            except httpx2.HTTPError as error:
                problem = f"cannot be reached: {self._safe_to_print(str(error))}"
            else:
                if response.is_success:
                    return self._read(raw)
                problem = self._retryable_problem(response, raw)
                wait = retry_after(response.headers)
            if wait is not None and wait > LONGEST_WAIT:
                raise FatalError(f"{self.endpoint.base_url} asks for a wait of {wait:,.0f} s", "run it again then")
            if wait is None:
                wait = FIRST_WAIT * 2**attempt * random.uniform(0.75, 1)
            if attempt == RETRIES or self.closed.wait(wait):
                break
        raise Unavailable(f"{self.endpoint.base_url} {problem}", "check the server, and run it again")

    def _post(self, body: dict[str, Any]) -> tuple[httpx2.Response, bytes]:
        deadline = time.monotonic() + self.endpoint.seconds
        with self.http.stream("POST", self.endpoint.base_url + self.dialect.path, json=body) as response:
            return response, web.read_body(response, "the reply", limits.ANSWER_BYTES, deadline)

    def _retryable_problem(self, response: httpx2.Response, raw: bytes) -> str:
        """Describe a failed response if a retry may help. Otherwise raise."""
        status = response.status_code
        url = self.endpoint.base_url
        if status < 400:
            raise FatalError(f"{url} redirects, and a key never follows", "set GROWMOS_BASE_URL to the final address")
        said = raw.decode(errors="replace")
        cause = next((cause for cause, sign in _FATAL_CAUSES.items() if sign.search(said)), "")
        if status in (401, 403) and cause in ("", _BAD_KEY):  # Their text often quotes a part of the key.
            sent = "the key" if self.endpoint.key else "a request without a key"
            raise FatalError(f"{url} answered {status} to {sent}", "check the key, and GROWMOS_BASE_URL")
        if not cause and status == 402:
            cause = _NO_CREDIT
        with suppress(ValueError, LookupError, TypeError, RecursionError):
            error = json.loads(said)["error"]
            said = error if isinstance(error, str) else str(error["message"])
        problem = f"answered {status}"
        if cause != _BAD_KEY:
            problem += f": {self._safe_to_print(said)}"
        if cause or status == 404:
            raise FatalError(f"{url} {problem}", cause or "check the URL and the model")
        should_retry = status in (408, 409, 429) or status >= 500
        advice = response.headers.get("x-should-retry")
        if advice in ("true", "false"):
            should_retry = advice == "true"
        if not should_retry:
            raise GrowmosError(f"{url} {problem}", "check the model's name, GROWMOS_MAX_TOKENS and chunk_chars")
        return problem

    def _read(self, raw: bytes) -> Reply:
        try:
            reply = self.dialect.reply(json.loads(raw))
            reply.text.encode()
        except (ValueError, LookupError, TypeError, AttributeError, OverflowError, RecursionError):
            raise GrowmosError(
                f"the reply is not in the form of the {self.endpoint.provider} API", "check GROWMOS_PROVIDER"
            ) from None
        if len(self.endpoint.key) >= _SHORTEST_SECRET:
            reply = reply._replace(text=self._without_key(reply.text))
        if reply.flaw != TRUNCATED:
            reply = reply._replace(flaw=self._safe_to_print(reply.flaw))
        return reply

    def _without_key(self, text: str) -> str:
        key = self.endpoint.key
        if not key:
            return text
        for spelling in (key, json.dumps(key)[1:-1], key.replace("/", "\\/")):
            text = text.replace(spelling, "[secret]")
        return text

    def _safe_to_print(self, text: str) -> str:
        return one_line(squeezed(self._without_key(text)), 300)
