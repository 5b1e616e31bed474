"""The types of lesson: those built in, and those that the settings define."""

import re
from collections.abc import Mapping
from typing import Any

import msgspec

from growmos.base.config import Config, RecordType
from growmos.base.errors import GrowmosError
from growmos.base.text import squeezed
from growmos.events.kinds import TRIGGER_FIELDS, own_words

TIERS = ("foundational", "tactical", "observational")
SEPARATIONS = ("time", "space", "condition", "level")


def _built_in(required: str, summary: str, optional: str = "") -> RecordType:
    return RecordType(
        required=required.split(), optional=optional.split(), dedup_key=required.split()[0], summary=summary
    )


BUILT_IN = {
    "convention": _built_in("content", "{content}"),
    "pitfall": _built_in("content", "{content}", "resolution"),
    "learning": _built_in("content", "{content}"),
    "pattern": _built_in("name description", "{name}: {description}"),
    "reference": _built_in("name description", "{name}: {description}"),
    "guide": _built_in("name description", "{name}: {description}"),
    "failure": _built_in("description resolution", "{description} → {resolution}"),
    "decision": _built_in("title rationale", "{title}: {rationale}", "date contradiction separation principle"),
}


def lineage(config: Config, name: str) -> list[str]:
    """The type, then what it extends, and so on."""
    names = [name]
    while True:
        defined = config.record_types.get(names[-1])
        if not defined or not defined.extends or defined.extends in names:
            break
        names.append(defined.extends)
    return names


def is_decision(config: Config, name: str) -> bool:
    return "decision" in lineage(config, name)


def definition(config: Config, name: str) -> RecordType | None:
    """The type with all that it inherits, or None where it, or what it extends, is not defined."""
    whole = RecordType()
    for each in reversed(lineage(config, name)):
        own = BUILT_IN.get(each) or config.record_types.get(each)
        if own is None:
            return None
        whole = RecordType(
            required=list(dict.fromkeys(whole.required + own.required)),
            optional=whole.optional + own.optional,
            dedup_key=own.dedup_key or whole.dedup_key,
            summary=own.summary or whole.summary,
            aliases=whole.aliases | own.aliases,
        )
    return msgspec.structs.replace(whole, dedup_key=whole.dedup_key or next(iter(whole.required), ""))


def known_type(config: Config, name: str) -> RecordType:
    """Like `definition`, but raise if the type is not defined."""
    found = definition(config, name)
    if found is None and name in config.record_types:
        raise GrowmosError(f"{name} extends {lineage(config, name)[-1]!r}, which is no type", "correct `record_types`")
    if found is None:
        raise GrowmosError(
            f"no type of lesson is called {name!r}", f"choose from {', '.join([*BUILT_IN, *config.record_types])}"
        )
    return found


def with_current_names(kind: RecordType, fields: Mapping[str, Any]) -> dict[str, Any]:
    """Return the fields with each alias replaced by the name that it stands for."""
    renamed = {}
    for name, aliases in kind.aliases.items():
        if name not in fields:
            renamed.update(dict.fromkeys(aliases, name))
    return {renamed.get(key, key): value for key, value in fields.items()}


def trigger_names(kind: RecordType | None) -> list[str]:
    """The fields that are triggers in this type of lesson: those that it does not define for itself."""
    own = kind.required + kind.optional if kind else []
    return [name for name in TRIGGER_FIELDS if name not in own]


def triggers_in(kind: RecordType | None, fields: Mapping[str, Any]) -> dict[str, list[str]]:
    """The triggers among a lesson's fields. An empty list says that none could be found for it."""
    triggers = {}
    for name in trigger_names(kind):
        if isinstance(fields.get(name), list):
            triggers[name] = [item for item in fields[name] if isinstance(item, str)]
    return triggers


def summary(kind: RecordType | None, fields: Mapping[str, Any]) -> str:
    """Return the lesson in one line. If its type is not defined, that is all its text fields."""
    if kind and kind.summary:
        fields = with_current_names(kind, fields)
        # A name that is only the description's first words, as imports make them, would stutter.
        name, description = (squeezed(str(fields.get(key, ""))) for key in ("name", "description"))
        if kind.summary == "{name}: {description}" and " " in name and description.startswith(name):
            return description
        return squeezed(re.sub(r"\{(\w+)\}", lambda slot: str(fields.get(slot[1], "")), kind.summary))
    return squeezed("; ".join(own_words(fields)))


def faults(config: Config, fields: Mapping[str, Any]) -> list[str]:
    """Return a message for each rule of the current settings that the lesson breaks."""
    name = str(fields.get("type"))
    rules = config.domains.get(str(fields.get("domain")))
    kind = definition(config, name)
    if kind is None:
        return [f"the type {name} is not defined"]
    fields = with_current_names(kind, fields)
    required = dict.fromkeys(kind.required + (rules.required_fields if rules else []))
    found = [f"a {name} needs {key}" for key in required if fields.get(key) in (None, "", [], {})]
    if rules and rules.allowed_types and name not in rules.allowed_types:
        found.append(f"{fields['domain']} takes only {', '.join(rules.allowed_types)}")
    return found
