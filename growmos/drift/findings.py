"""One thing that `drift` found."""

from typing import Literal

import msgspec

from growmos.base.secrets import masked


class Finding(msgspec.Struct):
    """A place where knowledge and code disagree."""

    code: str
    severity: Literal["error", "warning", "info"]
    message: str
    path: str = ""
    line: int = 0
    # What `drift --accept` takes, where the finding is about an anchor.
    id: str = ""

    def __post_init__(self) -> None:
        self.message = masked(self.message)  # It may quote a document.
