"""Judgment packets: whether a hunk of the change in hand breaks a lesson, where no pattern can decide."""

from collections.abc import Iterator, Sequence
from typing import Literal

from growmos.base.errors import GrowmosError
from growmos.base.text import one_line, squeezed
from growmos.documents.library import Library
from growmos.documents.prompts import enclosed
from growmos.pipeline.answers import JudgmentAnswer
from growmos.pipeline.packets import Target, Task
from growmos.pipeline.plan import Plan
from growmos.review import judgments
from growmos.review.change import Change
from growmos.review.judgments import Pair, Verdict, as_shown
from growmos.review.new_code import match_new_code

_VERDICTS: tuple[Literal["breaks", "obeys", "unrelated"], ...] = ("breaks", "obeys", "unrelated")


def judgment_task(pair: Pair) -> Task:
    """The task for one pair. Its ticket holds the added lines, against which a quote is checked."""
    path = pair.lines[0].path
    hunk = enclosed(f"--- {one_line(path)}\n{pair.hunk}")
    target = Target(entity=pair.lesson.id, blocks=pair.key(), names=[as_shown(line.text) for line in pair.lines])
    return Task(
        "judgment",
        f"{pair.lesson.id} at {path}:{pair.lines[0].number}",
        target,
        f"The lesson:\n{enclosed(pair.lesson.text)}\n\nThe hunk:\n{hunk}",
        meta={"lesson": pair.lesson.id, "path": path, "line": pair.lines[0].number},
    )


def judgment_tasks(library: Library) -> Iterator[Task]:
    """The pairs that `review` would put to a judge, and that have no verdict yet."""
    store = library.store
    if not library.graph.value("SELECT 1 FROM records LIMIT 1"):
        return
    try:
        change = Change(store, None)
    except GrowmosError:  # With no base there is no change to judge. `review` says how to get one.
        return
    if not change.files:
        return
    pairs = list(judgments.pairs(store, match_new_code(store, change)))
    for pair, verdict in zip(pairs, judgments.verdicts(store, pairs), strict=True):
        if verdict is None:
            yield judgment_task(pair)


def _quoted_line(quote: str, added: Sequence[str]) -> str:
    """The added line that the quote gives, whole or in part. Of a quote of several lines, the first that is one."""
    for part in quote.splitlines():
        for text in (squeezed(part), squeezed(part.lstrip().removeprefix("+"))):
            if text in added:
                return text
            holding = [line for line in added if text in line]
            if holding and any(map(str.isalnum, text)):
                return holding[0]
    raise GrowmosError(
        "a verdict of `breaks` must quote an added line", "copy one line that starts with + into `quote`"
    )


def plan_judgments(plan: Plan, answered: Sequence[tuple[Target, JudgmentAnswer]]) -> None:
    """Check each verdict, and keep them for `review`."""
    verdicts = {}
    for target, answer in answered:
        if not (target.blocks and target.names):
            raise GrowmosError("the answer does not say which hunk it is about", "add the packet's --ticket")
        word = next((each for each in _VERDICTS if each == answer.verdict.strip().lower()), None)
        if word is None:
            raise GrowmosError(f"{answer.verdict!r} is no verdict", f"choose from {', '.join(_VERDICTS)}")
        line = _quoted_line(answer.quote, target.names) if word == "breaks" else ""
        verdicts[target.blocks] = Verdict(word, line, answer.reason.strip())
        advice = ", so `growmos review` will fail until the line is mended" if line else ""
        plan.report.append(f"✓ {target.entity}: {word}{advice}")
    for key, verdict in verdicts.items():
        if not judgments.keep_verdict(plan.store, key, verdict):
            raise GrowmosError(f"{plan.store.cache} cannot be written, so the verdict is lost", "make it writable")
