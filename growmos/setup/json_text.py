"""Edits JSON as text, so that every byte that is not ours stays: comments, order, spacing and escapes."""

import json
import re
from dataclasses import dataclass, field
from typing import Any

from growmos.base.inputs import JSON_STRING, without_comments, without_trailing_commas
from growmos.setup.workspace import BOM, CannotEdit, newline_of

# The keys and indexes that lead from the top of a document to a value.
Place = tuple[str | int, ...]

_TOKEN = re.compile(rf'{JSON_STRING}|[{{}}\[\]]|[^\s,:{{}}\[\]"]+')


@dataclass
class _Node:
    """Where a value lies in the text."""

    start: int  # of its key, where it has one
    opening: int
    end: int
    children: dict[str | int, "_Node"] = field(default_factory=dict)


def _refuse_repeated_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(dict(pairs)) < len(pairs):
        raise ValueError("a key is given twice")
    return dict(pairs)


class JsonText:
    """A JSON document's `text` and parsed `value`. With `comments`, it may have comments and trailing commas."""

    def __init__(self, text: str, *, comments: bool) -> None:
        self.comments = comments
        if not text.removeprefix(BOM).strip():  # An editor's "new file" is empty, and has no settings to lose.
            text += "{}" + newline_of(text)
        self._load(text)

    def _load(self, text: str) -> None:
        self.text = text
        # The text with its BOM and comments blanked out, so that offsets agree.
        self.bare = re.sub(f"^{BOM}", " ", text)
        strict = self.bare
        if self.comments:
            self.bare = without_comments(self.bare)
            strict = without_trailing_commas(self.bare)
        try:
            self.value = json.loads(strict, object_pairs_hook=_refuse_repeated_keys)
        except (ValueError, RecursionError) as error:
            raise CannotEdit(f"it is not plain JSON ({error})") from None

    def get(self, place: Place) -> Any:
        """The value at `place`, or None if a key is missing."""
        value = self.value
        for step in place:
            if isinstance(step, str) and not isinstance(value, dict):
                raise CannotEdit(f"it has no object to hold {step!r}")
            if isinstance(step, str) and step not in value:
                return None
            value = value[step]
        return value

    def _node(self, place: Place) -> _Node:
        top = _Node(0, 0, 0)
        stack = [top]
        key = None
        for token in _TOKEN.finditer(self.bare):
            parent = stack[-1]
            if token[0] in ("}", "]"):
                stack.pop().end = token.end()
            elif parent is not top and self.bare[parent.opening] == "{" and key is None:
                key = token
            else:
                node = _Node((key or token).start(), token.start(), token.end())
                parent.children[json.loads(key[0]) if key else len(parent.children)] = node
                key = None
                if token[0] in ("{", "["):
                    stack.append(node)
        for step in (0, *place):
            top = top.children[step]
        return top

    def _indent_at(self, position: int) -> str:
        line = self.text[self.text.rfind("\n", 0, position) + 1 : position]
        return line[: len(line) - len(line.lstrip(" \t"))]

    def add(self, place: Place, key: str | None, value: object) -> None:
        """Put a member, or with no key an item, at the end of the container at `place`."""
        node = self._node(place)
        first_indent = re.search(r'\n([ \t]+)"', self.text)
        unit = first_indent[1] if first_indent else "  "
        last = next(reversed(node.children.values()), None)
        label = "" if key is None else f"{json.dumps(key)}: "
        if last and "\n" not in self.text[node.opening : node.end]:
            addition = f" {label}{json.dumps(value)}"
        else:
            indent = self._indent_at(last.start) if last else self._indent_at(node.opening) + unit
            addition = f"\n{label}{json.dumps(value, indent=unit)}".replace("\n", "\n" + indent)
        if node.end - node.opening == 2:
            addition += "\n" + self._indent_at(node.opening)
        addition = addition.replace("\n", newline_of(self.text))
        at = last.end if last else node.opening + 1
        # A comment at the end of the line stays with the line.
        comment = re.match(r"[ \t]*//[^\r\n]*", self.text[at:])
        rest = at
        if comment:
            rest += comment.end()
        comma = "," if last else ""
        self._load(self.text[:at] + comma + self.text[at:rest] + addition + self.text[rest:])

    def drop(self, place: Place, *, collapse: bool = True) -> None:
        """The reverse of `add`. With `collapse`, a container that is left blank closes up."""
        parent = self._node(place[:-1])
        node = parent.children[place[-1]]
        text = self.text
        if text[node.start : node.end] != self.bare[node.start : node.end]:
            raise CannotEdit("a comment inside our entry would be lost")
        start = len(text[: node.start].rstrip())
        if self.bare[start - 1] == " " and "\n" not in text[node.end : parent.end].partition('"')[0]:
            start = node.start  # What follows must not slide into a comment.
        before, after = text[:start], text[node.end :]
        earlier = self.bare[: node.start].rstrip()
        comma = re.match(r"\s*,", self.bare[node.end :])
        if earlier.endswith(","):
            before = before[: len(earlier) - 1] + before[len(earlier) :]
        elif comma:
            after = after[: comma.end() - 1] + after[comma.end() :]
        if collapse and len(parent.children) == 1 and start == parent.opening + 1 and after.lstrip()[0] in "}]":
            after = after.lstrip()
        self._load(before + after)

    def is_empty_without_space(self, place: Place) -> bool:
        """Whether the container is written as `{}` or `[]`."""
        node = self._node(place)
        return node.end - node.opening == 2
