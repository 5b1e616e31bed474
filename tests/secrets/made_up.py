"""Made-up secrets. They are put together at run time, so that no scanner takes the repository for a leak."""

import random
import string


def noise(seed, length, letters=string.ascii_letters + string.digits):
    """Characters that belong to no real account. They start with "Q7", so every kind has a letter and a digit."""
    return "Q7" + "".join(random.Random(seed).choices(letters, k=length - 2))


def private_key(body):
    edge = "RSA PRIVATE" + " KEY-----"
    return f"-----BEGIN {edge}\n{body}\n-----END {edge}"


_TEMPLATES = {
    "private key": (private_key("{}"), 64),
    "AWS key id": ("AK" + "IA{}", 16),
    "AWS secret": ("AWS_SECRET_ACCESS_KEY={}", 40),
    "GitHub": ("gh" + "p_{}", 36),
    "GitLab": ("gl" + "pat-{}", 20),
    "model provider": ("sk" + "-ant-{}", 40),
    "Google": ("AI" + "za{}", 35),
    "Slack": ("xo" + "xb-1{}", 24),
    "Slack webhook": ("https://hooks." + "slack.com/services/T01/B01/{}", 24),
    "Stripe": ("sk_" + "live_{}", 24),
    "npm": ("np" + "m_{}", 36),
    "PyPI": ("py" + "pi-AgE{}", 60),
    "Hugging Face": ("h" + "f_{}", 34),
    "JSON web token": ("ey" + "JhbGciOiJIUzI1.ey" + "JzdWIiOiIxMjM0.{}", 43),
    "URL": ("postgres://app:{}" + "@db.invalid/prod", 14),
    "header": ("Authorization: Bear" + "er {}", 32),
    "Python": ("db_password = '{}'", 14),
    "JSON": ('"apiKey": "{}"', 32),
    "YAML": ("client_secret: {}", 24),
    "connection string": ("Server=db;Pass" + "word={};", 14),
}
# For each kind, the part that must never show, and the text that holds it.
VALUES = {kind: noise(kind, length) for kind, (_, length) in _TEMPLATES.items()}
VALUES["AWS key id"] = noise("AWS", 16, string.ascii_uppercase)
TEXTS = {kind: template.format(VALUES[kind]) for kind, (template, _) in _TEMPLATES.items()}


def leaked(text):
    """The kinds whose secret shows in the text, in any letter case, even if its end is cut off."""
    text = text.lower()
    return [kind for kind, value in VALUES.items() if value[:9].lower() in text]
