"""The embedding model: which one is chosen, where it lies, and running it."""

from __future__ import annotations

import os
import re
from functools import cache, lru_cache
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from blake3 import blake3

from growmos.base.background import start_detached
from growmos.base.cache_folders import remove, user_cache
from growmos.base.errors import GrowmosError
from growmos.base.store import Store

if TYPE_CHECKING:
    import numpy
    from numpy.typing import NDArray

    Vector = NDArray[numpy.float32]

DEFAULT = "Xenova/all-MiniLM-L6-v2"
DEFAULT_REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
TOKENIZER = "tokenizer.json"
# Where a model may have its network, in order of preference.
NETWORKS = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model.onnx")
DEFAULT_SHA256 = {
    TOKENIZER: "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
    NETWORKS[0]: "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1",
}
SETTING = "`growmos config embedding_model` or GROWMOS_EMBEDDING_MODEL"
NO_RUNTIME = "ONNX Runtime is not installed; add `onnxruntime` to growmos's environment once it supports this platform"
_MAX_TOKENS = 256


class Model(NamedTuple):
    """An embedding model's folder, which may not have been fetched yet."""

    folder: Path
    # Its name on Hugging Face. A folder of the user's has none.
    name: str = ""

    @property
    def network(self) -> Path | None:
        for name in NETWORKS:
            if os.path.isfile(self.folder / name):
                return self.folder / name
        return None

    def is_here(self) -> bool:
        return self.network is not None and os.path.isfile(self.folder / TOKENIZER)

    def key(self) -> str:
        """Return a hash that tells this model's vectors from those of any other."""
        identity: object = DEFAULT_SHA256
        if self.name != DEFAULT:
            assert self.network is not None
            files = self.network.stat(), (self.folder / TOKENIZER).stat()
            identity = self.folder, [(status.st_size, status.st_mtime_ns) for status in files]
        return blake3(ascii(identity).encode()).hexdigest(8)

    def unsound_files(self) -> list[str]:
        """Return the default model's files that are missing or differ from their pins. Other models have no pins."""
        from hashlib import file_digest

        if self.name != DEFAULT:
            return []
        unsound = []
        for name, pinned in DEFAULT_SHA256.items():
            try:
                with open(self.folder / name, "rb") as file:
                    found = file_digest(file, "sha256").hexdigest()
            except OSError:
                found = ""
            if found != pinned:
                unsound.append(name)
        return unsound

    def how_to_get(self) -> str:
        if not self.name:
            return f"put {TOKENIZER} and model.onnx into {self.folder}, or change {SETTING}"
        if self.name == DEFAULT:
            return "`growmos index` fetches the model (23 MB, once)"
        if self.is_here():
            return f"delete {self.folder} and run `growmos index`, or change {SETTING}"
        return "`growmos index` fetches the model"


def chosen_model(store: Store) -> Model | None:
    """Return the model that the settings name, or None where it is turned off."""
    named = (os.environ.get("GROWMOS_EMBEDDING_MODEL") or store.config().embedding_model).strip()
    if named.lower() in ("off", "none", "false", "no", "0", ""):
        return None
    if named.lower() == "default":
        named = DEFAULT
    folder = store.root / os.path.expanduser(named)
    if os.path.isdir(folder) or not re.fullmatch(r"\w[\w.-]*/\w[\w.-]*", named):
        return Model(folder)
    return from_hub(named)


def from_hub(name: str) -> Model:
    return Model(user_cache() / "models" / name.replace("/", "--"), name)


def has_runtime() -> bool:
    """Whether ONNX Runtime is installed. It is left out where it has no wheel."""
    return find_spec("onnxruntime") is not None


def _refuse_damage(model: Model) -> None:
    """Raise if the model's files are damaged, since a damaged network may still run and give wrong vectors."""
    damaged = model.unsound_files()
    if not damaged:
        return
    # Once the files are gone nothing loads the model, so a failed download is not tried at every question.
    remove(model.folder / name for name in damaged)
    hint = f"check the permissions of {model.folder}"
    if not model.is_here():
        start_detached("growmos.index.download", str(model.folder), model.name)
        hint = "it is being fetched again; if this lasts, run `growmos index`"
    raise GrowmosError(f"the embedding model was damaged ({damaged[0]})", hint)


class Embedder:
    """A loaded model. `embed(text)` returns a text's vector."""

    def __init__(self, model: Model) -> None:
        # The runtime's official builds report to Microsoft unless this is set before they load.
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"
        try:
            import onnxruntime
            from tokenizers import Tokenizer, Truncation
        except (ImportError, OSError) as error:
            hint = "reinstall it (Windows also needs the Visual C++ runtime), or set GROWMOS_EMBEDDING_MODEL=off"
            raise GrowmosError(f"ONNX Runtime does not load: {error}", hint) from None
        _refuse_damage(model)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.log_severity_level = 4  # Only fatal errors.
        try:
            self._tokenizer = Tokenizer.from_file(str(model.folder / TOKENIZER)).compile()
            # The fallback would print to stdout, which belongs to JSON, hooks and MCP.
            self._session = onnxruntime.InferenceSession(
                str(model.network), options, ["CPUExecutionProvider"], enable_fallback=False
            )
            self._truncation = Truncation(max_length=_MAX_TOKENS)
            self._inputs = [each.name for each in self._session.get_inputs()]
            self.embed = lru_cache(1000)(self._embed)
            self.embed("")
        except Exception as error:  # Neither library has a class for its errors.
            raise GrowmosError(f"the model in {model.folder} does not run: {error}", model.how_to_get()) from None

    def unknown_share(self, text: str) -> float:
        """Return the share of a text's letters that lie in words for which the model has no single token."""
        words = re.findall(r"[^\W\d_]+", text)[:_MAX_TOKENS]
        one_token = len(self._tokenizer.encode("a", padding=None).ids)
        unknown = [word for word in words if len(self._tokenizer.encode(word, padding=None).ids) > one_token]
        return sum(map(len, unknown)) / max(sum(map(len, words)), 1)

    def _embed(self, text: str) -> Vector:
        """The mean of the tokens' vectors, at length 1. One text at a time: a batch would change a quantised result."""
        import numpy

        ids = numpy.array([self._tokenizer.encode(text, padding=None, truncation=self._truncation).ids], numpy.int64)
        given = {"input_ids": ids, "attention_mask": numpy.ones_like(ids), "token_type_ids": numpy.zeros_like(ids)}
        mean = self._session.run(None, {name: given[name] for name in self._inputs})[0][0].mean(axis=0)
        unit: Vector = mean / numpy.linalg.norm(mean)
        return unit


@cache
def embedder(model: Model) -> Embedder:
    """Load the model, once for each process."""
    return Embedder(model)
