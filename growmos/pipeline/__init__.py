"""From documents to graph: packets for the agent, and its answers applied."""
