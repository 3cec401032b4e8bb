"""All that an agent is given when it starts in a folder. Start at `reader.ContextReader`."""
