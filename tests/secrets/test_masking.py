"""What counts as a secret, and what does not."""

import json

import pytest

from growmos.base.secrets import MASK, find_secret, masked, masked_line, masked_value
from tests.secrets.made_up import TEXTS, VALUES, leaked, noise, private_key
from tests.support import reading

VALUE = noise("any", 14)


@pytest.mark.parametrize("kind", TEXTS)
def test_each_kind_is_masked_in_text_and_found_in_json(kind):
    text = f"before\n{TEXTS[kind]}\nafter"
    clean = masked(text)
    assert not leaked(clean) and clean.count("\n") == text.count("\n")
    assert clean.startswith("before\n") and clean.endswith("\nafter")
    assert find_secret(clean) is None and masked(clean) == clean
    assert masked_value({"rows": [(1, text)]}) == {"rows": [(1, clean)]}
    assert find_secret(json.dumps(json.dumps(text)))


@pytest.mark.parametrize(
    "template",
    [
        "redis://:{}@cache:6379",
        "amqp://app:a@b{}@queue/",
        "https://host/api?access_token={}&page=2",
        "export DB_PASS={}",
        "İİİ password: {}",
        "SECRET_KEY: str = '{}'",
        'apiKey := "{}"',
        "'secret' => '{}',",
        'env["AUTH_TOKEN"] = "{}"',
        "<password>{}</password>",
        "mysql --password={} shop",
        "mysql -u root -p4x7{} shop",
        "The staging password is 4x7{}.",
        "password = {}\r\n",
    ],
)
def test_values_are_found_in_each_syntax(template):
    assert VALUE not in masked(template.format(VALUE))


@pytest.mark.parametrize(
    "text",
    [
        "Never log the password",
        "The password: never written to logs. A token: short-lived, 15 minutes",
        "Read it with password = os.environ['DB_PASSWORD'] or token = settings.OAUTH2_TOKEN",
        "Set API_KEY=<your key>, TOKEN=${{ secrets.TOKEN_2 }} or PASSWORD=$DB_PASSWORD_1",
        "Connect with postgres://user:password@localhost:5432/app or https://app:${PASSWORD}@host",
        "Clone ssh://git@host:2222/team/app.git",
        "secret: Uint8Array, private_key: Ed25519PrivateKey, login(password=password1)",
        'token = "test-token-123"; max_tokens = 10000000; secret = "prod/db-2/main"; bypass = "layer2cache"',
        "Send Bearer authentication-headers-everywhere",
        "A key file starts with -----BEGIN " + "PRIVATE KEY----- and is never committed",
    ],
)
def test_talk_of_secrets_is_left_alone(text):
    assert find_secret(text) is None and find_secret(json.dumps(text)) is None


def test_record_refuses_secrets_and_takes_lessons_about_them(repo):
    for text in TEXTS.values():
        assert not leaked(repo.refused("record", "ops", f"Connect with {text}"))
    repo.run("record", "ops", "Never log the password", "--forbid", r"log\(.*password=\w+")
    assert len(repo.json("records", "list")) == 1


def test_an_unclosed_key_is_masked_and_the_text_after_it_is_kept():
    opening = private_key(VALUES["private key"]).rpartition("\n")[0]
    assert masked(f"{opening}\n\nRestart the server") == f"{MASK}\n\n\nRestart the server"
    assert masked_line(f'  "{VALUES["private key"]}"') == f'  "{MASK}"'


@pytest.mark.parametrize("piece", [private_key("").partition("\n")[0], ".eyJ", "eyJ", "://a:b", "token=", "pwd>"])
def test_a_megabyte_of_openings_is_searched(piece):
    """In quadratic time, this would not end."""
    text = ".eyJ " + piece * (1_000_000 // len(piece))
    assert masked(text + "\nend").endswith("\nend")


def test_a_quote_of_masked_text_is_verified(repo):
    repo.write("docs/a.md", f"# Mail\n\nHerald calls Kafka at {TEXTS['URL']} each night.\n")
    packet = repo.json("next")
    quote = packet["text"].partition("# Mail\n\n")[2].partition("\n")[0]
    assert MASK in quote and not leaked(packet["text"])
    answer = reading("Herald calls Kafka")
    answer["relations"][0]["quote"] = quote
    assert "unverified" not in repo.answer(packet, answer).err
    assert repo.sql("SELECT quote, line FROM claims") == [(quote, 3)]
    assert "stale" not in repo.run("show", "Herald").out
