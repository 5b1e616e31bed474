"""How long the explorer takes to write, and from opening to being usable: python -m benchmarks.explorer

With the argument `lessons`, it leaves out the graphs.
"""

import random
import statistics
import sys
import time
from functools import partial

from benchmarks import stores, timing
from growmos.events import kinds, writer
from growmos.setup.settings import create_store
from tests.browser import Explorer, chromium

# Facts in the store, and the seconds that opening may take. 15,300 facts name just over 5,000 entities.
TARGETS = {15_300: 3, 100_000: 10}
ROUNDS = 3
LESSONS = 5000
LESSONS_TARGET = 2


def until_usable(new_tab, path, name):
    """Seconds from a new tab to the first paint, and to a search having put an obscure entity on the canvas."""
    started = time.perf_counter()
    explorer = Explorer(new_tab(), path.as_uri())
    painted = time.perf_counter() - started
    explorer.find(name)
    explorer.evaluate("new Promise(requestAnimationFrame)")
    if name not in explorer.drawn() or explorer.tab.logged:
        raise RuntimeError(f"the search for {name} failed: {explorer.tab.logged}")
    usable = time.perf_counter() - started
    counts = explorer.text("#counts")
    explorer.tab.close()
    return painted, usable, counts


def build_lessons(root, count):
    """Old lessons in 40 domains, on a file for every five. Most are stale, and a tenth forbid something."""
    rng = random.Random(3)
    root.mkdir(parents=True)
    stores.git(root, "init")
    store, _ = create_store(root)
    files = [f"src/part{number % 25}/unit{number % 7}/file{number}.py" for number in range(count // 5)]
    for number, path in enumerate(files):
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_text(f"call{number}()\n")
    batch = writer.Import(store, "benchmark")
    for number in range(count):
        words = ["".join(rng.choices(stores.SYLLABLES, k=3)) for _ in range(25)]
        fields = {"domain": f"area{number % 40}", "type": "convention", "content": f"Rule{number} {' '.join(words)}"}
        if number % 10 == 0:
            fields["forbid"] = [rf"call{number}\("]
        elif number % 3 == 0:
            fields["files"] = rng.sample(files, 2)
        batch.add(kinds.Record(f"m_{number:010x}", fields), stores.DATE, number)
    batch.write(())
    stores.commit(root)


def until_lessons_are_usable(new_tab, path, count):
    """Seconds from a new tab to the first paint, and to a search having opened the last lesson's card."""
    started = time.perf_counter()
    explorer = Explorer(new_tab(), path.as_uri())
    painted = time.perf_counter() - started
    explorer.find(f"Rule{count - 1}")
    explorer.painted()
    if f"Rule{count - 1}" not in explorer.text() or explorer.tab.logged:
        raise RuntimeError(f"the search for a lesson failed: {explorer.tab.logged}")
    usable = time.perf_counter() - started
    explorer.tab.close()
    return painted, usable, f"{count:,} lessons"


def measure(root, target, use_page):
    """Print one row of the table, and return whether its target was missed."""
    timing.once([sys.executable, "-m", "growmos", "status"], root)  # builds the snapshot
    written = timing.once([sys.executable, "-m", "growmos", "view", "--no-open"], root)
    page = root / ".growmos/cache/explorer.html"
    painted, usable, counts = zip(*(use_page(page) for _ in range(ROUNDS)), strict=True)
    times = [written.seconds, statistics.median(painted), statistics.median(usable)]
    cells = [counts[0], f"{page.stat().st_size / 1e6:.1f} MB", *(f"{each:.2f} s" for each in times)]
    print(f"| {' | '.join(cells)} | {target} s |")
    return times[-1] > target


def main():
    missed = False
    print("| Store | Page | `view` | First paint | First search answered | Target |\n|---|---|---|---|---|---|")
    with chromium() as new_tab:
        root = stores.WORK / f"explorer-lessons-{LESSONS}"
        if not root.exists():
            build_lessons(root, LESSONS)
        missed |= measure(root, LESSONS_TARGET, partial(until_lessons_are_usable, new_tab, count=LESSONS))
        if "lessons" in sys.argv[1:]:
            return missed
        for size, target in TARGETS.items():
            root = stores.WORK / f"explorer-{size}"
            if not root.exists():
                stores.build(root, size)
            name = stores.facts(size)[-1][2][0]
            missed |= measure(root, target, partial(until_usable, new_tab, name=name))
    return missed


if __name__ == "__main__":
    sys.exit(main())
