"""The embedding model: which one is meant, fetching it, and running it."""

from __future__ import annotations

import os
import re
import sys
from functools import cache, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from blake3 import blake3

from growmos.base.cache_folders import user_cache
from growmos.base.errors import GrowmosError
from growmos.base.store import Store

if TYPE_CHECKING:
    import numpy
    from numpy.typing import NDArray

    Vector = NDArray[numpy.float32]

DEFAULT = "Xenova/all-MiniLM-L6-v2"
_REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
_TOKENIZER = "tokenizer.json"
_NETWORKS = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model.onnx")
_SHA256 = {
    _TOKENIZER: "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
    _NETWORKS[0]: "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1",
}
_MOST_TOKENS = 256
_LARGEST_DOWNLOAD = 2 * 10**9
_SETTING = "`growmos config embedding_model` or GROWMOS_EMBEDDING_MODEL"


class Model(NamedTuple):
    folder: Path
    # Its name on Hugging Face. A folder of the user's has none.
    name: str = ""

    @property
    def network(self) -> Path | None:
        return next((path for name in _NETWORKS if (path := self.folder / name).is_file()), None)

    def is_here(self) -> bool:
        return self.network is not None and (self.folder / _TOKENIZER).is_file()

    def key(self) -> str:
        """Tells its vectors from any other model's."""
        assert self.network is not None
        status = self.network.stat()
        identity = _SHA256 if self.name == DEFAULT else (self.folder, status.st_size, status.st_mtime_ns)
        return blake3(ascii(identity).encode()).hexdigest(8)

    def how_to_get(self) -> str:
        if self.name:
            return "`growmos index` fetches the model" + " (23 MB, once)" * (self.name == DEFAULT)
        return f"put {_TOKENIZER} and model.onnx into {self.folder}, or change {_SETTING}"


def chosen_model(store: Store) -> Model | None:
    """None where meaning is turned off."""
    if store.linked_by:  # Scores must be comparable, and another repository's settings must open no folder.
        store = Store(store.linked_by)
    named = (os.environ.get("GROWMOS_EMBEDDING_MODEL") or store.config().embedding_model).strip()
    if named.lower() in ("off", "none", "false", "no", "0", ""):
        return None
    named = DEFAULT if named.lower() == "default" else named
    folder = store.root / os.path.expanduser(named)
    if os.path.isdir(folder) or not re.fullmatch(r"\w[\w.-]*/\w[\w.-]*", named):
        return Model(folder)
    return from_hub(named)


def from_hub(name: str) -> Model:
    return Model(user_cache() / "models" / name.replace("/", "--"), name)


def fetch_chosen(store: Store) -> None:
    """Where the model cannot be had, this warns, and all goes on by words."""
    try:
        if model := chosen_model(store):
            fetch(model)
            if not model.is_here():
                raise GrowmosError(f"there is no model in {model.folder}", model.how_to_get())
    except GrowmosError as error:
        store.warn(f"searching by words only: {error.message} ({error.hint})")


def fetch(model: Model) -> None:
    """Download what is missing or damaged."""
    from hashlib import file_digest

    def is_sound(name: str) -> bool:
        if not (model.folder / name).is_file():
            return False
        with open(model.folder / name, "rb") as file:
            return file_digest(file, "sha256").hexdigest() == _SHA256[name]

    if model.name == DEFAULT:
        wanted = [[name] for name in _SHA256 if not is_sound(name)]
    else:
        wanted = [[_TOKENIZER], list(_NETWORKS)] if model.name and not model.is_here() else []
    for choices in wanted:
        if not any(_download(model, name) for name in choices):
            raise GrowmosError(f"Hugging Face has no {' or '.join(choices)} for {model.name}", f"check {_SETTING}")


def _download(model: Model, name: str) -> bool:
    """False where there is no such file."""
    from hashlib import sha256

    import httpx
    from rich.console import Console
    from rich.progress import BarColumn, DownloadColumn, Progress

    later = "run `growmos index` when Hugging Face can be reached"
    if os.environ.get("HF_HUB_OFFLINE", "").upper() in ("1", "ON", "YES", "TRUE"):
        raise GrowmosError(f"{model.name} was not fetched, since HF_HUB_OFFLINE is set", later)
    host, pinned = os.environ.get("HF_ENDPOINT", "https://huggingface.co").rstrip("/"), model.name == DEFAULT
    address = f"{host}/{model.name}/resolve/{_REVISION if pinned else 'main'}/{name}"
    path, digest, size = model.folder / name, sha256(), 0
    draft = path.with_name(f"tmp-{os.urandom(8).hex()}")
    columns = "fetching the embedding model", BarColumn(), DownloadColumn()
    try:
        with (
            httpx.stream("GET", address, follow_redirects=True, timeout=httpx.Timeout(30, connect=3)) as reply,
            Progress(*columns, console=Console(stderr=True), transient=True, disable=not sys.stderr.isatty()) as bar,
        ):
            if reply.status_code in (401, 403, 404) and not pinned:
                return False
            reply.raise_for_status()
            task = bar.add_task(name, total=int(reply.headers.get("content-length", 0)) or None)
            path.parent.mkdir(parents=True, exist_ok=True)
            with open(draft, "wb") as file:
                for piece in reply.iter_bytes():
                    digest.update(piece)
                    size += file.write(piece)
                    if size > _LARGEST_DOWNLOAD:
                        raise GrowmosError(f"{address} is over the limit of 2 GB", f"choose another with {_SETTING}")
                    bar.update(task, completed=size)
        if pinned and digest.hexdigest() != _SHA256[name]:
            raise GrowmosError(f"{address} is not the file that growmos expects: its hash differs", later)
        os.replace(draft, path)
    except (httpx.HTTPError, httpx.InvalidURL, OSError) as error:
        raise GrowmosError(f"cannot fetch {model.name}: {str(error).partition(chr(10))[0]}", later) from None
    finally:
        if os.path.exists(draft):
            draft.unlink()
    return True


class Embedder:
    def __init__(self, model: Model) -> None:
        # The runtime's official builds report to Microsoft unless this is set before they load.
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"
        import onnxruntime
        from tokenizers import Tokenizer, Truncation

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads, options.log_severity_level = 1, 4
        try:
            self._tokenizer = Tokenizer.from_file(str(model.folder / _TOKENIZER)).compile()
            self._session = onnxruntime.InferenceSession(str(model.network), options, ["CPUExecutionProvider"])
            self._truncation = Truncation(max_length=_MOST_TOKENS)
            self._inputs = [each.name for each in self._session.get_inputs()]
            self.embed = lru_cache(1000)(self._embed)
            self.embed("")
        except Exception as error:  # Neither library has a class for its errors.
            raise GrowmosError(f"the model in {model.folder} does not run: {error}", model.how_to_get()) from None

    def unknown_share(self, text: str) -> float:
        """The share of a text's letters that lie in words which the model has no one token for."""
        words = re.findall(r"[^\W\d_]+", text)[:_MOST_TOKENS]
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
    return Embedder(model)
