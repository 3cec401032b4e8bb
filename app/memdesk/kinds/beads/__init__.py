"""Canonical memories kept as beads in `bd`, following the BeadBoard convention."""
