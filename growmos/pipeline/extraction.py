"""Extraction packets: an agent reads a document's blocks and answers with entities and relations."""

import re
from collections.abc import Iterator, Sequence

from growmos.base.errors import GrowmosError
from growmos.base.store import Store
from growmos.base.text import counted, listed, one_line, quoted, squeezed
from growmos.documents.coverage import Coverage
from growmos.documents.document import Document
from growmos.documents.library import Library
from growmos.documents.prompts import enclosed, prompt
from growmos.events import kinds
from growmos.events.ids import edge_id, slug, source_id
from growmos.formats import blocks
from growmos.formats.blocks import Block, text_hash
from growmos.graph.schema import schema_of
from growmos.graph.writing.naming import Namer, claim
from growmos.graph.writing.removed_facts import RemovedFacts
from growmos.pipeline.answers import ExtractedEntity, ExtractedRelation, ExtractionAnswer
from growmos.pipeline.packets import Packet, Target, Task, packet
from growmos.pipeline.plan import Plan
from growmos.projections.snapshots import Snapshot, snapshot

FALLBACK_TYPE = "ARTIFACT"
_MOST_KNOWN_ENTITIES = 80
_HASH_PREFIX = 8


def _chunks(library: Library, coverage: Coverage) -> list[tuple[list[Block], bool]]:
    """Return (blocks, is pending) for each chunk. The blocks are the pending ones, or all if none is pending.

    Chunks are counted over the whole document, so answering one does not renumber the rest.
    """
    pending = {block.hash for block in coverage.pending()}
    chunks = []
    for chunk in blocks.chunks(coverage.document.blocks, library.store.config().chunk_chars):
        waiting = [block for block in chunk if block.hash in pending]
        chunks.append((waiting or chunk, bool(waiting)))
    return chunks


def _chunk(library: Library, document: Document, number: int | None) -> tuple[int, int, list[Block]]:
    """Return a chunk's number, the number of chunks, and its blocks. The default is the first pending chunk."""
    chunks = _chunks(library, library.coverage(document))
    if number is None:
        number = next((index for index, (_, pending) in enumerate(chunks) if pending), 0)
    if not 0 <= number < len(chunks):
        raise GrowmosError(f"{document.ref} has {counted(len(chunks), 'chunk')}", "chunks count from 0")
    return number, len(chunks), chunks[number][0]


def _known_entities(graph: Snapshot, ref: str, text: str) -> list[str]:
    """Return a label for each known entity that the text names, so that the agent reuses its name."""
    # Chinese or Japanese text runs straight into the Latin names inside it.
    words = slug(re.sub(r"(?<=[!-~])(?=[\u2e80-\U0002ffff])|(?<=[\u2e80-\U0002ffff])(?=[!-~])", " ", text))
    # A decision record seldom spells the name under which it was harvested.
    harvested = "id IN (SELECT entity FROM mentions WHERE kind = 'harvest' AND ref = $3)"
    found = graph.rows(
        f"""SELECT min(alias), name, entities.type FROM aliases JOIN entities ON id = entity
        WHERE (contains($1, if(unicode(slug) < 11904, '-' || slug || '-', slug)) OR {harvested}) AND NOT placeholder
        GROUP BY id, name, entities.type, degree ORDER BY degree DESC, id LIMIT $2""",
        f"-{words}-",
        _MOST_KNOWN_ENTITIES,
        ref,
    )
    labels = []
    for alias, name, type_ in found:
        if alias == name:
            labels.append(one_line(f"{name} ({type_})"))
        else:
            labels.append(one_line(f"{name} ({type_}, here {alias})"))
    return labels


def task_for(library: Library, document: Document, number: int, total: int, wanted: Sequence[Block]) -> Task:
    """Build the extraction task for the `wanted` blocks, which are chunk `number` of `total`."""
    schema = schema_of(library.graph)
    text = document.excerpt(wanted)
    known = _known_entities(library.graph, document.ref, text)
    source = source_id(document.ref)
    hashes = ",".join(dict.fromkeys(block.hash[:_HASH_PREFIX] for block in wanted))
    material = [f"Known entities: {'; '.join(known)}"] if known else []
    return Task(
        "extraction",
        f"{document.ref} · chunk {number + 1}/{total}",
        Target(source=source, chunk=number, blocks=hashes),
        "\n".join([*material, f"From {one_line(document.ref)}:", enclosed(text)]),
        preamble=f"Types: {', '.join(schema.entity_types)}\n"
        f"Predicates to prefer: {one_line(', '.join(schema.predicate_hints))}\n"
        f"At most {library.store.config().max_entities_per_doc} entities for one text.",
        meta={"source": source, "ref": document.ref, "chunk": number, "chunks": total},
    )


def pending_tasks(library: Library, coverage: Coverage) -> Iterator[Task]:
    """Yield a task for each chunk of the document that has unread text."""
    chunks = _chunks(library, coverage)
    for number, (wanted, pending) in enumerate(chunks):
        if pending:
            yield task_for(library, coverage.document, number, len(chunks), wanted)


def extract(store: Store, source: str, chunk: int | None = None) -> Packet:
    """Return the extraction packet for one chunk of a document."""
    library = Library(store, snapshot(store))
    document = library.coverage(library.find(source)).document
    return packet(store, task_for(library, document, *_chunk(library, document, chunk)))


def _blocks_read(library: Library, document: Document, target: Target) -> list[Block]:
    """Return the blocks that an answer covers. Refuses if they have changed since the packet was made."""
    if target.blocks:
        wanted = set(target.blocks.split(","))
        read = [block for block in document.blocks if block.hash[:_HASH_PREFIX] in wanted]
        if len({block.hash for block in read}) < len(wanted):
            raise GrowmosError(
                f"{document.ref} has changed since this packet was made, so nothing was written",
                "run `growmos next` for a packet of the new text",
            )
        return read
    if target.chunk is None and not target.partial and document.blocks:
        return document.blocks
    return _chunk(library, document, target.chunk)[2]


class _Extractor:
    """Turns one answer into mentions and claims, and warns of what it drops or cannot verify."""

    def __init__(self, plan: Plan, namer: Namer, document: Document) -> None:
        self.plan = plan
        self.namer = namer
        self.document = document
        self.mentions: dict[str, kinds.Mention] = {}
        self.by_slug: dict[str, list[kinds.Mention]] = {}
        self.claims: dict[str, kinds.Claim] = {}
        # The warning for each claim, used if none of its quotes is found.
        self.misquotes: dict[str, str] = {}

    def warn(self, message: str) -> None:
        self.plan.warnings.append(f"{self.document.ref}: {message}")

    def add_entities(self, entities: Sequence[ExtractedEntity]) -> None:
        """Add a mention of each entity, up to `max_entities_per_doc`. An unknown type becomes ARTIFACT."""
        cap = self.plan.config.max_entities_per_doc
        dropped = entities[cap:]
        if dropped:
            self.warn(f"dropped {listed(entity.name for entity in dropped)}: past max_entities_per_doc ({cap})")
        for entity in entities[:cap]:
            type_ = re.sub(r"[\s-]+", "_", entity.type.strip()).upper()
            if type_ not in self.namer.schema.entity_types:
                self.warn(f"{entity.name} has the unknown type {entity.type}, and became {FALLBACK_TYPE}")
                type_ = FALLBACK_TYPE
            mention = self.namer.mention(entity.name, type_, entity.description)
            if mention.id not in self.mentions:
                self.mentions[mention.id] = mention
                self.by_slug.setdefault(slug(entity.name), []).append(mention)

    def add_relation(self, relation: ExtractedRelation, first_line: int) -> None:
        """Add a claim, with its quote if the document has it. Both ends must be among the answer's entities."""
        label = one_line(f"({relation.source}) {relation.predicate} ({relation.target})", 200)
        ends = []
        for name in (relation.source, relation.target):
            matches = self.by_slug.get(slug(name), [])
            if len(matches) != 1:
                self.warn(f"dropped {label}: {name} {'fits two of' if matches else 'is not among'} the entities")
                return
            ends += matches
        stated = claim(ends[0], relation.predicate, ends[1])
        line = self.document.line_of_quote(relation.quote, first_line)
        if line:
            stated.quote = squeezed(relation.quote)
            stated.line = line
        key = edge_id(stated.source, stated.predicate, stated.target)
        fault = f"its quote is not in the text: {quoted(relation.quote, 80)}" if relation.quote.strip() else "no quote"
        self.misquotes[key] = f"{label} is unverified: {fault}"
        if key not in self.claims or not self.claims[key].quote:
            self.claims[key] = stated

    def warn_of_misquotes(self) -> int:
        """Warn of each claim that has no verified quote, and return how many there are."""
        faults = [fault for key, fault in self.misquotes.items() if not self.claims[key].quote]
        for fault in faults:
            self.warn(fault)
        return len(faults)

    def warn_if_wrong_document(self) -> None:
        if self.by_slug and not any(stated.quote for stated in self.claims.values()):
            words = slug(self.document.text)
            if not any(name in words for name in self.by_slug):
                self.warn("none of the answer's names or quotes is in it; if the answer is about another, `undo` this")

    def block_removed_facts(self) -> None:
        """Keep out what an `unlink` or `forget` removed from this document, unless that was undone."""
        earlier = [reading.id for reading in self.plan.library.readings[self.document.ref]]
        warning = RemovedFacts(self.namer, earlier).keep_out(self.mentions.values(), self.claims.values())
        if warning:
            self.warn(warning)


def _is_unquoted(library: Library, document: Document, read: Sequence[Block], answer: ExtractionAnswer) -> bool:
    """Whether the answer has relations but no quotes at all, as in growmos 0.1.

    It does not count if an earlier answer misquoted the same text: dropping the bad quotes mends nothing.
    """
    if not answer.relations or any(relation.quote.strip() for relation in answer.relations):
        return False
    hashes = {block.hash for block in read}
    for reading in library.readings[document.ref]:
        if reading.id in library.misquoting and not hashes.isdisjoint(reading.blocks):
            return False
    return True


def plan_extractions(plan: Plan, answered: Sequence[tuple[Target, ExtractionAnswer]]) -> None:
    """Plan one extraction event for each answer. It supersedes earlier extractions of the same blocks."""
    namer = Namer(plan.graph, (entity.name for _, answer in answered for entity in answer.entities))
    for target, answer in answered:
        document = plan.library.coverage(plan.document(target)).document
        read = _blocks_read(plan.library, document, target)
        known_before = len(namer.created)
        extractor = _Extractor(plan, namer, document)
        extractor.add_entities(answer.entities)
        for relation in answer.relations:
            extractor.add_relation(relation, read[0].line)
        extractor.block_removed_facts()
        extractor.warn_if_wrong_document()
        unquoted = _is_unquoted(plan.library, document, read, answer)
        to_mend = 0
        if unquoted:
            extractor.warn("the answer gives no quotes, so its relations were not checked against the text")
        else:
            to_mend = extractor.warn_of_misquotes()
        plan.events.append(
            kinds.Extraction(
                document.ref,
                list(extractor.mentions.values()),
                list(extractor.claims.values()),
                schema=namer.schema_version,
                document=document.digest,
                blocks=[block.hash for block in read],
                sections=list(dict.fromkeys(block.section for block in read)),
                prompt=text_hash(prompt(plan.store, "extraction")),
                model=plan.model,
                scheme=document.scheme,
                unquoted=unquoted,
                supersedes=[reading.id for reading in plan.library.coverage(document).add(read)],
            )
        )
        plan.report.append(
            f"✓ {one_line(document.ref)}: {counted(len(extractor.mentions), 'entity')} "
            f"({len(namer.created) - known_before} new), {counted(len(extractor.claims), 'relation')}"
        )
        if to_mend:
            plan.report.append(
                f"! {counted(to_mend, 'quote')} to mend: copy the text's own words, and apply the whole answer again"
            )
    plan.events += namer.companions()
    plan.warnings += namer.name_warnings()
