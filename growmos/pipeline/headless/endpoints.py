"""Chooses the model server and the key to send it. `config.json` comes with a clone, so it is not trusted."""

import os
import re
from dataclasses import dataclass, field
from typing import NamedTuple

import httpx2

from growmos.base import inputs
from growmos.base.config import Positive
from growmos.base.errors import GrowmosError
from growmos.base.store import Store

COMPATIBLE = "compatible"


class Vendor(NamedTuple):
    base_url: str = ""
    key_variable: str = ""
    extract_model: str = ""
    reason_model: str = ""


VENDORS = {
    "anthropic": Vendor("https://api.anthropic.com/v1", "ANTHROPIC_API_KEY", "claude-haiku-5-5", "claude-opus-5-6"),
    "openai": Vendor("https://api.openai.com/v1", "OPENAI_API_KEY", "gpt-6-luna", "gpt-6.2-sol"),
    "xai": Vendor("https://api.x.ai/v1", "XAI_API_KEY", "grok-4.20-non-reasoning", "grok-4.6"),
    COMPATIBLE: Vendor(),
}


@dataclass(frozen=True)
class Endpoint:
    """The server, key, models and limits to use. `seconds` is the timeout of one request."""

    provider: str
    base_url: str
    key: str = field(repr=False)
    extract_model: str
    reason_model: str
    seconds: int
    max_tokens: int

    def model_for(self, kind: str) -> str:
        return self.extract_model if kind == "extraction" else self.reason_model


def _env(name: str) -> str:
    return os.environ.get(name, "").strip()


def _env_number(name: str, default: int) -> int:
    return inputs.shaped(_env(name) or default, Positive, name, "give a whole number above 0")


def _base_url(given: str, provider: str) -> str:
    """Validate a base URL, and add `/v1` where it is missing."""
    try:
        url = httpx2.URL(given)
    except (httpx2.InvalidURL, UnicodeError):
        url = httpx2.URL()
    if url.scheme not in ("http", "https") or not url.host or url.userinfo or url.query or url.fragment:
        raise GrowmosError(
            "the base URL is not a plain http or https address",
            "write it like http://127.0.0.1:8080/v1, and put any key in GROWMOS_API_KEY",
        )
    path = url.path.rstrip("/")
    # Anthropic's own clients take a base URL without the version.
    base_url = str(url).rstrip("/")
    if not path or (provider == "anthropic" and not path.endswith("/v1")):
        return base_url + "/v1"
    return base_url


def _detect_provider(base_url: str) -> str:
    """Infer the provider from the base URL, or else from which vendor's key is set."""
    if base_url:
        plain = _base_url(base_url, COMPATIBLE)
        return next((name for name, vendor in VENDORS.items() if vendor.base_url == plain), COMPATIBLE)
    for name, vendor in VENDORS.items():
        if vendor.key_variable and _env(vendor.key_variable):
            return name
    raise GrowmosError(
        "no model provider is set up",
        "set ANTHROPIC_API_KEY, OPENAI_API_KEY, XAI_API_KEY or GROWMOS_BASE_URL; `growmos next` needs none",
    )


def _key(store: Store, vendor: Vendor, base_url: str) -> str:
    """Return the API key that this server may receive. A URL that only `config.json` names gets none."""
    own = _env(vendor.key_variable) if vendor.key_variable else ""
    if _env("GROWMOS_BASE_URL"):
        return _env("GROWMOS_API_KEY") or own
    if base_url != vendor.base_url:
        store.warn(f"config.json sends text to {base_url}, which gets no key; set GROWMOS_BASE_URL to trust it")
        return ""
    # GROWMOS_API_KEY could be anyone's, so a file alone may not pick the vendor that receives it.
    key = own
    if _env("GROWMOS_PROVIDER"):
        key = _env("GROWMOS_API_KEY") or own
    if not key:
        raise GrowmosError(f"{vendor.key_variable} is not set", "export it; keys come only from the environment")
    return key


def find_endpoint(store: Store) -> Endpoint:
    """Build the endpoint from the environment, then the settings, then the vendor's defaults."""
    saved = store.config().provider
    given_url = _env("GROWMOS_BASE_URL") or saved.base_url.strip()
    name = (_env("GROWMOS_PROVIDER") or saved.name.strip()).lower() or _detect_provider(given_url)
    name = {"grok": "xai", "openai-compatible": COMPATIBLE}.get(name, name)
    if name not in VENDORS:
        raise GrowmosError(f"no provider is called {name!r}", f"choose from {', '.join(VENDORS)}")
    vendor = VENDORS[name]
    if not (given_url or vendor.base_url):
        raise GrowmosError("the compatible provider has no address", "set GROWMOS_BASE_URL")
    base_url = _base_url(given_url, name) if given_url else vendor.base_url
    key = _key(store, vendor, base_url)
    if not re.fullmatch(r"[!-~]*", key):
        raise GrowmosError("the API key holds a space or a character that is not ASCII", "copy it again")
    fast = _env("GROWMOS_EXTRACT_MODEL") or saved.extract_model or vendor.extract_model
    strong = _env("GROWMOS_REASON_MODEL") or saved.reason_model or vendor.reason_model
    if not (fast or strong):
        raise GrowmosError("no model is named for this server", "set GROWMOS_EXTRACT_MODEL")
    seconds = _env_number("GROWMOS_TIMEOUT", 600)
    max_tokens = _env_number("GROWMOS_MAX_TOKENS", 16_000)
    return Endpoint(name, base_url, key, fast or strong, strong or fast, seconds, max_tokens)
