import json
import shutil

from growmos.drift.documents import document_findings
from growmos.drift.documents.paths import STALE_COMMITS
from growmos.drift.documents.repository import Repository
from tests.support import PROJECT

PACKAGE = {"scripts": {"build": "tsc"}, "dependencies": {"react": "^18.2.0", "zod": ">=3.1 <5", "moment": "^2"}}


def found(repo, files=()):
    for path, content in dict(files).items():
        repo.write(path, content)
    return [(each.code, each.path, each.line) for each in document_findings(Repository(repo.store))]


def test_paths(repo):
    found(repo, {"src/old.py": "", "src/api/a.py": "", ".gitignore": "src/gen/\n"})
    repo.commit()
    (repo.root / "src/old.py").unlink()
    quiet = "`src/index.py`, `api/a.py`, `and/or`, `src/gen/x.py`. We removed `src/old.py`. <!-- `src/old.py` -->"
    files = {
        "README.md": f"\ufeff{quiet}\r\nSee `src/old.py:3`,\r\n`src/api/b.py`",
        "AGENTS.md": "`src/b.py` `src/gen/x.py`",
    }
    assert found(repo, files) == [
        ("MISSING_PATH", *at) for at in (("AGENTS.md", 1), ("README.md", 2), ("README.md", 3))
    ]


def test_links_and_the_wiki_index(repo):
    files = {
        "README.md": "[a](docs/a%20b.md#the-x-flag-1) [b](code:src/a.py#f) [c](../../issues) [d](docs/a%20b.md#own)\n"
        "[e](docs/gone.md)\n[f](docs/a%20b.md#nope)\n\n<!--\n\n[g](gone.md)\n-->\n\n```\n[h](gone.md)\n```",
        "docs/a b.md": '# The `x` flag\n# The `x` flag\n<a id="own"></a>',
        "docs/wiki/ROUTER.md": "[a](a.md)\n[gone](gone.md)\n<!-- [b](b.md) -->",
        "docs/wiki/a.md": "A",
        "docs/wiki/b.md": "B",
    }
    assert found(repo, files) == [
        ("BROKEN_LINK", "README.md", 2),
        ("BROKEN_FRAGMENT", "README.md", 3),
        ("INDEX_MISSING_ENTRY", "docs/wiki/ROUTER.md", 0),
        ("INDEX_ORPHAN_ENTRY", "docs/wiki/ROUTER.md", 2),
    ]


def test_commands(repo):
    text = "`npm run build`, `make test V=1`, `make a-docs`\n\n```sh\nnpm run lint\nmake ship # make it\n"
    text += "npm create vite app && cd app\nnpm run dev\n```"
    assert found(repo, {"README.md": text}) == []
    files = {"package.json": json.dumps(PACKAGE), "Makefile": "ship := 1\nall test: x\n\techo ship:\n%-docs:\n"}
    assert found(repo, files) == [("DEAD_COMMAND", "README.md", 4), ("DEAD_COMMAND", "README.md", 5)]
    text = "In your app, run `npm run dev`.\nCheck your PR with `npm run lint`."
    assert found(repo, {"README.md": text}) == [("DEAD_COMMAND", "README.md", 2)]


def test_dependencies(repo):
    repo.write("package.json", json.dumps(PACKAGE, indent=2))
    repo.commit()
    repo.edit("package.json", "moment", "dayjs")
    repo.commit()
    files = {
        "api/pyproject.toml": '[project]\ndependencies = ["Django>=5.0,<6"]',
        "Cargo.toml": '[dependencies]\naxum = "0.7"',
        "README.md": "Like React 15.\n# Stack\n- **React 17**\n- **Moment**\n- Django 4.2\n- axum 0.6\n"
        "- **PostgreSQL** 16\n- React 18.3, React 16+, zod 4, Django 5.1 and axum 0.7.2",
    }
    codes = ["VERSION_MISMATCH", "DEPENDENCY_MISSING", "VERSION_MISMATCH", "VERSION_MISMATCH"]
    assert found(repo, files) == [(code, "README.md", line) for line, code in enumerate(codes, 3)]


def test_only_commits_to_named_paths_make_a_page_stale(repo):
    found(repo, {"docs/a.md": "See `src/a.py`.", "docs/b.md": "See `src/b.py`.", "src/a.py": "", "src/b.py": ""})
    repo.commit()
    for number in range(STALE_COMMITS):
        repo.write("src/a.py", str(number))
        repo.commit()
    assert found(repo) == [("STALE_FILE", "docs/a.md", 0)]
    assert found(repo, {"docs/a.md": "Read `src/a.py`."}) == []
    repo.commit()
    assert found(repo) == []


def test_instruction_files(repo):
    rules = "Be brief.\nWrite tests.\nAsk first.\nIndent with tabs.\n"
    assert found(repo, {"AGENTS.md": rules, "CLAUDE.md": f"# Claude\n{rules}Use plan mode."}) == []
    assert found(repo, {"CLAUDE.md": rules.replace("tabs", "spaces")}) == [("TOOL_CONFIG_DRIFT", "CLAUDE.md", 4)]
    files = {"AGENTS.md": "Run `pnpm install`.\n\nNode 20.", "CLAUDE.md": "Run `npm install`.\n\nNode 22."}
    assert found(repo, files) == [("CROSS_FILE_CONFLICT", "CLAUDE.md", 1), ("CROSS_FILE_CONFLICT", "CLAUDE.md", 3)]


def test_our_own_manual_raises_no_alarm(repo):
    for name in ("docs", "growmos", "tests", "benchmarks", "prompts", "examples", ".ci"):
        shutil.copytree(PROJECT / name, repo.root / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("README.md", "CHANGELOG.md", "Makefile", "pyproject.toml", "LICENSE", ".gitignore"):
        shutil.copy(PROJECT / name, repo.root)
    repo.run("integrate", "claude")
    assert document_findings(Repository(repo.store)) == []


def test_yarn_and_pnpm_run_scripts_without_the_word_run(repo):
    tools = dict.fromkeys(["typescript", "@changesets/cli", "@nestjs/cli", "storybook"], "^1")
    package = {"scripts": {"build": "CI=1 svelte-kit sync"}, "devDependencies": tools, "bin": {"shop": "a.js"}}
    quiet = "yarn build; yarn install; pnpm i; yarn tsc; pnpm changeset; yarn nest; yarn storybook; pnpm svelte-kit"
    quiet += "; yarn shop; yarn; pnpm -r x; pnpm 9; yarn workspace a b; yarn add other; yarn other"
    files = {"package.json": json.dumps(package), "README.md": f"```sh\n{quiet}\nyarn nosuch\npnpm nosuch\n```"}
    assert found(repo, files) == [("DEAD_COMMAND", "README.md", 3), ("DEAD_COMMAND", "README.md", 4)]


def test_a_library_named_with_js(repo):
    files = {
        "package.json": json.dumps({"dependencies": {"next": "^15.1.0", "chart.js": "^4", "chart": "^1"}}),
        "README.md": "# Stack\n- Next.js 14\n- NextJS 13\n- Next.js 15, Chart.js 4 and Node.js 22",
    }
    assert found(repo, files) == [("VERSION_MISMATCH", "README.md", 2), ("VERSION_MISMATCH", "README.md", 3)]


def test_a_deleted_path_is_found_in_instructions_however_it_is_worded(repo):
    lines = [
        "Never edit `src/schema.py` by hand.",
        "The old handlers will be in src/routes.py.",
        "Run `python src/seed.py --all`, for example.",
        "Users are created in `users.py`.",
        "@docs/style.md",
        "Do not change the `Dockerfile`.",
        "Neither `src/keep.py`, `src/*.py` nor https://example.com/src/seed.py is gone. Never write `src/new.py`.",
    ]
    gone = ["src/schema.py", "src/routes.py", "src/seed.py", "src/users.py", "docs/style.md", "Dockerfile"]
    assert found(repo, {"CLAUDE.md": "\r\n".join(lines), **dict.fromkeys([*gone, "src/keep.py"], "x")}) == []
    repo.commit()
    repo.git("rm", "-q", *gone)
    expected = [("MISSING_PATH", "CLAUDE.md", line) for line in range(1, 7)]
    assert found(repo) == expected
    repo.commit()
    assert found(repo) == expected


def test_instructions_may_tell_of_a_deletion(repo):
    found(repo, {"AGENTS.md": "See `src/old.py` and `api/a.py`.", "src/old.py": "old", "api/a.py": "a"})
    repo.commit()
    repo.git("rm", "-q", "src/old.py")
    repo.write("lib/b.py", "")
    repo.git("mv", "api", "lib/api")
    assert found(repo, {"AGENTS.md": "We removed\n`src/old.py`. See `api/a.py`.\n\nNever recreate src/old.py."}) == []
    repo.commit()
    assert found(repo, {"AGENTS.md": "Never edit `src/old.py`."}) == [("MISSING_PATH", "AGENTS.md", 1)]


def test_a_removed_target_is_found_in_instructions_however_it_is_worded(repo):
    text = "Never skip `make lint`.\n\nYou will need `npm run build`.\n\nNever run `make deploy` or `npm run ship`."
    found(repo, {"AGENTS.md": text, "Makefile": "all lint:\n", "package.json": json.dumps(PACKAGE, indent=2)})
    repo.commit()
    expected = [("DEAD_COMMAND", "AGENTS.md", 1), ("DEAD_COMMAND", "AGENTS.md", 3)]
    assert found(repo, {"Makefile": "all:\n", "package.json": "{}"}) == expected
    repo.commit()
    assert found(repo) == expected
    assert found(repo, {"AGENTS.md": "`make lint` is no longer there."}) == []
