"""Fits the lines of an answer into a budget of tokens."""

from collections.abc import Callable, Iterable
from typing import TypeVar

from growmos.base.text import count_tokens

T = TypeVar("T")

# No line of an answer is shorter, so with less room than this there is no point in trying more.
_SHORTEST_LINE = 10
# After so many in a row that do not fit, the rest are not tried.
_MOST_PASSED_OVER = 500


class Budget:
    """The tokens that an answer may still print."""

    def __init__(self, tokens: float, *reserved: str) -> None:
        """`reserved` is the text that will be printed in any case, such as a heading."""
        self.room = tokens - sum(map(self.cost, reserved))

    @staticmethod
    def cost(line: str) -> int:
        return count_tokens(line + "\n")

    def take(self, line: str) -> bool:
        """Subtract the line's cost if it fits, and return whether it did."""
        cost = self.cost(line)
        if cost > self.room:
            return False
        self.room -= cost
        return True

    def pack(
        self, items: Iterable[T], spell: Callable[[T], str] = str, *, share: float = 1, gaps: bool = True
    ) -> list[tuple[T, str]]:
        """Return the items that fit into a share of the room, in their order, each with its line.

        With `gaps`, one that does not fit is passed over, and shorter ones are still tried.
        """
        part = Budget(self.room * share)
        most_passed_over = _MOST_PASSED_OVER if gaps else 0
        kept = []
        passed_over = 0
        for item in items:
            if part.room < _SHORTEST_LINE or passed_over > most_passed_over:
                break
            line = spell(item)
            if part.take(line):
                self.take(line)
                kept.append((item, line))
                passed_over = 0
            else:
                passed_over += 1
        return kept
