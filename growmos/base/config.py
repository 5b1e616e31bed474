"""The settings in `.growmos/config.json`. None of them changes the graph."""

from typing import Annotated, Literal

import msgspec

from growmos.base.parameters import PRIME_BUDGET
from growmos.base.presets import EXCLUDE, INCLUDE

Count = Annotated[int, msgspec.Meta(ge=0, le=10**9)]
Positive = Annotated[int, msgspec.Meta(ge=1, le=10**9)]


class Provider(msgspec.Struct):
    """The model service that `ingest` calls."""

    name: str = ""
    base_url: str = ""
    extract_model: str = ""
    reason_model: str = ""


class RecordType(msgspec.Struct, omit_defaults=True):
    """A type of lesson that the team defines."""

    extends: str = ""
    required: list[str] = []
    optional: list[str] = []
    # Two lessons of one domain and type are the same when this field is.
    dedup_key: str = ""
    summary: str = ""
    # Each field's former names.
    aliases: dict[str, list[str]] = {}


class DomainRules(msgspec.Struct, omit_defaults=True):
    """What a domain demands of its lessons."""

    allowed_types: list[str] = []
    required_fields: list[str] = []


class Link(msgspec.Struct, omit_defaults=True):
    """Another repository, at a pinned commit."""

    url: str
    commit: str
    # Whether it is a handbook, whose general lessons hold here too.
    rules: bool = False
    # The reason for each of those that this repository opts out of, by its id.
    skipped: dict[str, str] = {}


class Config(msgspec.Struct):
    """The settings, with their defaults. docs/concepts.md explains each."""

    preset: str = "software"
    include: list[str] = msgspec.field(default_factory=INCLUDE.copy)
    exclude: list[str] = msgspec.field(default_factory=EXCLUDE.copy)
    max_docs_per_run: Count = 50
    max_entities_per_doc: Positive = 40
    chunk_chars: Positive = 6000
    profile_min_degree: Positive = 3
    resolve_batch_size: Positive = 80
    gold_min: Count = 2
    review_days: Count = 7
    domains: dict[str, DomainRules] = {}
    record_types: dict[str, RecordType] = {}
    disabled_types: list[str] = []
    shelf_life: dict[str, Count] = msgspec.field(default_factory=lambda: {"tactical": 14, "observational": 30})
    max_domain_records: Positive = 200
    prime_mode: Literal["auto", "manifest", "full"] = "auto"
    prime_budget: Annotated[int, msgspec.Meta(ge=PRIME_BUDGET.least)] = PRIME_BUDGET.default
    stop_hook: bool = True
    # "default", "off", a model's name on Hugging Face, or a folder.
    embedding_model: str = "default"
    provider: Provider = msgspec.field(default_factory=Provider)
    repos: dict[str, Link] = {}

    def is_stale(self, tier: str, days_old: int) -> bool:
        """Whether a lesson of this tier and age is past its shelf life."""
        return tier in self.shelf_life and days_old > self.shelf_life[tier]
