import json

import pytest

PACKAGE = {"name": "shop", "dependencies": {"react": "^18.2.0", "zod": "^3.0.0"}, "devDependencies": {"vitest": "^1"}}


def harvested(repo, files):
    for path, content in files.items():
        repo.write(path, content)
    repo.run("harvest")
    assert not repo.sql("SELECT id FROM claims WHERE quote IS NULL OR line IS NULL")
    return set(repo.facts())


@pytest.fixture
def shop(repo):
    harvested(repo, {"package.json": "\ufeff" + json.dumps(PACKAGE, indent=2).replace("\n", "\r\n")})
    return repo


def test_each_kind_of_manifest(repo):
    assert harvested(
        repo,
        {
            "py/pyproject.toml": '[project]\nname = "pie"\ndependencies = ["click[x]>=8; os_name == \'nt\'"]\n'
            '[dependency-groups]\ndev = ["pytest"]\n[tool.poetry.dependencies]\npython = "^3"\nrich = "^13"\n',
            "rs/Cargo.toml": '[package]\nname = "crab"\n[dependencies]\nserde.workspace = true\n'
            '[dependencies.tokio]\nversion = "1"\noptional = true\n',
            "go/go.mod": "module a.io/go\nrequire a.io/x v1.0.0\n"
            "require (\n\ta.io/y v1.0.0\n\ta.io/z v1.0.0 // indirect\n)\n",
            "broken/Cargo.toml": "{{ name }}",
            "examples/demo/package.json": json.dumps(PACKAGE),
        },
    ) == {
        *("pie depends on click", "pie is developed with pytest", "pie depends on rich"),
        *("crab depends on serde", "crab optionally depends on tokio"),
        *("a.io/go depends on a.io/x", "a.io/go depends on a.io/y"),
    }
    assert not repo.sql("SELECT id FROM entities WHERE provisional")


def test_no_address_or_credential_reaches_the_log(repo):
    files = {
        ".github/CODEOWNERS": "# who\n* @acme/core\n/api/ @old\n/api/ @ann bob@acme.com @cy # and @dee\n",
        "package.json": '{"name": "shop", "dependencies": {"x": "git+https://me:hunter2@localhost/x.git"}}',
    }
    assert harvested(repo, files) == {"@acme/core owns shop", "@ann owns api", "@cy owns api", "shop depends on x"}
    log = "".join(path.read_text() for path in repo.event_files())
    assert "bob@" not in log and "hunter2" not in log
    assert "stale" not in repo.run("query", "who owns api").out


def test_decision_records(repo):
    assert harvested(
        repo,
        {
            "docs/adr/0001-a.md": "# 1. Use A\n\n## Status\n\nSuperseded by [2. Use B](0002-b.md)\n",
            "docs/adr/0002-b.md": "---\nstatus: accepted\n---\n# B\n\nADR-9 supersedes ADR-8.\n"
            "<!--\nSupersedes ADR-7\n-->",
            "docs/adr/0003-c.md": "# C\n\n- **Status:** accepted, supersedes ADR-4 and ADR-0005\n",
            "docs/adr/0000-template.md": "Status: proposed",
        },
    ) == {
        *("ADR-0001 has status superseded", "ADR-0002 has status accepted", "ADR-0003 has status accepted"),
        *("ADR-0002 supersedes ADR-0001", "ADR-0003 supersedes ADR-0004", "ADR-0003 supersedes ADR-0005"),
    }
    assert "supported" in repo.run("check", "ADR-0002 | supersedes | ADR-0001").out
    assert "new: docs/adr/0001-a.md" in repo.run("scan").out


def test_imports_in_each_language(repo):
    files = {
        "pyproject.toml": '[project]\nname = "app"',
        "app/web/views.py": 'import os\nfrom app import db\nfrom ..mail.send import x\n"""\nimport app.jobs\n"""',
        **dict.fromkeys(["app/db/a.py", "app/mail/send.py", "app/jobs/a.py", "ui/src/b/x.ts", "ui/src/c/index.js"], ""),
        "app/db/test_a.py": "import app.web",
        "ui/package.json": "{}",
        "ui/src/a/x.ts": "export { y } from '../b/x.js'\nconst c = require('../c')",
        "rs/Cargo.toml": '[package]\nname = "crab"',
        "rs/src/cli.rs": "use crate::{store::Disk, net};",
        **dict.fromkeys(["rs/src/store/mod.rs", "rs/src/net.rs", "go/internal/db/db.go"], ""),
        "go/go.mod": "module a.io/m",
        "go/cmd/serve/main.go": 'package main\nimport (\n"fmt"\n"a.io/m/internal/db"\n)',
    }
    assert harvested(repo, files) == {
        *("app/web imports app/db", "app/web imports app/mail", "go/cmd/serve imports go/internal/db"),
        *("ui/src/a imports ui/src/b", "ui/src/a imports ui/src/c"),
        *("rs/src/cli imports rs/src/store", "rs/src/cli imports rs/src/net"),
    }
    repo.write("app/web/views.py", "import app.jobs")
    repo.run("next")
    assert {fact for fact in repo.facts() if fact.startswith("app")} == {"app/web imports app/jobs"}


def test_nothing_is_written_unasked_or_unchanged(repo):
    assert "Then: `growmos harvest`" in repo.run("init").out
    repo.write("package.json", json.dumps(PACKAGE, indent=2))
    before = repo.event_files()
    repo.run("scan")
    assert "(shop) --[depends on]--> (zod)" in repo.run("harvest", "--dry-run").out
    assert repo.event_files() == before
    repo.run("harvest")
    before = repo.event_files()
    repo.edit("package.json", '"name"', '"version": "2.0.0",\n"name"')
    for command in ("harvest", "scan", "next"):
        repo.run(command)
    assert repo.event_files() == before
    assert "package.json:6" in repo.run("query", "zod").out


def test_a_fact_goes_stale_and_then_retires(shop):
    shop.edit("package.json", "zod", "valibot")
    lines = shop.run("query", "what does shop depend on").out.splitlines()
    assert ["(zod)" in line for line in lines if "stale" in line] == [True]
    assert "harvested again: package.json" in shop.run("scan").out
    assert set(shop.facts()) == {"shop depends on react", "shop depends on valibot", "shop is developed with vitest"}
    (shop.root / "package.json").unlink()
    shop.run("scan")
    assert not shop.facts()
    shop.run("verify")


def test_a_broken_manifest_keeps_its_facts(shop):
    before = shop.facts()
    shop.write("package.json", "<<<<<<< ours")
    assert "package.json" in shop.run("scan").err
    assert shop.facts() == before


def test_what_was_unlinked_stays_out(shop):
    shop.run("unlink", "shop", "depends on", "zod")
    shop.edit("package.json", "react", "preact")
    assert "stayed out" in shop.run("harvest").err
    assert set(shop.facts()) == {"shop depends on preact", "shop is developed with vitest"}


def test_decision_records_that_are_named_by_date(repo):
    files = {"docs/adr/20200925-old.md": "# Old\n\n- Status: superseded by [new](20201001-new.md)\n"}
    assert harvested(repo, files) == {
        "ADR 20200925-old has status superseded",
        "ADR 20201001-new supersedes ADR 20200925-old",
    }


def test_imports_that_bind_no_name_and_those_by_alias_or_package(repo):
    files = {
        "ui/package.json": '{"name": "ui"}',
        "ui/tsconfig.json": '{"compilerOptions": {"paths": {"#/*": ["./src/*"]}}}',
        "ui/src/a/x.ts": "import '../b'\nconst f = () => import('../c')\nimport d = require('../d')\n"
        "import { e } from '#/e'\nimport 'kit/style.css'\nimport(`../f/${name}`)",
        **{f"ui/src/{name}/index.ts": "" for name in "bcdef"},
        "kit/package.json": '{"name": "kit"}',
        "rs/Cargo.toml": '[package]\nname = "crab"',
        "rs/src/a.rs": "use crate::b::Kind::One;\nuse crab_io::x;\nmod tests { use crate::c; }\n"
        "#[cfg(test)]\nuse crate::c::Fake;\nmod inner { use super::Own; }",
        "io/Cargo.toml": '[package]\nname = "crab-io"',
        **dict.fromkeys(["rs/src/lib.rs", "rs/src/b.rs", "rs/src/c.rs", "io/src/lib.rs", "io/src/x.rs"], ""),
        "pyproject.toml": '[project]\nname = "app"',
        **dict.fromkeys(["app/__init__.py", "app/db/deep/a.py"], ""),
        "app/web/a.py": "import os\nimport app.db.deep.a",
    }
    facts = {
        *(f"ui/src/a imports ui/src/{name}" for name in "bcde"),
        *("ui/src/a imports kit", "rs/src/a imports rs/src/b", "rs/src/a imports crab-io", "app/web imports app/db"),
    }
    assert harvested(repo, files) == facts
    assert "app/web/a.py:2" in repo.run("query", "what imports app/db").out
    repo.write("ui/tsconfig.json", "<<<<<<< ours")
    assert "ui/tsconfig.json" in repo.run("harvest").err
    assert set(repo.facts()) == facts


def test_tests_stories_and_tools_settings_are_passed_over(repo):
    others = ["dev-tests/a.ts", ".storybook/a.js", "src/ui/a.stories.tsx", "src/ui/jest.config.js", "vite.config.ts"]
    files = {
        "package.json": '{"name": "shop"}',
        "src/db/index.ts": "",
        **dict.fromkeys([*others, "src/app/app.config.ts", "src/benchmark/a.ts"], "import '@/db'"),
        "integration-tests/docs/adr/0001-a.md": "Status: accepted",
        "specs/adr/0002-api_spec.md": "Status: accepted",
    }
    assert harvested(repo, files) == {
        "src/app imports src/db",
        "src/benchmark imports src/db",
        "ADR-0002 has status accepted",
    }


def test_a_decision_record_is_told_its_own_name_and_no_harvested_hub_needs_a_profile(repo):
    for number in (1, 2, 3):
        repo.write(f"docs/adr/000{number}-choice.md", f"# Choice {number}\n\nStatus: accepted\n")
    repo.run("harvest")
    assert "ADR-0002 (DECISION)" in repo.run("extract", "docs/adr/0002-choice.md").out
    assert repo.json("status")["stale_profiles"] == 0
    repo.run("remember", "accepted", "--type", "CONCEPT", "--desc", "Agreed by the whole team.")
    assert repo.json("status")["stale_profiles"] == 1


def test_a_misshapen_manifest_keeps_its_facts(shop):
    before = shop.facts()
    shop.write("package.json", '{"name": "shop", "dependencies": ["zod"]}')
    assert "dependencies should be a mapping" in shop.run("harvest").err
    assert shop.facts() == before


def test_lists_and_services_belong_to_their_project(repo):
    files = {
        "setup.py": "from setuptools import setup\nsetup(name='pie')",
        "requirements/base.txt": "django",
        "docs/requirements.txt": "sphinx",
        "compose.yaml": "services:\n  web:\n    depends_on: [db]\n  db:\n    image: postgres:${V:-16}\n",
    }
    facts = {
        *("pie depends on django", "pie is developed with sphinx", "pie runs web", "pie runs db"),
        *("web depends on db", "db uses image postgres"),
    }
    assert harvested(repo, files) == facts
    repo.write("setup.py", "from setuptools import (")
    assert harvested(repo, {}) == facts


def test_no_package_imports_itself_and_a_link_is_no_project(repo):
    repo.write("kit/package.json", '{"dependencies": {"zod": "1"}, "name": "kit"}')
    repo.write("old/Gemfile", "gem 'rack'")
    (repo.root / "Gemfile").symlink_to("old/Gemfile")
    files = {"kit/src/a/x.ts": "import 'kit'\nimport 'kit/built'", "kit/src/index.ts": ""}
    assert harvested(repo, files) == {"kit depends on zod", "old depends on rack"}


def test_records_in_other_formats_that_share_a_number_or_have_an_unknown_status(repo):
    files = {
        ".decisions/0001-a.rst": "A\n===\n\nStatus\n------\n\nSuperseded by :doc:`0002-c`\n",
        ".decisions/0002-b.adoc": "= B\n\n== Status\n\nSimmering\n",
        ".decisions/0002-c.txt": "Status: accepted\n",
    }
    for path, text in files.items():
        repo.write(path, text)
    assert "0002-b.adoc: the status on line 3 is not known" in repo.run("harvest").err
    assert set(repo.facts()) == {
        *("ADR-0001 has status superseded", "ADR-0002 has status simmering"),
        *("ADR-0002 c has status accepted", "ADR-0002 c supersedes ADR-0001"),
    }


@pytest.mark.parametrize(("status", "mark"), [("Withdrawn", "rejected"), ("Draft", "proposed")])
def test_a_record_that_is_not_in_force_marks_its_facts(repo, status, mark):
    repo.write("adr/0001-a.md", f"# A\n\nStatus: {status}\n\nWorker uses Kafka.\n")
    answer = {
        "entities": [{"name": name, "type": "COMPONENT"} for name in ("Worker", "Kafka")],
        "relations": [{"source": "Worker", "predicate": "uses", "target": "Kafka", "quote": "Worker uses Kafka"}],
    }
    repo.write("answer.json", json.dumps(answer))
    repo.run("apply", "extraction", "answer.json", "--source", "adr/0001-a.md")
    assert f"the evidence is {mark}" in repo.run("check", "--strict", "Worker | uses | Kafka", code=1).out


def test_utf16_requirements_exclusions_and_shared_versions(repo):
    repo.write("requirements.txt", "flask==3.1.0\r\n".encode("utf-16"))
    repo.write(".gitlab/CODEOWNERS", "[Ruby] @backend\n/lib/\n!/lib/generated.rb\n")
    repo.write("rust/Cargo.toml", '[workspace.dependencies]\nunused = "1"')
    repo.run("harvest")
    assert set(repo.facts()) == {"this repository depends on flask", "@backend owns lib"}
