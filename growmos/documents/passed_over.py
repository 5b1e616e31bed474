"""Finds documents in the repository that the settings do not include."""

import posixpath
from collections import Counter

from growmos.base.files import matching
from growmos.base.gate import readable_files
from growmos.base.presets import PRESETS, documents_in
from growmos.base.store import Store
from growmos.base.text import counted, listed, one_line
from growmos.documents.choice import without_junk
from growmos.documents.shelf import included
from growmos.formats import office
from growmos.languages.roles import is_foreign


def _left_out(store: Store, patterns: list[str]) -> list[str]:
    """Return the files that match the patterns, and that the settings neither include nor exclude."""
    found = matching(patterns, sorted({*readable_files(store.root)}.difference(included(store))))
    found = without_junk(store.config(), found)
    excluded = set(matching(store.config().exclude, found))
    return [path for path in found if path not in excluded and not is_foreign(path)]


def notes(store: Store) -> list[str]:
    """Return warnings about the documents that are not included, with how to include them."""
    lines = []
    paths = _left_out(store, documents_in("**/"))
    if paths:
        top_level: Counter[str] = Counter()
        for path in paths:
            name, slash, _ = path.partition("/")
            top_level[name + slash] += 1
        places = listed([f"{place} ({count:,})" for place, count in top_level.most_common()], 5)
        advice = "`growmos config include --add PATTERN` takes them in"
        lines.append(f"! passed over {counted(len(paths), 'document')} in {places}: {advice}")
    office_files = _left_out(store, [f"*{suffix}" for suffix in office.SUFFIXES])
    if office_files:
        lines.append(f"! passed over {listed(office_files, 3)}: `growmos add FILE` reads PDF and Word")
    return [one_line(line) for line in lines]


def missing_patterns(store: Store) -> list[str]:
    """Return the preset's patterns that would find more documents in formats other than Markdown."""
    config = store.config()
    patterns = PRESETS.get(config.preset, PRESETS["software"]).include
    paths = [path for path in _left_out(store, patterns) if posixpath.splitext(path)[1].lower() != ".md"]
    useful = [each for each in patterns if matching([each], paths)]
    if any("txt" in pattern for pattern in useful):
        return useful + [pattern for pattern in patterns if pattern.startswith("!")]
    return useful
