"""The only door for the fronts: open a store, scan it, preview an intent and apply it."""
