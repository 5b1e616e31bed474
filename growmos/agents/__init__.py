"""Getting the graph to coding agents: the brief, MCP, hooks and set-up."""
