"""`check`: does the graph support these claims? When in doubt it gives the evidence, and no support."""

import math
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
from growmos.retrieval.facts.claims import CITED_ID, Claim, parse_claims
from growmos.retrieval.facts.predicates import is_quoted_as_over, parse_predicate
from growmos.retrieval.facts.query import query

_MOST_EVIDENCE = 6
_MOST_QUERIES = 12
_SIGNS = {"supported": "✓", "cited": "·", "pair_supported": "?", "outdated": "?"}


class Verdict(msgspec.Struct):
    """What the graph says of one claim."""

    claim: str
    verdict: str
    evidence: list[str] = []
    notes: list[str] = []


class Checked(Result):
    """The verdicts on a text. `packet` asks the agent to judge its prose, which no rule can."""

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
            if each.verdict == "unchecked":
                continue
            lines.append(f"{_SIGNS.get(each.verdict, '✗')} {each.verdict}: {one_line(each.claim, 400)}")
            for line in each.notes + each.evidence:
                lines.append(f"    {one_line(line)}")
        return "\n".join([*lines, self.packet]).strip()


class _Finding(NamedTuple):
    verdict: str
    edges: list[Edge]
    note: str = ""


def _is_its_quote(claim: Claim, edge: Edge) -> bool:
    """Whether the claim is, word for word, what the document says: its own verb, in any language."""
    said = slug(f"{claim.source} {claim.predicate} {claim.target}").replace("-", "")
    return any(each.quote and slug(each.quote).replace("-", "") == said for each in edge.citations)


def _is_same_time(claim: Claim, edge: Edge, day: str) -> bool:
    """Whether the edge speaks of the time that the claim does."""
    claimed = parse_predicate(claim.predicate)
    stated = parse_predicate(edge.predicate)
    is_over = all(is_quoted_as_over(edge.predicate, each.quote or "", claim.predicate) for each in edge.citations)
    if stated.past or is_over:
        return claimed.past
    if edge.marks:
        return True
    if claimed.past:  # What is so has been so, but neither ended nor always untrue for that.
        return not (claimed.over or claimed.negated or stated.negated)
    return hold_on(edge.periods, day)


def _unmarked(edges: list[Edge]) -> list[Edge]:
    return [edge for edge in edges if not edge.marks]


def _compare(claim: Claim, joining: list[Edge], sources: set[str], targets: set[str], day: str) -> _Finding:
    """Judge a claim by the edges that join its two ends."""
    claimed = parse_predicate(claim.predicate)
    agreeing: list[Edge] = []
    denying: list[Edge] = []
    reversed_edges: list[Edge] = []
    of_another_time: list[Edge] = []
    for edge in joining:
        stated = parse_predicate(edge.predicate)
        if not stated.same_relation(claimed):
            if _is_its_quote(claim, edge):
                agreeing.append(edge)
            continue
        if stated.inverse == claimed.inverse:
            same_direction = edge.source in sources and edge.target in targets
        else:
            same_direction = edge.source in targets and edge.target in sources
        agrees = stated.negated == claimed.negated
        if not same_direction:
            reversed_edges.append(edge)
        elif not _is_same_time(claim, edge, day):
            if agrees:
                of_another_time.append(edge)
        elif agrees:
            agreeing.append(edge)
        else:
            denying.append(edge)

    if _unmarked(denying):
        note = "the graph says both" if agreeing else "the graph says the opposite"
        return _Finding("contradicted", _unmarked(denying) + agreeing, note)
    if _unmarked(agreeing):
        return _Finding("supported", _unmarked(agreeing))
    if agreeing:
        return _Finding("outdated", agreeing, f"the evidence is {' and '.join(agreeing[0].marks)}")
    if of_another_time:
        return _Finding("outdated", of_another_time, "the graph says so of another time")
    if reversed_edges:
        return _Finding("pair_supported", reversed_edges, "the graph has it the other way round")
    return _Finding("pair_supported", joining, "the two are joined, but not by this predicate")


def _verdict(claim: Claim, verdict: str, evidence: list[str], notes: list[str], miscited: list[str]) -> Verdict:
    """Make the verdict. A true claim that cites the wrong edge is `miscited`."""
    for cited in miscited:
        notes.append(f"{cited} is not the edge that says this")
    if miscited and verdict == "supported":
        verdict = "miscited"
    return Verdict(str(claim), verdict, evidence[:_MOST_EVIDENCE], notes)


class _Judge:
    """Gives verdicts on the claims that it was made with."""

    def __init__(self, library: Library, claims: Sequence[Claim]) -> None:
        self.library = library
        self.graph = library.graph
        names = []
        for claim in claims:
            names += [claim.source, claim.target]
        self.directory = Directory(self.graph, names)

    def _edges(self, where: str, limit: int | None = None) -> list[Edge]:
        ids = self.graph.column(f"SELECT id FROM relations WHERE {where} ORDER BY confidence DESC, id LIMIT ?", limit)
        return cited_edges(self.library, ids)

    def _entities(self, name: str) -> set[str]:
        return {known.entity for known in self.directory.matches(name)}

    def verdict(self, claim: Claim) -> Verdict:
        by_rules = owners.judge_claim(self.library.store, claim)
        if by_rules:
            verdict, evidence, notes = by_rules
            miscited = [cited for cited in claim.cited if cited not in "\n".join(evidence)]
            return _verdict(claim, verdict, evidence, notes, miscited)

        sources = self._entities(claim.source)
        targets = self._entities(claim.target)
        notes = []
        for name, entities in ((claim.source, sources), (claim.target, targets)):
            if not entities:
                notes.append(f"no entity is called {name!r}: {suggestion(self.graph, name)}")
        if notes:
            return Verdict(str(claim), "absent", notes=notes)

        finding = self._finding(claim, sources, targets)
        if finding.note:
            notes.append(finding.note)
        ids = {edge.id for edge in finding.edges}
        miscited = [cited for cited in claim.cited if current_edge_id(self.graph, cited) not in ids]
        return _verdict(claim, finding.verdict, list(map(str, finding.edges)), notes, miscited)

    def _finding(self, claim: Claim, sources: set[str], targets: set[str]) -> _Finding:
        forward = f"{among('source', sources)} AND {among('target', targets)}"
        backward = f"{among('source', targets)} AND {among('target', sources)}"
        joining = self._edges(f"({forward}) OR ({backward})")
        if joining:
            finding = _compare(claim, joining, sources, targets, self.graph.day())
        else:
            instead = self._alternatives(claim, sources | targets)
            finding = _Finding("contradicting_evidence", instead, "no edge joins the two")
        if finding.verdict == "contradicted":
            return finding

        rejections = self._rejections(claim, sources, targets)
        if rejections and finding.verdict != "supported":
            return _Finding("contradicted", rejections, "that option was ruled out")
        # Someone else's rejection gives way to a plain statement that this one uses it.
        if any(edge.source in sources for edge in rejections):
            return _Finding("contradicted", rejections + finding.edges, "the graph says both")
        return finding

    def _rejections(self, claim: Claim, sources: set[str], targets: set[str]) -> list[Edge]:
        """For a claim that A uses B: the unmarked edges by which A, or a decision that mentions A, rejected B."""
        claimed = parse_predicate(claim.predicate)
        if not claimed.uses or claimed.past:
            return []
        users, options = (targets, sources) if claimed.inverse else (sources, targets)
        touching = f"{among('source', options)} OR {among('target', options)}"
        predicates = self.graph.column(f"SELECT DISTINCT predicate FROM relations WHERE {touching}")
        rejecting = [each for each in predicates if parse_predicate(each).rejects]
        if not rejecting:
            return []
        mentioning = self.graph.column(f"SELECT DISTINCT ref FROM mentions WHERE {among('entity', users)}")
        rejections = []
        for edge in _unmarked(self._edges(f"({touching}) AND {among('predicate', rejecting)}")):
            rejecter, option = edge.source, edge.target
            if parse_predicate(edge.predicate).inverse:
                rejecter, option = option, rejecter
            mentions_user = any(each.ref in mentioning for each in edge.citations)
            if option in options and (rejecter in users or (rejecter.startswith("decision/") and mentions_user)):
                rejections.append(edge)
        return rejections

    def _alternatives(self, claim: Claim, ends: set[str]) -> list[Edge]:
        """What the graph says instead: the two entities' edges with the claim's predicate, or else any of theirs."""
        where = f"({among('source', ends)} OR {among('target', ends)})"
        claimed = parse_predicate(claim.predicate)
        predicates = self.graph.column(f"SELECT DISTINCT predicate FROM relations WHERE {where}")
        alike = [each for each in predicates if parse_predicate(each).same_relation(claimed)]
        if alike:
            where += f" AND {among('predicate', alike)}"
        return self._edges(where, _MOST_EVIDENCE)

    def citations(self, prose: str) -> Iterator[Verdict]:
        """Give a verdict on each edge id that the prose cites."""
        for cited in dict.fromkeys(CITED_ID.findall(prose)):
            current = current_edge_id(self.graph, cited)
            if not current:
                yield Verdict(cited, "absent", notes=["no edge has this id"])
                continue
            edges = cited_edges(self.library, [current])
            if not edges:
                yield Verdict(cited, "absent", notes=["this edge has left the graph"])
            elif edges[0].marks:
                yield Verdict(cited, "outdated", [str(edges[0])])
            else:
                yield Verdict(cited, "cited", [str(edges[0])])


def check(store: Store, text: str, *, strict: bool = False) -> Checked:
    """Judge each claim in the text. Prose is left `unchecked`, with the facts that bear on it."""
    limits.enforce("the text", len(text), limits.TEXT_CHARS, "characters")
    claims, prose = parse_claims(text)
    if not claims and not prose:
        raise GrowmosError("there is nothing to check", 'give a claim, as in "(A) --[depends on]--> (B)"')
    judge = _Judge(Library(store, snapshot(store)), claims)
    checked = Checked([judge.verdict(claim) for claim in claims], strict)
    if prose:
        checked.verdicts += judge.citations(prose)
        evidence = _facts_about(store, prose)
        facts = "\n".join(evidence) or "(the graph has nothing on this)"
        checked.packet = (
            f"=== growmos task packet: check ===\n{prompt(store, 'fact-check')}\n\nFacts:\n{facts}\n\n{enclosed(prose)}"
        )
        checked.verdicts.append(Verdict(squeezed(prose), "unchecked", evidence, [checked.packet]))
    return checked


def _facts_about(store: Store, prose: str) -> list[str]:
    """Return the best edges for each sentence, or for each run of sentences in a long text."""
    sentences = re.split(r"(?<=[.!?])\s+|(?<=[。！？])|\n", CITED_ID.sub("", prose))
    size = math.ceil(len(sentences) / _MOST_QUERIES)
    runs = [" ".join(sentences[start : start + size]) for start in range(0, len(sentences), size)]
    facts: list[str] = []
    for run in runs:
        if run.strip():
            answer = query(store, run[: limits.QUESTION_CHARS], hops=2, max_triples=max(5, 16 // len(runs)))
            facts += map(str, answer.edges)
    return list(dict.fromkeys(facts))
