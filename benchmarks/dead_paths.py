"""Counts what `drift` misses in agents' instructions files, by deleting what they name.

Usage: python -m benchmarks.dead_paths REPOSITORY...

It first prints the findings on the untouched files, to be judged by hand. Then it deletes each file that they name, by
its whole path or by last parts that fit no other file, and each make target and package script that they name. A
mention is found if `drift` reports its line. Mentions are looked for by plain search, from the side of the files.
"""

import argparse
import json
import posixpath
import re
import tempfile
from collections import Counter
from pathlib import Path

from benchmarks.stores import commit, git
from growmos.base.files import repository_files
from growmos.drift.documents import document_findings
from growmos.drift.documents.repository import Repository
from growmos.formats.markdown_page import is_instructions
from growmos.setup.settings import create_store

# Deleting these would end other checks.
KEPT = ("package.json", "Makefile", ".gitignore")


def findings(store):
    return document_findings(Repository(store, lambda path, _: is_instructions(path)), age_too=False)


def lines_with(pattern, text):
    return [number for number, line in enumerate(text.split("\n"), 1) if re.search(pattern, line)]


def file_mentions(files, pages):
    """Yield the page, the line, the spelling and the file of each mention."""
    tails = {path: [path.split("/", cut)[-1] for cut in range(path.count("/") + 1)] for path in files}
    fitting = Counter(tail for own in tails.values() for tail in own)
    for path, own in tails.items():
        if is_instructions(path) or posixpath.basename(path) in KEPT:
            continue
        for tail in own:
            is_clear = tail == path or fitting[tail] == 1
            for page, text in pages.items():
                if is_clear and "." in tail and tail in text:
                    for line in lines_with(rf"(?<![\w./-])(\./)?{re.escape(tail)}(?![\w/-]|\.\w)", text):
                        yield page, line, tail, path


def remove_commands(root, files, pages):
    """Remove the targets and scripts that the pages run. Yield the page, the line and the name of each mention."""
    runs = {}
    for path in files:
        file = root / path
        if path == "Makefile":
            targets = re.findall(r"^([\w-]+):", file.read_text(), re.M)
            runs |= {name: f"make {name}" for name in targets}
            file.write_text(re.sub(r"(?m)^([\w-]+):", r"renamed-\1:", file.read_text()))
        elif file.name == "package.json":
            manifest = json.loads(file.read_text())
            runs |= {name: f"((npm|bun) run|(pnpm|yarn)( run)?) {name}" for name in manifest.pop("scripts", {})}
            file.write_text(json.dumps(manifest, indent=2))
    for name, run in runs.items():
        for page, text in pages.items():
            for line in lines_with(rf"\b{run}(?![\w:-])", text):
                yield page, line, name


def measure(store):
    root = store.root
    for each in findings(store):
        print(f"  untouched: {each.code} {each.path}:{each.line} {each.message}")
    files = [path for path in repository_files(root) if not (root / path).is_symlink()]
    pages = {
        page.path: (root / page.path).read_text()
        for page in Repository(store, lambda path, _: is_instructions(path)).pages
    }
    mentions = [("commands", *each) for each in remove_commands(root, files, pages)]
    for page, line, spelling, path in list(file_mentions(files, pages)):
        (root / path).unlink(missing_ok=True)
        mentions.append(("paths", page, line, spelling))
    commit(root)
    found, counts = findings(store), Counter()
    for kind, page, line, name in mentions:
        is_found = any((each.path, each.line) == (page, line) and name in each.message for each in found)
        counts.update({kind: 1, f"{kind} found": is_found})
        if not is_found:
            print(f"  missed: {page}:{line} {name}")
    return counts


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("repositories", type=Path, nargs="+")
    totals = Counter()
    for source in parser.parse_args().repositories:
        with tempfile.TemporaryDirectory() as folder:
            root = Path(folder, "repository").resolve()
            git(root.parent, "clone", "--shared", source.resolve(), root)
            counts = measure(create_store(root)[0])
            print(source.name, dict(counts), flush=True)
            totals.update(counts)
    print(dict(totals))


if __name__ == "__main__":
    main()
