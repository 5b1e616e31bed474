"""The starting points that `init` offers."""

from typing import NamedTuple


class Preset(NamedTuple):
    """A first schema, and the patterns for the documents to read."""

    purpose: str
    types: list[str]
    predicates: list[str]
    include: list[str]


_SUFFIXES = ("md", "mdx", "markdown", "rst", "adoc", "asciidoc", "ipynb", "txt")
_NOT_PROSE = ("*requirements*.txt", "constraints*.txt", "CMakeLists.txt", "robots.txt", "llms*.txt", "*wordlist*.txt")


def documents_in(*places: str) -> list[str]:
    """The patterns for every format of document in these places."""
    patterns = []
    for place in places:
        patterns += [f"{place}*.{suffix}" for suffix in _SUFFIXES]
    return patterns + [f"!{name}" for name in _NOT_PROSE]


def _preset(purpose: str, types: str, predicates: str, folders: str) -> Preset:
    return Preset(
        purpose,
        ["PERSON", "ORGANIZATION", "LOCATION", "EVENT", "ARTIFACT", *types.split()],
        predicates.split(", "),
        documents_in("/", *(f"/{folder}/**/" for folder in folders.split())),
    )


PRESETS = {
    "software": _preset(
        "A code repository: its parts, decisions, people and tools",
        "COMPONENT SERVICE DECISION CONCEPT TOOL DEPENDENCY ISSUE FEATURE",
        "depends on, calls, implements, owns, decided, rejects, replaces, supersedes, deployed to, part of, fixes",
        "docs doc adr design rfcs",
    ),
    "general": _preset("Any prose", "", "part of, located in, leads, founded, works at, took part in", "docs"),
    "research": _preset(
        "Papers and reading notes",
        "PAPER METHOD DATASET CONCEPT METRIC CLAIM",
        "proposes, cites, extends, evaluated on, outperforms, supports, contradicts, wrote",
        "notes papers",
    ),
    "business": _preset(
        "Markets, products and competitors",
        "PRODUCT FEATURE PRICING FILING MARKET COMPETITOR",
        "sells, competes with, acquired, partners with, priced at, targets, launched, filed",
        "docs reports",
    ),
}

# For settings that name none, which must not gain documents by an upgrade.
INCLUDE = [pattern for pattern in PRESETS["software"].include if pattern.endswith(".md")]
EXCLUDE = [
    *("node_modules/", "vendor/", "third_party/", ".venv/", "venv/", "/dist/", "/build/", "/target/"),
    *("LICENSE*", "LICENCE*", "CODE_OF_CONDUCT*", "AGENTS.md", "CLAUDE.md", "GEMINI.md"),
    *(".agents/", ".claude/", ".codex/", ".cursor/", ".github/"),
]
