"""Actions, the draft that they edit, and the check that every edit must pass."""
