"""Compares texts by meaning, for one question. It never waits for the backlog of vectors."""

from __future__ import annotations

import threading
from collections.abc import Iterable, Sequence
from itertools import chain
from typing import TYPE_CHECKING

from growmos.base.errors import GrowmosError
from growmos.base.store import Store
from growmos.index.model import NO_RUNTIME, Embedder, chosen_model, embedder, has_runtime
from growmos.index.passages import gist_key
from growmos.index.shards import Shard
from growmos.index.vectors import Vectors

if TYPE_CHECKING:
    from growmos.index.model import Vector

# So much is embedded on the spot, about a fifth of a second's work: the lesson just recorded, the page just edited.
_CHARS_AT_ONCE = 4000
_CHARS_PER_CALL = 60
# English about code usually has a sixth of its letters in words that the model must spell out.
_FOREIGN_SHARE = 0.45
# In a larger shard, meaning only weighs what the words found.
MOST_SCANNED = 30_000


class Meaning:
    """The model and its vectors. Without a model every answer is empty, and `advice` says how to get one."""

    def __init__(self, store: Store) -> None:
        self.store = store
        self.advice = ""
        self.vectors: Vectors | None = None
        # Why the model did not load, once that has been tried.
        self.failure: GrowmosError | None = None
        # How many passages had no vector yet, by shard.
        self.waiting: dict[Shard, int] = {}
        self._allowance = _CHARS_AT_ONCE
        self._loader: threading.Thread | None = None
        model = chosen_model(store)
        if model is None:
            return
        if not has_runtime():
            self.advice = NO_RUNTIME
        elif not model.is_here():
            self.advice = model.how_to_get()
        else:
            self.vectors = Vectors(model, store.warn)

    def __bool__(self) -> bool:
        return self.vectors is not None

    def prepare(self) -> None:
        """Start loading the model, much of which can go on beside other work."""
        if self.vectors and not self._loader:
            self._loader = threading.Thread(target=self._load)
            self._loader.start()

    def _load(self) -> Embedder | None:
        if not self.vectors or self.failure:
            return None
        try:
            return embedder(self.vectors.model)
        except GrowmosError as error:
            self.failure = error
            return None

    def _embedder(self) -> Embedder | None:
        """Return the loaded model. If it does not load, warn and go on by words."""
        if self._loader:
            self._loader.join()
        loaded = self._load()
        if self.failure:
            self.store.warn(f"searching by words only: {self.failure.message}")
            self.vectors = None
            self.advice = self.failure.hint
        return loaded

    def of(self, text: str) -> Vector | None:
        """Return the vector of a question, or of a part of one."""
        running = self._embedder()
        return running.embed(text) if running else None

    def is_foreign(self, text: str) -> bool:
        """Whether the text is in a language that the model hardly knows. All such texts seem alike to it."""
        running = self._embedder()
        return running is not None and running.unknown_share(text) >= _FOREIGN_SHARE

    def _embed_some(self, texts: Iterable[str]) -> dict[int, bytes]:
        """Embed as many of the texts as this question's allowance covers."""
        chosen = []
        for text in texts:
            if self._allowance <= 0:
                break
            self._allowance -= len(text) + _CHARS_PER_CALL
            chosen.append(text)
        if chosen and self._embedder() and self.vectors:
            return self.vectors.make(chosen)
        return {}

    def _cosines(self, question: str, held: dict[int, bytes]) -> dict[int, float]:
        asked = self.of(question) if held else None
        if asked is None:
            return {}
        import numpy

        matrix = numpy.frombuffer(b"".join(held.values()), "<f2").reshape(len(held), len(asked))
        with numpy.errstate(all="ignore"):
            cosines = numpy.nan_to_num(numpy.einsum("ij,j->i", matrix, asked)).clip(-1, 1)
        return dict(zip(held, cosines.tolist(), strict=True))

    def to_passages(self, question: str, shard: Shard, found: Sequence[int] = ()) -> dict[int, float]:
        """The cosine for each passage that has a vector. `found` are those that the words chose, best first."""
        if not self.vectors:
            return {}
        gists = shard.gists(found if shard.size > MOST_SCANNED else None)
        cosines = self._cosines(question, self.held(shard, gists, found))
        return {n: cosines[key] for n, key in gists.items() if key in cosines}

    def held(self, shard: Shard, gists: dict[int, int], first: Sequence[int] = ()) -> dict[int, bytes]:
        """The vectors of these passages by key, with a few that were lacking made on the spot."""
        if not self.vectors:
            return {}
        held = self.vectors.get(gists.values())
        lacking = [n for n in dict.fromkeys([*first, *gists]) if n in gists and gists[n] not in held]
        # A part of a large backlog would tilt the ranking towards that part.
        if 0 < len(lacking) <= _CHARS_AT_ONCE // _CHARS_PER_CALL:
            passages = shard.passages(lacking)
            held |= self._embed_some(passages[n].gist() for n in lacking)
        waiting = sum(gists[n] not in held for n in lacking)
        if waiting:
            self.waiting[shard] = waiting
        return held

    def of_texts(self, texts: Iterable[str]) -> dict[int, bytes]:
        """By key, the vector of each text that has one, or is among the first few that have none."""
        keys = {text: gist_key(text) for text in texts}
        held = self.vectors.get(keys.values()) if self.vectors else {}
        return held | self._embed_some([text for text, key in keys.items() if key not in held])

    def between(self, pairs: Sequence[tuple[str, str]]) -> dict[tuple[str, str], float]:
        """The cosine for each pair whose texts have vectors, or are among the first few that have none."""
        held = self.of_texts(chain.from_iterable(pairs))
        if not held:
            return {}
        import numpy

        vectors = {key: numpy.frombuffer(vector, "<f2").astype("f4") for key, vector in held.items()}
        cosines = {}
        for pair in pairs:
            first, second = map(gist_key, pair)
            if first in vectors and second in vectors:
                cosines[pair] = float(vectors[first] @ vectors[second])
        return cosines

    def to_texts(self, question: str, texts: Iterable[str]) -> dict[str, float]:
        """The cosine for each text that has a vector, or is among the first few that have none."""
        if not self.vectors:
            return {}
        keys = {text: gist_key(text) for text in texts}
        cosines = self._cosines(question, self.of_texts(keys))
        return {text: cosines[key] for text, key in keys.items() if key in cosines}

    def catch_up(self) -> int:
        """Have the backlog worked off in the background. Returns its size."""
        if self.vectors and self.waiting:
            try:
                self.vectors.fill_in_background(self.waiting)
            except GrowmosError as error:
                self.store.warn(f"{error.message} ({error.hint})")
        return sum(self.waiting.values())
