"""Takes apart what was pasted into a question: a bug report's title, its prose and code, and what says nothing."""

import re
from collections import Counter
from collections.abc import Container

from growmos.base import terms
from growmos.retrieval.ranking.frames import frames_in, is_frame
from growmos.retrieval.ranking.wording import Wording

# A question is longer than this only when something was pasted into it. With a line of its own, half as much will do.
_LONGEST_QUESTION = 240
_LONGEST_TITLE = 200
_LONGEST_GIST = 400
_FEWEST_TITLE_TERMS = 3
# Of a longer text, the two ends are read. The middle is more of the same log.
_MOST_LINES = 600

_HIDDEN = re.compile(r"<!--(?s:.*?)(?:-->|\Z)|\x1b\[[\d;]*m")
_ADDRESS = re.compile(r"https?://\S+")
_FENCE = re.compile(r"\s*(?:```|~~~)")
# "### Expected behavior", "**To reproduce**", "- [x] I have searched" and "_No response_"
_TEMPLATE = re.compile(r"\s*(?:(?:#{1,6} |\*\*)(?:\S+ *){1,5}+$|[-*] \[[ xX]\]|_No response_|Traceback \(most recent)")
# "numpy==1.24.2", "Python version: 3.11" and '"version": "2.0"'
_VERSION = re.compile(r"\W*+(?:[\w.-]++\W++){1,3}v?\d+\.\d+\S*+(?:\s++\S++){0,2}\s*$")
_CODE = re.compile(r"\s{2,}|\t|>>>|\.\.\.|\$ |In \[|Out\[|[\^~ ]+$|.*(?:[;{}]$| = )")
_PLAIN_WORD = re.compile(r"(?<!\S)(?:[^\W\d_]|[、。，？])++(?=[.,?!]?(?!\S))")
_ERROR = re.compile(r"(?:Error|Exception)\b|\b(?:panic|error|fatal):|\b(?:ERROR|FATAL)\b")
_FAULT = re.compile(
    r"error|exception|\b(?:bug|fail|crash|broke|wrong|incorrect|(?:un)?expect|regress|reproduc|raise|throw|panic"
    r"|hang|instead|(?:does|did|is|can) ?(?:not|n.t))",
    re.I,
)


class Pasted:
    """The input of `ask`, which may be a short question or a whole report."""

    def __init__(self, text: str) -> None:
        self.text = text.strip()
        # A trace inside a log's JSON has its line ends escaped.
        unescaped = re.sub(r"(?<!\\)\\n(?:\\t)?", "\n", self.text) if '":' in self.text else self.text
        lines = [line.rstrip() for line in _HIDDEN.sub("", unescaped).splitlines() if line.strip()]
        if len(lines) > _MOST_LINES:
            lines = lines[: _MOST_LINES // 2] + lines[-_MOST_LINES // 2 :]
        self.frames = frames_in(lines)
        self.is_report = len(self.text) > (_LONGEST_QUESTION // 2 if len(lines) > 1 else _LONGEST_QUESTION)
        # The lines that are neither frames, template nor versions, and those of them that are not code.
        self.lines: list[str] = []
        self.prose: list[str] = []
        self._sort(lines)
        self.wording = self._title_wording() if self.is_report else Wording(self.text)

    def _sort(self, lines: list[str]) -> None:
        is_fenced = False
        for place, line in enumerate(lines):
            if _FENCE.match(line) and line.count("```") < 2:
                is_fenced = not is_fenced
                continue
            is_noise = _TEMPLATE.match(line) or (place and _VERSION.match(line))
            # A frame's line may hold a message too.
            if is_noise or (is_frame(line) and len(line.split()) < 8 and len(lines) > 1):
                continue
            self.lines.append(line)
            if not (is_fenced or _CODE.match(line)):
                self.prose.append(line)

    def _title(self) -> str:
        """The first line of prose, with the next ones if it says too little. Without prose, the last error."""
        errors = [line for line in self.lines if _ERROR.search(line)]
        title = ""
        for line in self.prose or errors[-1:] or self.lines or [self.text]:
            title = f"{title} {_ADDRESS.sub('', line)}".strip()
            if len(title) > _LONGEST_TITLE or len(set(terms.content_terms(title))) >= _FEWEST_TITLE_TERMS:
                break
        if len(title) <= _LONGEST_TITLE:
            return title
        sentence_end = max(title.rfind(mark, 0, _LONGEST_TITLE) for mark in (". ", "? "))
        return title[: sentence_end if sentence_end > 0 else _LONGEST_TITLE]

    def _title_wording(self) -> Wording:
        wording = Wording(self._title())
        wording.gist = " ".join(self.prose)[:_LONGEST_GIST] or wording.text
        has_code = len(self.lines) > len(self.prose)
        if self.frames or has_code or _FAULT.search(self.text):
            # A fault is mended in source, although its report speaks of tests, examples and versions.
            wording.wants = "code"
            wording.wanted_roles = set()
        return wording

    def body(self) -> str:
        return _ADDRESS.sub(" ", "\n".join(self.lines))

    def term_counts(self) -> Counter[str]:
        """How many of the lines hold each term. Numbers and single letters are left out."""
        counts: Counter[str] = Counter()
        for line in dict.fromkeys(self.body().split("\n")):
            counts.update(dict.fromkeys(terms.content_terms(line), 1))
        return Counter({term: count for term, count in counts.items() if len(term) > 1 and not term.isdigit()})

    def own_word_count(self, messages: Container[str]) -> int:
        """How many meaningful words the sender wrote. `messages` are the lines known to be a program's."""
        words = set()
        for line in self.prose:
            if not (line.strip() in messages or _ERROR.search(line) or is_frame(line)):
                words.update(terms.content_terms(" ".join(_PLAIN_WORD.findall(line))))
        return len(words)
