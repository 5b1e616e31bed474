"""Counts the lines that are masked in real repositories, and prints them so that each can be judged.

    python -m benchmarks.masking GIT_FOLDER...

It reads every text file at HEAD that growmos would search.
"""

import sys
from pathlib import Path

from growmos.base import limits
from growmos.base.secrets import secrets_in
from growmos.index import tree
from growmos.languages import roles


def masked_lines(root: Path) -> tuple[int, list[str]]:
    """Return the number of lines read, and a description of each line that has a secret."""
    files = tree.CommittedTree(root, "HEAD")
    wanted = [path for path in files.stamps() if not roles.unwanted_by_name(path)]
    total = 0
    found = {}
    for path in files.ahead(wanted):
        text = tree.text_of(files.read(path, limits.DOCUMENT_BYTES)[0])
        if roles.unwanted_by_text(text):
            continue
        total += text.count("\n")
        for start, end, kind in secrets_in(text):
            before = text[text.rfind("\n", 0, start) + 1 : start].lstrip()[-30:]
            for number in range(text.count("\n", 0, start), text.count("\n", 0, end) + 1):
                found[path, number] = f"{kind}\t{path}:{number + 1}\t{before}{text[start:end][:50]!r}"
    return total, list(found.values())


def main() -> None:
    for folder in sys.argv[1:]:
        total, found = masked_lines(Path(folder))
        print(f"== {folder}: {len(found):,} of {total:,} lines")
        for line in found:
            print(line)


if __name__ == "__main__":
    main()
