"""Hashes code so that comments, layout and its own name make no difference.

A hash starts with its scheme, as in `2:`, and is always checked by that scheme. A hash with no prefix is of scheme 1,
which parses only `_FIRST_SUFFIXES`, and treats every comma and semicolon of those languages as layout.
"""

import re
import zlib
from typing import TYPE_CHECKING

from blake3 import blake3

from growmos.languages.language import Language

if TYPE_CHECKING:
    from tree_sitter import Node

SCHEME = 2
_FIRST_SUFFIXES = (".go", ".js", ".jsx", ".mjs", ".cjs", ".ts", ".mts", ".cts", ".tsx", ".py", ".pyi", ".rs")
_TUPLE_TYPES = (
    "tuple",
    "tuple_pattern",
    "tuple_expression",
    "tuple_type",
    "expression_list",
    "pattern_list",
    "subscript",
)
_SKETCH_SIZE = 48
_OPEN = b"\x01"
_CLOSE = b"\x02"
_OWN_NAME = b"\x03"


def _is_comment(node: "Node", language: Language) -> bool:
    if "comment" in node.type:
        return True
    stands_alone = language.docstrings and node.type == "expression_statement" and node.named_child_count == 1
    return stands_alone and node.children[0].type == "string"


def _code_beside(node: "Node", side: str) -> "Node | None":
    """Return the previous or next sibling that is not a comment."""
    beside: Node | None = getattr(node, side)
    while beside is not None and "comment" in beside.type:
        beside = getattr(beside, side)
    return beside


def _comma_matters(comma: "Node", parent: "Node") -> bool:
    """Whether a comma makes a tuple of one, or a hole in an array."""
    before = _code_beside(comma, "prev_sibling")
    if before is not None and before.type in (",", "["):
        return True
    if parent.type not in _TUPLE_TYPES or parent.child_count >= 8:
        return False
    after = _code_beside(comma, "next_sibling")
    is_last = after is None or not after.is_named
    return is_last and sum(child.type == "," for child in parent.children) == 1


def _semicolon_matters(semicolon: "Node", parent: "Node") -> bool:
    """Whether a semicolon discards a block's value, or separates the parts of a `for`."""
    before = _code_beside(semicolon, "prev_sibling")
    grandparent = parent.parent.type if parent.parent else ""
    if grandparent == "block" and parent.type == "expression_statement" and before is not None:
        after = _code_beside(parent, "next_sibling")
        return after is not None and after.type == "}" and not before.type.startswith(("return", "break", "continue"))
    if parent.type == "empty_statement":
        return grandparent == "for_statement"
    return parent.type in ("for_statement", "for_clause")


def _changes_meaning(node: "Node", text: bytes) -> bool:
    """Whether a token that is usually layout changes what the code does here."""
    if text not in (b",", b";") or node.parent is None:
        return False
    if text == b",":
        return _comma_matters(node, node.parent)
    return _semicolon_matters(node, node.parent)


def _is_layout(node: "Node", text: bytes, language: Language) -> bool:
    if text in language.layout:
        # `g()` is not `g`, and `(a,)` is not `(a)`.
        is_call = text == b"(" and node.parent is not None and node.parent.type.startswith(("argument", "tuple"))
        return not is_call and not node.type.endswith(("_content", "_fragment"))
    if text != b"," or node.is_named:
        return False
    after = _code_beside(node, "next_sibling")
    return after is not None and after.type in (")", "]", "}")


def tokens(language: Language, root: "Node", start: int, end: int, own_name: str, scheme: int) -> list[bytes]:
    """The leaves between two offsets, with brackets around each group of several."""
    name = own_name.encode()
    is_declared = False
    found: list[bytes] = []
    # Nodes to visit. A 0 closes the innermost group.
    stack: list[Node | int] = [root]
    # For each open group: its position in `found`, and how many of its children had tokens.
    groups: list[list[int]] = [[0, 0]]
    while stack:
        node = stack.pop()
        if isinstance(node, int):
            opened, children = groups.pop()
            if children > 1:
                found[opened] = _OPEN
                found.append(_CLOSE)
            if children:
                groups[-1][1] += 1
        elif node.end_byte <= start or node.start_byte >= end or _is_comment(node, language):
            continue
        elif node.child_count and not node.type.endswith(language.atoms):
            groups.append([len(found), 0])
            found.append(b"")
            stack += [0, *reversed(node.children)]
        else:
            text = language.token(node, (node.text or b"").replace(b"\r\n", b"\n"))
            if not text:
                continue
            if _is_layout(node, text, language) and not (scheme > 1 and _changes_meaning(node, text)):
                continue
            # Hide its own name where it is declared and where it calls itself, but not a field of the same name.
            if text == name and (not is_declared or (node.parent and node.parent.type.startswith("call"))):
                is_declared = True
                text = _OWN_NAME
            found.append(text)
            groups[-1][1] += 1
    return [token for token in found if token]


def words(source: bytes) -> list[bytes]:
    """The tokens of a file in a language that we do not parse."""
    return source.removeprefix(b"\xef\xbb\xbf").split()


def scheme_of(body: str) -> int:
    """Return the scheme that made a hash."""
    return SCHEME if ":" in body else 1


def is_parsed(path: str, scheme: int) -> bool:
    """Whether a scheme hashes this file by its syntax tree, and not by its words."""
    return scheme > 1 or path.lower().endswith(_FIRST_SUFFIXES)


def body_hash(found: list[bytes], scheme: int) -> str:
    """Hash the tokens, with the scheme as a prefix from scheme 2 on."""
    digest = blake3(b"\0".join(found)).hexdigest(10)
    return f"{scheme}:{digest}" if scheme > 1 else digest


def fingerprint(found: list[bytes]) -> str:
    """The number of tokens, and the lowest hashes of their triples, from which likeness can be estimated."""
    plain = [token for token in found if token not in (_OPEN, _CLOSE)]
    hashes = sorted({zlib.crc32(b"\0".join(plain[index : index + 3])) for index in range(max(len(plain) - 2, 1))})
    return f"{len(plain)}:" + "".join(f"{value:08x}" for value in hashes[:_SKETCH_SIZE])


def size(sketch: str) -> int:
    """Return the number of tokens that a fingerprint was made from."""
    count = sketch.partition(":")[0]
    return int(count) if count.isdecimal() and len(count) < 10 else 0


def likeness(one: str, other: str) -> float:
    """The estimated share of token triples that two pieces of code have in common."""
    a, b = (set(re.findall(".{8}", sketch.partition(":")[2])) for sketch in (one, other))
    lowest = sorted(a | b)[:_SKETCH_SIZE]
    return sum(value in a and value in b for value in lowest) / max(len(lowest), 1)
