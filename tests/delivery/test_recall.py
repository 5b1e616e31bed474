import pytest

from growmos import Memory
from growmos.base.store import Store
from growmos.delivery.recall import recall
from growmos.formats.prompt_text import corrects_or_rules
from growmos.retrieval.ask.operation import ask
from tests.agents.test_hooks import hook, injected


def test_the_hook_answers_while_files_are_being_indexed(repo):
    repo.write("handler.py", "def handler():\n    pass\n")
    repo.run("link", "Herald", "calls", "Kafka")
    replies = []

    def track(items, label):
        if "handler.py" in items:
            repo.run("link", "Herald", "calls", "Redis")
            replies.append(hook(repo, "prompt", prompt="What does Herald call?"))
        return items

    ask(Store(repo.root).replace(track=track), "handler")
    assert "Redis" in injected(replies[0])


def recalled(repo, prompt):
    return recall(Store(repo.root), prompt, set())


def test_a_long_prompt_is_read_whole(repo):
    memory = Memory(repo.root)
    memory.link("Herald", "calls", "Kafka")
    memory.record("db", "Keep refund amounts in whole cents")
    memory.record("ui", "Buttons take the theme's colours", files=["web/**/*.tsx"])
    log = "".join(f"12:00:{n} INFO worker/{n}.log done in {n} ms\n" for n in range(2000))
    assert recalled(repo, log) == ""
    for question, wanted in (
        ("What does Herald call?", "Kafka"),
        ("round refund amounts to cents", "whole cents"),
        (f"Tidy {repo.root}/web/shop/Cart.tsx", "theme"),
    ):
        for prompt in (log + question, f"{question}\n{log}", log.replace("\n", ". ") + question):
            assert wanted in recalled(repo, prompt)
    assert "Kafka" in recalled(repo, f"{log}What does Herald call?\n{log}")
    assert "whole cents" in recalled(repo, f"{log}round refund amounts to cents\n{log}")
    assert corrects_or_rules(f"{log}From now on, log less.")
    assert not corrects_or_rules(f"```\n{log}Never log twice.\n```\nWhat is this?")


def test_a_plain_word_is_a_name_only_on_evidence(repo):
    repo.run("link", "Payment", "calls", "Stripe", "--type-a", "SERVICE")
    repo.run("link", "Website", "depends on", "debug")
    repo.run("link", "订单服务", "calls", "Herald")
    for prompt in ("I made a payment for lunch", "Payments are due on Friday", "help me debug this"):
        assert recalled(repo, prompt) == ""
    for prompt in ("restart the payment service", "what does payment call?", "is Payment down?", "is stripe down?"):
        assert "Stripe" in recalled(repo, prompt)
    assert "(debug)" in recalled(repo, "what depends on debug?")
    assert "Herald" in recalled(repo, "请重启订单服务吧")


@pytest.mark.parametrize(
    ("lesson", "related", "unrelated"),
    [
        ("退款金额必须用整数的分来保存，不要用浮点数", "帮我修改退款金额的计算逻辑", "今天中午我们去哪里吃饭比较好"),
        ("返金額は必ず整数で保存してください", "返金額の計算を直してください", "昼ご飯の店を教えてください"),
        ("Суммы возвратов храним в целых копейках", "Измени расчёт суммы возвратов", "Куда пойдём обедать сегодня?"),
        (
            "Los reembolsos se guardan siempre en céntimos enteros, nunca como decimales",
            "Cambia el cálculo de los reembolsos",
            "¿Dónde vamos a comer hoy con los compañeros?",
        ),
    ],
    ids=["Chinese", "Japanese", "Russian", "Spanish"],
)
def test_one_foreign_language_is_no_likeness(repo, meaning, lesson, related, unrelated):
    Memory(repo.root).record("app", lesson)
    assert lesson in recalled(repo, related)
    assert recalled(repo, unrelated) == ""
