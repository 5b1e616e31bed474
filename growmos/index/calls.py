"""Follows the names that code uses to their declarations.

A link is sure when scopes, imports, a stated type or a name that is unique lead to it. It is a guess when only a
method's name does, or when several declarations fit.
"""

import re
from collections.abc import Callable, Iterator
from functools import cache
from typing import NamedTuple

from growmos.index.calls_modules import Modules
from growmos.index.symbols import Declared, Index
from growmos.languages.extract import TYPES
from growmos.languages.grammars import family_of, language_of
from growmos.languages.language import ANY_NUMBER
from growmos.languages.projects import folders_above
from growmos.languages.roles import is_aside

_MOST_GUESSES = 3
_CALLED = ("function", "method", "macro")
_LINKS = "uses.kind NOT IN ('field', 'package', 'takes')"
_ORDINAL = re.compile(r"~\d+")
# Methods of the languages' own collections, strings and promises: the name alone says nothing.
_BUILT_IN = re.compile(
    "add|all|any|append|apply|as_ref|as_str|bind|call|catch|clear|clone|close|cmp|collect|concat|contains|copy|count"
    "|decode|default|delete|encode|entries|eq|extend|filter|find|flush|fmt|forEach|format|from|get|has|includes|index"
    "|insert|into|into_iter|is_empty|items|iter|join|json|keys|len|map|match|new|next|open|parse|pop|push|read|remove"
    "|replace|set|slice|sort|split|strip|test|text|then|toString|to_string|trim|unwrap|update|values|write"
    "|Close|Error|Len|Lock|Read|String|Unlock|Write"
)

# What a name stands for: a declaration, a module's files, or nothing known. Another project's module is [].
Meaning = Declared | list[str] | None


class Link(NamedTuple):
    """A use of one declaration by another, such as a call."""

    source: Declared
    target: Declared
    kind: str
    line: int
    guessed: bool


class Calls:
    """Resolves names across files. `outgoing` and `incoming` return a declaration's links."""

    def __init__(self, index: Index) -> None:
        self.index = index
        self.modules = Modules(index.root, index.paths, index.warn)
        self.imports = cache(self._imports)
        self.outgoing = cache(self._outgoing)
        self.incoming = cache(self._incoming)
        self._packages = cache(self._packages_of)
        self._in_package = cache(self._files_of_package)
        self._takes = cache(self._arguments_taken)
        self._meanings: dict[tuple[str, str], Meaning] = {}
        self._bases: dict[int, list[Declared]] = {}

    def _imports(self, path: str) -> list[tuple[str, str, str]]:
        return self.index.db.execute("SELECT local, module, name FROM imports WHERE path = ?", [path]).fetchall()

    def imported_files(self, path: str, local: str, module: str) -> set[str]:
        """The module that an import names, and the file where the imported thing really is."""
        found = self._in_module(path, local) if local not in ("*", "") else None
        return {*self.modules.files(path, module), *([found.path] if isinstance(found, Declared) else found or ())}

    def _in_module(self, path: str, name: str) -> Meaning:
        if (path, name) not in self._meanings:
            self._meanings[path, name] = None  # Imports can go round in a circle.
            beyond = self._anywhere if language_of(path).reach == "repository" else self._imported
            self._meanings[path, name] = self._declared(path, name) or beyond(path, name)
        return self._meanings[path, name]

    def _declared(self, path: str, qualified: str) -> Declared | None:
        symbols = self.index.in_file(path)
        found, count = symbols.get(qualified), 2
        while language_of(path).namesakes == "last" and (later := symbols.get(f"{qualified}~{count}")):
            found, count = later, count + 1
        return found

    def _imported(self, path: str, wanted: str) -> Meaning:
        language = language_of(path)
        for local, module, name in self.imports(path):
            if local == wanted:
                if not module:
                    return self._in_module(path, name)
                files = list(self.modules.files(path, module))
                if not name:
                    return files
                inner = self.modules.files(path, language.below(module, name)) if language.joint else ()
                return self._member(files, name) or list(inner)
        nearby = [self.modules.files(path, module) for local, module, _ in self.imports(path) if local == "*"]
        if found := self._member([file for files in nearby for file in files if file != path], wanted, deep=False):
            return found
        if language.reach == "folder":
            package = self.modules.projects.within(folders_above(path)[0], language.suffixes)
            for each in self.index.named(wanted):
                if each.path in package and each.qualified == wanted:
                    return each
            return None
        if language.bare_modules:
            return list(self.modules.files(path, wanted)) or None
        return None

    def _packages_of(self, path: str) -> list[str]:
        query = "SELECT uses.name FROM symbols JOIN uses ON owner = n WHERE path = ? AND uses.kind = 'package'"
        return [name for (name,) in self.index.db.execute(query, [path])]

    def _files_of_package(self, package: str) -> set[str]:
        query = "SELECT path FROM uses JOIN symbols ON owner = n WHERE uses.name = ? AND uses.kind = 'package'"
        return {path for (path,) in self.index.db.execute(query, [package])}

    def _named(self, path: str, name: str) -> list[Declared]:
        return [each for each in self.index.named(name) if family_of(each.path) == family_of(path)]

    def _anywhere(self, path: str, wanted: str) -> Meaning:
        """A name in a language that needs no import for it. The nearest circle of files that has it decides."""
        opened: set[str] = set()
        for local, module, name in self.imports(path):
            if local in (wanted, "*"):
                files = {*self.modules.files(path, module), *self._in_package(module)}
                if local == wanted:
                    taken = [each for each in self._named(path, name or module) if each.path in files or not name]
                    return min(taken, key=lambda each: each.qualified.count(".")) if taken else []
                opened |= files
        named = self._named(path, wanted)
        if not named:
            return [] if wanted[:1].isupper() else None  # Another project's type, or a value of no known type.
        free = [each for each in named if each.kind != "method" and _plain(each) == wanted]
        package = {file for name in self._packages(path) for file in self._in_package(name)}
        folder = self.modules.projects.folders[folders_above(path)[0]]
        seen = {each.path for each in free if self._sees(path, each.path)}
        rest = {each.path for each in free if is_aside(path) or not each.aside}
        for circle in ([path], package, opened, seen.intersection(folder), seen & rest):
            if found := [each for each in free if each.path in circle]:
                # Overloads share a file, and the parts of one type a name and a package.
                one_type = all(each.kind in (*TYPES, "module") and self._same_type(each, found[0]) for each in found)
                return found[0] if one_type or len({each.path for each in found}) == 1 else None
        return None

    def _sees(self, path: str, other: str) -> bool:
        """Whether the other file is in no package, or in one around this file's."""
        theirs = self._packages(other) if language_of(path).packages_hide else []
        return not theirs or any(f"{own}.".startswith(f"{each}.") for own in self._packages(path) for each in theirs)

    def _in_full(self, path: str, parts: list[str]) -> tuple[Meaning, list[str]]:
        """What a path names that starts with a package or at the root, and the parts that follow."""
        rooted = parts[0] == "global"
        start = 1 if rooted else 0
        for cut in range(len(parts) - 1, 0, -1):
            package = ".".join(parts[start:cut])
            files = self._in_package(package) or self._in_package(parts[cut - 1])
            if package and not files:
                continue
            for each in self._named(path, parts[cut]):
                if each.qualified == each.name and (each.path in files if package else not self._packages(each.path)):
                    return each, parts[cut + 1 :]
        return [] if rooted else None, parts[1:]

    def _member(self, holder: Meaning, name: str, *, deep: bool = True) -> Meaning:
        if isinstance(holder, Declared):
            for each in self._lineage(holder):
                if member := self._own_member(each, name):
                    return member
            return None
        for path in holder or ():
            if found := self._in_module(path, name):
                return found
            inner = language_of(path).submodule(path, name) if deep else ""
            if inner and (files := self.modules.files(path, inner)):
                return list(files)
        return [] if holder == [] and deep else None

    def _own_member(self, holder: Declared, name: str) -> Declared | None:
        found = self._declared(holder.path, f"{holder.qualified}.{name}")
        language = language_of(holder.path)
        if found or not language.members_elsewhere:
            return found
        for each in self._named(holder.path, name):
            parted = language.reach == "repository" and _plain(each) == f"{_plain(holder)}.{name}"
            if parted and self._share_package(each.path, holder.path):
                return each
            if each.qualified in (f"{holder.name}.{name}", f"{holder.qualified}.{name}"):
                owner = self._in_module(each.path, holder.name)
                if owner == holder or self._same_type(owner, holder):
                    return each
        return None

    def _same_type(self, one: Meaning, other: Declared) -> bool:
        """Whether these are parts of a type that several files declare."""
        if not isinstance(one, Declared) or language_of(one.path).reach != "repository":
            return False
        return _plain(one) == _plain(other) and self._share_package(one.path, other.path)

    def _share_package(self, path: str, other: str) -> bool:
        own, theirs = self._packages(path), self._packages(other)
        return own == theirs or not set(own).isdisjoint(theirs)

    def _held(self, holder: Meaning, name: str) -> Meaning:
        """A member that stands before a dot: a field means its type."""
        if isinstance(holder, Declared) and language_of(holder.path).reach == "repository":
            query = "SELECT typed FROM uses WHERE owner = ? AND kind = 'field' AND name = ?"
            for each in self._lineage(holder):
                for (typed,) in self.index.db.execute(query, [each.n, name]).fetchall():
                    return self._meaning(each, typed, fields=False)
        return self._member(holder, name)

    def _lineage(self, holder: Declared) -> list[Declared]:
        line = [holder]
        for each in line:
            if each.n not in self._bases:
                self._bases[each.n] = []
                query = "SELECT receiver, name FROM uses WHERE owner = ? AND kind = 'inherits'"
                rows = self.index.db.execute(query, [each.n]).fetchall()
                bases = [self._meaning(each, ".".join(filter(None, row)), fields=False) for row in rows]
                self._bases[each.n] = [base for base in bases if isinstance(base, Declared)]
            line += [base for base in self._bases[each.n] if base not in line]
        return line

    def _scopes(self, user: Declared) -> Iterator[str]:
        scope = user.qualified if user.kind != "route" else ""
        while scope:
            yield scope
            scope = scope.rpartition(".")[0]

    def _holder(self, path: str, scope: str) -> Meaning:
        """The type that a scope stands for, which an extension or a method's owner only names."""
        outer, _, name = scope.rpartition(".")
        if found := self.index.in_file(path).get(scope):
            return found
        if outer and language_of(path).reach == "repository":
            nested = self._member(self._holder(path, outer), name)
            if nested:
                return nested
        return self._in_module(path, name)

    def _in_types_around(self, user: Declared, name: str, member: Callable[[Meaning, str], Meaning]) -> Meaning:
        for scope in self._scopes(user):
            holder = self._holder(user.path, scope)
            if isinstance(holder, Declared) and holder.kind in (*TYPES, "module"):
                # A constructor may be named as its type is.
                found = holder if holder.name == name else member(holder, name)
                if found is not None:
                    return found
        return None

    def _meaning(self, user: Declared, dotted: str, *, fields: bool = True) -> Meaning:
        first, *rest = dotted.split(".")
        symbols, language = self.index.in_file(user.path), language_of(user.path)
        held = self._held if fields else self._member
        found: Meaning
        if first in language.selves or first == language.parent:
            methods = (scope for scope in self._scopes(user) if scope in symbols and symbols[scope].kind == "method")
            holders = (scope for scope in self._scopes(user) if scope in symbols and symbols[scope].kind in TYPES)
            holder = next(holders, None) or next(methods, "").rpartition(".")[0]
            found = self._holder(user.path, holder) if holder else None
            if not found and holder and len(rest) == 1:
                return symbols.get(f"{holder}.{rest[0]}")
            if first == language.parent and isinstance(found, Declared):
                found = next(iter(self._lineage(found)[1:]), [])
        else:
            inner = (self._declared(user.path, f"{scope}.{first}") for scope in self._scopes(user))
            found = next((each for each in inner if each and each.kind != "method"), None)
            if language.implicit_self and not (found and found.qualified.startswith(f"{user.qualified}.")):
                member = self._in_types_around(user, first, held if rest else self._member)
                if member is not None:
                    found = member
            if found is None:
                found = self._in_module(user.path, first)
            if not found and rest and language.reach == "repository":
                full, after = self._in_full(user.path, [first, *rest])
                if full is not None:
                    found, rest = full, after
        for position, name in enumerate(rest, 1):
            found = (held if position < len(rest) else self._member)(found, name)
        return found

    def _guesses(self, user: Declared, receiver: str, name: str, given: int | None) -> list[Declared]:
        language = language_of(user.path)
        kinds: tuple[str, ...]
        if receiver:
            kinds = ("method",)
        elif language.implicit_self:
            kinds = ("function", *TYPES, "method")
        else:
            kinds = ("function", *TYPES)
        methods = [
            each
            for each in self._named(user.path, name)
            if each.kind in kinds and each != user and self._fits(each, given)
            if not each.aside or each.path == user.path
        ]
        hint = receiver.rpartition(".")[2].strip("#_").replace("_", "").lower()
        alike = [each for each in methods if len(hint) > 2 and hint in each.qualified.rpartition(".")[0].lower()]
        if not alike and (_BUILT_IN.fullmatch(name) or name in language.built_in):
            return []
        methods = alike or methods
        methods = [each for each in methods if each.path == user.path] or methods
        if len(methods) > _MOST_GUESSES:
            near: set[str] = set()
            for _, module, _ in self.imports(user.path):
                if module:
                    near.update(self.modules.files(user.path, module))
            methods = [each for each in methods if each.path in near or each.path == user.path]
        return methods if len(methods) <= _MOST_GUESSES else []

    def _links(
        self, user: Declared, kind: str, name: str, receiver: str, typed: str, line: int, given: int | None
    ) -> list[Link]:
        language = language_of(user.path)
        if typed and not receiver and language.reach == "repository" and language.locals_hide_methods:
            return []
        if receiver.partition(".")[0] in language.selves:
            typed = ""
        qualifier = (typed or receiver) if receiver else ""
        found = self._meaning(user, ".".join(filter(None, [qualifier, name])))
        if isinstance(found, list) and found and not receiver:  # const f = require("./f")
            found = self._member(found, "default") or self._member(found, name)
        if isinstance(found, Declared):
            shadowed = typed and not receiver and found.path == user.path and "." not in found.qualified
            imported_over = typed and not receiver and found.path != user.path and not language.binds_imports
            if shadowed or (imported_over and found.kind != "method"):
                return []
            if kind == "inherits" and found == user and language.reach == "repository":
                return []
            targets = self._overloads(found, given) if language.namesakes == "overloads" else [found]
            if targets:
                return [Link(user, each, kind, line, len(targets) > 1) for each in targets]
            found = None
        if found == [] and receiver and language.reach == "repository":  # Another project's type may be extended.
            extended = f"{(typed or receiver).rpartition('.')[2]}.{name}"
            added = (each for each in self._named(user.path, name) if _plain(each) == extended)
            added = (each for each in added if not self.index.symbol(each.parent).name and self._fits(each, given))
            return [Link(user, each, kind, line, True) for each in added]
        if found is None and (receiver or (language.reach == "repository" and not typed)):
            return [Link(user, each, kind, line, True) for each in self._guesses(user, receiver, name, given)]
        return []

    def _arguments_taken(self, function: Declared) -> range:
        row = self.index.db.execute(
            "SELECT typed FROM uses WHERE owner = ? AND kind = 'takes'", [function.n]
        ).fetchone()
        least, most = map(int, row[0].split()) if row else (0, ANY_NUMBER)
        return range(least, most + 1)

    def _fits(self, function: Declared, given: int | None) -> bool:
        return given is None or given in self._takes(function)

    def _overloads(self, found: Declared, given: int | None) -> list[Declared]:
        """The namesakes that take so many arguments: of the nearest type that has one, or else of the file."""
        if found.kind not in _CALLED:
            return [found]
        named = [each for each in self._named(found.path, found.name) if each.kind in _CALLED]
        named = [each for each in named if self._fits(each, given) and (found.aside or not each.aside)]
        if found.kind != "method":  # A macro may stand in for a function that a build leaves out.
            alike = (each for each in named if _plain(each) == _plain(found))
            return [
                each for each in alike if each.path == found.path or (found.kind, each.kind) == ("macro", "function")
            ]
        scope = found.qualified.rpartition(".")[0]
        holder = self._holder(found.path, scope)
        bases = self._lineage(holder)[1:] if isinstance(holder, Declared) else []
        for path, owner in [(found.path, _ORDINAL.sub("", scope)), *((each.path, _plain(each)) for each in bases)]:
            own = (each for each in named if _plain(each).rpartition(".")[0] == owner)
            if fitting := [each for each in own if self._share_package(each.path, path)]:
                return fitting
        return []

    def _outgoing(self, user: Declared) -> list[Link]:
        query = f"SELECT kind, name, receiver, typed, line, given FROM uses WHERE owner = ? AND {_LINKS} ORDER BY line"
        links = []
        for row in self.index.db.execute(query, [user.n]).fetchall():
            links += self._links(user, *row)
        return _distinct(links)

    def _incoming(self, target: Declared) -> list[Link]:
        db = self.index.db
        names = [target.name]
        if target.qualified == target.name:
            for name in names:  # It may be imported under other names, and those under others again.
                query = "SELECT DISTINCT local FROM imports WHERE name = ? OR (? = 'default' AND name = '')"
                names += [local for (local,) in db.execute(query, [name, name]) if local not in names]
        query = f"""SELECT symbols.*, uses.kind, uses.name, receiver, typed, line, given
            FROM uses JOIN symbols ON n = owner WHERE uses.name = ? AND {_LINKS}"""
        rows = [row for name in names for row in db.execute(query, [name])]
        links = [link for row in rows for link in self._links(Declared(*row[:-6]), *row[-6:]) if link.target == target]
        return sorted(_distinct(links), key=lambda link: (link.guessed, link.source.aside, link.source.path, link.line))


def _plain(symbol: Declared) -> str:
    """Its qualified name, the same for overloads and for the parts of a type."""
    return _ORDINAL.sub("", symbol.qualified)


def _distinct(links: list[Link]) -> list[Link]:
    best: dict[tuple[int, int, str], Link] = {}
    for link in sorted(links, key=lambda link: link.guessed):
        best.setdefault((link.source.n, link.target.n, link.kind), link)
    return list(best.values())
