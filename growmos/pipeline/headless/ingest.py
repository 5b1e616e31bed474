"""`ingest`: a model answers every packet. Only HTTP runs in other threads, since a snapshot belongs to one."""

import signal
import threading
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from itertools import chain, islice
from queue import Empty, SimpleQueue

import msgspec

from growmos.base.errors import GrowmosError
from growmos.base.parameters import INGEST_CONCURRENCY
from growmos.base.result import Result
from growmos.base.store import Store
from growmos.base.text import count_tokens, counted, one_line
from growmos.documents.library import Library
from growmos.pipeline import leases
from growmos.pipeline.answers import outline
from growmos.pipeline.apply import apply_answers
from growmos.pipeline.headless.client import Client, FatalError, Unavailable, checked_answer
from growmos.pipeline.headless.dialects import ModelRequest, Reply, Usage
from growmos.pipeline.headless.endpoints import find_endpoint
from growmos.pipeline.packets import KINDS, Task, instructions
from growmos.pipeline.queue import Queue
from growmos.projections.snapshots import snapshot

# Tasks are built a wave at a time, so that later documents are told the names that earlier ones brought.
_WAVE_PER_WORKER = 4
_MOST_UNANSWERED_IN_A_ROW = 3

# Takes the stage, the packets finished, and the packets known so far.
Progress = Callable[[str, int, int], None]


class Failure(msgspec.Struct):
    kind: str
    title: str
    error: str
    hint: str


class Ingested(Result):
    """What a run applied, what failed, and what was held back by the daily cap, `--limit` or a lease."""

    provider: str
    applied: dict[str, int] = {}
    failures: list[Failure] = []
    tokens: dict[str, Usage] = {}
    capped: int = 0
    over_limit: int = 0
    leased: int = 0
    stopped: str = ""

    def failed(self) -> bool:
        return bool(self.failures or self.stopped)

    def render(self) -> str:
        lines = [f"✓ {kind}: {counted(count, 'packet')} applied" for kind, count in self.applied.items()]
        lines += [f"✗ {each.kind} · {each.title}: {each.error} ({each.hint})" for each in self.failures]
        lines += [f"{usage} · {model}" for model, usage in self.tokens.items()]
        lines += _waiting_notes(self.capped, self.over_limit)
        if self.leased:
            lines.append(f"Other agents hold {counted(self.leased, 'task')}: --force takes them over.")
        if self.failed():
            stopped = f"Stopped: {self.stopped}. " if self.stopped else ""
            lines.append(f"{stopped}What was applied is kept, and the rest stays pending.")
        return "\n".join(map(one_line, lines)) or "✓ up to date"


class Estimate(Result):
    """What a run would send: packets by kind, and approximate token counts."""

    packets: dict[str, int]
    input_tokens: int
    output_tokens: int
    capped: int
    over_limit: int

    def render(self) -> str:
        lines = [f"{kind}: {counted(count, 'packet')}" for kind, count in self.packets.items()]
        if lines:
            lines.append(f"About {self.input_tokens:,} tokens in and {self.output_tokens:,} out. Nothing was sent.")
        if "extraction" in self.packets:
            lines.append("The packets that these extractions will lead to are not counted.")
        return "\n".join(lines + _waiting_notes(self.capped, self.over_limit)) or "✓ up to date"


def _waiting_notes(capped: int, over_limit: int) -> list[str]:
    notes = []
    if capped:
        notes.append(f"{counted(capped, 'document')} must wait because of today's cap: --force ignores it.")
    if over_limit:
        notes.append(f"{counted(over_limit, 'document')} must wait because of --limit.")
    return notes


class _DocumentLimit:
    """Enforces `--limit`: admits the extraction tasks of at most `most` documents."""

    def __init__(self, most: int | None) -> None:
        self.most = most
        self.taken: set[str | None] = set()
        self.left: set[str | None] = set()

    def admits(self, task: Task) -> bool:
        if task.kind != "extraction":
            return True
        fits = self.most is None or len(self.taken) < self.most or task.target.source in self.taken
        if fits:
            self.taken.add(task.target.source)
        else:
            self.left.add(task.target.source)
        return fits


def _instructions(store: Store, task: Task) -> str:
    # Some servers enforce the schema without showing it to the model, and some ignore it.
    shape = outline(KINDS[task.kind].shape)
    return f"{instructions(store, task)}\n\nAnswer with JSON alone, of this shape:\n{shape}"


def estimate(store: Store, *, limit: int | None = None, force: bool = False) -> Estimate:
    """Count the waiting packets and estimate their tokens, without calling a model."""
    library = Library(store, snapshot(store))
    library.reconcile()
    queue = Queue(library, force=force)
    documents = _DocumentLimit(limit)
    packets: Counter[str] = Counter()
    sent = answered = 0
    for task in filter(documents.admits, chain.from_iterable(queue.stages(private=True))):
        packets[task.kind] += 1
        material = count_tokens(task.material)
        sent += count_tokens(_instructions(store, task)) + material
        # An extraction repeats its text in quotes and descriptions; the other answers condense theirs.
        answered += 2 * material if task.kind == "extraction" else material // 2
    return Estimate(dict(packets), sent, answered, queue.capped, len(documents.left))


class _Run:
    """One run of `ingest`: sends tasks to the model concurrently, and applies the replies on the main thread."""

    def __init__(self, store: Store, client: Client, concurrency: int, force: bool, progress: Progress) -> None:
        self.store = store
        self.client = client
        self.concurrency = concurrency
        self.force = force
        self.progress = progress
        self.holder = store.replace(client="ingest")
        self.result = Ingested(client.endpoint.provider)
        self.replies: SimpleQueue[tuple[Task, Reply | Exception]] = SimpleQueue()
        self.in_flight: list[Task] = []
        # Nothing is asked twice in one run, which is why the loop ends.
        self.tried: set[bytes] = set()
        self.stage = 0
        self.finished = 0
        self.unanswered = 0

    def run_all(self, documents: _DocumentLimit) -> None:
        while not self.result.stopped:
            wave = self._next_wave(documents)
            if not wave:
                break
            self.run_wave(wave)
        self.result.over_limit = len(documents.left)

    def _next_wave(self, documents: _DocumentLimit) -> list[Task]:
        """Scan again, and return some untried tasks of the first stage that has any."""
        queue = Queue.after_scan(self.store, force=self.force)
        for number, stage in enumerate(queue.stages(private=True)):
            fresh = (task for task in stage if _task_key(task) not in self.tried and documents.admits(task))
            wave = list(islice(fresh, self.concurrency * _WAVE_PER_WORKER))
            self.result.capped = queue.capped
            # The next stage must wait for what other agents hold.
            if wave or (self.result.leased and number >= self.stage):
                self.stage = max(self.stage, number) if self.result.leased else number
                return wave
        return []

    def run_wave(self, wave: list[Task]) -> None:
        """Send the tasks, at most `concurrency` at a time, and apply each reply as it arrives."""
        kind = wave[0].kind
        waiting = wave[::-1]
        while (waiting or self.in_flight) and self.result.stopped != "interrupted":
            self.progress(kind, self.finished, self.finished + len(waiting) + len(self.in_flight))
            if self.result.stopped:
                waiting.clear()
            if waiting and len(self.in_flight) < self.concurrency:
                self._start(waiting.pop())
            elif self.in_flight:
                with suppress(Empty):
                    self._finish(*self.replies.get(timeout=0.1))
        while not self.replies.empty():  # These are paid for.
            self._finish(*self.replies.get())
        self.progress(kind, self.finished, self.finished + len(waiting) + len(self.in_flight))

    def _start(self, task: Task) -> None:
        self.tried.add(_task_key(task))
        model = self.client.endpoint.model_for(task.kind)
        ask = ModelRequest(model, _instructions(self.store, task), task.material, KINDS[task.kind].shape)
        if leases.lease(self.holder, task) is not None and not self.force:
            self.result.leased += 1
            return

        def call() -> None:
            try:
                self.replies.put((task, self.client.call(ask)))
            except Exception as error:  # The main thread decides what it means.
                self.replies.put((task, error))

        self.in_flight.append(task)
        # An executor would hold the process until its slowest call returned, even after Ctrl-C.
        threading.Thread(target=call, daemon=True).start()

    def _finish(self, task: Task, reply: Reply | Exception) -> None:
        """Apply a reply or record its failure, and release the task's lease."""
        self.unanswered = self.unanswered + 1 if isinstance(reply, Unavailable) else 0
        try:
            if isinstance(reply, Exception):
                raise reply
            self._apply(task, reply)
        except GrowmosError as error:
            self.result.failures.append(Failure(task.kind, task.title, error.message, error.hint))
            if isinstance(error, FatalError) or self.unanswered >= _MOST_UNANSWERED_IN_A_ROW:
                self.result.stopped = self.result.stopped or "further requests would fail too"
        self.in_flight.remove(task)
        leases.release(self.holder, task)
        self.finished += 1

    def _apply(self, task: Task, reply: Reply) -> None:
        model = self.client.endpoint.model_for(task.kind)
        self.result.tokens.setdefault(model, Usage()).add(reply.usage)
        answer = checked_answer(reply, KINDS[task.kind].shape)
        target = msgspec.structs.replace(task.target, reviewer=model)
        # As the actor, the model is on record even in events that have no field for it.
        apply_answers(self.store.replace(client=model), task.kind, [(target, answer)], model)
        self.result.applied[task.kind] = self.result.applied.get(task.kind, 0) + 1


def _task_key(task: Task) -> bytes:
    return msgspec.json.encode([task.kind, task.target])


@contextmanager
def _stopping_on(signals: Iterable[signal.Signals], result: Ingested) -> Iterator[None]:
    """Turn a signal into a request to stop, so that it cannot land between a reply and its write."""

    def stop(*_: object) -> None:
        result.stopped = "interrupted"

    on_main_thread = threading.current_thread() is threading.main_thread()
    before = {each: signal.signal(each, stop) for each in signals if on_main_thread}
    try:
        yield
    finally:
        for each, handler in before.items():
            signal.signal(each, handler)


@contextmanager
def _running(store: Store, concurrency: int, force: bool, progress: Progress) -> Iterator[_Run]:
    """Set up a run that stops cleanly on a signal and releases its leases at the end."""
    with closing(Client(find_endpoint(store))) as client:
        run = _Run(store, client, INGEST_CONCURRENCY.fit(concurrency, store.warn), force, progress)
        try:
            with _stopping_on((signal.SIGINT, signal.SIGTERM), run.result):
                yield run
        finally:
            for task in run.in_flight:
                leases.release(run.holder, task)


def ingest(
    store: Store,
    *,
    limit: int | None = None,
    force: bool = False,
    concurrency: int = INGEST_CONCURRENCY.default,
    progress: Progress = lambda *_: None,
) -> Ingested:
    """Have the configured model answer every packet that waits."""
    with _running(store, concurrency, force, progress) as run:
        run.run_all(_DocumentLimit(limit))
    return run.result


def answer_tasks(store: Store, tasks: list[Task]) -> Ingested:
    """Have the configured model answer these tasks, which are of one kind, whoever holds their leases."""
    with _running(store, INGEST_CONCURRENCY.default, True, lambda *_: None) as run:
        run.run_wave(tasks)
    return run.result
