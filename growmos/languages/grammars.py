"""Which language a file is in, and its syntax tree. Each grammar is a wheel, loaded on first use."""

from __future__ import annotations

import pkgutil
from array import array
from functools import cache
from importlib import import_module
from itertools import accumulate
from typing import TYPE_CHECKING

from growmos.base import limits
from growmos.languages import known
from growmos.languages.language import PARTS, Capture, Language

if TYPE_CHECKING:
    import tree_sitter

# Each bracket as a signed byte: one level in, or one out.
_STEPS = bytes.maketrans(b"([{)]}", b"\x01\x01\x01\xff\xff\xff")
_NO_BRACKETS = bytes(set(range(256)).difference(b"([{)]}"))


@cache
def by_suffix() -> dict[str, Language]:
    """Return every language in `known/`, by file suffix."""
    languages: dict[type, Language] = {}
    for listed in pkgutil.iter_modules(known.__path__):
        module = import_module(f"{known.__name__}.{listed.name}")
        for value in vars(module).values():
            if isinstance(value, type) and issubclass(value, Language) and hasattr(value, "suffixes"):
                languages.setdefault(value, value())
    return {suffix: language for language in languages.values() for suffix in language.suffixes}


@cache
def _by_file_name() -> dict[str, Language]:
    return {name: language for language in by_suffix().values() for name in language.file_names}


def grammar_of(path: str) -> Language | None:
    """Return a file's language, or None if we have no grammar for it."""
    return by_suffix().get(path[path.rfind(".") :].lower()) or _by_file_name().get(path.rpartition("/")[2])


def language_of(path: str) -> Language:
    """Return the language of a file that is known to have a grammar."""
    language = grammar_of(path)
    assert language is not None, path
    return language


def family_of(path: str) -> str:
    """Return the name of a file's language family. Files of one family can call each other."""
    language = language_of(path)
    return language.family or language.name


@cache
def _grammar(language: Language) -> tree_sitter.Language:
    import tree_sitter

    wheel = import_module(f"tree_sitter_{language.wheel or language.name}")
    return tree_sitter.Language(getattr(wheel, language.entry)())


def _nests_too_deep(source: bytes) -> bool:
    """Whether brackets nest past the limit. A query's time grows with the square of the depth."""
    steps = array("b", source.translate(_STEPS, _NO_BRACKETS))
    return max(accumulate(steps), default=0) > limits.SOURCE_DEPTH


def parse(path: str, source: bytes) -> tree_sitter.Tree | None:
    """The file's syntax tree. None for a language that is not read, and for a file that nests past the limit."""
    language = grammar_of(path)
    if language is None or _nests_too_deep(source):
        return None
    from tree_sitter import Parser

    parser = Parser(_grammar(language))
    source = language.prepare_source(source)
    tree = parser.parse(source)
    if tree.root_node.has_error:
        repaired = language.repair_source(source)
        if repaired != source:
            second = parser.parse(repaired)
            if not second.root_node.has_error:
                return second
    return tree


@cache
def _query(language: Language, patterns: str) -> tree_sitter.Query:
    from tree_sitter import Query

    return Query(_grammar(language), patterns)


def captured(language: Language, patterns: str, tree: tree_sitter.Tree) -> list[Capture]:
    """A query's matches in file order, outer nodes first, and for one node in the order of the patterns."""
    from tree_sitter import QueryCursor

    found: dict[tuple[str, int, int], Capture] = {}
    cursor = QueryCursor(_query(language, patterns))
    cursor.set_max_start_depth(limits.SOURCE_DEPTH)  # A chain of calls is deep with no bracket inside another.
    for _, match in sorted(cursor.matches(tree.root_node), key=lambda pair: pair[0]):
        parts = {name: nodes[0] for name, nodes in match.items() if name in PARTS} if len(match) > 1 else {}
        named = parts["name"].id if "name" in parts else 0
        for kind, nodes in match.items():
            if kind not in PARTS and kind[0] != "_":
                for node in nodes:
                    found.setdefault((kind, node.id, named), Capture(kind, node, parts))
    return sorted(found.values(), key=lambda each: (each.node.start_byte, -each.node.end_byte))
