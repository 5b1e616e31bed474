"""`ingest`, `query --auto` and `add URL`, against servers on loopback."""

import json
import os
import re
import signal
import socket
import subprocess
import threading

import httpx2
import pytest

from growmos.base import limits
from growmos.base.errors import GrowmosError
from growmos.pipeline.headless import client
from growmos.pipeline.headless.endpoints import VENDORS, find_endpoint
from tests.loopback import Server, reply
from tests.support import GROWMOS, reading

KEY = "plain-words-that-no-pattern-knows"
FACT = reading("Herald calls Kafka")
each_provider = pytest.mark.parametrize("provider", VENDORS)


@pytest.fixture(autouse=True)
def loopback_only(monkeypatch):
    real = socket.getaddrinfo

    def lookup(host, *rest, **options):
        assert host == "127.0.0.1"
        return real(host, *rest, **options)

    monkeypatch.setattr(socket, "getaddrinfo", lookup)
    monkeypatch.setattr(client, "FIRST_WAIT", 0.001)


@pytest.fixture
def server():
    server = Server()
    yield server
    server.close()


@pytest.fixture
def provider():
    return "openai"


@pytest.fixture
def ready(repo, server, provider, monkeypatch):
    """One pending document, and a provider that is the test's server."""
    monkeypatch.setenv(VENDORS[provider].key_variable or "GROWMOS_API_KEY", KEY)
    settings = {"PROVIDER": provider, "BASE_URL": server.url, "EXTRACT_MODEL": "fast", "REASON_MODEL": "strong"}
    for name, value in settings.items():
        monkeypatch.setenv(f"GROWMOS_{name}", value)
    repo.write("docs/a.md", "Herald calls Kafka.\n")
    server.respond = model
    return repo


def model(request):
    answers = {
        "description": FACT,
        "clusters": {"clusters": []},
        "key_facts": {"summary": "A service."},
        "fixes": {"ok": True},
        "verdict": {"verdict": "opposed"},
        "entities": FACT,
    }
    return reply(request, next(answer for field, answer in answers.items() if f'"{field}":' in request.text))


def test_a_pair_is_judged_once(ready):
    for text in ("Bulk enrolment is transactional", "Bulk enrolment stays non-transactional"):
        ready.run("record", "db", text)
    assert ready.json("ingest")["applied"]["pair"] == 1 and "pair" not in ready.json("ingest")["applied"]
    assert ready.run("prime", "db").out.count("disputed") == 2


def logged(repo):
    return "".join(path.read_text(encoding="utf-8") for path in repo.event_files())


@each_provider
def test_the_whole_loop_runs_through_429_and_529(ready, server, provider, monkeypatch):
    ready.run("config", "profile_min_degree", "1")
    errors = [(429, {"retry-after": "7"}, b"slow down"), (529, {}, b"overloaded")]
    server.respond = lambda request: errors.pop(0) if errors else model(request)
    waits, start = [], client.Client.__init__

    def impatient(self, endpoint):
        start(self, endpoint)
        self.closed.wait = waits.append

    monkeypatch.setattr(client.Client, "__init__", impatient)
    ran = ready.run("ingest", "--json")
    done = json.loads(ran.out)
    assert ran.err == "" and waits[0] == 7 and len(waits) == 2
    assert done["applied"] == {"extraction": 1, "resolution": 1, "profile": 2, "gold": 1, "review": 1}
    assert done["tokens"] == {
        "fast": {"input": 100, "cached": 60, "output": 7},
        "strong": {"input": 500, "cached": 300, "output": 35},
    }
    assert list(ready.facts()) == ["Herald calls Kafka"]
    assert '"model":"fast"' in logged(ready) and '"by":"strong"' in logged(ready) and KEY not in logged(ready)
    first = server.requests[0]
    assert first.headers["x-api-key" if provider == "anthropic" else "authorization"].endswith(KEY)
    assert '"required":["source","predicate","target","quote"],"additionalProperties":false' in first.text
    assert ("cache" in first.text) == (provider != "compatible")
    assert ready.run("ingest").out == "✓ up to date\n"


@each_provider
def test_a_bad_reply_is_never_applied(ready, server):
    before = ready.event_files()
    cases = [
        ("cut off", 1, lambda request: reply(request, FACT, "cut")),
        ("refusal", 1, lambda request: reply(request, FACT, "refused")),
        ("not valid JSON", 1, lambda request: reply(request, "Gladly!")),
        ("wrong shape", 1, lambda request: reply(request, {"entities": [{"name": " ", "type": "TOOL"}]})),
        ("not in the form", 1, lambda _: (200, {}, b"[]")),
        ("answered 529", 4, lambda _: (529, {}, b"")),
        ("wait of 900 s", 1, lambda _: (429, {"retry-after": "900"}, b"")),
        ("credit", 1, lambda _: (429, {}, {"error": {"code": "insufficient_quota"}})),
        ("no credit", 1, lambda _: (400, {}, {"error": {"message": "Your credit balance is too low"}})),
        ("spend limit", 1, lambda _: (429, {}, {"error": {"message": "You have reached your API usage limits"}})),
        ("key is not accepted", 1, lambda _: (400, {}, {"error": f"Incorrect API key provided: {KEY[:9]}***"})),
        ("bad [secret]", 1, lambda _: (400, {}, {"error": {"message": f"bad {KEY}"}})),
        ("answered 401", 1, lambda _: (401, {}, KEY.encode())),
        ("redirects", 1, lambda _: (307, {"location": f"{server.url}/elsewhere"}, b"")),
    ]
    for expected, requests, server.respond in cases:
        server.requests.clear()
        ran = ready.run("ingest", code=1)
        assert expected in ran.out and KEY not in ran.out + ran.err
        assert (len(server.requests), ready.event_files()) == (requests, before)


@each_provider
def test_a_silent_server_times_out(ready, server, monkeypatch):
    monkeypatch.setenv("GROWMOS_TIMEOUT", "1")
    monkeypatch.setattr(client, "RETRIES", 0)
    server.respond = lambda _: None
    assert "timed out" in ready.run("ingest", code=1).out


@each_provider
@pytest.mark.skipif(os.name == "nt", reason="sends a signal")
def test_an_interrupted_run_keeps_what_was_finished(ready, server):
    ready.write("docs/b.md", "Stalls here.\n")
    stalled = threading.Event()
    server.respond = lambda request: stalled.set() if "Stalls" in request.text else model(request)
    with subprocess.Popen([*GROWMOS, "ingest", "--concurrency", "1"], cwd=ready.root, stdout=subprocess.PIPE) as run:
        stalled.wait(60)
        run.send_signal(signal.SIGINT)
        assert b"interrupted" in run.communicate(timeout=60)[0] and run.returncode == 1
    assert list(ready.facts()) == ["Herald calls Kafka"]
    ran = ready.run("next")
    assert "docs/b.md" in ran.out and not ran.err


def test_one_failing_document_holds_up_nothing_else(ready, server):
    ready.write("docs/b.md", "Poison.\n")
    together = threading.Barrier(2, timeout=30)

    def respond(request):
        if request.body["model"] == "fast":
            together.wait()
        return reply(request, "?") if "Poison" in request.text else model(request)

    server.respond = respond
    done = ready.json("ingest", code=1)
    assert [each["title"] for each in done["failures"]] == ["docs/b.md · chunk 1/1"] and done["applied"]["review"]


def test_a_dead_server_stops_the_run(ready, server):
    for number in range(6):
        ready.write(f"docs/{number}.md", f"Text {number}.\n")
    server.respond = lambda _: (503, {}, b"")
    assert len(ready.json("ingest", "--concurrency", "1", code=1)["failures"]) == 3


def test_dry_run_limit_cap_and_leases(ready, server):
    for name in "bcd":
        ready.write(f"docs/{name}.md", f"Text {name}.\n")
    ready.run("config", "max_docs_per_run", "2")
    before, guess = ready.event_files(), ready.json("ingest", "--dry-run")
    assert (guess["packets"], guess["capped"]) == ({"extraction": 2}, 2) and guess["input_tokens"] > 200
    assert (server.requests, ready.event_files()) == ([], before)
    assert ready.json("ingest", "--limit", "1")["applied"]["extraction"] == 1
    ready.run("next")
    held = ready.json("ingest")
    assert (held["applied"], held["leased"], held["capped"]) == ({}, 1, 2)
    assert ready.json("ingest", "--force")["applied"]["extraction"] == 3


def test_retry_after_as_a_date_or_nonsense():
    wait = {text: client.retry_after(httpx2.Headers({"retry-after": text})) for text in ("soon", "-3")}
    assert wait == {"soon": None, "-3": 0}
    assert client.retry_after(httpx2.Headers({"retry-after": "Fri, 01 Jan 2100 00:00:00 GMT"})) > 10**8


@each_provider
def test_a_cloned_config_gets_no_key(ready, server, monkeypatch):
    monkeypatch.delenv("GROWMOS_BASE_URL")
    for name in ("ANTHROPIC", "OPENAI", "XAI", "GROWMOS"):
        monkeypatch.setenv(f"{name}_API_KEY", KEY)
    ready.run("config", "provider.base_url", server.url)
    server.respond = lambda _: (401, {}, b"")
    assert "gets no key" in ready.run("ingest", code=1).err
    assert server.requests and not any(KEY in f"{each.headers}{each.text}" for each in server.requests)


@pytest.mark.parametrize("name", ["anthropic", "openai", "xai"])
def test_which_endpoint_gets_a_vendors_key(repo, name, monkeypatch):
    """Only computes endpoints: nothing is sent."""
    vendor = VENDORS[name]
    monkeypatch.setenv("GROWMOS_API_KEY", "someone-elses")
    repo.run("config", "provider.name", name)
    with pytest.raises(GrowmosError, match=vendor.key_variable):
        find_endpoint(repo.store)
    monkeypatch.setenv(vendor.key_variable, KEY)
    own = vendor.base_url
    lookalikes = [own.replace("https", "http"), own.replace("/v1", ".example/v1"), own.replace("/v1", ":8/v1")]
    for url in ("", own + "/", *lookalikes):
        repo.run("config", "provider.base_url", url)
        endpoint = find_endpoint(repo.store)
        assert endpoint.key == ("" if url in lookalikes else KEY) and KEY not in repr(endpoint)


def test_no_provider_is_an_error(repo):
    assert "ANTHROPIC_API_KEY" in repo.refused("ingest")


def test_auto_flags_citations_from_outside_the_subgraph(ready, server):
    ready.extract("docs/a.md", "Herald calls Kafka")
    ((edge,),) = ready.sql("SELECT id FROM relations")
    server.respond = lambda request: reply(request, {"answer": f"Kafka [{edge}] {KEY}", "citations": [edge]})
    out = ready.run("query", "What does Herald call?", "--auto").out
    assert "(Herald) --[calls]--> (Kafka)" in out and KEY not in out
    assert edge in server.requests[0].text and server.requests[0].body["model"] == "strong"
    server.respond = lambda request: reply(request, {"answer": "Redis [r_0000ff]", "citations": [edge, "a book"]})
    assert ready.json("query", "Herald", "--auto", code=1)["unknown_citations"] == ["r_0000ff", "a book"]
    assert "Nothing" in ready.run("query", "zebras", "--auto").out and len(server.requests) == 2


def test_add_keeps_a_pages_text_and_none_of_its_credentials(repo, server):
    page = "<title>T</title><nav>menu</nav><h2>Café</h2><script>x()</script><ul><li><p>A &amp; <b>B</b></ul><![x]>"
    found = (200, {"content-type": "text/html; charset=latin-1"}, page.encode("latin-1"))
    server.respond = lambda request: found if request.path == "/new" else (302, {"location": "/new"}, b"")
    url = server.url.replace("//", "//ann:hunter2@") + "/old?id=3&access_token=hunter2#hunter2"
    assert repo.json("add", url)["sources"][0]["ref"] == f"{server.url}/old?id=3"
    assert server.requests[0].headers["authorization"] and "hunter2" not in logged(repo)
    assert re.search(r">\n## Café\n\n- A & B\n+</text", repo.run("next").out)
    assert repo.json("add", url)["event"] is None
    assert "--name" in repo.run("add", url).err
    repo.run("add", f"{server.url}/hunter2", "--name", "plan")
    assert "text:plan" in logged(repo) and "hunter2" not in logged(repo)


def test_add_refuses_what_is_no_page(repo, server, monkeypatch):
    monkeypatch.setattr(limits, "PAGE_BYTES", 1000)

    def trickle():
        while not server.over.wait(0.05):
            yield b"a"

    cases = {
        "1,000 bytes": (200, {}, b"a" * 1001),
        "answered 404": (404, {}, b""),
        "not text": (200, {"content-type": "application/pdf"}, b"%PDF"),
        "redirects": (302, {"location": "/again"}, b""),
        "no text": (200, {"content-type": "text/html"}, b"<script>app()</script>"),
        "1 seconds": (200, {}, trickle()),
    }
    for expected, response in cases.items():
        if expected == "1 seconds":  # Only here, or a busy machine would time the other cases out.
            monkeypatch.setattr(limits, "FETCH_SECONDS", 1)
        server.respond = lambda _, response=response: response
        error = repo.refused("add", f"{server.url}/?token=hunter2")
        assert expected in error and "hunter2" not in error
