"""What the front ends call: open a store, scan it, preview an intent and apply it."""
