"""`export`: choose what to write, in which format, and where."""

from collections.abc import Callable
from pathlib import Path

import msgspec

from growmos.base.errors import GrowmosError
from growmos.base.result import Result
from growmos.base.secrets import masked_value
from growmos.base.store import Store
from growmos.base.text import counted, inert_json, one_line
from growmos.exchange import graph_json
from growmos.exchange.exports import diagrams, tables
from growmos.exchange.exports.cypher import cypher
from growmos.exchange.exports.graphml import graphml
from growmos.exchange.exports.selection import HOPS, Selection, select
from growmos.exchange.exports.sql_script import sql_script

_WRITERS: dict[str, Callable[[Selection], str]] = {
    "dot": diagrams.dot,
    "mermaid": diagrams.mermaid,
    "cypher": cypher,
    "sql": sql_script,
    "graphml": graphml,
    "csv": tables.edge_list,
}


class Exported(Result):
    """An export to print."""

    format: str
    text: str

    def render(self) -> str:
        return self.text


class Written(Result):
    """An export that was saved to a file or a folder."""

    format: str
    path: str
    files: list[str]

    def render(self) -> str:
        if self.files == [self.path]:
            return f"Wrote {one_line(self.path)}"
        return f"Wrote {counted(len(self.files), 'table')} into {one_line(self.path)}"


def export(
    store: Store, format_: str = "json", *, out: Path | None = None, focus: str | None = None, hops: int | None = None
) -> Exported | Written:
    """Export the graph, or the part within `hops` of `focus`. It is saved to `out` if that is given."""
    fills_folder = format_ == "parquet" or (format_ == "csv" and out is not None and out.suffix.lower() != ".csv")
    if hops is not None and focus is None:
        raise GrowmosError("--hops counts from an entity", "name one with --focus")
    if hops is not None and format_ == "html":
        raise GrowmosError("html holds the whole graph, and only opens on --focus", "leave out --hops")
    if focus is not None and (fills_folder or format_ == "json"):
        raise GrowmosError(
            f"{'a folder of tables' if fills_folder else 'json'} always holds the whole graph",
            "leave out --focus, or choose a format such as graphml",
        )
    if fills_folder:
        if out is None:
            raise GrowmosError("parquet is a folder of files", "name the folder with --out")
        return Written(format_, str(out), [str(file) for file in tables.write_tables(store, format_, out)])
    if out is not None and out.is_dir():
        raise GrowmosError(f"{out} is a folder, and this export is one file", "give --out a file's name")
    text = _text(store, format_, focus, HOPS if hops is None else hops)
    if out is None:
        return Exported(format_, text)
    out.parent.mkdir(parents=True, exist_ok=True)
    out.write_bytes(text.encode())  # As bytes, or Windows would change a line break inside a name.
    return Written(format_, str(out), [str(out)])


def _text(store: Store, format_: str, focus: str | None, hops: int) -> str:
    if format_ == "json":
        encoded = msgspec.json.encode(masked_value(graph_json.export(store)))
        return inert_json(msgspec.json.format(encoded).decode()) + "\n"
    if format_ == "html":
        from growmos.explorer.page import explorer_page

        return explorer_page(store, focus=focus)
    selection = masked_value(select(store, focus, hops))
    text = _WRITERS[format_](selection)
    if format_ == "mermaid" and (len(selection.edges) > diagrams.MERMAID_EDGES or len(text) > diagrams.MERMAID_CHARS):
        store.warn(
            f"by default Mermaid draws at most {diagrams.MERMAID_EDGES} edges and {diagrams.MERMAID_CHARS:,} "
            f"characters, and this has {len(selection.edges):,} and {len(text):,}: narrow it with --focus and --hops"
        )
    return text
