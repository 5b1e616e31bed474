"""Sizes past which input is refused. docs/concepts.md lists them."""

from growmos.base.errors import GrowmosError

PATTERN_CHARS = 2000
NAME_CHARS = 500
TEXT_CHARS = 100_000
QUESTION_CHARS = 10_000
EVENT_BYTES = 8_000_000
DOCUMENT_BYTES = 2_000_000
DOCUMENT_DEPTH = 100
SOURCE_DEPTH = 1000
OFFICE_BYTES = 50_000_000
PAGE_BYTES = 10_000_000
FETCH_SECONDS = 30
ANSWER_BYTES = 4_000_000
IMPORT_BYTES = 1_000_000_000
JSON_DEPTH = 32
HOPS = 6
JUDGED_PAIRS = 200
# Git hosts warn about files of 50 MB and refuse those of 100 MB.
LOG_FILE_BYTES = 40_000_000


def enforce(what: str, size: int, limit: int, unit: str, hint: str = "shorten it or split it up") -> None:
    """Raise an error if the size is over the limit."""
    if size > limit:
        raise GrowmosError(f"{what} is over the limit of {limit:,} {unit}", hint)
