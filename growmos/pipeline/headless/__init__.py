"""The packet loop without an agent: a model's API gives the answers."""
