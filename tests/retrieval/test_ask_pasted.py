"""`ask` with what people paste: stack traces, error messages and whole bug reports."""

import json
import subprocess

import pytest

from growmos import Memory
from tests.support import Repo

STEPS = "".join(f"function step{n}(rows) {{\n  return rows.length + {n};\n}}\n\n" for n in range(30))
NAMES = ["MuxRouter", "GzipWriter", "AuthFilter", "RateLimiter", "AccessLogger", "PanicGuard"]
TRACES = {
    "src/cart/index.js": "TypeError: x is not iterable\n    at total (/srv/app/src/cart/index.js:42:8)",
    "src/shop/cart.py": 'Traceback (most recent call last):\n  File "/x/src/mail/send.py", line 2, in a\n    a()\n'
    '  File "C:\\venv\\Lib\\site-packages\\shop\\cart.py", line 42, in b\n    b()\n'
    '  File "/usr/lib/python3.12/queue.py", line 6, in get\n    c()\nKeyError: 3',
    "lib/shop/cart.rb": "/gems/rack-3.0/lib/queue.rb:6:in 'call'\n/gems/shop-1.2/lib/shop/cart.rb:42:in 'Cart#total'",
    "server.go": "panic: oh\nnet/http.serve()\n\t/usr/local/go/src/net/http/server.go:6 +0x1d\n\t/b/server.go:42 +0x2f",
    "src/main/java/com/shop/Cart.java": "java.lang.NullPointerException\n\tat com.shop.Cart$1.total(Cart.java:42)",
    "pkg/cart.go": "panic: nil\n\ngoroutine 5 [running]:\n"
    + "".join(f"github.com/a/lib.(*{name}).Serve{name}(0xc0)\n\tgithub.com/a/lib@v1.0/server.go:6\n" for name in NAMES)
    + "main.total()\n\tshop/pkg/cart.go:42 +0x2f",
    "src/cart.rs": "thread 'main' panicked at src/cart.rs:42:5:",
    "src/Cart.php": "#0 /var/www/src/Cart.php(42): Cart->total()",
    "Shop/Cart.cs": "   at Shop.Cart.Total() in D:\\a\\Shop\\Cart.cs:line 42",
    "bin/cart.sh": "./bin/cart.sh: line 42: rows: unbound variable",
    "src/pay/index.js": json.dumps({"stack": "Error\n at f (/a/src/pay/index.js:42:1)\n at /a/src/cart/index.js:6:1"}),
}
RAISED = {
    "a.py": ('raise ValueError(f"queue {name!r} is paused until {when}")', "queue 'mail' is paused until 9:00"),
    "b.go": ('return fmt.Errorf("dialing upstream %s: %w", host, err)', "dialing upstream db:5432: refused"),
    "c.rb": ('raise "No such worker: #{job["class"]}"', "No such worker: Mailer"),
    "d.ts": ("throw new Error(`Route ${path} needs a handler`)", "Route /a needs a handler"),
    "e.php": ("throw new E('The stream \"'.$url.'\" could not be opened');", 'The stream "a.log" could not be opened'),
}
REPORT = """{title}

### Describe the bug
<!-- Thanks! Please read the contributing guide before you file this. -->
{body}

### Environment
kombu==5.3.1
Python version: 3.11.2
- [x] I have read the contributing guide
"""
FILLER = "It began last week, and it happens every time. Nobody here has found a way round it yet, so work has stopped."


@pytest.fixture
def plain(tmp_path):
    return Repo.create(tmp_path / "plain")


def asked(repo, text, **options):
    return Memory(repo.root, need_store=False).ask(text, **options)


def first_path(repo, title, body=""):
    report = REPORT.format(title=title, body=f"{body}\n{FILLER}")
    return asked(repo, report, kinds=["code", "document"]).hits[0].path


def test_a_trace_leads_to_its_innermost_frame_in_this_repository(plain):
    for path in (*TRACES, "src/mail/send.py", "app/queue.py", "lib/queue.rb", "src/main/java/com/old/Cart.java"):
        plain.write(path, STEPS)
    plain.write("src/guard/index.js", "// Throws a TypeError for what is not iterable\n")
    for path, trace in TRACES.items():
        answer = asked(plain, trace)
        hit = answer.hits[0]
        assert (answer.match, hit.path) == ("strong", path) and hit.start_line <= 42 <= hit.end_line


def test_a_frame_follows_the_line_that_it_quotes_when_the_code_has_moved(plain):
    plain.write("cart.py", f"{STEPS}def total(rows):\n    return sum(rows)\n")
    hit = asked(plain, 'File "/app/cart.py", line 2, in total\n    return sum(rows)\nTypeError').hits[0]
    assert hit.title == "total"


def test_a_file_and_line_shows_that_line(plain):
    plain.write("src/cart.js", STEPS)
    for place in ("src/cart.js:42", "cart.js:42:7"):
        answer = plain.json("ask", place)
        assert answer["hits"][0]["title"] == "step10" and answer["about"]["path"] == "src/cart.js"
    assert "ends before line 999" in plain.run("ask", "src/cart.js:999").err


@pytest.mark.parametrize(
    "wrapped",
    [str, "2026-03-14 09:26:53 ERROR [w-3] {}".format, lambda message: json.dumps({"level": "error", "msg": message})],
)
def test_an_error_leads_to_the_line_that_raises_it(plain, wrapped):
    for path, (line, message) in RAISED.items():
        plain.write(f"src/{path}", "x = 1\n" * 40 + f"{line}\n" + "y = 2\n" * 40)
        plain.write(f"tests/{path}", f"expect({json.dumps(message)})\n")
        plain.write(f"docs/{path}.md", f"# {message}\n\n{message}\n")
    for path, (line, message) in RAISED.items():
        answer = asked(plain, wrapped(message))
        assert answer.hits[0].path == f"src/{path}" and line in answer.hits[0].text
        assert answer.match == "strong" and len(answer.hits) <= 4


def test_two_words_of_a_question_are_not_taken_for_an_error(plain):
    plain.write("a.py", 'log("connection pool")\n')
    plain.write("pool.md", "# The size of the connection pool\n\nThe size is ten.")
    assert asked(plain, "What size should my connection pool be?").hits[0].path == "pool.md"
    plain.write("b.ex", "See `embeds_many` and `embeds_one`.\n")
    plain.write("c.ex", "def embeds_many(x)\ndef embeds_one(x)\n")
    assert asked(plain, "embeds_many or embeds_one").hits[0].path == "c.ex"


def test_a_report_is_read_by_its_title_and_not_its_template(plain):
    plain.write("src/export.py", "# Writes the invoice totals.\n")
    plain.write("docs/export.md", "Writes the invoice totals.\n")
    plain.write("src/boot.py", "# kombu python version environment: describe the bug, read the contributing guide\n")
    assert first_path(plain, "Invoice totals are wrong") == "src/export.py"


def test_a_report_comes_from_stdin_at_any_length_up_to_the_limit(plain):
    plain.write("src/export.py", "# Writes the invoice totals.\n")
    report = "Invoice totals are wrong\n" + "".join(f"GET /basket/{n} 200\n" for n in range(4500))
    assert plain.json("ask", "-", stdin=report)["hits"][0]["path"] == "src/export.py"
    assert "100,000" in plain.refused("ask", "-", stdin=report * 2)


def test_a_report_brings_the_lessons_of_its_first_file(repo):
    repo.write("src/export.py", "# Writes the invoice totals.\n")
    repo.run("record", "money", "Count in cents", "--files", "src/export.py")
    hits = asked(repo, REPORT.format(title="Invoice totals are wrong", body=FILLER)).hits
    assert [hit.text for hit in hits[1:2]] == ["Count in cents"]


def commit_many(repo, count):
    """Add commits that change nothing."""
    branch = repo.git("symbolic-ref", "HEAD").strip()
    commit = f"commit {branch}\ncommitter A <a@example.com> 1700000000 +0000\ndata 4\nTidy\n"
    script = f"{commit}from {branch}^0\n" + commit * (count - 1)
    subprocess.run(["git", "fast-import", "--quiet"], cwd=repo.root, input=script.encode(), check=True)


def test_like_commits_vote_for_their_files_once_there_is_enough_history(plain):
    plain.write("src/a.py", "# invoice\n")
    plain.commit("Start")
    plain.write("src/b.py", "# invoice\n")
    plain.commit("Round the totals half to even")
    assert first_path(plain, "Invoice totals round wrongly") == "src/a.py"
    commit_many(plain, 200)
    assert first_path(plain, "Invoice totals round wrongly") == "src/b.py"


def test_a_recent_commit_that_explains_the_symptom_is_shown(plain):
    for n in range(15):
        plain.write(f"src/upload_timeout_{n}.py", "# A large upload has a timeout.\n")
    plain.commit("Start")
    plain.write("src/upload_timeout_0.py", "# A large upload has a timeout!\n")
    commit = plain.commit("Halve the timeout of an upload")
    assert commit in [hit.id for hit in asked(plain, "large upload timeout").hits]
