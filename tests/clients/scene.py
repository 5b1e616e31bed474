"""The repository in which every client takes its turn, and in which `make test` replays what their hooks were sent."""

import json
from pathlib import Path

from tests.support import Repo

RECORDED = Path(__file__).parent / "recorded"
CLIENTS = ["claude", "codex", "copilot", "gemini", "opencode"]
# Those whose turn includes a subagent.
DELEGATING = ["claude", "copilot", "opencode"]
PROMPT = "Retry the payment after a timeout"
OWN_RULE = "Name branches after their ticket"
WRITTEN = "Exports are sorted by date"
# The lessons, each named for the moment at which it should arrive.
IN_BRIEF = "is booked at the front desk"
AT_PROMPT = "Send an idempotency key with every payment retry, or a timeout charges the customer twice"
ON_READ = "Amounts are whole cents"
ON_EDIT = "Rates are frozen once published"
ON_CODE = "Pauses come from the scheduler"
FORBIDS_CODE = "Certificates are always checked"
FORBIDS_COMMAND = "Markers are made by the release script"
AT_STOP = "Input is parsed, never run"
# What the agent does to bring them.
CODE = "time.sleep(5)\n"
FORBIDDEN_CODE = "fetch(url, verify=False)\n"
FORBIDDEN_COMMAND = "touch marker"
SHELL_EDIT = "echo 'eval(text)' > src/parse.py"


def crowd(repo):
    """Fill the brief to its budget, so that every other lesson has to arrive in its own way."""
    rooms = [
        {"domain": "office", "text": f"Room {number} {IN_BRIEF}, " + f"by the wing{number} stairs, " * 6 + "on paper."}
        for number in range(42)
    ]
    repo.run("record", "office", "--batch", "-", "--no-git", "--force", stdin=json.dumps(rooms))


def build(root):
    repo = Repo.create(root)
    repo.write("AGENTS.md", f"{OWN_RULE}.\n")
    repo.write("src/ledger.py", "total = 0\n")
    repo.write("docs/index.md", "Contents.\n")
    repo.write("src/charge.py", "tries = 1\n")
    repo.run("init", "--agent", "none")
    repo.commit()  # Or a record with no files would be given the changed ones.
    crowd(repo)
    lessons = [
        {"domain": "payments", "text": AT_PROMPT, "type": "pitfall", "files": ["src/charge.py"]},
        {"domain": "money", "text": ON_READ, "files": ["src/ledger.py"]},
        {"domain": "rates", "text": ON_EDIT, "files": ["docs/rates.md"]},
        {"domain": "jobs", "text": ON_CODE, "when": [r"\bsleep\("]},
        {"domain": "http", "text": FORBIDS_CODE, "forbid": ["verify=False"]},
        {"domain": "release", "text": FORBIDS_COMMAND, "forbid_command": ["touch marker"]},
        {"domain": "input", "text": AT_STOP, "forbid": [r"\beval\("]},
    ]
    repo.run("record", "app", "--batch", "-", "--no-git", stdin=json.dumps(lessons))
    repo.commit()
    return repo
