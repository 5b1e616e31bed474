import json

import pytest

from growmos import Memory
from growmos.agents.server import Service
from tests.support import Repo

WHO = "Which repositories depend on ledger, and who owns them?"
FILES = {
    "ledger": {"ledger.py": "def post_entry():\n    '''Posts a double entry to the general journal.'''\n"},
    "mail": {"bounce.py": "def handle_bounce():\n    '''Suppresses an address after a hard bounce.'''\n"},
    "shop": {"basket.py": "def empty_basket():\n    '''Empties a basket after checkout.'''\n"},
}


def service(folder, *init):
    """A project that has an owner and a `docs` folder. All but `ledger` depend on `ledger`."""
    name = folder.name
    repo = Repo.create(folder, *init)
    needs = [] if name == "ledger" else ["ledger"]
    repo.write("pyproject.toml", f'[project]\nname = "{name}"\ndependencies = {json.dumps(needs)}\n')
    repo.write("CODEOWNERS", f"* @acme/{name}-team\n/docs/ @acme/{name}-writers\n")
    for path, text in FILES[name].items():
        repo.write(path, text)
    repo.commit()
    return repo


@pytest.fixture
def shop(tmp_path):
    """`shop` links to `mail`, which has harvested, and to `ledger`, which has no store."""
    shop, mail = service(tmp_path / "shop", "init"), service(tmp_path / "mail", "init")
    service(tmp_path / "ledger")
    shop.run("harvest")
    mail.run("harvest")
    mail.run("record", "mail", "Never retry a hard bounce.", "--files", "bounce.py")
    mail.commit()
    for name in ("mail", "ledger"):
        shop.run("repos", "add", name, f"../{name}")
    return shop


def places(asked):
    return [(hit["repo"], hit["path"]) for hit in asked["hits"] if hit["kind"] == "code"]


def test_ask_ranks_every_repository_in_one_list(shop, tmp_path):
    question = "When is an address suppressed after a bounce?"
    assert ("mail", "bounce.py") not in places(shop.json("ask", question))
    asked = shop.json("ask", question, "--repo", "all")
    assert places(asked)[0] == ("mail", "bounce.py")
    assert [hit["score"] for hit in asked["hits"]] == sorted((hit["score"] for hit in asked["hits"]), reverse=True)
    lessons = shop.json("ask", "retry a hard bounce", "--repo", "all", "--kind", "lesson")
    assert [hit["repo"] for hit in lessons["hits"]] == ["mail"]
    assert places(shop.json("ask", "empty_basket", "--repo", "all"))[0] == (None, "basket.py")
    assert {hit["repo"] for hit in shop.json("ask", "ledger", "--repo", "ledger")["hits"]} == {"ledger"}
    assert Memory(shop.root).ask("post_entry", repos="all").hits[0].repo == "ledger"
    told = Service(shop.root, read_only=True).call("growmos_ask", {"question": question, "repos": ["all"]}, "test")
    assert "mail:bounce.py:1" in told.content[0].text
    assert "choose from all, here, mail" in shop.refused("ask", question, "--repo", "mial")
    assert "--at" in shop.refused("ask", question, "--repo", "all", "--at", "HEAD")
    assert not (tmp_path / "ledger/.growmos").exists()


def test_one_that_cannot_be_read_is_named_and_the_rest_answer(shop):
    shop.edit(".growmos/config.json", "../ledger", "../elsewhere")
    ran = shop.run("ask", "handle_bounce", "--repo", "all")
    assert "mail:bounce.py" in ran.out and "ledger is left out" in ran.err
    assert "repos fetch ledger" in shop.refused("ask", "post_entry", "--repo", "ledger")


def test_query_sql_and_view_take_the_joined_graph(shop, tmp_path):
    cited = {}
    answer = shop.json("query", WHO, "--repo", "all")
    assert answer["match"] == "strong"
    for edge in answer["edges"]:
        assert edge["marks"] == []
        first = edge["citations"][0]
        cited[edge["source_name"], edge["predicate"], edge["target"]] = first["repo"], first["ref"], first["line"]
    assert {
        ("shop", "depends on", "component/ledger"): (None, "pyproject.toml", 3),
        ("mail", "depends on", "component/ledger"): ("mail", "pyproject.toml", 3),
        ("@acme/shop-team", "owns", "component/shop"): (None, "CODEOWNERS", 1),
        ("@acme/mail-team", "owns", "component/mail"): ("mail", "CODEOWNERS", 1),
    }.items() <= cited.items()
    assert "from: ledger:CODEOWNERS:1" in shop.run("query", "Who owns ledger?", "--repo", "ledger").out
    assert [each["repo"] for each in shop.json("query", "retry a hard bounce", "--repo", "all")["records"]] == ["mail"]
    folders = shop.sql("SELECT name FROM entities WHERE name LIKE 'docs%' ORDER BY 1", "--repo", "all")
    assert folders == [("docs (here)",), ("docs (ledger)",), ("docs (mail)",)]
    assert shop.sql("SELECT count(*) FROM mail.records", "--repo", "all") == [(1,)]
    shop.run("view", "--repo", "all", "--out", tmp_path / "page.html", "--no-open")
    page = (tmp_path / "page.html").read_text("utf-8")
    assert "mail:CODEOWNERS" in page and "Never retry a hard bounce" in page


def test_a_correction_stays_in_its_repository_and_a_merge_joins_names(repo, tmp_path):
    other = Repo.create(tmp_path / "other", "init")
    types = "--type-a", "SERVICE", "--type-b", "SERVICE"
    other.run("link", "Mail", "calls", "Kafka", *types)
    other.run("link", "Mail", "calls", "Redis", *types)
    other.commit()
    repo.run("repos", "add", "other", other.root)
    repo.run("link", "Shop", "calls", "Redis", *types)
    repo.run("link", "Shop", "calls", "Apache Kafka", *types)
    repo.run("remember", "Kafka", "--type", "SERVICE")
    assert "Shop calls Redis" in repo.facts("--repo", "all")
    repo.run("forget", "Redis")
    repo.run("merge", "service/kafka", "Apache Kafka")
    assert set(repo.facts("--repo", "all")) == {
        "Mail calls Redis",
        "Mail calls Apache Kafka",
        "Shop calls Apache Kafka",
    }


def test_a_folder_of_clones_is_searched_whole(tmp_path):
    for folder in ("mail", "acme/shop"):
        service(tmp_path / folder).write("draft.py", f"def drafted_in_{folder[-4:]}(): pass\n")
    assert places(Repo(tmp_path).json("ask", "handle_bounce"))[0] == ("mail", "bounce.py")
    assert places(Repo(tmp_path).json("ask", "drafted_in_shop"))[0] == ("acme/shop", "draft.py")
    assert Memory(tmp_path, need_store=False).index().files == 8


def test_of_many_repositories_the_likely_ones_are_ranked_and_the_rest_named(tmp_path):
    animals = [
        "aardvark",
        "badger",
        "capybara",
        "dingo",
        "echidna",
        "ferret",
        "gibbon",
        "heron",
        "ibex",
        "jackal",
        "zebra",
    ]
    for animal in animals:
        Repo.create(tmp_path / animal).write("notes.md", f"# Feeding\n\nThe {animal} is fed at noon.\n")
    asked = Repo(tmp_path).json("ask", "When is the zebra fed?")
    assert asked["hits"][0]["repo"] == "zebra" and asked["unranked"] and "zebra" not in asked["unranked"]


def test_a_nested_clone_is_named_as_left_out_and_searched_on_request(repo):
    service(repo.root / "services/mail")
    repo.git("worktree", "add", "-q", "trees/one")
    assert [each["path"] for each in repo.json("index")["skipped"]] == ["services/mail/"]
    assert "services/mail" in repo.run("ask", "handle_bounce").err
    assert places(repo.json("ask", "handle_bounce", "--repo", "all")) == [("services/mail", "bounce.py")]
