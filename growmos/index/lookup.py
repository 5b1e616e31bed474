"""From a name or place that someone typed to the declarations that they mean."""

import os
import re

from growmos.base.errors import GrowmosError
from growmos.base.files import inside
from growmos.base.gate import Gate
from growmos.base.paths import repository_path
from growmos.base.text import listed, near_names
from growmos.index.symbols import Declared, Index
from growmos.languages import text_only


def find(index: Index, given: str) -> list[Declared]:
    """The declarations meant by an id, a name, a dotted name, a file or FILE:LINE."""
    path, _, qualified = given.partition("::")
    line = re.fullmatch(r"(.+):(\d{1,9})", path)
    if "\0" not in path:
        path = repository_path(index.root, line[1] if line else path)
    if (
        path not in index.paths
        and re.search("[./]", path)
        and inside(index.root, path)
        and os.path.isfile(index.root / path)
    ):
        Gate(index.root).require(path)
        raise GrowmosError(f"{path} has text search only, since its language has no grammar", "use `growmos ask`")
    if path in index.paths:
        found = list(index.in_file(path).values())
        if not found:
            raise GrowmosError(f"{path} is {index.problems[path]}", "open the file itself")
        if line:
            found = [each for each in found if each.start_line <= int(line[2]) <= each.end_line][-1:]
        else:
            exact = [each for each in found if each.qualified == qualified]
            found = exact or [each for each in found if each.name == qualified]
    else:
        dotted = given.replace("::", ".")
        named = {*index.named(given), *index.named(dotted.rpartition(".")[2].partition("~")[0])}
        found = [
            each
            for each in named
            if each.name == given
            or f".{each.qualified}".endswith(f".{dotted}")
            or f".{each.qualified}".rpartition("~")[0].endswith(f".{dotted}")
        ]
    if not found:
        names = [name for (name,) in index.db.execute("SELECT DISTINCT name FROM symbols")]
        close = near_names((qualified or given).rpartition(".")[2][:100], names, 3)
        hint = f"did you mean {listed(close)}?" if close else 'describe it to `growmos code scope "…"`'
        if index.text_only:
            hint += f"; there is {text_only.notice(index.text_only)}"
        raise GrowmosError(f"no symbol or source file is called {given!r}", hint)
    return sorted(found, key=lambda each: (each.aside, each.path, each.n))
