"""Keeps derived results between runs, each for as long as the inputs that it read give the same answers.

`cached` keeps one result in a file of its own, and a `Table` keeps many small ones in one file. `tracking` says what
an input is. A result that is used inside another passes its inputs up, whether it was computed or found.
"""

import importlib
import sys
import time
from collections.abc import Callable
from functools import partial
from typing import Any, Generic, Self, TypeVar

import msgspec

from growmos.base import tracking
from growmos.base.cache_folders import UNUSED_SECONDS
from growmos.base.errors import GrowmosError
from growmos.base.stamps import code_version
from growmos.base.store import Store
from growmos.base.tracking import Read, Reads

T = TypeVar("T")

# Each input's function, arguments and fingerprint.
Proof = list[tuple[str, str, str]]


class Check:
    """Tells whether recorded inputs still hold. It asks each question once, so it serves one read of the store."""

    def __init__(self, store: Store, known: Reads | None = None) -> None:
        self.store = store
        self._answers = {(read.function, read.arguments): answer for read, answer in (known or {}).items()}
        self._functions: dict[str, Callable[..., object]] = {}
        self._values: dict[object, Any] = {}
        self._readers: dict[type, object] = {Store: store}

    def proof(self, reads: Reads) -> Proof | None:
        """Return the inputs to save with a result. None if one cannot be checked, or is another repository's."""
        own_roots = None, self.store.root, self.store.home
        proof = []
        for read, answer in reads.items():
            if not answer or read.root not in own_roots:
                return None
            proof.append((read.function, read.arguments, answer))
        return proof

    def holds(self, proof: Proof) -> bool:
        """Whether each input answers as it did. If so, they count as read by the computation in progress."""
        with tracking.checking(self._values):
            for function, arguments, answer in proof:
                if (function, arguments) not in self._answers:
                    self._answers[function, arguments] = self._ask(function, arguments)
                if self._answers[function, arguments] != answer:
                    return False
        if tracking.is_recording():
            root = self.store.root
            tracking.add({Read(function, arguments, root): answer for function, arguments, answer in proof})
        return True

    def _ask(self, name: str, arguments: str) -> str:
        """Call an input again, and return its answer's fingerprint."""
        try:
            if name not in self._functions:
                self._functions[name] = self._input(name)
            return tracking.fingerprint(self._functions[name](*msgspec.json.decode(arguments)))
        except (GrowmosError, ImportError, KeyError):  # Computing the result again reports what is wrong.
            return ""

    def _input(self, name: str) -> Callable[..., object]:
        """The tracked function of this name, applied to our store."""
        module = name.partition(":")[0]
        if name not in tracking.INPUTS and module.startswith("growmos.") and "__" not in module:
            importlib.import_module(module)
        function: Any = tracking.INPUTS[name]
        return partial(function, *self._first_argument(function.__wrapped__))

    def _first_argument(self, function: Callable[..., Any]) -> list[object]:
        """Return the argument that tells an input where the repository is, as a list of one or none."""
        if not function.__code__.co_argcount:
            return []
        parameter = function.__code__.co_varnames[0]
        if parameter in ("root", "home"):
            return [getattr(self.store, parameter)]
        if parameter != "self":
            return [self.store]
        owner = getattr(sys.modules[function.__module__], function.__qualname__.partition(".")[0])
        if owner not in self._readers:
            self._readers[owner] = owner(self.store)
        return [self._readers[owner]]


class _Entry(msgspec.Struct, array_like=True, gc=False):
    given: str
    used: int
    proof: msgspec.Raw
    value: msgspec.Raw


class _File(msgspec.Struct):
    code: str
    entries: dict[str, _Entry]


_decode_proof = msgspec.json.Decoder(Proof).decode


class Table(Generic[T]):
    """Results by key, in one file of the cache. Leaving a `with` block saves it. None is never kept.

    `given` is whatever a computation was handed rather than read: a key holds the result for one such value.
    """

    def __init__(self, store: Store, name: str, shape: type[T], check: Check | None = None) -> None:
        self._store = store
        self._name = f"results/{name}.json"
        self._check = check or Check(store)
        self._decode = msgspec.json.Decoder(shape).decode
        saved = store.recall(self._name, _File)
        self._entries: dict[str, _Entry] = {}
        if saved and saved.code == code_version():
            self._entries = saved.entries
        self._now = int(time.time())
        self._is_changed = False

    def find(self, key: str, given: object = None) -> T | None:
        """Return the kept result if its inputs are unchanged, or else None."""
        entry = self._entries.get(key)
        if entry is None or entry.given != tracking.fingerprint(given):
            return None
        if not self._check.holds(_decode_proof(entry.proof)):
            return None
        entry.used = self._now
        return self._decode(entry.value)

    def put(self, key: str, value: T, reads: Reads, given: object = None) -> None:
        """Keep a result that was computed from these reads."""
        proof = self._check.proof(reads)
        parameters = tracking.fingerprint(given)
        if value is None or proof is None or not parameters:
            return
        encode = msgspec.json.encode
        try:
            encode(key)
            self._entries[key] = _Entry(parameters, self._now, msgspec.Raw(encode(proof)), msgspec.Raw(encode(value)))
        except UnicodeError:  # a file name that is not UTF-8
            return
        self._is_changed = True

    def get(self, key: str, compute: Callable[[], T], given: object = None) -> T:
        """Return the kept result, or compute and keep a new one."""
        value = self.find(key, given)
        if value is None:
            with tracking.recording() as reads:
                value = compute()
            self.put(key, value, reads, given)
        return value

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._is_changed:
            in_use = {key: entry for key, entry in self._entries.items() if entry.used > self._now - UNUSED_SECONDS}
            self._store.keep(self._name, _File(code_version(), in_use))
            self._is_changed = False


def cached(
    store: Store, name: str, shape: type[T], compute: Callable[[], T], given: object = None, check: Check | None = None
) -> T:
    """Return what `compute` returns, from the cache while `given` and all that it read are unchanged."""
    with Table(store, name, shape, check) as table:
        return table.get("", compute, given)
