"""Checks the fields that someone gives a lesson, and puts them in the form that the log holds."""

import os
import re
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import msgspec

from growmos.base import globs, inputs, limits
from growmos.base.config import Config, RecordType
from growmos.base.errors import GrowmosError
from growmos.base.paths import absent, repository_path, slashed
from growmos.base.store import Store
from growmos.base.text import listed
from growmos.commits.file_history import Tree
from growmos.events import kinds
from growmos.graph.anchors.watch import by_subject
from growmos.graph.names import suggestion
from growmos.graph.writing.naming import Namer
from growmos.lessons import lesson_types
from growmos.lessons.reading import BASE_CONFIDENCE, find_lesson
from growmos.projections.snapshots import Snapshot, snapshot
from growmos.scopes.personal import team_store

if TYPE_CHECKING:
    from growmos.graph.anchors.anchoring import Anchorer

# What other tools call the same fields.
_OTHER_NAMES = {
    "forbid-command": "forbid_command",
    "classification": "tier",
    "dir_anchors": "directories",
    "concepts": "about",
}
_CHOICES = {
    "tier": lesson_types.TIERS,
    "separation": lesson_types.SEPARATIONS,
    "status": ("active", "draft", "deprecated"),
    "origin": tuple(BASE_CONFIDENCE),
}


def domain_name(text: str) -> str:
    """Check a domain's name, and return it in lower case."""
    if not re.fullmatch(r"[^\W_][\w-]{0,63}", text.strip()):
        raise GrowmosError(
            f"{text[:80]!r} cannot be a domain", "use one short word, such as `testing`; the text comes after it"
        )
    return text.strip().lower()


def spelled(given: Mapping[str, Any]) -> dict[str, Any]:
    """Return the fields under our own names, in lower case, without those that are None."""
    return {_OTHER_NAMES.get(key.lower(), key.lower()): value for key, value in given.items() if value is not None}


def read_trigger(name: str, value: Any) -> list[str]:
    """Check one trigger field. A string is one pattern, or for `scope` globs with commas between."""
    from growmos.triggers import syntax

    items = inputs.shaped([value] if isinstance(value, str) else value, list[str], name)
    if name == "scope":
        items = [slashed(glob.strip()) for item in items for glob in globs.split_at_commas(item)]
    items = list(dict.fromkeys(item for item in items if item.strip()))
    for item in items:
        if name == "scope":
            globs.check(item)
        else:
            syntax.check(item, name)
    return items


class FieldReader:
    """Reads the fields of the lessons of one write, and gathers the entities, paths and anchors that they name."""

    def __init__(self, store: Store, graph: Snapshot, config: Config, *, allow_new_concept: bool = False) -> None:
        self.store = store
        self.graph = graph
        self.config = config
        self.allow_new_concept = allow_new_concept
        self.new_concepts: dict[str, kinds.Mention] = {}
        self.paths: set[str] = set()
        # Each PATH::SYMBOL among the files that were last read.
        self.targets: list[str] = []
        self._anchorer: Anchorer | None = None

    def read(self, kind: RecordType | None, given: Mapping[str, Any]) -> dict[str, Any]:
        """Check and normalize one lesson's fields. An empty value becomes None, which removes the field."""
        limits.enforce("the lesson", len(msgspec.json.encode(given)), limits.TEXT_CHARS, "bytes")
        self.targets = []
        demanded = []
        for rules in self.config.domains.values():
            demanded += rules.required_fields
        # Where a domain demands a field of a trigger's name, a text given for it stays a text.
        texts = [key for key in demanded if isinstance(given.get(key), str)]
        triggers = [key for key in lesson_types.trigger_names(kind) if key in given and key not in texts]
        if kind:
            given = lesson_types.with_current_names(kind, given)
            own = kind.required + kind.optional
            allowed = {*own, *demanded, *triggers, *kinds.COMMON_FIELDS}
            for key in given:
                if key not in allowed:
                    raise GrowmosError(f"this type of lesson has no field {key!r}", f"its own are {', '.join(own)}")
        fields: dict[str, Any] = {}
        for key, value in given.items():
            fields[key] = None if value in ("", [], {}) else self._value(key, value)
        for key in triggers:
            fields[key] = read_trigger(key, given[key] or []) or None
        self._sort_out_paths(fields)
        return fields

    def _sort_out_paths(self, fields: dict[str, Any]) -> None:
        """Move folders from `files` to `directories`, and globs the other way."""
        files = fields.get("files") or []
        folders = [path for path in files if os.path.isdir(self.store.root / path)]
        if folders:
            fields["files"] = [path for path in files if path not in folders] or None
            fields["directories"] = list(dict.fromkeys([*(fields.get("directories") or ()), *folders]))
        directories = fields.get("directories") or []
        patterns = list(filter(globs.is_glob, directories))
        if patterns:
            fields["directories"] = [path for path in directories if path not in patterns] or None
            fields["files"] = [*(fields.get("files") or ()), *(f"{path}/**" for path in patterns)]

    def _value(self, key: str, value: Any) -> Any:
        if key in kinds.LIST_FIELDS:
            if isinstance(value, str):
                value = globs.split_at_commas(value)
            items = inputs.shaped(value, list[str], key)
            return list(dict.fromkeys(self._item(key, item.strip()) for item in items if item.strip())) or None
        if key in _CHOICES:
            if str(value).lower() not in _CHOICES[key]:
                raise GrowmosError(f"{value!r} is no {key}", f"choose from {', '.join(_CHOICES[key])}")
            return value.lower()
        if key == "confidence":
            number = inputs.shaped(value, float, key)
            if not 0 <= number <= 1:
                raise GrowmosError(f"a confidence of {value} is out of range", "give it from 0 to 1")
            return number
        if key == "evidence":
            return inputs.shaped(value, dict[str, str], key, 'write it as {"commit": "…", "issue": "…"}')
        if key == "domain":
            return domain_name(str(value))
        if isinstance(value, str):
            return value.strip() or None
        return value

    def _item(self, key: str, item: str) -> str:
        """Normalize one item of a list field: a path, a lesson's id, an entity's id or plain text."""
        if key in ("files", "directories"):
            file, _, symbol = item.partition("::")
            if symbol:
                self.targets.append(item)
            path = repository_path(self.store.root, file)
            if globs.is_glob(path):
                globs.check(path)
            self.paths.add(path)
            return path
        if key in ("relates_to", "supersedes"):
            return find_lesson(self.graph, self.config, item).id
        if key != "about":
            return item
        # A personal lesson is about the entities that the team knows.
        known = snapshot(team_store(self.store)) if self.store.personal else self.graph
        namer = Namer(known, [item])
        mention = namer.mention(item)
        if namer.created:
            if not self.allow_new_concept:
                raise GrowmosError(
                    f"no entity is called {item!r}", f"{suggestion(known, item)} (--allow-new-concept adds it)"
                )
            self.new_concepts[mention.id] = mention
        return mention.id

    def anchors(self, lesson_id: str, *, reworded: bool) -> list[kinds.Anchor]:
        """Return the anchor events for the lesson whose fields were read last."""
        if not self.targets and not (reworded and lesson_id in by_subject(self.graph)):
            return []
        from growmos.graph.anchors.anchoring import Anchorer  # Most lessons need no parser.

        self._anchorer = self._anchorer or Anchorer(self.store, self.graph)
        return list(self._anchorer.events(lesson_id, self.targets, reworded=reworded))

    def warn_of_unknown_paths(self) -> None:
        """Warn of each path that is ambiguous, or that is not in the repository."""
        tree = Tree(self.store)
        for path in sorted(self.paths):
            fitting = tree.ending_in(path)
            if len(fitting) > 1:
                self.store.warn(f"{path} may be {listed(fitting, 3)}, and is taken for none: give its whole path")
        unknown = absent(self.store.root, self.paths)
        if unknown:
            self.store.warn(
                f"the repository has no {listed(sorted(unknown))}, so `records prune` would archive the lesson "
                "(`growmos records edit ID --files PATH` corrects it)"
            )

    def companions(self) -> list[kinds.Data]:
        """Return the event that creates the new entities which `about` named, if there are any."""
        return [kinds.Remember("records", list(self.new_concepts.values()))] if self.new_concepts else []
