import pytest

from growmos.delivery.invitation import INVITATION
from growmos.formats.prompt_text import corrects_or_rules
from tests.agents.test_hooks import hook, injected


@pytest.mark.parametrize(
    ("prompt", "invites"),
    [
        ("No, we deploy with Helm here.", True),
        ("That’s wrong. The ledger is append-only", True),
        ("Fix it. And never call the bank from a request", True),
        ("From now on run the linter first", True),
        ("Add a retry to the sender", False),
        ("Why do we never retry refunds?", False),
        ("No, thanks", False),
        ("Never mind, go on", False),
        ("The job always fails on Mondays", False),
        ('Fix the message "you must never see this"', False),
    ],
)
def test_a_correction_or_a_rule_is_told_from_a_task(prompt, invites):
    assert corrects_or_rules(prompt) == invites


def test_the_hook_invites_and_stores_nothing(repo):
    before = repo.event_files()
    assert injected(hook(repo, "prompt", prompt="Never use tabs here")) == INVITATION
    assert repo.event_files() == before
