"""One package for each kind of store, behind the `Kind` protocol."""
