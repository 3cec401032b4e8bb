"""The Context view: what each agent is given."""
