import pytest

from growmos.base.errors import GrowmosError
from growmos.formats.codeowners import PLACES, DecidingRule, Ownership, owners_of
from tests.support import Repo


@pytest.fixture
def tree(tmp_path):
    return Repo(tmp_path)


@pytest.mark.parametrize(
    ("pattern", "path", "github", "gitlab"),
    [
        ("*", "a/.b/c", True, True),
        ("*.js", "a/b.js", True, True),
        ("*.js", "a/b.JS", False, False),
        ("/*", "a/b", False, False),
        ("docs/*", "docs/a.md", True, True),
        ("docs/*", "docs/deep/a.md", False, False),
        ("docs/*", "x/docs/a.md", False, True),
        ("apps/", "x/apps/y/z", True, True),
        ("apps/", "x/apps", False, False),
        ("/apps/", "x/apps/y", False, False),
        ("/apps", "apps/y", True, False),
        ("/apps", "apps2/y", False, False),
        ("/apps/**", "apps/x/y", True, False),
        ("**/logs", "a/logs/b/c", True, False),
        ("/db/**/index.md", "db/index.md", True, True),
        ("/db/**/index.md", "db/a/b/index.md", True, True),
        (r"my\ notes/", "my notes/a", True, True),
        (r"\#a", "#a", False, True),
        (r"/\[id\]/", "[id]/page.js", True, True),
        ("*.[ch]", "a.c", False, True),
        ("*a" * 30 + "b", "a" * 200, False, False),
    ],
)
def test_patterns(tree, pattern, path, github, gitlab):
    for place, expected in ((".gitlab/CODEOWNERS", gitlab), (".github/CODEOWNERS", github)):
        tree.write(place, f"{pattern} @ada\n")
        assert owners_of(tree.root, path).owners == ["@ada"] * expected, place


def test_the_first_place_is_in_force(tree):
    assert owners_of(tree.root, "a") == Ownership()
    for place in reversed(PLACES):
        tree.write(place, "* @ada")
        assert [rule.file for rule in owners_of(tree.root, "a").rules] == [place]


def test_on_github_the_last_valid_match_wins(tree):
    lines = ["* @all", "*.js @js a@example.com # ask @bo", "/free/", "!*.js", "*.js @a, @b", "*.py nobody"]
    tree.write("CODEOWNERS", "\ufeff" + "\r\n".join(lines))
    assert owners_of(tree.root, "a.py").owners == ["@all"]
    assert owners_of(tree.root, "a.js").owners == ["@js", "a@example.com"]
    assert owners_of(tree.root, "free/a.js") == Ownership(
        [], [DecidingRule("CODEOWNERS", 3, "/free/", [], "", False, 1)]
    )


def test_on_gitlab_each_section_decides(tree):
    tree.write(
        "CODEOWNERS",
        "* @@maintainer\n!*.lock\n/a.lock @late\n"
        "^[Docs][2] @writers\n*.md\n/api.md @api # and @bo\n"
        "^[Style] @style\n*.md\n"
        "[DOCS]\n/intro.md @intro\n",
    )
    assert owners_of(tree.root, "a.lock").owners == []
    assert owners_of(tree.root, "api.md").owners == ["@@maintainer", "@api", "@bo", "@style"]
    assert owners_of(tree.root, "intro.md").owners == ["@@maintainer", "@style", "@intro"]
    found = [(rule.line, rule.owners, rule.section, rule.optional) for rule in owners_of(tree.root, "a.md").rules]
    assert found == [(1, ["@@maintainer"], "", False), (5, ["@writers"], "Docs", False), (8, ["@style"], "Style", True)]


def test_a_folder_has_the_owners_of_its_files(tree):
    tree.write("CODEOWNERS", "* @all\n*.sql @data\n/app/ui/ @web\n*.go @go\n")
    for path in ("app/a.sql", "app/ui/a.js", "app/ui/b.sql", "apps/a.go"):
        tree.write(path, "")
    assert [(rule.owners, rule.files) for rule in owners_of(tree.root, "app").rules] == [(["@web"], 2), (["@data"], 1)]
    assert owners_of(tree.root, "app/ui/new/").owners == ["@web"]
    assert owners_of(tree.root, ".").owners == ["@web", "@all", "@data", "@go"]


def test_a_file_over_the_limit_is_refused(tree):
    tree.write("CODEOWNERS", "* @ada\n" * 500_000)
    with pytest.raises(GrowmosError, match="CODEOWNERS is over the limit"):
        owners_of(tree.root, "a")


def test_a_store_in_a_subfolder_has_the_owners_of_the_repository(tmp_path):
    top = Repo.create(tmp_path)
    top.write(".github/CODEOWNERS", "/shop/ @shop\n/tax.py @other\n")
    top.write("shop/CODEOWNERS", "* @never-read\n")
    top.write("shop/tax.py", "")
    for path in ("tax.py", "."):
        (rule,) = owners_of(tmp_path / "shop", path).rules
        assert (rule.file, rule.owners) == ("../.github/CODEOWNERS", ["@shop"])
