"""A cold replay of 100,000 events, beside one `status` of growmos 0.1.5 on as many facts."""

import tempfile
from pathlib import Path

from benchmarks import stores
from benchmarks.timing import once, side_by_side

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        ours, theirs = Path(folder, "ours"), Path(folder, "theirs")
        stores.build(ours, 100_000)
        stores.write_peer_store(theirs, stores.facts(100_000))
        replay, status = side_by_side(
            5, lambda: once([stores.GROWMOS, "replay"], ours), lambda: once([stores.peer(), "status"], theirs)
        )
    print(f"replay {replay.seconds:.2f} s, {replay.megabytes:.0f} MB; 0.1.5 status {status.seconds:.2f} s")
