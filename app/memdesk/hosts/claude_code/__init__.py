"""How Claude Code loads a hub, and where it keeps its hooks and servers."""
