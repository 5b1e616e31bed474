"""The findings about new code that breaks a lesson, or that a lesson bears on."""

from collections.abc import Iterator, Sequence

from growmos.base.secrets import masked, masked_line
from growmos.base.text import counted, one_line
from growmos.lessons.matching import Match
from growmos.lessons.passages import Lesson
from growmos.review.findings import Finding, Severity
from growmos.review.judgments import Pair, Verdict, as_shown
from growmos.review.new_code import NewCode
from growmos.triggers import waivers
from growmos.triggers.new_lines import Line

_MOST_LINES_FOR_A_LESSON = 50
# GitHub shows ten annotations of each severity.
_MOST_NOTES = 10


def _code(line: Line) -> str:
    return one_line(masked_line(line.text.strip()), 160)


def _finding(code: str, severity: Severity, message: str, lesson: Lesson, line: Line) -> Finding:
    spans = [(line.number, line.number)]
    if lesson.repo:
        message += f" [from {lesson.repo}]"
    return Finding(code, severity, message, line.path, line.number, lesson.id, lesson.text, spans, lesson=lesson.id)


def _broken(lesson: Lesson, line: Line, message: str) -> Finding:
    finding = _finding("LESSON_BROKEN", "error", message, lesson, line)
    finding.settle = {"an exception": f"end the line with the comment: {waivers.suggested_form(lesson.id)}"}
    return finding


def _waived(lesson: Lesson, line: Line) -> Finding:
    reason = one_line(masked(waivers.reason_in(line.text, lesson.id)), 300)
    return _finding("LESSON_WAIVED", "info", f"a lesson is waived here: {reason}", lesson, line)


def _forbidden(match: Match, by_what: str) -> list[Finding]:
    lines, rest = match.lines[:_MOST_LINES_FOR_A_LESSON], match.lines[_MOST_LINES_FOR_A_LESSON:]
    if match.by == "waiver":
        findings = [_waived(match.lesson, line) for line in lines]
    else:
        findings = [_broken(match.lesson, line, f"{by_what} forbids this line: {_code(line)}") for line in lines]
    if rest:
        findings[-1].message += f" (and {counted(len(rest), 'more line')} like it)"
    return findings


def _judged_broken(pair: Pair, verdict: Verdict) -> Finding:
    quoted = [line for line in pair.lines if as_shown(line.text) == verdict.line] or pair.lines
    line = quoted[0]
    message = f"judged to break a lesson: {_code(line)}"
    if verdict.reason:
        message += f" ({one_line(masked(verdict.reason), 400)})"
    return _broken(pair.lesson, line, message)


def _notes(matches: Sequence[Match], settled: set[tuple[str, Line]]) -> list[Finding]:
    """One note for each of the best few lessons, at the first of its lines that no verdict has settled."""
    notes: dict[str, Finding] = {}
    for match in sorted(matches, key=lambda match: (match.by != "when", bool(match.lesson.marks))):
        lines = [line for line in match.lines if (match.lesson.id, line) not in settled]
        lines = [line for line in lines if not waivers.reason_in(line.text, match.lesson.id)]
        if match.by not in ("when", "likeness") or not lines or match.lesson.id in notes:
            continue
        message = f"a lesson {'bears' if match.by == 'when' else 'may bear'} on this line: {_code(lines[0])}"
        if match.by == "likeness":
            lines = lines[:1]
        if len(lines) > 1:
            message += f" (and on {counted(len(lines) - 1, 'more line')})"
        if match.lesson.marks:
            message += f" [{'; '.join(match.lesson.marks)}]"
        note = _finding("LESSON_APPLIES", "info", message, match.lesson, lines[0])
        note.lines = [(line.number, line.number) for line in lines if line.path == note.path]
        notes[match.lesson.id] = note
    return list(notes.values())[:_MOST_NOTES]


def lesson_findings(code: NewCode, judged: Sequence[tuple[Pair, Verdict]]) -> Iterator[Finding]:
    """What the patterns and the verdicts say of the new code."""
    for matches, by_what in ((code.matches, "a lesson"), (code.matches_at_base, "a lesson, as the base had it,")):
        for match in matches:
            if match.by in ("forbid", "waiver"):
                yield from _forbidden(match, by_what)
    settled: set[tuple[str, Line]] = set()
    for pair, verdict in judged:
        if verdict.verdict == "breaks":
            yield _judged_broken(pair, verdict)
        # A note stays beside a verdict of "obeys", so that a judge who was misled hides nothing.
        if verdict.verdict != "obeys":
            settled.update((pair.lesson.id, line) for line in pair.lines)
    yield from _notes([*code.matches, *code.matches_at_base], settled)
    for lesson, how in code.weakened:
        yield Finding(
            "CHECK_WEAKENED", "warning", f"the change {how}", id=lesson.id, text=lesson.text, lesson=lesson.id
        )
    for warning in code.given_up:
        yield Finding("CHECK_GIVEN_UP", "warning", warning)
