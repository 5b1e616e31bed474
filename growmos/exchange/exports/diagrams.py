"""Graphviz and Mermaid diagrams. Control characters in a name are written as escapes, so that they can be seen."""

import re

from growmos.base.text import one_line
from growmos.exchange.exports.selection import Selection

# What Mermaid draws unless it is configured otherwise, which on GitHub it cannot be.
MERMAID_EDGES = 500
MERMAID_CHARS = 50_000

_FILLS = ("#dbeafe", "#dcfce7", "#fef3c7", "#fce7f3", "#ede9fe", "#cffafe", "#ffedd5", "#e5e7eb")
# Mermaid reads labels as Markdown and HTML, and finds `direction LR` even between quotation marks.
_MERMAID_SYNTAX = re.compile(r"[^\w .,/()'+-]|^[ +-]|(?<=\d)[.)](?= )|(?<![^\W_])_|_(?![^\W_])|(?<=direction) ")


def _dot_text(text: str) -> str:
    return one_line(text).replace("\\", "\\\\").replace('"', '\\"')


def _dot_label(*lines: str) -> str:
    """Quote the lines as a label. `&` is escaped, since Graphviz decodes HTML entities there."""
    return '"' + "\\n".join(_dot_text(line).replace("&", "&amp;") for line in lines) + '"'


def dot(selection: Selection) -> str:
    """Return a Graphviz diagram, with a colour for each type and marked edges dashed."""
    types = sorted({entity.type for entity in selection.entities})
    fills = {type_: _FILLS[index % len(_FILLS)] for index, type_ in enumerate(types)}
    lines = [
        "digraph growmos {",
        "  rankdir=LR;",
        '  node [shape=box, style="rounded,filled", fontname="Helvetica", fontsize=12];',
        '  edge [fontname="Helvetica", fontsize=10];',
    ]
    for entity in selection.entities:
        label = _dot_label(entity.name, f"({entity.type})")
        bold = ", penwidth=3" if entity.id == selection.focus else ""
        lines.append(f'  "{_dot_text(entity.id)}" [label={label}, fillcolor="{fills[entity.type]}"{bold}];')
    for edge in selection.edges:
        faded = ", style=dashed, color=gray50, fontcolor=gray40" if edge.marks else ""
        ends = f'"{_dot_text(edge.source.id)}" -> "{_dot_text(edge.target.id)}"'
        lines.append(f"  {ends} [label={_dot_label(edge.caption())}{faded}];")
    return "\n".join([*lines, "}", ""])


def _mermaid_label(text: str) -> str:
    return '"' + _MERMAID_SYNTAX.sub(lambda match: f"#{ord(match[0])};", one_line(text)) + '"'


def mermaid(selection: Selection) -> str:
    """Return a Mermaid flowchart, with marked edges dashed."""
    nodes = {entity.id: f"n{index}" for index, entity in enumerate(selection.entities)}
    lines = ["graph LR"]
    for entity in selection.entities:
        label = _mermaid_label(f"{entity.name} ({entity.type})")
        lines.append(f"  {nodes[entity.id]}[{label}]")
    for edge in selection.edges:
        arrow = "-.->" if edge.marks else "-->"
        lines.append(f"  {nodes[edge.source.id]} {arrow}|{_mermaid_label(edge.caption())}| {nodes[edge.target.id]}")
    if selection.focus:
        lines.append(f"  style {nodes[selection.focus]} stroke-width:3px")
    return "\n".join([*lines, ""])
