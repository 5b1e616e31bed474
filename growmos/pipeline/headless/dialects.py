"""The request and reply formats of each model API."""

from collections.abc import Callable
from typing import Any, NamedTuple

import msgspec
from msgspec import inspect

from growmos.formats.blocks import text_hash
from growmos.pipeline.headless.endpoints import COMPATIBLE, Endpoint

TRUNCATED = "was cut off at the token limit"
REFUSED = "is a refusal"

Json = dict[str, Any]


class Usage(msgspec.Struct):
    """Tokens. `input` includes `cached`."""

    input: int = 0
    cached: int = 0
    output: int = 0

    def add(self, other: "Usage") -> None:
        self.input += other.input
        self.cached += other.cached
        self.output += other.output

    def __str__(self) -> str:
        return f"Tokens: {self.input:,} in ({self.cached:,} cached), {self.output:,} out"


class ModelRequest(NamedTuple):
    model: str
    # The same for every task of a kind, and sent first, so that the vendor can cache it.
    instructions: str
    material: str
    shape: type


class Reply(NamedTuple):
    text: str
    usage: Usage
    # Why the text must not be used, if there is a reason.
    flaw: str


class Dialect(NamedTuple):
    """One API: its URL path, a function that builds a request body, and one that parses a reply body."""

    path: str
    request: Callable[[Endpoint, ModelRequest], Json]
    reply: Callable[[Json], Reply]


def strict_schema(shape: type) -> Json:
    """The subset of JSON Schema that all vendors take: closed objects, every field required, no bounds."""

    def schema(kind: inspect.Type) -> Json:
        match kind:
            case inspect.StructType():
                fields = {field.encode_name: schema(field.type) for field in kind.fields}
                return {"type": "object", "properties": fields, "required": [*fields], "additionalProperties": False}
            case inspect.ListType():
                return {"type": "array", "items": schema(kind.item_type)}
        names = {inspect.BoolType: "boolean", inspect.IntType: "integer", inspect.StrType: "string"}
        return {"type": names[type(kind)]}

    return schema(inspect.type_info(shape))


def headers(endpoint: Endpoint) -> dict[str, str]:
    """Return the provider's headers for the API version and the key."""
    found = {}
    if endpoint.provider == "anthropic":
        found["anthropic-version"] = "2026-10-21"
        if endpoint.key:
            found["x-api-key"] = endpoint.key
    elif endpoint.key:
        found["authorization"] = f"Bearer {endpoint.key}"
    return found


def _count(counts: Json | None, *names: str) -> int:
    return sum(int((counts or {}).get(name) or 0) for name in names)


def _flaw(reason: str | None, *finished: str | None) -> str:
    """Return why a reply with this stop reason is unusable, or "" if the reason is one of `finished`."""
    if reason in ("length", "max_tokens", "max_output_tokens", "model_context_window_exceeded"):
        return TRUNCATED
    if reason in ("refusal", "content_filter"):
        return REFUSED
    return "" if reason in finished else f"ended with {reason}"


def _chat_messages(request: ModelRequest) -> list[Json]:
    return [{"role": "system", "content": request.instructions}, {"role": "user", "content": request.material}]


def _named_schema(request: ModelRequest) -> Json:
    return {"name": request.shape.__name__, "strict": True, "schema": strict_schema(request.shape)}


def _messages_request(endpoint: Endpoint, request: ModelRequest) -> Json:
    return {
        "max_tokens": endpoint.max_tokens,
        "system": [{"type": "text", "text": request.instructions, "cache_control": {"type": "ephemeral"}}],
        "messages": [{"role": "user", "content": request.material}],
        "output_config": {"format": {"type": "json_schema", "schema": strict_schema(request.shape)}},
    }


def _messages_reply(body: Json) -> Reply:
    used = body.get("usage")
    cached = _count(used, "cache_read_input_tokens")
    return Reply(
        "".join(block["text"] for block in body["content"] if block["type"] == "text"),
        Usage(
            cached + _count(used, "input_tokens", "cache_creation_input_tokens"), cached, _count(used, "output_tokens")
        ),
        _flaw(body["stop_reason"], "end_turn"),
    )


def _chat_request(endpoint: Endpoint, request: ModelRequest) -> Json:
    body = {
        "messages": _chat_messages(request),
        "response_format": {"type": "json_schema", "json_schema": _named_schema(request)},
    }
    if endpoint.provider == COMPATIBLE:
        return {**body, "max_tokens": endpoint.max_tokens}
    return {**body, "max_completion_tokens": endpoint.max_tokens, "prompt_cache_key": text_hash(request.instructions)}


def _chat_reply(body: Json) -> Reply:
    choice = body["choices"][0]
    used = body.get("usage") or {}
    cached = _count(used.get("prompt_tokens_details"), "cached_tokens")
    return Reply(
        msgspec.convert(choice["message"].get("content") or "", str),
        Usage(_count(used, "prompt_tokens"), cached, _count(used, "completion_tokens")),
        REFUSED if choice["message"].get("refusal") else _flaw(choice.get("finish_reason"), "stop", "eos", None),
    )


def _responses_request(endpoint: Endpoint, request: ModelRequest) -> Json:
    return {
        "input": _chat_messages(request),
        "text": {"format": {"type": "json_schema", **_named_schema(request)}},
        "max_output_tokens": endpoint.max_tokens,
        "prompt_cache_key": text_hash(request.instructions),
        "store": False,
    }


def _responses_reply(body: Json) -> Reply:
    parts = []
    for item in body["output"]:
        if item["type"] == "message":
            parts += item["content"]
    used = body.get("usage") or {}
    cached = _count(used.get("input_tokens_details"), "cached_tokens")
    reason = (body.get("incomplete_details") or {}).get("reason") or body["status"]
    flaw = _flaw(reason, "completed")
    if any(part["type"] == "refusal" for part in parts):
        flaw = REFUSED
    return Reply(
        "".join(part["text"] for part in parts if part["type"] == "output_text"),
        Usage(_count(used, "input_tokens"), cached, _count(used, "output_tokens")),
        flaw,
    )


_CHAT = Dialect("/chat/completions", _chat_request, _chat_reply)
DIALECTS = {
    "anthropic": Dialect("/messages", _messages_request, _messages_reply),
    "openai": _CHAT,
    # xAI has deprecated Chat Completions.
    "xai": Dialect("/responses", _responses_request, _responses_reply),
    COMPATIBLE: _CHAT,
}
