"""The settings in `.growmos/config.json`. None of them changes the graph."""

from typing import Annotated

import msgspec

from growmos.presets import EXCLUDE, PRESETS

Count = Annotated[int, msgspec.Meta(ge=0, le=10**9)]
Positive = Annotated[int, msgspec.Meta(ge=1, le=10**9)]


class Provider(msgspec.Struct):
    name: str = ""
    base_url: str = ""
    extract_model: str = ""
    reason_model: str = ""


class Config(msgspec.Struct):
    preset: str = "software"
    include: list[str] = msgspec.field(default_factory=PRESETS["software"].include.copy)
    exclude: list[str] = msgspec.field(default_factory=EXCLUDE.copy)
    max_docs_per_run: Count = 50
    max_entities_per_doc: Positive = 40
    chunk_chars: Positive = 6000
    profile_min_degree: Positive = 3
    resolve_batch_size: Positive = 80
    gold_min: Count = 2
    review_days: Count = 7
    stop_hook: bool = True
    provider: Provider = msgspec.field(default_factory=Provider)
