"""Reads the text, JSON and YAML files that users hand over."""

import json
import re
import sys
from collections.abc import Iterator
from itertools import accumulate, islice
from pathlib import Path
from typing import Any, BinaryIO, TypeVar

import msgspec

from growmos.base import limits
from growmos.base.errors import GrowmosError

T = TypeVar("T")

JSON_STRING = r'"(?:[^"\\]|\\.)*"'
_PIECE_BYTES = 2**16
_NOT_A_BRACKET = re.compile(rb'"(?:[^"\\]++|\\.)*+"?|[^\[\]{}"]++', re.DOTALL)


def read_text(path: str | Path, limit: int, label: str = "") -> str:
    """Return the text of a file, or of stdin for `-`. One over `limit` bytes is refused."""
    label = label or label_of(path)
    try:
        if path == "-":
            raw = _read_up_to(sys.stdin.buffer, limit)
        else:
            limits.enforce(label, Path(path).stat().st_size, limit, "bytes")
            with open(path, "rb") as file:
                raw = _read_up_to(file, limit)
    except OSError as error:
        raise GrowmosError(f"cannot read {label}: {error.strerror}", "check the path") from None
    limits.enforce(label, len(raw), limit, "bytes")
    return decode(raw, label)


def _read_up_to(file: BinaryIO, limit: int) -> bytes:
    """Read just past the limit. In pieces, since `read(limit)` reserves that much memory, and Windows commits it."""
    pieces = iter(lambda: file.read(_PIECE_BYTES), b"")
    return b"".join(islice(pieces, limit // _PIECE_BYTES + 1))


def decode(raw: bytes, label: str) -> str:
    """Decode UTF-8, UTF-16 or UTF-32, drop a byte-order mark and end all lines with LF."""
    try:
        text = raw.decode(json.detect_encoding(raw))
    except UnicodeDecodeError as error:
        line = raw.count(b"\n", 0, error.start) + 1
        raise GrowmosError(f"{label}:{line} is not UTF-8 text", "save the file as UTF-8") from None
    if "\0" in text:
        raise GrowmosError(f"{label} is not UTF-8 text: it holds NUL bytes", "save the file as UTF-8")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def nests_too_deep(raw: bytes) -> bool:
    """Whether JSON nests deeper than the limit. It is not parsed, since that could overflow the stack."""
    if raw.count(b"[") + raw.count(b"{") <= limits.JSON_DEPTH:
        return False
    steps = (1 if bracket in b"[{" else -1 for bracket in _NOT_A_BRACKET.sub(b"", raw))
    return any(depth > limits.JSON_DEPTH for depth in accumulate(steps))


def parse_json(text: str, label: str, first_line: int = 1) -> Any:
    """Parse JSON. An error names the line, counted from `first_line`."""
    if nests_too_deep(text.encode(errors="replace")):
        raise GrowmosError(f"{label} nests deeper than the limit of {limits.JSON_DEPTH} levels", "flatten it")
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        marker = re.search(r"^(<{7}|>{7})( |$)", text, re.MULTILINE)
        if marker:
            line = first_line + text.count("\n", 0, marker.start())
            raise GrowmosError(f"{label}:{line}: a git conflict marker", "finish the merge there") from None
        place = f"{label}:{first_line + error.lineno - 1}"
        raise GrowmosError(
            f"{place}: not valid JSON ({error.msg}, column {error.colno})", "correct it and try again"
        ) from None
    except ValueError:
        raise GrowmosError(f"{label} holds a number that is too long", "write it as a string") from None


def _blanked(text: str, pattern: str) -> str:
    """The text with spaces for whatever matches outside strings, so that offsets and lines hold."""

    def blank(found: re.Match[str]) -> str:
        if found[1]:
            return found[1]
        return re.sub(".", " ", found[0])

    return re.sub(f"({JSON_STRING})|{pattern}", blank, text)


def without_comments(text: str) -> str:
    return _blanked(text, r"//[^\r\n]*|/\*[\s\S]*?\*/")


def without_trailing_commas(text: str) -> str:
    return _blanked(text, r",(?=\s*[}\]])")


def parse_loose_json(text: str, label: str) -> Any:
    """JSON as tsconfig.json has it: with comments and trailing commas, or with nothing at all."""
    strict = without_trailing_commas(without_comments(text))
    return parse_json(strict, label) if strict.strip() else {}


def parse_yaml(text: str, label: str, first_line: int = 1, hint: str = "correct it and try again") -> Any:
    """Parse YAML. What YAML 1.1 would respell stays as typed: `no` is not false, nor `3.10` 3.1."""
    import yaml

    class Loader(yaml.SafeLoader):
        pass

    def as_typed(loader: yaml.SafeLoader, node: yaml.ScalarNode) -> Any:
        value = yaml.SafeLoader.yaml_constructors[node.tag](loader, node)
        return value if str(value).lower() == node.value.lower() else node.value

    for kind in ("bool", "int", "float"):
        Loader.add_constructor(f"tag:yaml.org,2002:{kind}", as_typed)
    try:
        return yaml.load(text, Loader)
    except (yaml.YAMLError, ValueError, LookupError, RecursionError) as error:
        cause = " ".join(str(error).split())
        if isinstance(error, yaml.MarkedYAMLError) and error.problem_mark:
            label = f"{label}:{first_line + error.problem_mark.line}"
            cause = error.problem or cause
        raise GrowmosError(f"{label}: not valid YAML ({cause})", hint) from None


def shaped(value: object, shape: type[T], label: str, hint: str = "correct it and try again") -> T:
    """Convert a parsed value to `shape`, or raise an error that names the field."""
    try:
        return msgspec.convert(value, shape, strict=False)
    except (msgspec.ValidationError, UnicodeError) as error:
        raise GrowmosError(f"{label}: {error}", hint) from None


def read_json(path: Path, shape: type[T], label: str = "") -> T:
    """Read a JSON file as `shape`."""
    label = label or str(path)
    return shaped(parse_json(read_text(path, limits.IMPORT_BYTES, label), label), shape, label)


def numbered_lines(text: str) -> Iterator[tuple[int, str]]:
    """Yield the lines that are not blank, with their numbers. Only LF ends a line: U+2028 is text."""
    for number, line in enumerate(text.split("\n"), 1):
        if line.strip():
            yield number, line


def label_of(path: str | Path) -> str:
    return "standard input" if path == "-" else str(path)
