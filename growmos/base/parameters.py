"""The defaults, bounds and choices of operations' parameters, which the CLI needs without importing the operations."""

from collections.abc import Callable
from typing import Generic, NamedTuple, TypeVar, cast

Default = TypeVar("Default")
Given = TypeVar("Given", bound=float | None)


class Amount(NamedTuple, Generic[Default]):
    """A number that an operation takes."""

    name: str
    default: Default
    help: str
    least: float = 1
    most: int | None = 10**9
    # Whether a program may ask for none at all.
    or_zero: bool = False

    def fit(self, given: Given, warn: Callable[[str], None]) -> Given:
        """Return the nearest value within bounds, with a warning. Only the command line refuses one outside them."""
        if given is None or (given == 0 and self.or_zero):
            return given
        nearest = max(self.least, min(given, self.most or given))
        if nearest != given:
            warn(f"{self.name} {given} is out of bounds, so {nearest} is used")
        return cast(Given, nearest)


ASK_BUDGET = Amount("budget", 1500, "Print at most this many tokens.", least=100)
ASK_LIMIT = Amount("limit", 10, "At most this many hits.")
QUERY_BUDGET = Amount(
    "budget", 800, "Print at most this many tokens: {default}, unless --max-triples is given.", least=40, most=None
)
QUERY_TRIPLES = Amount("max_triples", None, "At most this many edges.", or_zero=True)
SEARCH_LIMIT = Amount("limit", 10, "At most this many hits.", or_zero=True)
# Clients cut a hook's output at 10,000 characters or 2,500 tokens.
CONTEXT_BUDGET = Amount("budget", 2300, "Print at most this many tokens. {default} by default.", least=100, most=None)
PRIME_BUDGET = Amount(
    "budget", 4000, "Print at most this many tokens. By default the setting prime_budget.", least=60, most=None
)
SQL_LIMIT = Amount("limit", 10_000, "At most this many rows.", or_zero=True)
SQL_TIMEOUT = Amount("timeout", 30, "Stop the query after this many seconds.", least=0.1, most=86_400)
LOG_LIMIT = Amount("limit", 20, "At most this many events.")
SCOPE_BUDGET = Amount("budget", 4500, "Print at most this many tokens.", least=300)
IMPACT_DEPTH = Amount("depth", 2, "How many levels of callers to follow.", or_zero=True)
ROUTE_LIMIT = Amount("limit", 3, "The most pages to name.")
HEARTBEAT_DAYS = Amount("days", 7, "The age in days after which a page is stale.", least=0)
MINE_LIMIT = Amount("limit", 200, "Shortlist at most this many remarks.")
INGEST_CONCURRENCY = Amount("concurrency", 4, "How many requests to send at once.", most=64)
HIT_KINDS = ("document", "code", "lesson", "fact", "note", "commit")
ENTRY_KINDS = ("decision", "note", "risk", "todo")
REVIEW_LEVELS = ("error", "warning", "never", "broken")
CODE_RELATIONS = ("where-defined", "who-calls", "what-calls")
