"""Programming languages that have no grammar here, so that an answer can say what it does not cover."""

import posixpath
from collections import Counter
from collections.abc import Iterable

from growmos.base.text import listed

_SUFFIXES = {
    "Ada": "adb ads", "Assembly": "asm s", "Clojure": "clj cljs cljc", "COBOL": "cbl cob", "Crystal": "cr",
    "CUDA": "cu", "Dart": "dart", "Elixir": "ex exs", "Elm": "elm", "Erlang": "erl hrl", "F#": "fs fsx",
    "Fortran": "f f90 f95", "GDScript": "gd", "Gleam": "gleam", "Groovy": "groovy", "Haskell": "hs", "Julia": "jl",
    "Lisp": "el lisp rkt scm", "Lua": "lua", "Nim": "nim", "Nix": "nix", "Objective-C or MATLAB": "m mm",
    "OCaml": "ml mli", "Pascal": "pas", "Perl": "pl pm", "PowerShell": "ps1 psm1", "R": "r", "Solidity": "sol",
    "SQL": "sql", "Svelte": "svelte", "Tcl": "tcl", "Terraform": "tf", "Verilog": "v sv", "Vim script": "vim",
    "Visual Basic": "vb", "Vue": "vue", "Zig": "zig",
}  # fmt: skip
_BY_SUFFIX = {f".{suffix}": name for name, suffixes in _SUFFIXES.items() for suffix in suffixes.split()}


def language_of(path: str) -> str | None:
    """Return the name of a file's language, if it is one that has no grammar here."""
    return _BY_SUFFIX.get(posixpath.splitext(path)[1].lower())


def tally(paths: Iterable[str]) -> dict[str, int]:
    """Count the files of each such language, commonest first."""
    return dict(Counter(filter(None, map(language_of, sorted(paths)))).most_common())


def notice(paths: Iterable[str]) -> str:
    """Return the warning that these files have no symbols or calls."""
    return f"text search only for {listed(tally(paths), 3)}, with no symbols or calls: use `growmos ask`"
