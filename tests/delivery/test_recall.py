from growmos.base.store import Store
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
