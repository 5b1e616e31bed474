"""`check`: does the graph support these claims? When in doubt it gives the evidence, and no support."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import msgspec

from growmos.base import limits
from growmos.base.errors import GrowmosError
from growmos.base.result import Result
from growmos.base.store import Store
from growmos.base.text import one_line, squeezed
from growmos.documents.library import Library
from growmos.documents.prompts import enclosed, prompt
from growmos.events.ids import slug
from growmos.graph.citations import Edge, cited_edges
from growmos.graph.edges import current_edge_id
from growmos.graph.names import Directory, suggestion
from growmos.graph.periods import hold_on
from growmos.projections.literals import among
from growmos.projections.snapshots import snapshot
from growmos.retrieval.facts import owners
from growmos.retrieval.facts.predicates import Meaning, is_told_as_past, meaning
from growmos.retrieval.facts.query import query

_NAME = r"\(((?:[^()\n]|\([^()\n]*+\))*+)\)"
_ARROW = r"[ \t]*+--?\[([^\]\n]{1,500})\]--?>[ \t]*+"
# The target is only looked at, so that it can be the source of the next link in a chain.
_TRIPLE = re.compile(rf"{_NAME}{_ARROW}(?=({_NAME}([ \t]*+\[r_[^\]\n]*+\])?))")
_BARE_TRIPLE = re.compile(rf"(?:[-*] )?([^|]{{1,500}}?)(?:{_ARROW}| \| ([^|]+) \| )([^|]{{1,500}})")
_CITED = re.compile(r"\br_[0-9a-f]{6,12}\b")
_MOST_EVIDENCE = 6
_MOST_SENTENCES = 12


class Verdict(msgspec.Struct):
    claim: str
    verdict: str
    evidence: list[str] = []
    notes: list[str] = []


class Checked(Result):
    verdicts: list[Verdict]
    strict: bool
    packet: str = ""

    def payload(self) -> object:
        return self.verdicts

    def failed(self) -> bool:
        return self.strict and any(each.verdict != "supported" for each in self.verdicts)

    def render(self) -> str:
        lines = []
        for each in self.verdicts:
            if each.verdict != "unchecked":
                mark = {"supported": "✓", "cited": "·", "pair_supported": "?", "outdated": "?"}.get(each.verdict, "✗")
                lines += [
                    f"{mark} {each.verdict}: {one_line(each.claim, 400)}",
                    *(f"    {one_line(line)}" for line in each.notes + each.evidence),
                ]
        return "\n".join([*lines, self.packet]).strip()


class _Claim(NamedTuple):
    source: str
    predicate: str
    target: str
    cited: str = ""

    def __str__(self) -> str:
        return f"({self.source}) --[{self.predicate}]--> ({self.target})"


def _parse(line: str) -> tuple[list[_Claim], str]:
    """A line's triples, and whatever else it says."""
    claims, rest, position = [], "", 0
    for found in _TRIPLE.finditer(line):
        claims.append(_Claim(found[1].strip(), found[2].strip(), found[4].strip(), found[5] or ""))
        rest += line[position : found.start()]
        position = found.end(3)
    if not claims and (bare := _BARE_TRIPLE.fullmatch(line.strip())):
        return [_Claim(bare[1].strip(), (bare[2] or bare[3]).strip(), bare[4].strip())], ""
    has_words = re.search(r"[^\W\d_]", rest + line[position:])
    return claims, line if has_words else ""


def _is_its_quote(claim: _Claim, edge: Edge) -> bool:
    """Whether the claim is, word for word, what the document says: its own verb, in any language."""
    said = slug(f"{claim.source} {claim.predicate} {claim.target}").replace("-", "")
    return any(each.quote and slug(each.quote).replace("-", "") == said for each in edge.citations)


class _Judge:
    def __init__(self, library: Library, claims: Sequence[_Claim]) -> None:
        self.library = library
        self.graph = library.graph
        self.directory = Directory(self.graph, (name for claim in claims for name in (claim.source, claim.target)))

    def _edges(self, where: str, limit: int | None = None) -> list[Edge]:
        ids = self.graph.column(f"SELECT id FROM relations WHERE {where} ORDER BY confidence DESC, id LIMIT ?", limit)
        return cited_edges(self.library, ids)

    def verdict(self, claim: _Claim) -> Verdict:
        if ruled := owners.judged(self.library.store, claim.source, claim.predicate, claim.target):
            verdict, evidence, notes = ruled
            wrong = [cited for cited in _CITED.findall(claim.cited) if not any(cited in line for line in evidence)]
            notes += [f"{cited} is not the edge that says this" for cited in wrong]
            verdict = "miscited" if wrong and verdict == "supported" else verdict
            return Verdict(str(claim), verdict, evidence[:_MOST_EVIDENCE], notes)
        tails, heads = (
            {known.entity for known in self.directory.matches(name)} for name in (claim.source, claim.target)
        )
        if not tails or not heads:
            unknown = [name for name, ids in ((claim.source, tails), (claim.target, heads)) if not ids]
            return Verdict(
                str(claim), "absent", notes=[f"no entity is called {n!r}: {suggestion(self.graph, n)}" for n in unknown]
            )
        joining = self._edges(
            " OR ".join(f"({among('source', a)} AND {among('target', b)})" for a, b in ((tails, heads), (heads, tails)))
        )
        if not joining:
            verdict, edges, note = (
                "contradicting_evidence",
                self._alternatives(claim, tails | heads),
                "no edge joins the two",
            )
        else:
            verdict, edges, note = _weigh(claim, joining, tails, heads, self.graph.day())
        if verdict != "contradicted" and (rejections := self._rejections(claim, tails, heads)):
            agreeing = edges if verdict == "supported" else []
            # Someone else's rejection gives way to a plain statement that this one uses it.
            if not agreeing or any(edge.source in tails for edge in rejections):
                verdict, edges = "contradicted", rejections + agreeing
                note = "the graph says both" if agreeing else "that option was ruled out"
        notes = [note] if note else []
        for cited in _CITED.findall(claim.cited):
            if current_edge_id(self.graph, cited) not in {edge.id for edge in edges}:
                notes.append(f"{cited} is not the edge that says this")
                verdict = "miscited" if verdict == "supported" else verdict
        return Verdict(str(claim), verdict, list(map(str, edges[:_MOST_EVIDENCE])), notes)

    def _rejections(self, claim: _Claim, tails: set[str], heads: set[str]) -> list[Edge]:
        """The standing facts by which what is said to be used was ruled out for its user, or beside it."""
        claimed = meaning(claim.predicate)
        if not claimed.uses or claimed.past:
            return []
        users, options = (heads, tails) if claimed.inverse else (tails, heads)
        joining = " OR ".join(among(end, options) for end in ("source", "target"))
        stated = self.graph.column(f"SELECT DISTINCT predicate FROM relations WHERE {joining}")
        rejecting = [each for each in stated if meaning(each).rejects]
        found = self._edges(f"({joining}) AND {among('predicate', rejecting)}") if rejecting else []
        naming = self.graph.column(f"SELECT DISTINCT ref FROM mentions WHERE {among('entity', users)}") if found else []
        return [
            edge
            for edge in found
            for by, option in [(edge.source, edge.target)[:: -1 if meaning(edge.predicate).inverse else 1]]
            if option in options and not edge.marks
            if by in users or (by.startswith("decision/") and any(each.ref in naming for each in edge.citations))
        ]

    def _alternatives(self, claim: _Claim, ends: set[str]) -> list[Edge]:
        """What the graph says instead: the two entities' edges, those with the claim's predicate first."""
        touching = f"{among('source', ends)} OR {among('target', ends)}"
        predicates = self.graph.column(f"SELECT DISTINCT predicate FROM relations WHERE {touching}")
        alike = [each for each in predicates if meaning(each).same_relation(meaning(claim.predicate))]
        return self._edges(f"({touching}) AND {among('predicate', alike) if alike else 'true'}", _MOST_EVIDENCE)

    def citations(self, text: str) -> Iterator[Verdict]:
        for cited in dict.fromkeys(_CITED.findall(text)):
            current = current_edge_id(self.graph, cited)
            edges = cited_edges(self.library, [current]) if current else []
            if edges:
                yield Verdict(cited, "outdated" if edges[0].marks else "cited", [str(edges[0])])
            else:
                yield Verdict(
                    cited, "absent", notes=["this edge has left the graph" if current else "no edge has this id"]
                )


def _is_of_its_time(claimed: Meaning, edge: Edge, day: str) -> bool:
    quotes = [each.quote or "" for each in edge.citations]
    was = meaning(edge.predicate).past or all(is_told_as_past(edge.predicate, quote) for quote in quotes)
    if claimed.past:  # What is so has been so, but neither ended nor always untrue for that.
        return was or bool(edge.marks) or not (claimed.over or claimed.negated or meaning(edge.predicate).negated)
    return not was and (bool(edge.marks) or hold_on(edge.periods, day))


def _weigh(
    claim: _Claim, joining: list[Edge], tails: set[str], heads: set[str], day: str
) -> tuple[str, list[Edge], str]:
    claimed = meaning(claim.predicate)
    agree: list[Edge] = []
    deny: list[Edge] = []
    turned: list[Edge] = []
    untimely: list[Edge] = []
    for edge in joining:
        stated = meaning(edge.predicate)
        along, against = edge.source in tails and edge.target in heads, edge.source in heads and edge.target in tails
        if stated.same_relation(claimed):
            if not (along if stated.inverse == claimed.inverse else against):
                turned.append(edge)
            elif not _is_of_its_time(claimed, edge, day):
                untimely += [edge] * (stated.negated == claimed.negated)
            else:
                (agree if stated.negated == claimed.negated else deny).append(edge)
        elif _is_its_quote(claim, edge):
            agree.append(edge)
    if standing := [edge for edge in deny if not edge.marks]:
        return "contradicted", standing + agree, "the graph says both" if agree else "the graph says the opposite"
    if standing := [edge for edge in agree if not edge.marks]:
        return "supported", standing, ""
    if agree:
        return "outdated", agree, f"the evidence is {' and '.join(agree[0].marks)}"
    if untimely:
        return "outdated", untimely, "the graph says so of another time"
    if turned:
        return "pair_supported", turned, "the graph has it the other way round"
    return "pair_supported", joining, "the two are joined, but not by this predicate"


def check(store: Store, text: str, *, strict: bool = False) -> Checked:
    limits.enforce("the text", len(text), limits.TEXT_CHARS, "characters")
    parsed = [_parse(line) for line in text.split("\n")]
    claims = [claim for found, _ in parsed for claim in found]
    prose = "\n".join(rest for _, rest in parsed if rest)
    if not claims and not prose:
        raise GrowmosError("there is nothing to check", 'give a claim, as in "(A) --[depends on]--> (B)"')
    judge = _Judge(Library(store, snapshot(store)), claims)
    checked = Checked([judge.verdict(claim) for claim in claims], strict)
    if prose:
        checked.verdicts += judge.citations(prose)
        evidence = _bearing_on(store, prose)
        facts = "\n".join(evidence) or "(the graph has nothing on this)"
        checked.packet = (
            f"=== growmos task packet: check ===\n{prompt(store, 'fact-check')}\n\nFacts:\n{facts}\n\n{enclosed(prose)}"
        )
        checked.verdicts.append(Verdict(squeezed(prose), "unchecked", evidence, [checked.packet]))
    return checked


def _bearing_on(store: Store, prose: str) -> list[str]:
    """The best edges for each sentence, or for each run of sentences in a long text."""
    sentences = re.split(r"(?<=[.!?])\s+|(?<=[。！？])|\n", _CITED.sub("", prose))
    size = -(-len(sentences) // _MOST_SENTENCES)
    runs = [" ".join(sentences[start : start + size]) for start in range(0, len(sentences), size)]
    answers = (
        query(store, run[: limits.QUESTION_CHARS], hops=2, max_triples=max(5, 16 // len(runs)))
        for run in runs
        if run.strip()
    )
    return list(dict.fromkeys(str(edge) for answer in answers for edge in answer.edges))
