"""What a source gives: its remarks, and a count of all that it left out."""

from collections import Counter

from growmos.base.secrets import masked
from growmos.pipeline.shortlist import Remark

_LONGEST_REMARK = 1500
# A secret is masked before a text is cut, but a text of any length is not searched.
_LONGEST_SEARCHED = 50_000


def shortened(text: str, most: int) -> str:
    """The text without secrets. A long one keeps its two ends, where people write around what they paste."""
    if len(text) > _LONGEST_SEARCHED:
        text = f"{text[: _LONGEST_SEARCHED // 2]}\n{text[-_LONGEST_SEARCHED // 2 :]}"
    text = masked(text.replace("\r\n", "\n").encode(errors="replace").decode()).strip()
    if len(text) <= most:
        return text
    return f"{text[: most * 2 // 3]} … {text[-most // 3 :]}"


class Collection:
    """The remarks of one source. `left_out` counts the rest, by a phrase such as "by bots"."""

    def __init__(self) -> None:
        self.remarks: list[Remark] = []
        self.left_out: Counter[str] = Counter()

    def add(self, remark: Remark) -> None:
        remark.text = shortened(remark.text, _LONGEST_REMARK)
        self.remarks.append(remark)
