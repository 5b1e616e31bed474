"""Records the inputs that a computation reads, so that `cache` can tell later whether its result still holds.

An input is a `@tracked` function: a cheap question about the world, such as the settings or a file's stamp.
"""

from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import wraps
from pathlib import Path
from typing import Any, NamedTuple, ParamSpec, TypeVar

import msgspec
from blake3 import blake3

T = TypeVar("T")
P = ParamSpec("P")

_LONGEST_UNHASHED = 64
_encode = msgspec.json.Encoder(order="deterministic").encode


class Read(NamedTuple):
    """One call of a tracked function."""

    function: str
    # As JSON, without the first, which says where the repository is.
    arguments: str
    root: Path | None


# The fingerprint of each answer. An empty one stands for an answer that cannot be checked again.
Reads = dict[Read, str]

INPUTS: dict[str, Callable[..., Any]] = {}
_current: ContextVar[Reads | None] = ContextVar("reads", default=None)
_shared: ContextVar[dict[object, Any] | None] = ContextVar("answers", default=None)


def fingerprint(value: object) -> str:
    """A short text that differs for different values. Empty for a value that JSON cannot hold."""
    try:
        encoded = _encode(value)
    except UnicodeError:
        return ""
    if len(encoded) <= _LONGEST_UNHASHED:
        return encoded.decode()
    return blake3(encoded).hexdigest(16)


def add(reads: Reads) -> None:
    """Count these among the reads of the computation in progress, if there is one."""
    current = _current.get()
    if current is not None:
        for read, answer in reads.items():
            if current.setdefault(read, answer) != answer:  # It changed while the computation ran.
                current[read] = ""


def is_recording() -> bool:
    """Whether a computation is collecting its reads."""
    return _current.get() is not None


def distrust() -> None:
    """Keep the computation in progress, and those around it, out of the cache."""
    add({Read("", "", None): ""})


def _name(function: Callable[..., Any]) -> str:
    return f"{function.__module__}:{function.__qualname__}"


def answered(function: Callable[..., Any], arguments: tuple[Any, ...], answer: object) -> Reads:
    """Return the read that stands for one call of a tracked function."""
    root = None
    if arguments:
        root = arguments[0] if isinstance(arguments[0], Path) else arguments[0].root
    try:
        return {Read(_name(function), _encode(arguments[1:]).decode(), root): fingerprint(answer)}
    except UnicodeError:
        return {Read("", "", None): ""}


def tracked(function: Callable[P, T]) -> Callable[P, T]:
    """Make a function an input: a result that called it is reused only while it gives the same answer.

    Its first parameter, if any, is `root`, `home`, `store`, or the `self` of a class made from a store alone.
    The others are positional, and they and the answer are JSON. What it reads in turn is not recorded.
    """

    @wraps(function)
    def call(*arguments: P.args, **options: P.kwargs) -> T:
        if _current.get() is None:
            shared = _shared.get()
            if shared is None or len(arguments) > 1:
                return function(*arguments, **options)
            if function not in shared:
                shared[function] = function(*arguments, **options)
            found: T = shared[function]
            return found
        assert not options, "a tracked function takes positional arguments"
        token = _current.set(None)
        try:
            answer = function(*arguments, **options)
        finally:
            _current.reset(token)
        add(answered(function, arguments, answer))
        return answer

    INPUTS[_name(function)] = call
    return call


@contextmanager
def checking(answers: dict[object, Any]) -> Iterator[None]:
    """Record nothing in a block, and keep in `answers` each input that takes only the root, so it runs once."""
    outer = _shared.get()
    token = _shared.set(answers if outer is None else outer)
    try:
        with ignored():
            yield
    finally:
        _shared.reset(token)


@contextmanager
def recording() -> Iterator[Reads]:
    """Collect what a block reads. The computation around it gets those reads too."""
    reads: Reads = {}
    token = _current.set(reads)
    try:
        yield reads
    finally:
        _current.reset(token)
        add(reads)


@contextmanager
def ignored() -> Iterator[None]:
    """Leave out what a block reads, where another input already stands for it."""
    token = _current.set(None)
    try:
        yield
    finally:
        _current.reset(token)


def once(function: Callable[..., T]) -> Callable[..., T]:
    """As `functools.cache`, but a repeated call still counts as reading what the first one read."""
    known: dict[Hashable, tuple[T, Reads]] = {}

    def call(*arguments: Hashable) -> T:
        if arguments in known:
            add(known[arguments][1])
        else:
            with recording() as reads:
                known[arguments] = function(*arguments), reads
        return known[arguments][0]

    return call
