"""A curator's own changes to a hub store."""
