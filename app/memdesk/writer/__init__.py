"""The one way in which Memdesk changes a store. Start at `writer.Writer`."""
