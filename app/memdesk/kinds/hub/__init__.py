"""A hub store: `MEMORY.md` and the topic files behind it, as Claude Code writes them."""
