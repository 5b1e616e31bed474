"""The documents in a repository that the settings do not name."""

import posixpath
from collections import Counter

from growmos.base.files import matching, repository_files
from growmos.base.presets import PRESETS, documents_in
from growmos.base.store import Store
from growmos.base.text import counted, listed, one_line
from growmos.documents.choice import without_junk
from growmos.documents.shelf import included
from growmos.formats import office
from growmos.languages.roles import is_foreign


def _left_out(store: Store, patterns: list[str]) -> list[str]:
    """What someone excluded was not passed over."""
    found = matching(patterns, sorted({*repository_files(store.root)}.difference(included(store))))
    found = without_junk(store.config(), found)
    excluded = set(matching(store.config().exclude, found))
    return [path for path in found if path not in excluded and not is_foreign(path)]


def notes(store: Store) -> list[str]:
    said = []
    if paths := _left_out(store, documents_in("**/")):
        folders = Counter(path.partition("/")[0] + "/" * ("/" in path) for path in paths)
        places = listed([f"{place} ({count:,})" for place, count in folders.most_common()], 5)
        advice = "`growmos config include --add PATTERN` takes them in"
        said.append(f"! passed over {counted(len(paths), 'document')} in {places}: {advice}")
    if paths := _left_out(store, [f"*{suffix}" for suffix in office.SUFFIXES]):
        said.append(f"! passed over {listed(paths, 3)}: `growmos add FILE` reads PDF and Word")
    return [one_line(line) for line in said]


def missing_patterns(store: Store) -> list[str]:
    """Those for formats beyond Markdown by which `init` would find more documents today."""
    config = store.config()
    patterns = PRESETS.get(config.preset, PRESETS["software"]).include
    paths = [path for path in _left_out(store, patterns) if posixpath.splitext(path)[1].lower() != ".md"]
    useful = [each for each in patterns if matching([each], paths)]
    return useful + [each for each in patterns if each.startswith("!") and any("txt" in used for used in useful)]
