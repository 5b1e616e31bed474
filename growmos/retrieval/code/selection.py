"""Fits declarations into a budget of tokens."""

import msgspec

from growmos.base.text import count_tokens
from growmos.index.calls import Calls
from growmos.index.symbols import Declared
from growmos.languages.extract import TYPES
from growmos.retrieval.code.lookup import Shown, shown

_MOST_HEADER_LINES = 6
_MOST_INNER_FUNCTIONS = 3


def as_json(value: object) -> str:
    """Return the value as `--json` prints it, which is the longest form of the output."""
    return msgspec.json.format(msgspec.json.encode(value)).decode()


def _cost(entry: Shown) -> int:
    """Return its tokens as an item of the JSON output."""
    text = as_json(entry)
    return count_tokens(text) + text.count("\n") + 2


class Selection:
    """The declarations chosen so far, within `room` tokens. No line of source is paid for twice."""

    def __init__(self, calls: Calls, room: int) -> None:
        self.calls = calls
        self.index = calls.index
        self.room = room
        self.chosen: dict[Declared, Shown] = {}

    def add(self, symbol: Declared, *, may_cut: bool = False) -> bool:
        """Choose the declaration if it fits, or with `may_cut` if its start does. Of a large type, only its header."""
        entry = shown(self.index, symbol)
        for other, old in self.chosen.items():
            if other.holds(symbol) and not old.within and symbol.end_line <= (old.cut_after or old.end_line):
                return self._take(symbol, msgspec.structs.replace(entry, source="", within=other.id))
        if symbol.kind in (*TYPES, "module") and _cost(entry) > self.room // 5:
            return self._take(symbol, self._header(symbol))
        if not self._take(symbol, entry):
            if not may_cut:
                return False
            entry = self._start(symbol)
            if not self._take(symbol, entry):
                return False
        self._add_inner_functions(symbol)
        self._add_type_around(symbol, entry)
        return True

    def _take(self, symbol: Declared, entry: Shown) -> bool:
        chosen = self.chosen | {symbol: entry}
        if not entry.within and not entry.cut_after:
            for inner in filter(symbol.holds, self.chosen):
                chosen[inner] = msgspec.structs.replace(self.chosen[inner], source="", cut_after=None, within=symbol.id)
        if sum(map(_cost, chosen.values())) > self.room:
            return False
        self.chosen = chosen
        return True

    def _header(self, holder: Declared) -> Shown:
        """Return a type's opening lines, up to its first member."""
        last = holder.start_line + _MOST_HEADER_LINES - 1
        for member in filter(holder.holds, self.index.in_file(holder.path).values()):
            last = min(last, member.start_line - 1)
        lines = self.index.lines(holder.path)[holder.start_line - 1 : last]
        for number, line in enumerate(lines, holder.start_line):
            if line.rstrip().endswith(("{", ":")):
                return shown(self.index, holder, number)
        return shown(self.index, holder, holder.start_line)

    def _start(self, symbol: Declared) -> Shown:
        """Return as much of the declaration as fits in half of the room."""
        last = symbol.end_line
        entry = shown(self.index, symbol)
        while last > symbol.start_line and _cost(entry) > self.room // 2:
            last = symbol.start_line + (last - symbol.start_line) * 3 // 4
            entry = shown(self.index, symbol, last)
        return entry

    def _add_inner_functions(self, symbol: Declared) -> None:
        """They are there to read already. Naming them shows the flow through them."""
        inner = [link.target for link in self.calls.outgoing(symbol) if link.target.parent == symbol.n]
        for each in inner[:_MOST_INNER_FUNCTIONS]:
            if each not in self.chosen:
                self.add(each)

    def _add_type_around(self, symbol: Declared, entry: Shown) -> None:
        """Add a method's type: all of it where that costs little more, and else its header."""
        holder = self.index.symbol(symbol.parent)
        if holder.kind not in TYPES or holder in self.chosen:
            return
        whole = shown(self.index, holder)
        if _cost(whole) < _cost(entry) + self.room // 25 and self._take(holder, whole):
            return
        self._take(holder, self._header(holder))
