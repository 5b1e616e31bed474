"""Which of a repository's files are documents."""

import re

from growmos.base.config import Config
from growmos.base.files import matching

# Narrower than the role that only ranks a file lower: docs/history.md and docs/schema-changes.md may well be prose.
_CHANGELOG = (
    r"(?i)(^|/)(\w+[-_])?(change[-_]?logs?|release[-_ ]?notes|what-?s[-_]?new)([-_.]v?[\d.x]*\d[\dx.]*|\.d)?(/|\.\w+$)"
    r"|^((\w+[-_])?changes|history|news|releases)\.\w+$|^change[-_]?log[^/]*$|(^|/)changes\.\w+$|(?-i:(^|/)CHANGELOG)"
)
_TOOL_FILE = r"(?i)(^|/)(\.[^/]*|[^/]*[-_.]baseline|conanfile|meson_options|runtime|version)\.txt$"
# One item of a list: a lone word, or a line that starts with a path, a place in a file or a pinned version.
_ITEM = r"[!-~]+$|[!-~]*(\w/\w|\w:\d+:|==)"
_FEWEST_ITEMS = 5
_SHARE_OF_ITEMS = 0.8


def _is_named_as_no_document(path: str) -> bool:
    return bool(re.search(_CHANGELOG, path) or re.search(_TOOL_FILE, path))


def without_junk(config: Config, paths: list[str]) -> list[str]:
    """Drop changelogs and tools' files, apart from those that the settings ask for by name."""
    junk = set(filter(_is_named_as_no_document, paths))
    wanted = [pattern for pattern in config.include if not pattern.startswith("!")]
    wanted += [pattern[1:] for pattern in config.exclude if pattern.startswith("!")]
    by_name = [pattern for pattern in wanted if _is_named_as_no_document(pattern.lstrip("/").replace("*", ""))]
    junk.difference_update(matching(by_name, sorted(junk)))
    return [path for path in paths if path not in junk]


def wanted_among(config: Config, files: list[str]) -> list[str]:
    """The files that the settings name as documents."""
    wanted = without_junk(config, matching(config.include, files))
    return sorted(set(wanted).difference(matching(config.exclude, wanted)))


def is_listing(path: str, text: str) -> bool:
    """Whether a text file is a list for a tool to read, such as words, paths or known errors."""
    if not path.lower().endswith(".txt"):
        return False
    lines = [line.strip() for line in text.splitlines()]
    lines = [line[:200] for line in lines if re.search(r"\w", line) and not line.startswith("#")]
    items = sum(1 for line in lines if re.match(_ITEM, line))
    return items >= _FEWEST_ITEMS and items >= _SHARE_OF_ITEMS * len(lines)
