"""Page packets: an agent fills a wiki page from the graph and the code."""

from collections.abc import Iterator, Sequence
from datetime import date

from growmos.base import dates, git
from growmos.base.errors import GrowmosError
from growmos.base.paths import as_ref
from growmos.base.text import counted, listed, one_line, squeezed
from growmos.documents.document import Document
from growmos.documents.library import Library
from growmos.documents.prompts import enclosed
from growmos.documents.wiki_pages import page_refs, page_text, parse_page, read_pages, read_text, safe_path
from growmos.drift import page_anchors
from growmos.formats import front_matter
from growmos.formats.unfilled import WIKI, is_unfilled
from growmos.graph import rows, standing
from growmos.graph.anchors.anchoring import anchoring
from growmos.graph.anchors.watch import PAGE, Watch
from growmos.languages.places import Code
from growmos.lessons import reading
from growmos.pipeline.answers import PageAnswer
from growmos.pipeline.packets import Target, Task
from growmos.pipeline.plan import Plan
from growmos.wiki.survey import Survey

_MOST = 15
_HUBS = f"FROM entities WHERE NOT placeholder ORDER BY degree DESC, id LIMIT {_MOST}"
_FACTS = f"""SELECT concat_ws(' ', a.name, predicate, b.name)
    FROM relations JOIN entities a ON a.id = source JOIN entities b ON b.id = target
    WHERE valid_to IS NULL AND (source IN (SELECT id {_HUBS}) OR target IN (SELECT id {_HUBS}))
    ORDER BY confidence DESC, a.degree + b.degree DESC, relations.id LIMIT {2 * _MOST}"""
_DECISIONS = f"FROM entities WHERE type = 'DECISION' ORDER BY degree DESC, id LIMIT {_MOST}"
# What each of the usual pages is written from. Any other page gets everything.
_SECTIONS_BY_PAGE = {
    "architecture": ("Layout", "Main symbols", "Hubs", "Facts"),
    "stack": ("Layout", "Manifests", "Hubs"),
    "setup": ("Layout", "Manifests", "Records"),
    "decisions": ("Decisions", "Records", "Facts"),
    "conventions": ("Layout", "Manifests", "Main symbols", "Records"),
    "patterns": ("Layout", "Main symbols", "Records"),
}


class _Material:
    """The sections of material for page packets. Each is built once, and only if a page needs it."""

    def __init__(self, library: Library) -> None:
        self.library = library
        survey = Survey(library.store)
        self.builders = {
            "Layout": survey.layout,
            "Manifests": survey.manifests,
            "Main symbols": survey.main_symbols,
            "Hubs": lambda: self._entities(_HUBS),
            "Facts": lambda: [one_line(fact, 300) for fact in library.graph.column(_FACTS)],
            "Decisions": self._decisions,
            "Records": self._records,
        }
        self.built: dict[str, list[str]] = {}

    def _entities(self, selection: str) -> list[str]:
        found = self.library.graph.rows(f"SELECT name, type, description {selection}")
        return [one_line(f"{name} ({type_}): {squeezed(about)}", 300) for name, type_, about in found]

    def _decisions(self) -> list[str]:
        entries = rows.journal(self.library.graph, "kind = 'decision'", _MOST)
        noted = [one_line(f"{(entry.at or 'undated')[:10]}: {squeezed(entry.text)}", 400) for entry in entries]
        return self._entities(_DECISIONS) + noted

    def _records(self) -> list[str]:
        found = reading.records(self.library.graph, self.library.store.config(), reading.IN_FORCE)
        best = [lesson for lesson in found if not lesson.superseded_by][: 2 * _MOST]
        watch = Watch(self.library.store, self.library.graph)
        return [lesson.line(chars=300) for lesson in standing.watched(watch, best)]

    def for_page(self, name: str) -> Iterator[str]:
        for title in _SECTIONS_BY_PAGE.get(name, self.builders):
            if title not in self.built:
                self.built[title] = self.builders[title]()
            lines = self.built[title]
            if lines:
                yield f"{title}:\n" + enclosed("\n".join(lines))


def page_tasks(library: Library) -> Iterator[Task]:
    """Yield a task for each wiki page that is still an empty template."""
    material = _Material(library)
    for page in read_pages(library.store):
        if page.unfilled:
            outline = enclosed(f"{page.description}\n\n{page.body.strip()}".strip())
            parts = [f"The purpose and outline of {one_line(page.ref)}:\n{outline}", *material.for_page(page.name)]
            yield Task("page", page.ref, Target(source=page.ref), "\n\n".join(parts), meta={"ref": page.ref})


def plan_pages(plan: Plan, answered: Sequence[tuple[Target, PageAnswer]]) -> None:
    """Plan the text of each filled page, and an event for each of its anchors."""
    store = plan.store
    code = Code(store.root)
    head = git.find_commit(store.root, "HEAD")
    for target, answer in answered:
        if not target.source:
            raise GrowmosError("the answer does not say which page it fills", f"add --source {WIKI}/PAGE.md")
        ref = as_ref(store.root, target.source)
        if ref not in page_refs(store):
            raise GrowmosError(f"{ref} is no page of the wiki", "run `growmos next` for a page to fill")
        page = parse_page(ref, read_text(store, ref))
        if not page.unfilled:
            raise GrowmosError(f"{ref} is filled already, and is kept", "edit the file itself")
        body = front_matter.part(answer.body.replace("\r\n", "\n").strip()).body
        if is_unfilled(ref, body) or "\0" in body:
            raise GrowmosError(f"the body for {ref} has no readable text", "write text under the headings")
        given = [anchor.strip().removeprefix("code:").removeprefix("./") for anchor in answer.anchors]
        unknown = [anchor for anchor in given if not page_anchors.only_place(code, anchor)]
        if unknown:
            plan.warnings.append(f"{ref}: left out anchors that name nothing in the repository: {listed(unknown, 20)}")
        valid = [anchor for anchor in given if anchor not in unknown]
        anchors = list(dict.fromkeys([*page.strings("anchors"), *valid]))
        triggers = list(dict.fromkeys([*page.strings("triggers"), *map(squeezed, answer.triggers)]))
        added = {"triggers": triggers, "anchors": anchors, "last_updated": date.fromisoformat(dates.today())}
        text = page_text(page.front | added, body)
        plan.files[safe_path(store, ref)] = text
        for declared in page_anchors.declared(Document(store, ref, text)):
            place = page_anchors.only_place(code, declared)
            if place:
                plan.events.append(anchoring(PAGE + ref, place, head))
            else:
                plan.warnings.append(f"{ref}: {declared} names no one place in the code: correct it in the file")
        plan.report.append(f"✓ {one_line(ref)}: filled, with {counted(len(anchors), 'anchor')}")
