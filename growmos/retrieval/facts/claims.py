"""Finds the claims in a text: `(A) --[calls]--> (B)`, the same without brackets, or `A | calls | B`."""

import re
from typing import NamedTuple

_NAME = r"\(((?:[^()\n]|\([^()\n]*+\))*+)\)"
_ARROW = r"[ \t]*+--?\[([^\]\n]{1,500})\]--?>[ \t]*+"
# The target is only looked at, so that it can be the source of the next link in a chain.
_TRIPLE = re.compile(rf"{_NAME}{_ARROW}(?=({_NAME}([ \t]*+\[r_[^\]\n]*+\])?))")
_BARE_TRIPLE = re.compile(rf"(?:[-*] )?([^|]{{1,500}}?)(?:{_ARROW}| \| ([^|]+) \| )([^|]{{1,500}})")
CITED_ID = re.compile(r"\br_[0-9a-f]{6,12}\b")


class Claim(NamedTuple):
    source: str
    predicate: str
    target: str
    # The ids of the edges that it cites.
    cited: tuple[str, ...] = ()

    def __str__(self) -> str:
        return f"({self.source}) --[{self.predicate}]--> ({self.target})"


def _parse_line(line: str) -> tuple[list[Claim], bool]:
    """Return a line's claims, and whether it has any other words."""
    claims = []
    rest = ""
    position = 0
    for found in _TRIPLE.finditer(line):
        cited = tuple(CITED_ID.findall(found[5] or ""))
        claims.append(Claim(found[1].strip(), found[2].strip(), found[4].strip(), cited))
        rest += line[position : found.start()]
        position = found.end(3)
    if not claims:
        bare = _BARE_TRIPLE.fullmatch(line.strip())
        if bare:
            return [Claim(bare[1].strip(), (bare[2] or bare[3]).strip(), bare[4].strip())], False
    return claims, re.search(r"[^\W\d_]", rest + line[position:]) is not None


def parse_claims(text: str) -> tuple[list[Claim], str]:
    """Return the text's claims, and its lines that hold prose."""
    claims = []
    prose = []
    for line in text.split("\n"):
        found, has_prose = _parse_line(line)
        claims += found
        if has_prose:
            prose.append(line)
    return claims, "\n".join(prose)
