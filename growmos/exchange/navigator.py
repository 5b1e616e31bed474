"""`import navigator`: memories become lessons, and the rest of the graph becomes entities, aliases and edges."""

import re
from pathlib import Path
from typing import Any

import msgspec

from growmos.base import inputs, limits
from growmos.base.errors import GrowmosError
from growmos.base.store import Store
from growmos.base.text import counted, listed
from growmos.events import kinds
from growmos.events.ids import slug
from growmos.exchange.importing import Imported, Importer, files_in, from_windows
from growmos.exchange.lesson_import import LessonWriter, find_file
from growmos.graph.writing.naming import Namer, claim, link_event

SOURCE = "import:navigator"
_TYPES = {"tasks": "TASK", "sops": "SOP", "system": "DOCUMENT", "markers": "MARKER", "files": "FILE"}
_MEMORY_TYPES = ("pattern", "pitfall", "decision", "learning")
_UNINDEXED_CONFIDENCE = 0.5
_FIELD = r"\*\*(\w+)(?:\*\*:|:\*\*)(.*+)"
_FOOTER = re.compile(rf"^ {{0,3}}---+[ \t]*\n((?:\s*{_FIELD})+)\s*\Z", re.MULTILINE)


class Graph(msgspec.Struct):
    nodes: dict[str, dict[str, Any] | None]
    edges: list[Any] | None = None
    concept_index: dict[str, list[str]] | None = None


class Node(msgspec.Struct):
    """The fields that must have a certain shape."""

    name: str = ""
    label: str = ""
    path: str = ""
    file: str = ""
    concepts: list[str] = []
    aliases: list[str] = []
    files: list[str] = []
    related: list[str] = []
    superseded_by: str = ""

    def __post_init__(self) -> None:
        self.path = from_windows(self.path)
        self.file = from_windows(self.file)
        self.files = list(map(from_windows, self.files))


class Edge(msgspec.Struct):
    source: str = msgspec.field(name="from")
    to: str
    type: str = "relates-to"
    weight: float = 1


def _read_memory_file(path: Path) -> dict[str, Any]:
    """Parse a memory's Markdown file into the fields that its node would have."""
    text = inputs.read_text(path, limits.DOCUMENT_BYTES)
    found: dict[str, Any] = {"type": path.parent.name.lower().removesuffix("s")}
    if path.parent.name.lower() == "resolved":
        found = {"type": path.parent.parent.name.lower().removesuffix("s"), "resolved": True}
    heading = re.match(r"\s*# (?:(\w+): )?(.*)", text)
    if heading:
        if heading[1] and heading[1].lower() in _MEMORY_TYPES:
            found["type"] = heading[1]
        found["heading"] = found["summary"] = heading[2].strip()
        text = text[heading.end() :]
    footer = _FOOTER.search(text)
    if footer:
        text = text[: footer.start()]
        found |= {key.lower(): value.strip() for key, value in re.findall(_FIELD, footer[1])}
        found["concepts"] = [name.strip() for name in found.get("concepts", "").split(",") if name.strip()]
        found["created"] = found.pop("captured", None)
    for name, key in (("Summary", "summary"), ("Context", "context")):
        section = re.search(rf"(?ims)^ {{0,3}}## +{name}:?[ \t]*\n(.*?)(?=^ {{0,3}}## |\Z)", text)
        if section:
            found[key] = section[1].strip() or found.get(key)
            text = text.replace(section[0], "", 1)
    found["details"] = text.strip()
    return {key: value for key, value in found.items() if value}


def _confidence(given: object) -> float:
    """Read a fraction or a percentage as a number from 0 to 1."""
    text = str(given).strip()
    number = inputs.shaped(text.removesuffix("%").strip(), float, "confidence")
    if number > 1 or text.endswith("%"):
        number /= 100
    return min(1.0, max(0.0, number))


def _lesson_fields(memory: dict[str, Any]) -> dict[str, Any]:
    """Convert a memory's fields to those of a lesson."""
    fields = {key: value for key, value in memory.items() if key not in ("id", "concepts", "files")}
    text = str(fields.pop("summary", "") or fields.get("title", "")).strip()
    if not text:
        raise GrowmosError("the memory has no summary", "give it one")
    type_ = str(fields.get("type", "learning")).lower()
    if type_ not in _MEMORY_TYPES:
        fields["navigator_type"] = type_
        type_ = "learning"
    if type_ == "pattern":
        fields |= {"name": fields.pop("heading", None) or " ".join(text.split()[:6]), "description": text}
    elif type_ == "decision":
        fields |= {"title": text, "rationale": fields.pop("context", None) or "no reason was recorded"}
    else:
        fields["content"] = text
    if "confidence" in fields:
        fields["confidence"] = _confidence(fields["confidence"])
    if fields.get("source") in ("correction", "research"):
        fields["origin"] = fields["source"]
    if fields.get("resolved"):
        fields |= {"status": "archived", "archive_reason": "resolved"}
    # Navigator's memories lose confidence but never expire, as foundational lessons do here.
    return fields | {"type": type_, "tier": "foundational"}


def _description(given: dict[str, Any]) -> str:
    """Join the fields that do not become edges or aliases, with the title and description first."""
    used_elsewhere = ("id", "name", "label", "concepts", "aliases", "files", "related")
    prose = []
    details = []
    for key in sorted(given):
        if key in used_elsewhere or given[key] == "":
            continue
        if key in ("title", "description"):
            prose.append(str(given[key]))
        else:
            details.append(f"{key}: {given[key]}")
    return "; ".join(prose + details)


class _Translator:
    """Turns Navigator's graph and memory files into events."""

    def __init__(self, importer: Importer, path: Path) -> None:
        self.importer = importer
        self.path = path
        self.graph = inputs.read_json(path, Graph)
        self.nodes: dict[tuple[str, str], tuple[Node, dict[str, Any]]] = {}
        self._read_nodes()
        self.namer = Namer(importer.graph, self._names())
        self.concepts: dict[str, kinds.Mention] = {}
        self.entities: dict[str, kinds.Mention] = {}
        self.file_paths: dict[str, str] = {}
        self.memories: dict[str, dict[str, Any]] = {}
        query = """SELECT data ->> '$.entities[0].id', clock, coalesce(data ->> '$.entities[0].description', '')
            FROM log WHERE kind = 'remember' AND author = ? ORDER BY clock, id"""
        # The clock and description of each entity's last import.
        self.described = {key: (clock, text) for key, clock, text in importer.graph.rows(query, importer.by)}

    def _read_nodes(self) -> None:
        # Files are found by name, since a node's path may be missing, out of date, or from another machine.
        paths = files_in(self.path.parent, "memories/**/*", ".md")
        files = {each.stem.lower(): each for each in paths if not each.is_symlink()}
        unindexed = {key for key in files if key.startswith("mem-")}
        for bucket, nodes in self.graph.nodes.items():
            if bucket not in (*_TYPES, "concepts", "memories"):
                self.importer.notes.append(f"the nodes under {bucket!r} are not carried over")
                continue
            for key, given in (nodes or {}).items():
                with self.importer.item(self.path):
                    given = {k: v for k, v in inputs.shaped(given, dict[str, Any], key).items() if v is not None}
                    node = inputs.shaped(given, Node, key)
                    if bucket == "memories":
                        stem = key.lower()
                        if stem not in files:
                            stem = Path(node.path or node.file).stem.lower()
                        unindexed.discard(stem)
                        if stem in files:
                            given = _read_memory_file(files[stem]) | given
                    self.nodes[bucket, key] = inputs.shaped(given, Node, key), given
        for key in sorted(unindexed):
            with self.importer.item(files[key]):
                given = {"confidence": _UNINDEXED_CONFIDENCE} | _read_memory_file(files[key])
                self.nodes["memories", key] = inputs.shaped(given, Node, key), given
        self._apply_concept_index()

    def _apply_concept_index(self) -> None:
        by_key = {key: node for (bucket, key), (node, _) in self.nodes.items() if bucket != "concepts"}
        for concept, keys in sorted((self.graph.concept_index or {}).items()):
            for key in keys:
                node = by_key.get(key)
                if node:
                    node.concepts = list(dict.fromkeys([*node.concepts, concept]))

    def _names(self) -> set[str]:
        names = set()
        for (_, key), (node, _) in self.nodes.items():
            names |= {key, node.name, node.label, node.path, node.file}
            names |= {*node.concepts, *node.aliases, *node.files, *node.related}
        return names - {""}

    def _add_entity(self, name: str, type_: str, given: dict[str, Any]) -> kinds.Mention:
        """Import an entity, and return a bare mention of it for edges to use."""
        text = _description(given)
        mention = self.namer.portable_mention(name, type_, text)
        # A task's new status must win over its old one, while a concept may be better described here already.
        stated = msgspec.structs.replace(mention, preferred=type_ != "CONCEPT" and bool(text))
        clock, before = self.described.get(mention.id, (0, mention.description))
        if before != mention.description:
            clock += 1
        self.importer.add(kinds.Remember(SOURCE, [stated]), order=clock)
        return kinds.Mention(mention.id, mention.name)

    def _concept(self, name: str) -> kinds.Mention:
        if slug(name) not in self.concepts:
            self.concepts[slug(name)] = self._add_entity(name, "CONCEPT", {})
        return self.concepts[slug(name)]

    def _add_link(self, tail: kinds.Mention, predicate: str, head: kinds.Mention) -> None:
        self.importer.add(link_event(SOURCE, tail, claim(tail, re.sub("[-_]", " ", predicate), head), head))

    def _add_concepts(self) -> None:
        """Import the concepts, and merge into each the aliases that name nothing else."""
        entries = [(key, *entry) for (bucket, key), entry in self.nodes.items() if bucket == "concepts"]
        for key, node, given in entries:
            with self.importer.item(self.path):
                self.concepts[slug(key)] = self._add_entity(node.name or node.label or key, "CONCEPT", given)
        taken = []
        for key, node, _ in entries:
            concept = self.concepts.get(slug(key))
            if concept is None:
                continue
            entity = self.namer.known(concept).entity
            for alias in filter(str.strip, [key, node.name, node.label, *node.aliases]):
                others = {each.entity for each in self.namer.directory.matches(alias)} - {entity}
                if slug(alias) == slug(concept.name):
                    self.concepts.setdefault(slug(alias), concept)
                elif self.concepts.setdefault(slug(alias), concept) != concept or others:
                    taken.append(f"{alias} (of {concept.name})")
                else:
                    with self.importer.item(self.path):
                        other = self.namer.portable_mention(alias, "CONCEPT")
                        self.importer.add(kinds.Remember(SOURCE, [other]))
                        self.importer.add(kinds.Merge(other.id, concept.id, concept.name, "an alias in Navigator"))
                        self.namer.known(other).entity = entity
        if taken:
            self.importer.notes.append(f"aliases left out, as they name something else: {listed(taken, len(taken))}")

    def _add_node(self, bucket: str, key: str, node: Node, given: dict[str, Any]) -> None:
        concepts = [self._concept(name) for name in node.concepts if name.strip()]
        if bucket == "memories":
            domain = ""
            if concepts:
                domain = re.sub(r"[^\w-]", "", slug(concepts[0].name))[:64].strip("_-")
            about = [each.id for each in concepts]
            self.memories[key] = _lesson_fields(given) | {"domain": domain or "general"}
            self._extend(key, "about", *about)
            self._extend(key, "files", *node.files)
            return
        if bucket == "concepts":
            entity = self._concept(key)
        elif bucket == "files":
            path = node.path or node.file or key
            entity = self.entities[key] = self._add_entity(path, _TYPES[bucket], given)
            self.file_paths[key] = path
        else:
            entity = self.entities[key] = self._add_entity(key, _TYPES[bucket], given)
        for concept in concepts:
            self._add_link(entity, "implements" if bucket == "tasks" else "concerns", concept)
        for file in node.files:
            self._add_link(self.namer.portable_mention(file, "FILE"), "concerns", entity)

    def _extend(self, memory: str, field: str, *values: str) -> None:
        """Add values to one of a memory's list fields."""
        if values:
            present = inputs.shaped(self.memories[memory].get(field, []), list[str], f"{memory}: {field}")
            self.memories[memory][field] = list(dict.fromkeys([*present, *values]))

    def _add_edge(self, edge: Edge) -> bool:
        """Import an edge, and return whether both its ends exist.

        A lesson is not an entity, so an edge to or from a memory is kept in the lesson's fields.
        """
        tail = self.entities.get(edge.source) or self.concepts.get(slug(edge.source))
        head = self.entities.get(edge.to) or self.concepts.get(slug(edge.to))
        if edge.source in self.memories and edge.to in self.memories:
            self._extend(edge.source, "supersedes" if edge.type == "supersedes" else "relates_to", edge.to)
            memory = edge.source
        elif tail and head:
            self._add_link(tail, edge.type, head)
            return True
        else:
            memory, other = (edge.source, edge.to) if head else (edge.to, edge.source)
            entity = head or tail
            if memory not in self.memories or not entity:
                return False
            self._extend(memory, "about", entity.id)
            if other in self.file_paths:
                self._extend(memory, "files", self.file_paths[other])
        self._extend(memory, "edges", f"{edge.source} {edge.type} {edge.to}")
        return True

    def _add_edges(self) -> None:
        edges, dangling = [], []
        for number, given in enumerate(self.graph.edges or [], 1):
            with self.importer.item(self.path):
                edges.append(inputs.shaped(given, Edge, f"edge {number}"))
        for (_, key), (node, _) in self.nodes.items():
            edges += [Edge(key, other) for other in node.related]
            if node.superseded_by:
                edges.append(Edge(node.superseded_by, key, "supersedes"))
        for edge in edges:
            with self.importer.item(self.path):
                if not self._add_edge(edge):
                    dangling.append(f"{edge.source} {edge.type} {edge.to}")
        if dangling:
            self.importer.notes.append(f"edges left out, as an end is missing: {listed(dangling, len(dangling))}")
        weighted = sum(edge.weight != 1 for edge in edges)
        if weighted:
            self.importer.notes.append(f"weights are not carried over ({counted(weighted, 'edge')})")

    def run(self) -> None:
        self._add_concepts()
        for (bucket, key), (node, given) in self.nodes.items():
            with self.importer.item(self.path):
                try:
                    self._add_node(bucket, key, node, given)
                except GrowmosError as error:
                    raise GrowmosError(f"{key}: {error.message}", error.hint) from None
        self._add_edges()
        lessons = LessonWriter(self.importer)
        for key, fields in self.memories.items():
            # Confidence decays from the day on which it was last worked out.
            days = (fields.get(name) for name in ("created", "last_validated", "last_decayed"))
            with self.importer.item(self.path):
                lessons.add(key, fields, lessons.latest(key, *days))
        for companion in self.namer.companions():
            self.importer.add(companion)


def import_navigator(store: Store, path: Path | None = None, *, dry_run: bool = False) -> Imported:
    """Import the Navigator store at `path`, or the one in this repository."""
    graph_path = find_file("Navigator", path or store.root, ".agent/knowledge/graph.json")
    importer = Importer(store, "navigator", dry_run=dry_run)
    _Translator(importer, graph_path).run()
    for name, note in (
        (".nav-config.json", "its settings are not carried over"),
        (".user-profile.json", "only the corrections that Navigator made into memories are carried over"),
    ):
        if (graph_path.resolve().parent.parent / name).exists():
            importer.notes.append(f"{name}: {note}")
    return importer.finish()
