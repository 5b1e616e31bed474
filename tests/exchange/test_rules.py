import json

import pytest

from growmos.base import globs
from growmos.exchange.rules import read_rules
from growmos.formats.rule_files import place_of

FILES = ["a.py", "src/a.py", "src/api/b.ts", "lib/c.py"]
AGENTS = """# Shop

See [the guide](docs/guide.md).

## Rules

Prices are kept in whole cents.

Never:
- call `sleep` in a job
- https://example.com/style

Run the checks like this:

```sh
make check
```

<!-- growmos:start (`growmos integrate` rewrites this block) -->
Always ask growmos first.
<!-- growmos:end -->
"""


def rules(path, text):
    return read_rules(text, place_of(path), path)


@pytest.mark.parametrize(
    ("path", "head", "covered"),
    [
        (".claude/rules/x.md", 'paths: ["src/**/*.{py,ts}"]', "src/a.py src/api/b.ts"),
        (".claude/rules/x.md", "paths: lib/**, src/api/*.ts", "src/api/b.ts lib/c.py"),
        (".claude/rules/x.md", "paths: **/*.ts", "src/api/b.ts"),
        (".claude/rules/x.md", "paths:\n  - **/*.ts\n  - lib", "src/api/b.ts lib/c.py"),
        (".claude/rules/x.md", 'paths: ["*.py"]', "a.py src/a.py lib/c.py"),
        (".claude/rules/x.md", 'paths: ["src/**", "!src/api/**"]', "src/a.py src/api/b.ts"),
        (".claude/rules/x.md", "globs: lib/**", None),
        (".github/instructions/x.instructions.md", 'applyTo: "./lib/**,**/*.ts"', "src/api/b.ts lib/c.py"),
        (".github/instructions/x.instructions.md", 'applyTo: "**"', None),
        (".cursor/rules/x.mdc", "description: A: b\nglobs: *.py,lib/*", "a.py lib/c.py"),
        (".cursor/rules/x.mdc", "globs: *.py\nalwaysApply: true", None),
        ("src/.cursor/rules/x.mdc", "globs: api/*", "src/api/b.ts"),
        (".windsurf/rules/x.md", "trigger: glob\nglobs: lib/**", "lib/c.py"),
        (".clinerules/x.md", 'paths: ["*.py"]', "a.py"),
        (".clinerules/x.md", "paths: **/*.py", None),
        ("src/AGENTS.md", "", "src/a.py src/api/b.ts"),
        ("src/api/.cursor/BUGBOT.md", "", "src/api/b.ts"),
        (".claude/CLAUDE.md", "", None),
    ],
)
def test_a_rule_has_the_scope_that_its_client_gives_it(path, head, covered):
    (rule,) = rules(path, f"---\n{head}\n---\nLog the request id.\n" if head else "Log the request id.\n")
    assert rule.text == "Log the request id."
    if covered is None:
        assert rule.scope == ()
    else:
        assert [file for file in FILES if globs.matches(rule.scope, file)] == covered.split()


def test_files_that_are_off_or_hold_several_scopes():
    assert place_of(".cursor/rules/plain.md") is None
    assert rules(".clinerules/x.md", "---\npaths: []\n---\nLog it.\n") == []
    settings = "reviews:\n  path_instructions:\n    - path: 'db/**'\n      instructions: |\n        - Name indexes.\n"
    assert [(rule.text, rule.line, rule.scope) for rule in rules(".coderabbit.yaml", settings)] == [
        ("Name indexes.", 5, ("db/**",))
    ]


def test_a_file_is_split_into_rules_without_links_or_our_block():
    assert [(rule.line, rule.lead, rule.text) for rule in rules("AGENTS.md", AGENTS)] == [
        (7, "", "Prices are kept in whole cents."),
        (10, "Never:", "call `sleep` in a job"),
        (13, "", "Run the checks like this:\n```sh\nmake check\n```"),
    ]


def test_an_imported_rule_keeps_its_scope(repo):
    repo.write("db/001.sql", "select 1;\n")
    repo.write("other.py", "y = 2\n")
    repo.write(
        ".claude/rules/db.md", '\ufeff---\r\npaths:\r\n  - "db/**"\r\n---\r\nName every index after its table.\r\n'
    )
    repo.run("import", "notes", ".claude/rules")
    assert "every index" in repo.run("prime", "--files", "db/001.sql").out
    assert "every index" not in repo.run("prime", "--files", "other.py").out
    assert "every index" in repo.run("context").out


def test_the_brief_leaves_out_what_the_client_has_loaded(repo):
    def brief(client):
        sent = json.dumps({"session_id": client, "cwd": str(repo.root), "hook_event_name": "SessionStart"})
        return repo.run("hook", "session-start", "--client", client, stdin=sent).out

    repo.write("CLAUDE.md", "Prices are kept in whole cents.\n\nJobs never sleep.\n")
    repo.run("import", "notes", "CLAUDE.md")
    assert "whole cents" not in brief("claude")
    assert "whole cents" in brief("codex")

    (sleeping,) = [each["id"] for each in repo.json("records", "list") if "sleep" in each["summary"]]
    repo.run("records", "edit", sleeping, "--forbid", r"sleep\(")
    assert "never sleep" not in repo.run("context").out
    repo.commit()
    repo.write("job.py", "sleep(1)\n")
    assert "LESSON_BROKEN" in repo.run("review", "HEAD", "--json", code=None).out

    repo.run("records", "edit", sleeping, "--content", "Jobs and tests never sleep.")
    repo.edit("CLAUDE.md", "whole cents", "euros")
    text = repo.run("context").out
    assert "whole cents" in text and "tests never sleep" in text
