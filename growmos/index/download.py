"""Fetches the embedding model from Hugging Face, or from a mirror of it."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

from growmos.base.errors import GrowmosError
from growmos.base.store import Store
from growmos.index.model import (
    DEFAULT,
    DEFAULT_REVISION,
    DEFAULT_SHA256,
    NETWORKS,
    NO_RUNTIME,
    SETTING,
    TOKENIZER,
    Model,
    chosen_model,
    has_runtime,
)

if TYPE_CHECKING:
    from httpx2 import Response

_MAX_BYTES = 2 * 10**9
_RETRIES = 2
_TRY_LATER = "run `growmos index` when Hugging Face can be reached"


def fetch_chosen(store: Store) -> None:
    """Fetch the model that the settings name. If that fails, warn: everything still works by words."""
    try:
        model = chosen_model(store)
        if model is None:
            return
        if not has_runtime():
            store.warn(f"searching by words only: {NO_RUNTIME}")
            return
        fetch(model)
        if not model.is_here():
            raise GrowmosError(f"there is no model in {model.folder}", model.how_to_get())
    except GrowmosError as error:
        store.warn(f"searching by words only: {error.message} ({error.hint})")


def fetch(model: Model) -> None:
    """Download the model's files that are missing or damaged."""
    wanted = [[name] for name in model.unsound_files()]
    if model.name and not wanted and not model.is_here():
        wanted = [[TOKENIZER], list(NETWORKS)]
    for choices in wanted:
        if not any(_download(model, name) for name in choices):
            raise GrowmosError(f"Hugging Face has no {' or '.join(choices)} for {model.name}", f"check {SETTING}")


def _download(model: Model, name: str) -> bool:
    """Put one file in place, whole or not at all. Returns False if the model has no such file."""
    from hashlib import file_digest

    path = model.folder / name
    draft = path.with_name(f"tmp-{os.urandom(8).hex()}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with open(draft, "w+b") as file:
            if not _receive(model, name, file):
                return False
            file.seek(0)
            if model.name == DEFAULT and file_digest(file, "sha256").hexdigest() != DEFAULT_SHA256[name]:
                raise GrowmosError(f"the {name} that was sent is not the expected one: its hash differs", _TRY_LATER)
        os.replace(draft, path)
    except OSError as error:
        hint = "check its permissions and the disk's space"
        raise GrowmosError(f"cannot write the model to {model.folder}: {error.strerror}", hint) from None
    finally:
        if os.path.exists(draft):
            draft.unlink()
    return True


def _receive(model: Model, name: str, file: BinaryIO) -> bool:
    """Stream one of the model's files into `file`. Returns False if there is no such file.

    The hub's library brings its tokens, proxies, certificates and retries. Its `hf_hub_download` is not used, since
    that has no limit on size and refuses a mirror that only serves files.
    """
    import httpx2
    from huggingface_hub import constants, hf_hub_url, utils

    if constants.is_offline_mode():
        raise GrowmosError(f"{model.name} was not fetched, since HF_HUB_OFFLINE is set", _TRY_LATER)
    revision = DEFAULT_REVISION if model.name == DEFAULT else "main"
    try:
        # The library's own headers would also tell the hub which coding agent is running.
        token = utils.get_token_to_send(None)
        with utils.http_stream_backoff(
            "GET",
            hf_hub_url(model.name, name, revision=revision),
            headers={"authorization": f"Bearer {token}"} if token else {},
            timeout=httpx2.Timeout(30, connect=3),
            max_retries=_RETRIES,
            # Not a failure to connect, so that `init` is quick without a network.
            retry_on_exceptions=(httpx2.ReadError, httpx2.RemoteProtocolError),
        ) as reply:
            if reply.status_code == 404:
                return False
            if reply.status_code in (401, 403):
                hint = f"set HF_TOKEN to a token that may read it, or check {SETTING}"
                raise GrowmosError(f"access to {model.name} was refused (HTTP {reply.status_code})", hint)
            reply.raise_for_status()
            file.writelines(_pieces(reply, name))
    # A proxy that cannot be used raises ImportError or ValueError.
    except (httpx2.HTTPError, httpx2.InvalidURL, ImportError, ValueError) as error:
        cause = str(error).strip().partition("\n")[0]
        hint = _TRY_LATER
        if "certificate" in cause.lower():
            hint = "add your certificate authority to the system's store, or name its file in SSL_CERT_FILE"
        raise GrowmosError(f"cannot fetch {model.name}: {cause}", hint) from None
    return True


def _pieces(reply: Response, name: str) -> Iterator[bytes]:
    """Yield the body of a reply, with a progress bar on a terminal."""
    from rich.console import Console
    from rich.progress import BarColumn, DownloadColumn, Progress

    columns = "fetching the embedding model", BarColumn(), DownloadColumn()
    with Progress(*columns, console=Console(stderr=True), transient=True, disable=not sys.stderr.isatty()) as bar:
        task = bar.add_task(name, total=int(reply.headers.get("content-length", 0)) or None)
        size = 0
        for piece in reply.iter_bytes():
            size += len(piece)
            if size > _MAX_BYTES:
                raise GrowmosError(f"{name} is over the limit of 2 GB", f"choose another model with {SETTING}")
            bar.update(task, completed=size)
            yield piece


if __name__ == "__main__":  # The background process that replaces a damaged model.
    fetch(Model(Path(sys.argv[1]), sys.argv[2]))
