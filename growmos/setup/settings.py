"""`init` and `config`: making a store, and changing its settings."""

import json
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec

from growmos.base import inputs
from growmos.base.config import Config
from growmos.base.errors import GrowmosError
from growmos.base.presets import PRESETS
from growmos.base.result import Result
from growmos.base.store import Store, refuse_hidden_store, refuse_unimported_store, write_git_files
from growmos.base.text import listed, near_names
from growmos.events import kinds, writer


class Setting(Result):
    """One setting's value, or with no key, all of them."""

    key: str | None
    value: Any

    def payload(self) -> object:
        return self.value

    def render(self) -> str:
        return self.value if isinstance(self.value, str) else json.dumps(self.value, indent=2, ensure_ascii=False)


class SettingChanged(Result):
    key: str
    value: Any

    def render(self) -> str:
        return f"✓ {self.key} = {json.dumps(self.value, ensure_ascii=False)}"


def create_store(root: Path, preset: str = "software", *, force: bool = False) -> tuple[Store, str | None]:
    """Make the store, or complete one that exists. Returns it, and the event written, if any.

    `force` puts the preset's settings back. Nothing ever resets the log, or the links to other repositories.
    """
    if preset not in PRESETS:
        raise GrowmosError(f"no preset is called {preset!r}", f"choose from {', '.join(PRESETS)}")
    store = Store(root.resolve())
    refuse_unimported_store(store.root)
    refuse_hidden_store(store.root)
    chosen = PRESETS[preset]
    write_git_files(store)
    event = None
    if force or not any(store.events.glob("*/*.jsonl")):
        schema = kinds.Schema(1, chosen.types, chosen.predicates, f"init with preset {preset!r}")
        (event,) = writer.append(store, [schema])
    if force or not store.config_path.exists():
        settings = Config(preset=preset, include=chosen.include)
        with suppress(GrowmosError):  # Settings that cannot be read are the usual reason for `force`.
            settings.repos = store.config().repos
        store.save_json(store.config_path, settings)
    return store, event


def _lookup(settings: dict[str, Any], key: str) -> Any:
    """The value of a key, which may be `GROUP.NAME`."""
    flat = dict(settings)
    for name, group in settings.items():
        if isinstance(group, dict):
            flat.update({f"{name}.{inner}": value for inner, value in group.items()})
    if key not in flat:
        close = near_names(key, list(flat))
        hint = f"did you mean {close[0]}?" if close else "list them with `growmos config`"
        raise GrowmosError(f"no setting is called {key!r}", hint)
    return flat[key]


def get_setting(store: Store, key: str | None = None) -> Setting:
    """The value in force for a key, or with no key, all the settings."""
    settings = msgspec.to_builtins(store.config())
    return Setting(key, settings if key is None else _lookup(settings, key))


def set_setting(store: Store, key: str, text: str, *, add: bool = False) -> SettingChanged:
    """Validate and save a setting. A list may be given with commas, and `add` extends it."""
    current = get_setting(store, key).value
    value: object = text
    if isinstance(current, list) and not text.lstrip().startswith('["') and text.strip() != "[]":
        value = [item.strip() for item in text.split(",") if item.strip()]
    elif isinstance(current, list | dict):
        value = inputs.parse_json(text, f"the value of {key}")
    if add and not isinstance(current, list):
        raise GrowmosError(f"{key} is no list", "leave out --add")
    if add and isinstance(value, list):
        value = current + [item for item in value if item not in current]
    *groups, name = key.split(".")

    def with_value(value: object) -> dict[str, Any]:
        saved = store.saved_settings()
        holder = saved
        if groups:
            # A group is written whole, so that setting one of its keys does not drop the others' defaults.
            holder = saved.setdefault(groups[0], get_setting(store, groups[0]).value)
        holder[name] = value
        return saved

    valid = inputs.shaped(with_value(value), Config, f"{text[:80]!r} does not fit {key}", f"see `growmos config {key}`")
    value = _lookup(msgspec.to_builtins(valid), key)
    store.refuse_secrets(text)
    store.save_json(store.config_path, with_value(value))
    if isinstance(current, list | dict):
        dropped = [item for item in current if item not in value]
        if dropped:
            advice = " (--add keeps those)" if isinstance(current, list) else ""
            store.warn(f"{key} no longer has {listed(dropped, 50)}{advice}")
    return SettingChanged(key, value)
