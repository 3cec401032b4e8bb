"""Memory nodes (`folio-memory/v1`), from which a hub is assembled for each agent."""
