"""Imports point down, in the order that docs/architecture.md gives."""

import ast
import re

from tests.support import PROJECT


def imported_by(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.ImportFrom):
            assert not node.level, f"{path} has a relative import"
            yield from (f"{node.module}.{each.name}" for each in node.names)
        elif isinstance(node, ast.Import):
            yield from (each.name for each in node.names)


def test_no_package_imports_from_above():
    table = (
        (PROJECT / "docs/architecture.md").read_text(encoding="utf-8").partition("| Package |")[2].partition("\n\n")[0]
    )
    order = [name for row in re.findall(r"^\| (`.*?) \|", table, re.MULTILINE) for name in re.findall(r"`(\w+)`", row)]
    upward = []
    for path in PROJECT.glob("growmos/**/*.py"):
        own = path.relative_to(PROJECT).parts[1].removesuffix(".py")
        for name in imported_by(path) if not own.startswith("__") else ():
            top, second, *_ = f"{name}.".split(".")
            if top == "growmos" and second != "__version__" and order.index(second) < order.index(own):
                upward.append(f"{path.name} in {own} imports {name}")
            if top == "duckdb" and order.index(own) > order.index("projections"):
                upward.append(f"{path.name} in {own} imports DuckDB")
    assert upward == []
