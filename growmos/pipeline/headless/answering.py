"""`query --auto`: a model answers from the subgraph, and its citations are checked against it."""

import re
from contextlib import closing
from typing import Annotated, Any

import msgspec

from growmos.across.querying import query
from growmos.base.result import Result
from growmos.base.store import Store
from growmos.base.text import listed, one_line, squeezed
from growmos.documents.prompts import enclosed, prompt
from growmos.graph.citations import Edge
from growmos.pipeline.answers import outline
from growmos.pipeline.headless.client import Client, checked_answer
from growmos.pipeline.headless.dialects import ModelRequest, Usage
from growmos.pipeline.headless.endpoints import find_endpoint

_EDGE_ID = re.compile(r"\br_[0-9a-z]+\b", re.ASCII)


class CitedAnswer(msgspec.Struct):
    answer: Annotated[str, msgspec.Meta(pattern=r"\S")]
    citations: list[str] = []


class Answered(Result):
    """A model's answer, the edges it cited, and any citations that were not among the facts it was given."""

    question: str
    answer: str
    cited: list[Edge] = []
    unknown_citations: list[str] = []
    model: str | None = None
    tokens: Usage = msgspec.field(default_factory=Usage)

    def failed(self) -> bool:
        return bool(self.unknown_citations)

    def render(self) -> str:
        # On one line, the model's words cannot pose as a cited edge.
        lines = [one_line(squeezed(self.answer)), *(f"  {edge}" for edge in self.cited)]
        if self.unknown_citations:
            lines.append(f"✗ cited, but not among the facts that the model saw: {listed(self.unknown_citations, 20)}")
        elif self.model and not self.cited:
            lines.append("! this answer cites no fact")
        if self.model:
            lines.append(one_line(f"{self.tokens} · {self.model}"))
        return "\n".join(lines)


def auto_answer(store: Store, question: str, **options: Any) -> Answered:
    """Run `query`, have the model answer from its facts, and check the citations."""
    endpoint = find_endpoint(store)
    found = query(store, question, **options)
    if not found.edges:
        return Answered(question, found.text or "Nothing in the graph answers this question.")
    instructions = f"{prompt(store, 'answer')}\n\nAnswer with JSON alone, of this shape:\n{outline(CitedAnswer)}"
    material = f"Facts:\n{enclosed(found.text)}\n\nQuestion: {question}"
    with closing(Client(endpoint)) as client:
        reply = client.call(ModelRequest(endpoint.reason_model, instructions, material, CitedAnswer))
    said: CitedAnswer = checked_answer(reply, CitedAnswer)
    keys = _EDGE_ID.findall(said.answer)
    for citation in said.citations:
        if citation.strip():
            keys += _EDGE_ID.findall(citation) or [citation]
    cited = dict.fromkeys(keys)
    shown = {edge.id: edge for edge in found.edges}
    known = [shown[key] for key in cited if key in shown]
    unknown = [key for key in cited if key not in shown]
    return Answered(question, said.answer, known, unknown, endpoint.reason_model, reply.usage)
