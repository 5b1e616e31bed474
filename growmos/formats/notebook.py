"""Jupyter notebooks, read as their cells. Outputs are left out."""

import json
import re
from collections.abc import Iterator

import msgspec

from growmos.base.errors import GrowmosError
from growmos.formats import markdown
from growmos.formats.headings import Format

_SOURCE = re.compile(r'(?<!\\)"source"\s*:\s*')
_FENCE = "````"


class _Cell(msgspec.Struct):
    cell_type: str
    source: str | list[str] = ""

    @property
    def text(self) -> str:
        return "".join(self.source).removesuffix("\n")

    def markdown_lines(self) -> list[str]:
        lines = self.text.split("\n")
        if self.cell_type == "markdown":
            return ["", *lines, ""]
        language = "code" if self.cell_type == "code" else "raw"
        return [_FENCE + language, *lines, _FENCE]


class _Notebook(msgspec.Struct):
    cells: list[_Cell]


def _sources(saved: str) -> Iterator[tuple[int, object]]:
    """The line, counted from 0, and the value of each key called `source`."""
    line = position = 0
    decoder = json.JSONDecoder()
    for key in _SOURCE.finditer(saved):
        line += saved.count("\n", position, key.end())
        position = key.end()
        if saved[position] in '["':
            yield line, decoder.raw_decode(saved, position)[0]


def _cells(saved: str) -> str:
    """Convert the cells to Markdown. Each line keeps the number that it has in the file, so that it can be cited."""
    lines: list[str] = []
    sources = _sources(saved)
    try:
        for cell in msgspec.json.decode(saved, type=_Notebook).cells:
            if not cell.text:
                continue
            first_line = next((line for line, source in sources if source == cell.source), 0)
            lines += [""] * (first_line - len(lines))
            lines += cell.markdown_lines()
    except (msgspec.DecodeError, ValueError, RecursionError) as error:
        raise GrowmosError(f"it is not a notebook of format 4: {error}", "open it in Jupyter and save it") from None
    return "\n".join(lines)


FORMAT = Format("notebook", (".ipynb",), markdown.FORMAT.headings, readable=_cells)
