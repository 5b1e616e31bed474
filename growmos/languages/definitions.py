"""Finds where definitions start in source of any language, by matching each line against patterns.

This needs no grammar, and is much quicker than a parser. A miss only moves the border between two passages.
"""

import re
from collections.abc import Iterator

_MODIFIER = (
    r"(?:pub(?:\([\w: ]+\))?|public|(?:private|protected)(?:\[\w+\])?|internal|fileprivate|export|default|declare"
    r"|static|final|abstract|sealed|open|override|async|unsafe|extern(?: \"\w+\")?|inline|local|const|case|data|enum"
    r"|partial|readonly|suspend|implicit|operator|infix|actual|expect|value|annotation|mutating|indirect|typedef|@\w+)"
)
_KEYWORD = (
    r"(?:def(?:p|module|macrop?|protocol|impl|guard|n|un)?|class|module|struct|enum|union|interface|trait|object|record"
    r"|type(?:alias)?|newtype|data|protocol|extension|actor|impl|fn|func?|function\*?|sub|proc|macro_rules!|message"
    r"|service|(?i:create (?:or replace )?(?:table|view|function)(?: if not exists)?))"
)
_NAME = r"([A-Za-z_$][\w$]*+(?:(?:\.|::?)~?[A-Za-z_][\w$]*+)*+[?!]?)"
_STATEMENT = (
    r"(?:if|else|elif|for|foreach|while|switch|catch|return|new|throw|await|yield|case|do|with|when|match|assert|raise"
    r"|not|and|or|in|is|go|defer|delete|using|import|from|echo|print|function|func|try|unless|let|local|sizeof)\b"
)
_DEFINITION = re.compile(
    "|".join(
        [
            # class Queue, pub fn take, func (q *Queue) Take
            rf"(?:template ?<.*> )?(?:{_MODIFIER} +)*{_KEYWORD}(?:<[^=(]*?>)? +"
            rf"(?:\([^)]*\) |<[^=(]*?> |[A-Z_]{{3,}} (?=\w))?(?:self\.)?{_NAME}(?! *[*&]+\w| \w+ *[;,=[])",
            # take = function, const take = (…) =>, const Queue = struct
            rf"(?:{_MODIFIER} +|(?:let|var) )*{_NAME}(?:: [^=]{{1,80}})? ?[=:] (?:async |packed |extern )?"
            r"(?:function\b|struct\b|enum\b|union\b|class\b|(?:<.*>)?\([^()]*\)(?:: [^=]+)? =>)",
            rf"(?:export|pub) (?:const|let|var|static) {_NAME}",
            rf"{_NAME} +:: ",
            rf"# *define +{_NAME}\(",
            # Item *take(Queue *q), and take(q) {
            rf"(?!{_STATEMENT})(?:[A-Za-z_<][\w:.<>,?\[\]]*+(?<!:)[ *&]++){{1,8}}{_NAME}(?:<[\w, ]+>)?\((?!.*;\s*$)",
            rf"(?!{_STATEMENT}){_NAME} ?\([^()\"']*\)(?:: [^=]+)? *\{{\s*$",
        ]
    )
)
_EXTENSION = re.compile(r"\s*(?:unsafe |public )?(?:impl|extension)\b")
# Not a closing bracket, a label, or a keyword that continues the definition at its own indent.
_STATEMENT_START = re.compile(r"\s*+(?=[A-Za-z_$])(?!(?:end|rescue|ensure|else|where|begin|do|fi|done)\b|\w+:?\s*$)")
_COMMENT_OR_ANNOTATION = ("//", "/*", "*", "#", "@", "--", "[", ";;", "{-", "template", "\\\\")
_MAX_LINE_CHARS = 240
_MAX_INDENT = 12


def definitions(lines: list[str]) -> Iterator[tuple[int, int, list[str]]]:
    """Yield (first line of its comments, its own line, names from the outermost in) for each definition.

    Lines are counted from 0.
    """
    enclosing: list[tuple[int, str]] = []  # (indent, name)
    floor = 0
    in_string = False
    for number, line in enumerate(lines):
        starts_in_string = in_string
        if '"""' in line and line.count('"""') % 2 == 1:
            in_string = not in_string
        bare = line.lstrip()
        indent = len(line) - len(bare)
        if starts_in_string or indent > _MAX_INDENT:
            continue
        found = _DEFINITION.match(bare, 0, _MAX_LINE_CHARS)
        if not found:
            continue
        while enclosing and enclosing[-1][0] >= indent:
            enclosing.pop()
        enclosing.append((indent, found[found.lastindex or 0]))
        yield _start_of_comments(lines, number, floor), number, [name for _, name in enclosing]
        floor = number + 1


def stretches(lines: list[str]) -> Iterator[tuple[int, int, list[str]]]:
    """Yield what `definitions` does, and also each place where code goes on after a definition has ended.

    Such a place declares nothing, so its own line is -1. Its names are those of the definitions that are still open.
    """
    found = list(definitions(lines))
    indents: list[int] = []
    for place, (start, declared, names) in enumerate(found):
        yield start, declared, names
        indents = [*indents[: len(names) - 1], _indent(lines[declared])]
        end = found[place + 1][0] if place + 1 < len(found) else len(lines)
        floor = declared + 1
        for number, indent in _statements(lines, declared, end):
            depth = sum(each < indent for each in indents)
            # In Haskell and its like, the equations follow the signature at the same indent.
            if depth < len(names) and not lines[number].lstrip().startswith(f"{names[-1]} "):
                names = names[:depth]
                yield _start_of_comments(lines, number, floor), -1, names
            floor = number + 1


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def _statements(lines: list[str], declared: int, end: int) -> Iterator[tuple[int, int]]:
    """The number and indent of each line after a declaration that starts a statement."""
    in_string = False
    for number in range(declared, end):
        line = lines[number]
        if number > declared and not in_string and (found := _STATEMENT_START.match(line)):
            yield number, found.end()
        if (line.count('"""') + line.count("'''") + line.count("`")) % 2 == 1:
            in_string = not in_string


def _start_of_comments(lines: list[str], start: int, floor: int) -> int:
    """Where the comments and annotations just above a line begin."""
    while start > floor:
        above = lines[start - 1].strip()
        if above == '"""':  # Elixir's documentation stands above, and Python's closes what came before.
            opening = next((n for n in range(start - 2, floor - 1, -1) if '"""' in lines[n]), None)
            if opening is None or not lines[opening].lstrip().startswith("@doc"):
                break
            start = opening
        elif above.startswith(_COMMENT_OR_ANNOTATION):
            start -= 1
        else:
            break
    return start


def labels(trail: list[str], line: str) -> str:
    """Return the names by which someone might search for a definition, joined with spaces.

    A block that only adds to a type, such as Rust's `impl`, has none.
    """
    if not trail or _EXTENSION.match(line):
        return ""
    parts = re.split(r"::?|\.", ".".join(trail))
    names = [".".join(parts[start:]) for start in range(len(parts))]
    return " ".join(dict.fromkeys([*names, *map(str.lower, names)]))
