"""`query`: meaning, unresolved names, and admitting a miss."""

import json

from growmos import Memory
from growmos.base.store import Store
from growmos.index.meaning import Meaning
from growmos.retrieval.facts.query import cited_paths
from growmos.retrieval.indexing import index
from growmos.retrieval.ranking.sources import open_shards

OFF_TOPIC = """\
Who owns the Checkout service at Brightcart?
Which team runs the office coffee machine?
What language is the Phoenix mobile app written in?
Who leads the marketing department?
Where does the payroll system store its data?
How many vacation days do new engineers get?
What replaced Jenkins for our Android builds?
Which vendor prints the labels for our wine bottles?
Who decided to close the Lisbon office?
What does the recommendation engine depend on?
Who maintains the video transcoding library?
When is the next board meeting?
How do I reset my VPN password?
Which API does the fraud model call?
What caused the warehouse fire in Leeds?
who is on call for the search cluster this weekend?
What is the exchange policy for damaged shoes?
Which database does Acme Health use for patient records?
How do I scan a document and send it by email?
Does the loyalty program track customer birthdays?
""".splitlines()


def load(repo, *facts):
    rows = [dict(zip(("source", "predicate", "target"), fact.split("|"), strict=True)) for fact in facts]
    repo.run("import", "triples", "-", stdin="\n".join(map(json.dumps, rows)))
    return Memory(repo.root)


def test_on_words_alone_no_off_topic_question_is_a_strong_match(tidewater):
    for answer in map(Memory(tidewater.root).query, OFF_TOPIC):
        assert answer.match != "strong" and "growmos ask" in answer.text
        assert answer.text.startswith("Weak match" if answer.edges else "Nothing in the graph")


def test_with_meaning_few_off_topic_questions_get_facts(tidewater, meaning):
    index(Store(tidewater.root))
    answers = list(map(Memory(tidewater.root).query, OFF_TOPIC))
    assert sum(bool(answer.edges) for answer in answers) <= 3
    assert all(answer.match != "strong" for answer in answers)


def test_a_predicate_is_found_by_its_meaning_with_no_index_run(tidewater, meaning):
    answer = Memory(tidewater.root).query("Who is responsible for Herald?")
    assert answer.edges[0].arrow() == "(Team Kestrel) --[owns]--> (Herald)" and answer.match == "strong"


def test_the_model_is_not_loaded_where_words_settle_the_question(tidewater, meaning, monkeypatch):
    monkeypatch.delattr("growmos.index.meaning.embedder")
    assert Memory(tidewater.root).query("Who leads the team that owns Herald?").match == "strong"


def test_a_known_name_with_an_unknown_question_is_weak(tidewater):
    answer = tidewater.json("query", "What is the salary budget of Team Kestrel?")
    assert answer["match"] == "weak" and answer["edges"] and answer["text"].startswith("Weak match")


def test_an_everyday_word_is_no_slip_for_a_name(repo):
    memory = load(repo, *(f"web|depends on|{name}" for name in ("sass", "react", "flask", "jquery")))
    for question in ("Should mass signup be all-or-nothing?", "How far do we reach?", "Why the flash?"):
        answer = memory.query(question)
        assert (answer.match, answer.seeds, answer.near) == ("none", [], [])
    assert memory.query("What depends on jqeury?").edges[0].target_name == "jquery"


def test_a_misspelt_name_gets_a_weak_answer(repo):
    memory = load(repo, "Ann|owns|Kafka", "Bob|owns|Herald")
    for question, owner in (("Who owns Cafka?", "Ann"), ("Who owns Gerald?", "Bob"), ("who owns herlad", "Bob")):
        answer = memory.query(question)
        assert (answer.match, answer.edges[0].source_name) == ("weak", owner)
    assert memory.query("Who is Gerald Wilson?").match == "none"


def test_a_plural_or_a_part_of_a_name_gets_a_weak_answer(tidewater):
    memory = Memory(tidewater.root)
    for question, name in (
        ("Which APIs do we offer?", "Tracking API"),
        ("Kestrelのリーダーは誰ですか？", "Team Kestrel"),
    ):
        answer = memory.query(question)
        assert answer.match == "weak" and name in [seed.name for seed in answer.seeds]


def test_japanese_particles_do_not_count_against_a_question(repo):
    memory = load(repo, "物流班|担当|在庫管理サービス", "経理班|担当|請求書発行")
    assert memory.query("在庫管理はどこが担当していますか？").edges[0].source_name == "物流班"
    assert memory.query("請求書発行とはなんですか？").match == "strong"
    assert memory.query("今日の天気はどうですか？").match == "none"


def test_a_path_crosses_from_a_phrase_to_the_name_in_it(repo):
    memory = load(repo, "Mill House|located in|Ames, Iowa", "Iowa|governed by|Pat Doe")
    assert memory.query("Who governs where Mill House is located?").edges[-1].target_name == "Pat Doe"


def test_paths_for_a_caller_that_holds_the_shards(tidewater):
    store = Store(tidewater.root)
    with open_shards(store, ["entities"]) as shards:
        found = cited_paths(store, "Who leads the team that owns Herald?", shards, Meaning(store))
    assert [edge.predicate for edge in found.paths[0]] == ["owns", "leads"] and found.match == "strong"
