"""Time, and what was ruled out."""

import json

import pytest


def verdict(repo, claim):
    return repo.json("check", claim)[0]["verdict"]


def extract(repo, path, text, *relations):
    repo.write(path, text)
    names = {name for a, _, b, _ in relations for name in (a, b)}
    entities = [{"name": name, "type": "DECISION" if name.startswith("ADR") else "SERVICE"} for name in sorted(names)]
    stated = [dict(zip(("source", "predicate", "target", "quote"), each, strict=True)) for each in relations]
    repo.run(
        "apply", "extraction", "-", "--source", path, stdin=json.dumps({"entities": entities, "relations": stated})
    )


def test_tense_counts(repo):
    table = [
        ("was owned by", "is owned by", "outdated"),
        ("was owned by", "was owned by", "supported"),
        ("owned", "owns", "outdated"),
        ("built", "builds", "outdated"),
        ("is shipped as", "shipped as", "supported"),
        ("used to call", "calls", "outdated"),
        ("formerly led", "leads", "outdated"),
        ("depended on", "depends on", "outdated"),
        ("was part of", "is part of", "outdated"),
        ("was written in", "written in", "outdated"),
        ("will use", "uses", "pair_supported"),
        ("did not use", "uses", "pair_supported"),
        ("uses", "previously used", "outdated"),
        ("has owned", "owns", "supported"),
        ("owned by", "is owned by", "supported"),
        ("replaced", "replaces", "supported"),
        ("was superseded by", "is superseded by", "supported"),
    ]
    rows = "".join(f"A{n},{stated},B{n}\n" for n, (stated, _, _) in enumerate(table))
    repo.run("import", "triples", "-", stdin=f"source,predicate,target\n{rows}")
    verdicts = repo.json("check", "\n".join(f"A{n} | {row[1]} | B{n}" for n, row in enumerate(table)))
    assert [(*row[:2], each["verdict"]) for row, each in zip(table, verdicts, strict=True)] == table


def test_the_quotes_tense_counts_too(repo):
    was, now = "Herald was owned by Kestrel", "Sextant is owned by Kestrel"
    extract(
        repo, "docs/a.md", f"{was}. {now}.", ("Kestrel", "owns", "Herald", was), ("Kestrel", "owns", "Sextant", now)
    )
    assert [verdict(repo, f"Kestrel | owns | {name}") for name in ("Herald", "Sextant")] == ["outdated", "supported"]


def test_a_quote_of_a_past_event_does_not_outdate_the_edges_own_words(repo):
    table = [
        ("Outage", "blamed on", "DNS", "the outage was blamed on DNS", "supported"),
        ("Patch", "triggers", "Crash", "the crash was triggered by the patch", "supported"),
        ("Herald", "owned by", "Kestrel", "Herald was owned by Kestrel", "outdated"),
        ("Logs", "sent to", "Syslog", "logs were sent to Syslog until May", "outdated"),
        ("Mail", "sent to", "Relay", "mail was formerly sent to Relay", "outdated"),
    ]
    extract(repo, "docs/a.md", ". ".join(row[3] for row in table), *(row[:4] for row in table))
    verdicts = repo.json("check", "\n".join(" | ".join(row[:3]) for row in table))
    assert [each["verdict"] for each in verdicts] == [row[4] for row in table]


def test_a_fact_may_hold_in_several_periods(repo):
    repo.run("link", "Ann", "leads", "Core", "--start", "2024", "--source", "hr")
    repo.run("link", "Ann", "leads", "Core", "--start", "2019", "--end", "2020", "--source", "wiki")
    assert verdict(repo, "Ann | leads | Core") == "supported"
    (edge,) = repo.json("query", "Who leads Core?")["edges"]
    assert [tuple(each.values()) for each in edge["periods"]] == [("2019", "2020", "wiki"), ("2024", None, "hr")]
    assert "2019 to 2020, since 2024" in repo.run("show", "Ann").out
    repo.run("link", "Ann", "leads", "Core", "--end", "2025")
    assert verdict(repo, "Ann | leads | Core") == "outdated"
    repo.run("link", "Ann", "leads", "Core", "--start", "2999")
    assert verdict(repo, "Ann | leads | Core") == "outdated"


@pytest.mark.parametrize("by", ["ADR-0003", "Portal"])
def test_using_a_rejected_option_is_contradicted(repo, by):
    reason, choice = "Kerberos needs a domain controller", "Portal uses OIDC"
    relations = (by, "rejects", "Kerberos", reason), ("Portal", "uses", "OIDC", choice)
    extract(repo, "docs/a.md", f"{reason}, so {choice}.", *relations)
    repo.run("link", "Intranet", "calls", "Portal")
    assert [verdict(repo, claim) for claim in ("Portal | uses | Kerberos", "Kerberos | is used by | Portal")] == [
        "contradicted"
    ] * 2
    assert verdict(repo, "Intranet | uses | Kerberos") == "contradicting_evidence"
    assert reason in repo.run("query", "Why not Kerberos?").out


def test_changed_code_counts_at_either_end(repo):
    repo.write("a.py", "def preview(): chalk()")
    repo.run("link", "Chalk", "colours", "Preview")
    repo.run("anchor", "Preview", "a.py::preview")
    repo.write("a.py", "def preview(): plain()")
    assert verdict(repo, "Chalk | colours | Preview") == "outdated"
