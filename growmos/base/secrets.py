"""The gate for what goes out: finds secrets in text, and masks them. docs/secrets.md lists the kinds.

Entropy alone is no test here: commit hashes and event ids would fail it. Every search takes linear time, and also works
on text that is encoded as JSON.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple, TypeVar

T = TypeVar("T")

MASK = "[secret]"


class Secret(NamedTuple):
    """Where a secret stands in a text, and what it looks like."""

    start: int
    end: int
    kind: str


class _Shape(NamedTuple):
    kind: str
    # The pattern is compiled only for a text that has one of these, which keeps the hooks quick.
    clues: tuple[str, ...]
    # The secret is the group `value`, or else the whole match.
    pattern: str
    confirm: Callable[[re.Match[str]], bool] | None = None


# A variable, a blank to fill in, or a value that calls itself made up.
_PLACEHOLDER = (
    r"(?i)^[$%<\[({#@~/.*:]\W|^\$[a-z_]+$|^\$(?-i:[A-Z_0-9]+)$|^[%<\[({]|[$#%][{(]|\{\w*\}|\.\.\.|…|\*\*\*|xxx|\[secret\]"
    r"|example|change_?-?me|placeholder|redacted|(?:^|[-_])(?:your|my|test|fake|dummy|mock|sample|invalid)(?![a-z])"
    r"|^(?:your|test|fake|dummy|mock)"
)
_USUAL_URL_PASSWORD = r"(?i)(?:my|your|db)?[-_]?(?:pass(?:w(?:or)?d)?|pwd|secret|token)|x-oauth-basic|\d{1,5}|.{1,3}"
# A name in code, such as `token2` or `Base64Key`. A password has more digits, or other signs.
_IDENTIFIER = r"[&*@:$]?[A-Za-z_.:]*+(?:16|32|64|128|256|512|25519|\d)?[A-Za-z_.:]*+[!?]?"
_SHORTEST_LETTERS_ONLY = 16


def _is_placeholder(value: str) -> bool:
    return re.search(_PLACEHOLDER, value) is not None


def _has_key_material(match: re.Match[str]) -> bool:
    """Code and prose that only name a key's header hold no key."""
    for run in re.findall(r"[A-Za-z0-9+/]{12,}", match["body"]):
        if re.search("[A-Z]", run) and re.search("[0-9+/]|[A-Z]{3}", run):
            return True
    return False


def _starts_a_word(match: re.Match[str]) -> bool:
    """`task-` and a commit hash is no key. In JSON, an escaped line break ends in a letter but is a boundary."""
    before = match.string[max(match.start() - 2, 0) : match.start()]
    return not before[-1:].isalpha() or not before[-1].isascii() or before.startswith("\\")


def _is_url_password(match: re.Match[str]) -> bool:
    value = match["value"]
    if value == match["user"] or re.fullmatch(_USUAL_URL_PASSWORD, value):
        return False
    return not _is_placeholder(value) and not re.fullmatch("[A-Z_]+", value)


def _is_header_value(match: re.Match[str]) -> bool:
    return re.search(r"\d|=$", match["value"]) is not None and not _is_placeholder(match["value"])


def _is_told_password(match: re.Match[str]) -> bool:
    """In a sentence, only letters mixed with digits tell a password from a word, as in "the password is hashed"."""
    value = match["value"]
    is_mixed = re.search(r"\d\D+\d", value) and re.search("[A-Za-z]", value)
    return bool(is_mixed) and _looks_generated(value, is_password=True)


_KEY_EDGE = r"[A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)?-----"
_CLOSED_KEY = r"(?s:(?!-----).){0,20000}+-----END [A-Z0-9 ]{0,40}-----"
_UNCLOSED_KEY = r"""(?:(?:\\[rn]|[\s"',>#|+]){0,80}+(?:[A-Za-z0-9+/=]{12,}+|(?:Proc-Type|DEK-Info): [\w,-]++))*+"""
_SHAPES = (
    _Shape(
        "a private key",
        ("PRIVATE KEY",),
        f"-----BEGIN {_KEY_EDGE}(?P<body>{_CLOSED_KEY}|{_UNCLOSED_KEY})",
        _has_key_material,
    ),
    _Shape("an AWS access key", ("AKIA", "ASIA"), r"A(?:KIA|SIA)(?!IOSFODNN7EXAMPLE)[A-Z0-9]{16}(?![A-Za-z0-9])"),
    _Shape(
        "a GitHub token",
        ("ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_"),
        r"g(?:h[pousr]_[A-Za-z0-9]{30,}|ithub_pat_\w{40,})",
    ),
    _Shape("a GitLab token", ("glpat-",), r"glpat-[\w-]{20,}"),
    _Shape(
        "a model provider's API key",
        ("sk-",),
        r"sk-(?:(?:ant|proj|svcacct|admin|or)-[\w-]{24,}|[A-Za-z0-9]{32,})",
        _starts_a_word,
    ),
    _Shape("an xAI key", ("xai-",), r"xai-[A-Za-z0-9]{40,}"),
    _Shape("a Google API key", ("AIza",), r"AIza[\w-]{35}"),
    _Shape("a Google client secret", ("GOCSPX-",), r"GOCSPX-[\w-]{28}"),
    _Shape("a Slack token", ("xox",), r"xox[abeprs]-[0-9][A-Za-z0-9-]{15,}"),
    _Shape("a Slack webhook", ("hooks.slack",), r"hooks\.slack\.com/services/T\w+/B\w+/\w{20,}"),
    _Shape("a Stripe key", ("k_live_",), r"[rs]k_live_[A-Za-z0-9]{20,}"),
    _Shape("a SendGrid key", ("SG.",), r"SG\.[\w-]{22}\.[\w-]{43}"),
    _Shape("an npm token", ("npm_",), r"npm_[A-Za-z0-9]{36}"),
    _Shape("a PyPI token", ("pypi-AgE",), r"pypi-AgE[\w-]{50,}"),
    _Shape("a Hugging Face token", ("hf_",), r"hf_[A-Za-z0-9]{34,}"),
    _Shape("a JSON web token", (".eyJ",), r"eyJ(?<![\w-]{2}eyJ)[\w-]{10,}+\.eyJ[\w-]{10,}+\.[\w-]{20,}"),
    _Shape(
        "a password in a URL",
        ("://",),
        r"""://(?P<user>[^\s/:"'\\<>`]{0,200}+):(?P<value>[^\s/"'\\<>`]{1,500})@(?=[\w\[$%{])""",
        _is_url_password,
    ),
    _Shape(
        "a password",
        ("assword is ", "assphrase is "),
        r"""ass(?:word|phrase) is \\*+["'`]?(?P<value>[^\s"'`\\,;]{7,200}[^\s"'`\\,;.)])""",
        _is_told_password,
    ),
    _Shape(
        "a password",
        ("mysql", "mariadb"),
        r"""(?:mysql|mariadb)[^\n]{0,120}? -p(?:\\*+["'])?(?P<value>[^\s"'`\\;]{8,200}+)""",
        _is_told_password,
    ),
    _Shape(
        "the value of an Authorization header",
        ("Bearer ", "Basic "),
        r"B(?:earer|asic) (?P<value>[\w.~+/-]{20,}+={0,2})",
        _is_header_value,
    ),
)

_NAME_CLUES = ("pass", "pwd", "secret", "token", "key")
_LONGEST_KIND_OF_KEY = len("encryption_")
# For text in lower case. It starts at the last word of a name.
_ASSIGNMENT = r"""(?x)
    (?P<name> pass(?:word|wd|phrase) | pass(?<![a-z]pass) | pwd | secret | token
      | (?:api|access|secret|private|account|auth|app|master|signing|encryption|license)[-_.]?key(?:_base)? )
    (?:\\*+["'])? \]? [ \t]{0,40}+
    (?: :[ ]?&?(?:str|string)[ ]?= | string[ ]= | := | => | = | : | >(?=[^<\s]{8,200}+</) ) [ \t]{0,40}+
    (?: b?\\*+["'`] (?P<quoted>[^\s"'`\\]{8,}+) (?=\\*+["'`])
      | (?P<bare>[^\s"'`\\,;&<>(){}\[\]|]{8,}+) (?![(\[{]|<[^/]) )
"""


def _looks_generated(value: str, *, is_password: bool) -> bool:
    """Whether a value is more than words: a label, a path, a setting's name and the like are not."""
    if not value.isascii() or "://" in value or _is_placeholder(value):
        return False
    if re.fullmatch(r"[A-Z][A-Z0-9]*(?:_[A-Z0-9]+)+|[a-z]+[0-9]?(?:[-_./:]+(?:[a-z]+[0-9]?|[0-9]{1,3}))+", value):
        return False
    if not re.search("[A-Za-z]", value):
        return is_password and value.isdigit()
    if re.search(r"[0-9]|[A-Za-z][!@#$%^*+]", value):
        return True
    if len(value) < _SHORTEST_LETTERS_ONLY or not value.isalpha():
        return False
    changes_of_case = len(re.findall("[a-z][A-Z]", value))
    return changes_of_case >= len(value) / 5 or (is_password and "pass" not in value.lower())


def _is_code(value: str, *, is_password: bool) -> bool:
    """Whether a value without quotation marks is a variable or a type."""
    if re.fullmatch(r"[A-Za-z_]\w*(?:(?:\??\.|::)[A-Za-z_]\w{0,30})+[!?]?", value):
        return True
    if not re.fullmatch(_IDENTIFIER, value):
        return False
    return not is_password or not re.search(r"\d", value) or re.search("(?i)pass|pwd|_", value) is not None


def _name_starts(lowered: str) -> list[int]:
    """Where the name of an assignment may start. Finding the clues is far quicker than trying every place."""
    starts: set[int] = set()
    for clue in _NAME_CLUES:
        position = lowered.find(clue)
        while position >= 0:
            if clue == "key":
                starts.update(range(max(position - _LONGEST_KIND_OF_KEY, 0), position))
            else:
                starts.add(position)
            position = lowered.find(clue, position + 1)
    return sorted(starts)


def _assignments(lowered: str) -> Iterator[re.Match[str]]:
    starts = _name_starts(lowered)
    if not starts:
        return
    pattern = re.compile(_ASSIGNMENT)
    end = 0
    for start in starts:
        if start >= end and (match := pattern.match(lowered, start)):
            end = match.end()
            yield match


def _assigned_secrets(text: str) -> Iterator[Secret]:
    """Find the values that are assigned to names such as `DB_PASSWORD` or `apiKey`."""
    # `str.lower` may change a text's length, and a search that ignores case is slower.
    lowered = text.encode("ascii", "replace").lower().decode()
    if not ("=" in text or ":" in text or "</" in text):
        return
    for match in _assignments(lowered):
        start, end = match.span("quoted" if match["quoted"] else "bare")
        is_password = match["name"].startswith(("pass", "pwd"))
        value = text[start:end]
        if match["bare"]:
            value = value.rstrip(".:")
            # NAME=value is how a shell and a .env file write a text.
            is_variable = text[match.start() : start].removesuffix("=").replace("_", "").isalpha()
            is_variable = is_variable and text[match.start() : start].isupper() and "." not in value
            if not is_variable and _is_code(value, is_password=is_password):
                continue
        if _looks_generated(value, is_password=is_password):
            yield Secret(start, start + len(value), "a password" if is_password else "a key or token")


def _search(text: str) -> Iterator[Secret]:
    for shape in _SHAPES:
        if not any(clue in text for clue in shape.clues):
            continue
        for match in re.finditer(shape.pattern, text):
            if shape.confirm is None or shape.confirm(match):
                start, end = match.span("value" if "value" in match.re.groupindex else 0)
                yield Secret(start, end, shape.kind)
    yield from _assigned_secrets(text)


def find_secret(text: str) -> str | None:
    """Return the kind of a secret that the text holds, such as "a GitHub token", or None."""
    for secret in _search(text):
        return secret.kind
    return None


def secrets_in(text: str) -> list[Secret]:
    """Return the text's secrets in their order. They may overlap."""
    return sorted(_search(text))


def masked_part(text: str, secrets: Iterable[Secret], start: int, end: int) -> str:
    """Return `text[start:end]` without the secrets of the whole text, even one that begins before `start`."""
    parts: list[str] = []
    position = start
    for secret in secrets:
        last = min(secret.end, end)
        if last <= position or secret.start >= end:
            continue
        if secret.start >= position or not parts:
            parts += [text[position : secret.start], MASK]
        parts.append("\n" * text.count("\n", max(secret.start, position), last))
        position = last
    parts.append(text[position:end])
    return "".join(parts)


def masked(text: str) -> str:
    """Return the text without its secrets, and with as many lines. Mask a text before you shorten or escape it."""
    return masked_part(text, secrets_in(text), 0, len(text))


def masked_line(line: str) -> str:
    """Mask a line that is shown without its neighbours, and so may come from the middle of a private key."""

    def mask(run: re.Match[str]) -> str:
        is_random = all(re.search(kind, run[0]) for kind in ("[a-z]", "[A-Z]", "[0-9+]"))
        return MASK if is_random else run[0]

    return re.sub("[A-Za-z0-9+/]{60,}={0,2}", mask, masked(line))


def masked_value(value: T) -> T:
    """Return a value with every text in it masked, so that it can be written as JSON, CSV or any other format."""
    import msgspec

    def mask(part: Any) -> Any:
        if isinstance(part, str):
            return masked(part)
        if isinstance(part, dict):
            return {mask(key): mask(inner) for key, inner in part.items()}
        if isinstance(part, msgspec.Struct):
            return msgspec.structs.replace(part, **mask(msgspec.structs.asdict(part)))
        if isinstance(part, msgspec.Raw):
            return msgspec.Raw(msgspec.json.encode(mask(msgspec.json.decode(part))))
        if isinstance(part, list | tuple | set | frozenset):
            make = getattr(part, "_make", type(part))  # A named tuple has its own way.
            return make(map(mask, part))
        return part

    # One search of the whole is far quicker than one for each text, and usually finds nothing.
    if not find_secret(msgspec.json.encode(value, enc_hook=str).decode()):
        return value
    result: T = mask(value)
    return result
