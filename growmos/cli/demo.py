"""`demo`: the Tidewater sample goes through the real pipeline, with recorded answers in the agent's place."""

import os
import shlex
import shutil
import subprocess
import tempfile
from pathlib import Path

import msgspec

from growmos.audit.diff import diff
from growmos.base import inputs
from growmos.base.errors import GrowmosError
from growmos.base.programs import find_program
from growmos.base.result import Result
from growmos.base.store import Store, bundled
from growmos.health.verify import verify
from growmos.lessons.recording import record
from growmos.pipeline.answers import ExtractionAnswer, ProfileAnswer, ResolutionAnswer
from growmos.pipeline.apply import apply_answers
from growmos.pipeline.packets import Target
from growmos.retrieval.ask.operation import ask
from growmos.retrieval.facts.query import query
from growmos.retrieval.indexing import index
from growmos.retrieval.sql import sql
from growmos.review.operation import review
from growmos.setup.settings import create_store

SAMPLE = bundled("examples/tidewater")
_OWN_WORDS = "What do I do when scans pile up?"
_QUESTION = "Who leads the team that owns Herald?"
_SQL = "SELECT name, type, degree FROM entities ORDER BY degree DESC, name LIMIT 5"
_LESSONS = [
    {
        "domain": "messaging",
        "type": "pitfall",
        "text": "A new SMS provider means a new sender number: carry the opt-outs over first",
        "files": ["docs/adr/0009-sms-through-gullwing.md"],
        "about": ["Herald"],
    },
    {
        "domain": "messaging",
        "text": "Spread each batch of messages over twenty minutes, or taps on their links fill the connection pool",
        "files": ["docs/postmortems/2024-11-29-tracking-outage.md"],
        "about": ["Herald"],
    },
]
_RULE = "Never print a phone number, since a vendor reads our logs"
_FORBID = r"print\(.*phone"
_BREACH = 'def send(phone, text):\n    print("sending to", phone)\n'


class Stop(msgspec.Struct):
    """One command of the tour, with what happened before it."""

    command: str
    output: str
    note: str = ""

    def __str__(self) -> str:
        shown = f"$ growmos {self.command}\n{self.output}"
        return f"{self.note}\n{shown}" if self.note else shown


class Tour(Result):
    """The demo's folder, and each command that was run there with its output."""

    root: str
    stops: list[Stop]
    ok: bool

    def failed(self) -> bool:
        return not self.ok

    def render(self) -> str:
        opening = "Tidewater is a fictional company. Its documents are now a graph, committed twice: v1 and v2."
        closing = f"Look around: cd {shlex.quote(self.root)}"
        return "\n\n".join([opening, *map(str, self.stops), closing])


def _git(root: Path, *arguments: str) -> None:
    """Run git without the user's configuration, so that their hooks, signing and repository stay out of it."""
    clean = {key: value for key, value in os.environ.items() if not key.startswith("GIT_")}
    clean |= {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
    who = ["-c", "user.name=Tidewater demo", "-c", "user.email=demo@tidewater.example"]
    try:
        subprocess.run([find_program("git"), *who, *arguments], cwd=root, env=clean, capture_output=True, check=True)
    except (OSError, subprocess.CalledProcessError) as error:
        raise GrowmosError(f"the demo could not run git: {error}", "install git") from None


def _commit(root: Path, version: str) -> None:
    _git(root, "add", "--all")
    _git(root, "commit", "--message", f"Tidewater {version}")
    _git(root, "tag", version)


def _ingest(store: Store, version: str) -> None:
    """Copy in one version of the sample's documents, and apply the recorded answers for them."""
    for path in (SAMPLE / version).rglob("*.md"):
        copy = store.root / path.relative_to(SAMPLE / version)
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, copy)
    files = sorted((SAMPLE / "answers" / version).glob("*.json"))
    read = [(Target(source=file.stem.replace("__", "/")), inputs.read_json(file, ExtractionAnswer)) for file in files]
    apply_answers(store, "extraction", read)
    by_type = inputs.read_json(SAMPLE / "answers/resolution.json", dict[str, ResolutionAnswer])
    apply_answers(store, "resolution", [(Target(type=type_), answer) for type_, answer in by_type.items()])


def build_v1(root: Path) -> Store:
    """Create the sample repository and commit its first version."""
    root.mkdir(parents=True, exist_ok=True)
    _git(root, "init", "--initial-branch=main")
    # The recorded resolution also lists names that only v2 has, which would be warned of.
    store = create_store(root)[0].quiet(client="demo")
    _ingest(store, "v1")
    files = sorted((SAMPLE / "answers/profiles").glob("*.json"))
    apply_answers(
        store,
        "profile",
        [(Target(entity=file.stem), inputs.read_json(file, ProfileAnswer)) for file in files],
    )
    _commit(root, "v1")
    return store


def advance_to_v2(store: Store) -> None:
    """Rename, delete and edit some documents, record two lessons, and commit the second version."""
    (store.root / "docs/runbooks/scan-backlog.md").rename(store.root / "docs/runbooks/consumer-lag.md")
    (store.root / "docs/adr/0004-ledger-api-v1.md").unlink()
    _ingest(store, "v2")
    record(store, _LESSONS, from_git=False)
    _commit(store.root, "v2")


def _rule_stops_a_change(root: Path) -> list[Stop]:
    """Record a rule and review a change that breaks it, in a clone, so that the demo's folder stays at v2."""
    with tempfile.TemporaryDirectory(prefix="growmos-demo-", ignore_cleanup_errors=True) as folder:
        clone = Path(folder).resolve()
        _git(root, "clone", ".", str(clone))
        store = Store(clone).quiet(client="demo")
        recorded = record(store, [{"domain": "privacy", "text": _RULE, "forbid": [_FORBID]}])
        _commit(clone, "rule")
        (clone / "send.py").write_text(_BREACH, encoding="utf-8")
        reviewed = review(store, "HEAD")
    command = shlex.join(["record", "privacy", _RULE, "--forbid", _FORBID])
    return [
        Stop(command, recorded.render(), "In a clone, someone records a rule that the code cannot show:"),
        Stop("review", reviewed.render(), "Someone who never heard it then writes send.py:"),
    ]


def run_demo(folder: Path | None = None) -> Tour:
    """Build the sample in an empty or temporary folder, and return the output of some commands on it."""
    root = folder or Path(tempfile.mkdtemp(prefix="growmos-demo-"))
    if root.exists() and (not root.is_dir() or any(root.iterdir())):
        raise GrowmosError(f"{root} is not an empty folder", "name a new one")
    store = build_v1(root)
    advance_to_v2(store)
    verified = verify(store)
    index(store)
    stops = {
        f'ask "{_OWN_WORDS}" --limit 3': ask(store, _OWN_WORDS, limit=3),
        f'query "{_QUESTION}" --max-triples 3': query(store, _QUESTION, max_triples=3),
        "diff v1 v2": diff(store, "v1", "v2"),
        f'sql "{_SQL}"': sql(store, _SQL),
        "verify": verified,
    }
    tour = [Stop(command, result.render()) for command, result in stops.items()]
    return Tour(str(store.root), tour + _rule_stops_a_change(store.root), verified.ok)
