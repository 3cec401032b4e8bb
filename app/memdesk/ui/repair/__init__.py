"""The pane in which a line is read beside its evidence, and repaired."""
