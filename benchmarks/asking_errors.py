"""Makes pasted errors for `benchmarks.asking` from the messages that five repositories raise.

A message gets values for its placeholders, and one of the wrappings in which people meet it. Only messages with at
least three fixed words are drawn. Where several lines raise the same message, any of them is right.
"""

import json
import random
import re
from collections import defaultdict

from benchmarks.retrieval_sets import Question, git

# For each repository: its source files, and what stands before the literal of an error.
RAISING = {
    "caddy": (["*.go", ":!*_test.go"], r"(?:Errorf|Errf|errors\.New|\.Error|\.Warn)\("),
    "click": (["src/*.py"], r"(?:raise \w+|\.fail)\(\s*(?:_\(\s*)?f?"),
    "hyperfine": (["src/*.rs"], r"(?:bail!|anyhow!|ensure!|\.context|\.expect|#\[error|format!)\(\s*"),
    "monolog": (["src/*.php"], r"throw new [\w\\]+\((?:sprintf\()?"),
    "sidekiq": (["lib/*.rb"], r"(?:raise|logger\.warn|logger\.error)[ (](?:[\w:]+(?:, |\.new\())?"),
}
PER_REPOSITORY = 40
LITERAL = r"""(?:"((?:\\.|[^"\\\n])+)"|'((?:\\.|[^'\\\n])+)')"""
PLACEHOLDER = re.compile(r"[#$]?\{[^{}]*\}|%[-+#.\d]*[a-zA-Z]|\$\w+(?:->\w+)*")
VALUES = ["42", "orders", "/var/lib/app/data.db", "10.0.3.7:6379", "connection refused", "ReportMailer", "30s", "nil"]
WRAPPINGS = [
    lambda message: message,
    lambda message: f"Error: {message}",
    lambda message: f"2026-03-14T09:26:53.589Z pid=4121 tid=9xk ERROR [worker-3] {message}",
    lambda message: json.dumps({"level": "error", "ts": 1773480413.5, "logger": "app", "msg": message, "status": 500}),
    lambda message: f"After the upgrade we see this in production. Any idea?\n\n    {message}\n",
]


def raised_in(root, pathspecs, before):
    """The files that raise each literal."""
    files = defaultdict(list)
    for path in git(root, "ls-files", *pathspecs).splitlines():
        for double, single in re.findall(before + LITERAL, (root / path).read_text("utf-8", "replace")):
            literal = double or single
            if len(re.findall(r"[A-Za-z]{2,}", PLACEHOLDER.sub(" ", literal))) >= 3:
                files[literal].append(path)
    return files


def pasted(literal, dice):
    message = PLACEHOLDER.sub(lambda _: dice.choice(VALUES), literal)
    message = re.sub(r"\\(.)", r"\1", message.replace("\\n", "\n"))
    return dice.choice(WRAPPINGS)(message)


def pasted_errors(clones):
    """Yield each repository with its errors. Every second one is held out."""
    for name, (pathspecs, before) in RAISING.items():
        if not (clones / name).is_dir():
            continue
        dice = random.Random(name)
        files = raised_in(clones / name, pathspecs, before)
        drawn = dice.sample(sorted(files), min(PER_REPOSITORY, len(files)))
        questions = []
        for place, literal in enumerate(drawn):
            questions.append(Question(pasted(literal, dice), files[literal], place % 2 == 1, (literal,)))
        yield clones / name, questions
