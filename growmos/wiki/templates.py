"""The pages that `wiki init` starts with."""

from typing import NamedTuple

from growmos.documents.wiki_pages import page_text


class Template(NamedTuple):
    """An unfilled wiki page."""

    name: str
    description: str
    triggers: str
    # Each heading, and what belongs under it.
    sections: dict[str, str]

    def text(self) -> str:
        """Return the page as Markdown: front matter, headings, and a comment under each heading."""
        parts = [f"## {heading}\n\n<!-- {advice} -->" for heading, advice in self.sections.items()]
        front = {"name": self.name, "description": self.description, "triggers": self.triggers.split(", ")}
        return page_text(front | {"anchors": []}, "\n\n".join([f"# {self.name.capitalize()}", *parts]))


_DECISIONS = Template(
    "decisions",
    "What was chosen, why, and what was turned down",
    "why, decision, alternative, trade-off, replace",
    {
        "In force": "One subheading for each decision: its date, the choice, the reason and the alternatives.",
        "Superseded": "Decisions that no longer hold, each with the one that replaced it.",
    },
)

_CODE = [
    Template(
        "architecture",
        "The main parts, and how work flows between them",
        "architecture, design, component, flow, boundary",
        {
            "Parts": "Each main part: its job, and the folder or symbol where it starts.",
            "Flow": "The path of one typical request or command, from entry to result.",
            "Boundaries": "Outside systems, and which part may depend on which.",
        },
    ),
    Template(
        "stack",
        "The languages, libraries and tools in use",
        "dependency, library, version, upgrade, framework",
        {
            "Languages and runtimes": "Each with the version that the manifests require.",
            "Libraries": "The ones that shape the code, and what each is used for.",
            "Tools": "What builds, tests and checks the project.",
        },
    ),
    Template(
        "setup",
        "How to install, run and test the project",
        "install, set up, build, run, test, environment",
        {
            "First run": "What must be installed, then the commands from a fresh clone to a running project.",
            "Everyday commands": "Build, test, lint and release.",
            "Settings": "The names of environment variables and settings files. Never their secret values.",
        },
    ),
    _DECISIONS,
    Template(
        "conventions",
        "How code is named, laid out and reviewed here",
        "convention, style, naming, lint, review",
        {
            "Names and layout": "Where new code goes, and what it is called.",
            "Errors and tests": "How failures are reported, and how tests are written.",
            "Before a commit": "The checks that must pass.",
        },
    ),
    Template(
        "patterns",
        "Steps for the changes that come up again and again",
        "pattern, recipe, add, extend, debug",
        {
            "Recipes": "One subheading for each kind of change: the steps, an example to follow, and how to check it.",
            "Pitfalls": "Mistakes that have been made here, and how to avoid them.",
        },
    ),
]

_OPERATIONS = [
    Template(
        "systems",
        "The machines and services in the agent's care",
        "host, service, network, owner, dependency",
        {
            "Inventory": "Each system: what it does, where it runs and who owns it.",
            "Dependencies": "What stops working when each one is down.",
        },
    ),
    Template(
        "runbooks",
        "Steps for routine work and for incidents",
        "incident, alert, restart, deploy, backup, restore",
        {
            "Routine work": "One subheading for each job: when it is due, the steps, and how to check it.",
            "Incidents": "One subheading for each symptom: its likely cause, the remedy, and the way back.",
        },
    ),
    Template(
        "rules",
        "What the agent may do alone, and when it must ask",
        "permission, approval, escalate, limit, delete",
        {"Allowed": "Actions that need no approval.", "Ask first": "Actions that need a person, and whom to ask."},
    ),
    _DECISIONS,
]

MODES = {"code": _CODE, "agent-memory": _OPERATIONS}

ROUTER_TEXT = """\
# Which page to read

<!-- Read only the pages that your task needs: `growmos wiki route "TASK"` names them. -->
"""

HEARTBEAT_TEXT = page_text(
    {"name": "heartbeat", "description": "What to do on each scheduled wake-up", "triggers": ["heartbeat", "cleanup"]},
    """\
# Heartbeat

Keep each day's notes in a file named for the date, in the memory folder at the repository's root.
On each wake-up, run `growmos wiki heartbeat`. If it prints HEARTBEAT_OK, there is nothing to do. Otherwise:

1. Check each stale page against the systems, correct it, and set its `last_updated` to today.
2. Move what still matters from the old daily notes into a page, then delete those notes.
3. Run `growmos wiki heartbeat --cleaned`.
""",
)
