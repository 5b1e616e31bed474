"""One event as one line of JSON that carries its own hash."""

import re
from functools import cache
from typing import Annotated, Any

import msgspec
from blake3 import blake3

from growmos.base import limits
from growmos.base.errors import GrowmosError
from growmos.base.inputs import nests_too_deep
from growmos.events.kinds import KINDS, Data

FORMAT = 2
MAX_CLOCK = 2**53 - 1
NEWER_FORMAT = "the event needs format"

_ID = re.compile(rb'\{"id":"([0-9a-f]{40})",')
# The length of the `{"id":"…",` that opens a line.
_ID_BYTES = len('{"id":"",') + 40
_TOMBSTONE = b'"redacted":true}'


class Event(msgspec.Struct, gc=False):
    """A decoded event, with the log file and line that it was read from."""

    id: str
    clock: int
    at: str | None
    by: str
    kind: str
    data: Any
    file: str = ""
    line: int = 0


class _Version(msgspec.Struct):
    v: int


class _Body(msgspec.Struct, gc=False):
    v: Annotated[int, msgspec.Meta(ge=1, le=FORMAT)]
    clock: Annotated[int, msgspec.Meta(ge=0, le=MAX_CLOCK)]
    at: str | None
    by: str
    kind: str
    data: msgspec.Raw


class BadLine(Exception):
    """A line that cannot be used; the message says why."""


_decode_body = msgspec.json.Decoder(_Body).decode


@cache
def decoder(kind: str) -> msgspec.json.Decoder[Any]:
    return msgspec.json.Decoder(KINDS[kind])


def encode(data: Data, clock: int, at: str | None, by: str) -> bytes:
    """The event's line, without its line end."""
    try:
        raw = msgspec.Raw(msgspec.json.encode(data))
        body = msgspec.json.encode(_Body(data.format(), clock, at, by, data.kind_name(), raw))
    except UnicodeError:
        raise GrowmosError("the text is not valid Unicode", "pass it as UTF-8") from None
    limits.enforce("the event", len(body) + _ID_BYTES, limits.EVENT_BYTES, "bytes")
    return b'{"id":"%s",%s' % (blake3(body).hexdigest(20).encode(), body[1:])


def id_of(encoded: bytes) -> str:
    """The id of a line that `encode` made."""
    return encoded[len('{"id":"') : _ID_BYTES - len('",')].decode()


def tombstone(event_id: str) -> bytes:
    """The line that replaces a redacted event."""
    return b'{"id":"%s",%s' % (event_id.encode(), _TOMBSTONE)


def is_tombstone(line: bytes) -> bool:
    return len(line) == _ID_BYTES + len(_TOMBSTONE) and line.endswith(_TOMBSTONE)


def stated_id(line: bytes) -> str | None:
    """The id that a line claims, right or not."""
    match = _ID.match(line)
    return match[1].decode() if match else None


def decode(line: bytes) -> Event:
    """Check a line's hash and shape, and return its event. Raises `BadLine`."""
    if len(line) > limits.EVENT_BYTES:
        raise BadLine(f"the event is over the limit of {limits.EVENT_BYTES:,} bytes")
    body = b"{" + line[_ID_BYTES:]
    event_id = blake3(body).hexdigest(20)
    if not line.startswith(f'{{"id":"{event_id}",'.encode()):
        if stated_id(line):
            raise BadLine("the event does not match its hash: it was changed or cut short")
        is_marker = line.startswith((b"<<<<<<<", b"=======", b">>>>>>>", b"|||||||"))
        raise BadLine("a git conflict marker" if is_marker else "not an event")
    if nests_too_deep(body):
        raise BadLine(f"the event nests deeper than the limit of {limits.JSON_DEPTH} levels")
    try:
        head = _decode_body(body)
        if head.kind not in KINDS:
            raise BadLine(f"unknown kind of event {head.kind[:40]!r}")
        return Event(event_id, head.clock, head.at, head.by, head.kind, decoder(head.kind).decode(head.data))
    except (msgspec.DecodeError, UnicodeError) as error:
        raise BadLine(_newer_format(body) or f"not a valid event: {error}") from None


def _newer_format(body: bytes) -> str | None:
    """The message for an event that only a later release can read, or None for any other."""
    try:
        version = msgspec.json.decode(body, type=_Version).v
    except (msgspec.DecodeError, UnicodeError):
        return None
    if version <= FORMAT:
        return None
    return f"{NEWER_FORMAT} {version}: upgrade growmos"
